"""The agents of a project and the routes between them, in the terms that a flow's graph uses too."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from abl_lsp.index.facts import Anchor
from abl_lsp.index.project import Project
from abl_lsp.index.view import View
from abl_lsp.semantics.grants import gift
from abl_lsp.semantics.links import Destination, Link, all_links, destination
from abl_lsp.semantics.repeats import UNKNOWN
from abl_lsp.semantics.units import Named, agents
from abl_lsp.syntax.source import Place

# An anchor spares the parsing of a file that the cache knows. A vertex has one if it is an agent of the project.
Location: TypeAlias = "Place | Anchor[Any]"


class Vertex(NamedTuple):
    id: str
    name: str
    # `agent`, `supervisor`, `remote`, `external` or `unknown`. In a flow also `start`, `step` or `end`.
    kind: str
    at: Location | None
    # What a step does.
    note: str = ""


class EdgeGrant(NamedTuple):
    path: str
    access: str
    sensitive: bool

    @property
    def label(self) -> str:
        marks = {
            "(readwrite)": self.access == "readwrite",
            "(access unknown)": self.access == UNKNOWN,
            "(sensitive)": self.sensitive,
        }
        return " ".join([self.path, *(mark for mark, applies in marks.items() if applies)])


class Edge(NamedTuple):
    source: str
    target: str
    # `handoff` or `delegate`. In a flow also `jump`, or `implied` for a way that only the order of steps suggests.
    kind: str
    grants: list[EdgeGrant]
    at: Location
    # What it carries. An action may take any of several entries.
    links: Sequence[Link] = ()
    # In a flow: when it is taken, and whether control comes back.
    caption: Sequence[str] = ()
    returns: bool = False

    @property
    def has_write_grant(self) -> bool:
        return any(grant.access == "readwrite" for grant in self.grants)


class Graph(NamedTuple):
    vertices: list[Vertex]
    edges: list[Edge]
    is_flow: bool = False


def edge_grants(view: View, links: Iterable[Link]) -> list[EdgeGrant]:
    gifts = (gift(view, link, grant) for link in links for grant in link.grants)
    return [EdgeGrant(given.path, given.access, given.is_sensitive) for given in gifts]


def _local_target(view: View, link: Link) -> Named | None:
    """The agent of the project that a link leads to, if it leads to one. `view` is the caller's."""
    return view.lookup(agents, link.target)[0] if destination(view, link) is Destination.LOCAL else None


class Vertices:
    """Each method returns the id of a vertex, which it adds on first use."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self.by_key: dict[Hashable, Vertex] = {}

    def add(self, key: Hashable, name: str, kind: str, at: Location | None = None, *, note: str = "") -> str:
        vertex = Vertex(f"{self._prefix}{len(self.by_key)}", name, kind, at, note)
        return self.by_key.setdefault(key, vertex).id

    def agent(self, agent: Named) -> str:
        return self.add(agent, agent.name, "supervisor" if agent.is_supervisor else "agent", agent.anchor)

    def target(self, view: View, link: Link) -> str:
        if local := _local_target(view, link):
            return self.agent(local)
        leads_to = destination(view, link)
        return self.add((leads_to, link.target), link.target, leads_to)


def agent_graph(project: Project, files: Container[str] | None = None, prefix: str = "a") -> Graph:
    """The whole project, or the agents of some files with the transfers to and from them. It needs no tree."""
    vertices, whole = Vertices(prefix), View(project.viewer)
    named = [agent for name in whole.keys(agents) for agent in whole.lookup(agents, name)]
    named.sort(key=lambda agent: (project.by_path[agent.path].identity, agent.number))
    by_unit = {agent.anchor.unit_key: agent for agent in named}
    wanted = dict.fromkeys(agent for agent in named if files is None or agent.path in files)
    for agent in wanted:
        vertices.agent(agent)
    edges = []
    for link in all_links(whole):
        caller, view = by_unit.get(link.anchor.unit_key), View(project.by_path[link.anchor.address.path])
        if caller and (caller in wanted or _local_target(view, link) in wanted):
            source, target = vertices.agent(caller), vertices.target(view, link)
            edges.append(Edge(source, target, link.kind, edge_grants(whole, [link]), link.anchor, [link]))
    return Graph(list(vertices.by_key.values()), edges)
