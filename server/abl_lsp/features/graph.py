"""The agents of a project and the routes between them, and their Mermaid and DOT forms."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.index.project import Project
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.semantics.grants import gift
from abl_lsp.semantics.links import Destination, all_links, destination
from abl_lsp.semantics.repeats import UNKNOWN
from abl_lsp.semantics.units import agents
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place


class Vertex(NamedTuple):
    id: str
    name: str
    # `agent`, `supervisor`, `remote`, `external` or `unknown`.
    kind: str
    place: Place | None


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
    kind: str
    grants: list[EdgeGrant]
    place: Place

    @property
    def has_write_grant(self) -> bool:
        return any(grant.access == "readwrite" for grant in self.grants)


class Graph(NamedTuple):
    vertices: list[Vertex]
    edges: list[Edge]


def agent_graph(project: Project, around: Iterable[Unit] | None = None, prefix: str = "a") -> Graph:
    """The whole project, or some of its agents with the transfers that lead to and from them."""
    trees, vertices = Trees(project), dict[object, Vertex]()
    views = {path: View(member) for path, member in project.by_path.items()}

    def vertex(key: object, name: str, kind: str, place: Place | None = None) -> str:
        return vertices.setdefault(key, Vertex(f"{prefix}{len(vertices)}", name, kind, place)).id

    def agent(unit: Unit) -> str:
        return vertex(unit, unit.name, "supervisor" if unit.is_supervisor else "agent", unit.place)

    named = dict.fromkeys(unit for unit in trees.units() if unit.owner is Owner.AGENT and unit.name)
    wanted = set(named if around is None else around)
    for unit in filter(wanted.__contains__, named):
        agent(unit)
    edges = []
    any_view = next(iter(views.values()))
    for link in all_links(any_view):
        caller = trees.unit(link.anchor)
        leads_to = destination(views[caller.file.path], link)
        local = trees.unit(any_view.lookup(agents, link.target)[0].anchor) if leads_to is Destination.LOCAL else None
        if caller in named and (caller in wanted or local in wanted):
            source = agent(caller)
            target = agent(local) if local else vertex((leads_to, link.target), link.target, leads_to)
            gifts = (gift(any_view, link, grant) for grant in link.grants)
            grants = [EdgeGrant(given.path, given.access, given.is_sensitive) for given in gifts]
            edges.append(Edge(source, target, link.kind, grants, trees.place(link.anchor)))
    return Graph(list(vertices.values()), edges)


def _caption(vertex: Vertex) -> str:
    return vertex.name + (f" ({vertex.kind})" if vertex.place is None else "")


def _mermaid_text(text: str) -> str:
    def is_inert(at: int, character: str) -> bool:
        # An underscore at the edge of a word is Markdown's emphasis.
        within_word = character == "_" and text[at - 1 : at].isalnum() and text[at + 1 : at + 2].isalnum()
        return character.isalnum() or character in " .()" or within_word

    return "".join(
        character if is_inert(at, character) else f"#{ord(character) if character.isprintable() else 0xFFFD};"
        for at, character in enumerate(text)
    )


def mermaid(graph: Graph) -> str:
    lines = ["flowchart LR"]
    for vertex in graph.vertices:
        opening, closing = {"supervisor": ("[[", "]]"), "agent": ("[", "]")}.get(vertex.kind, ("([", "])"))
        lines.append(f'  {vertex.id}{opening}"{_mermaid_text(_caption(vertex))}"{closing}')
    for edge in graph.edges:
        label = "<br>".join(_mermaid_text(grant.label) for grant in edge.grants)
        arrow = "-.->" if edge.kind == "delegate" else "-->"
        if label:
            arrow += f'|"{label}"|'
        lines.append(f"  {edge.source} {arrow} {edge.target}")
    if writing := [str(at) for at, edge in enumerate(graph.edges) if edge.has_write_grant]:
        lines.append(f"  linkStyle {','.join(writing)} stroke:#d9480f,stroke-width:3px")
    return "\n".join(lines)


def _dot_text(text: str) -> str:
    printable = "".join(character if character.isprintable() else "\ufffd" for character in text)
    return printable.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def dot(graph: Graph) -> str:
    lines = ["digraph agents {", "  rankdir=LR;", "  node [shape=box];"]
    for vertex in graph.vertices:
        style = {"supervisor": ", peripheries=2", "agent": ""}.get(vertex.kind, ', style="rounded,dashed"')
        lines.append(f'  {vertex.id} [label="{_dot_text(_caption(vertex))}"{style}];')
    for edge in graph.edges:
        label = "\\n".join(_dot_text(grant.label) for grant in edge.grants)
        style = ", style=dashed" if edge.kind == "delegate" else ""
        if edge.has_write_grant:
            style += ', color="#d9480f", penwidth=3'
        lines.append(f'  {edge.source} -> {edge.target} [label="{label}"{style}];')
    return "\n".join([*lines, "}"])
