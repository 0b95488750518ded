"""The agents of a project and the routes between them, and their Mermaid and DOT forms."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.index.project import Project
from abl_lsp.semantics.memory import declaration_of
from abl_lsp.semantics.routes import routes
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place


class Vertex(NamedTuple):
    id: str
    name: str
    # `agent`, `supervisor`, `remote` or `unknown`.
    kind: str
    place: Place | None


class EdgeGrant(NamedTuple):
    path: str
    access: str
    sensitive: bool

    @property
    def label(self) -> str:
        return self.path + " (readwrite)" * (self.access == "readwrite") + " (sensitive)" * self.sensitive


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
    """The whole project, or some of its agents with the routes that lead to and from them."""
    vertices: dict[object, Vertex] = {}

    def vertex(key: object, name: str, kind: str, place: Place | None = None) -> str:
        return vertices.setdefault(key, Vertex(f"{prefix}{len(vertices)}", name, kind, place)).id

    def agent(unit: Unit) -> str:
        return vertex(
            unit,
            unit.name,
            "supervisor" if unit.is_supervisor else "agent",
            unit.header.value_place if unit.header else None,
        )

    agents = [unit for unit in project.units() if unit.owner is Owner.AGENT and unit.name]
    by_name = {unit.name: unit for unit in reversed(agents)}
    wanted = set(agents if around is None else around)
    for unit in filter(wanted.__contains__, agents):
        agent(unit)
    edges = []
    for unit in agents:
        for route in routes(unit):
            local = None if route.is_remote else by_name.get(route.target)
            if not route.target or not (unit in wanted or local in wanted):
                continue
            kind = "remote" if route.is_remote else "unknown"
            source = agent(unit)
            target = agent(local) if local else vertex((kind, route.target), route.target, kind)
            grants = [
                EdgeGrant(
                    grant.path,
                    "readwrite" if grant.access == "readwrite" else "read",
                    bool((declared := declaration_of(unit, grant.path)) and declared.is_sensitive),
                )
                for grant in route.grants
            ]
            edges.append(Edge(source, target, route.kind, grants, route.place))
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
        lines.append(f"  {edge.source} {arrow}" + f'|"{label}"|' * bool(label) + f" {edge.target}")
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
        style = ", style=dashed" * (edge.kind == "delegate") + ', color="#d9480f", penwidth=3' * edge.has_write_grant
        lines.append(f'  {edge.source} -> {edge.target} [label="{label}"{style}];')
    return "\n".join([*lines, "}"])
