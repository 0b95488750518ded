"""The agents of a project and the routes between them, in the terms that a flow's graph uses too."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.index.project import Project
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.grants import gift
from abl_lsp.semantics.links import Destination, Link, all_links, destination
from abl_lsp.semantics.repeats import UNKNOWN
from abl_lsp.semantics.units import agents
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place


class Vertex(NamedTuple):
    id: str
    name: str
    # `agent`, `supervisor`, `remote`, `external` or `unknown`. In a flow also `start`, `step` or `end`.
    kind: str
    place: Place | None
    has_flow: bool = False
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
    place: Place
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


def has_flow(unit: Unit) -> bool:
    """It has steps that can be drawn."""
    return not unit.is_opaque and bool(unit.nodes(Tag.STEP))


def edge_grants(view: View, links: Iterable[Link]) -> list[EdgeGrant]:
    gifts = (gift(view, link, grant) for link in links for grant in link.grants)
    return [EdgeGrant(given.path, given.access, given.is_sensitive) for given in gifts]


def local_target(view: View, trees: Trees, link: Link) -> Unit | None:
    """The agent of the project that a link leads to, if it leads to one. `view` is the caller's."""
    is_local = destination(view, link) is Destination.LOCAL
    return trees.unit(view.lookup(agents, link.target)[0].anchor) if is_local else None


class Vertices:
    """Each method returns the id of a vertex, which it adds on first use."""

    def __init__(self, trees: Trees, prefix: str) -> None:
        self._trees = trees
        self._prefix = prefix
        self.by_key: dict[Hashable, Vertex] = {}

    def add(
        self, key: Hashable, name: str, kind: str, place: Place | None = None, *, has_flow: bool = False, note: str = ""
    ) -> str:
        vertex = Vertex(f"{self._prefix}{len(self.by_key)}", name, kind, place, has_flow, note)
        return self.by_key.setdefault(key, vertex).id

    def agent(self, unit: Unit) -> str:
        kind = "supervisor" if unit.is_supervisor else "agent"
        return self.add(unit, unit.name, kind, unit.place, has_flow=has_flow(unit))

    def target(self, view: View, link: Link) -> str:
        if local := local_target(view, self._trees, link):
            return self.agent(local)
        leads_to = destination(view, link)
        return self.add((leads_to, link.target), link.target, leads_to)


def named_agents(units: Iterable[Unit]) -> list[Unit]:
    return [unit for unit in units if unit.owner is Owner.AGENT and unit.name]


def agent_graph(project: Project, around: Iterable[Unit] | None = None, prefix: str = "a") -> Graph:
    """The whole project, or some of its agents with the transfers that lead to and from them."""
    trees = Trees(project)
    vertices = Vertices(trees, prefix)
    views = {path: View(member) for path, member in project.by_path.items()}
    named = dict.fromkeys(named_agents(trees.units()))
    wanted = set(named if around is None else around)
    for unit in filter(wanted.__contains__, named):
        vertices.agent(unit)
    edges = []
    any_view = next(iter(views.values()))
    for link in all_links(any_view):
        caller = trees.unit(link.anchor)
        view = views[caller.file.path]
        if caller in named and (caller in wanted or local_target(view, trees, link) in wanted):
            source, target = vertices.agent(caller), vertices.target(view, link)
            grants = edge_grants(any_view, [link])
            edges.append(Edge(source, target, link.kind, grants, trees.place(link.anchor), [link]))
    return Graph(list(vertices.by_key.values()), edges)
