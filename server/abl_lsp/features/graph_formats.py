"""A graph as Mermaid and as DOT."""

from __future__ import annotations

from textwrap import wrap

from abl_lsp.features.graph import Edge, Graph, Vertex

# Graphviz breaks no line by itself.
_LONGEST_CONDITION_LINE = 40
_OUTSIDERS = ("remote", "external", "unknown")
_MERMAID_SHAPES = {
    "supervisor": ("[[", "]]"),
    "agent": ("[", "]"),
    "step": ("(", ")"),
    "start": ("{{", "}}"),
    "end": ("{{", "}}"),
}
_DOT_SHAPES = {
    "supervisor": ", peripheries=2",
    "agent": "",
    "step": ", style=rounded",
    "start": ", shape=oval",
    "end": ", shape=oval",
}
_DOT_LINES = {"delegate": ", style=dashed", "implied": ", style=dotted"}


def _vertex_lines(vertex: Vertex) -> list[str]:
    name = f"{vertex.name} ({vertex.kind})" if vertex.kind in _OUTSIDERS else vertex.name
    return [name, vertex.note] if vertex.note else [name]


def _edge_lines(edge: Edge) -> list[str]:
    wrapped = (wrap(line, _LONGEST_CONDITION_LINE, break_on_hyphens=False) for line in edge.caption)
    return [*(line for lines in wrapped for line in lines), *(grant.label for grant in edge.grants)]


def _mermaid_text(text: str) -> str:
    def is_inert(at: int, character: str) -> bool:
        # An underscore at the edge of a word is Markdown's emphasis.
        within_word = character == "_" and text[at - 1 : at].isalnum() and text[at + 1 : at + 2].isalnum()
        # Mermaid takes any line that holds `direction LR` for that command.
        plain_space = character == " " and not text.endswith("direction", 0, at)
        return character.isalnum() or character in ".()" or within_word or plain_space

    return "".join(
        character if is_inert(at, character) else f"#{ord(character) if character.isprintable() else 0xFFFD};"
        for at, character in enumerate(text)
    )


def _mermaid_label(lines: list[str]) -> str:
    return '"' + "<br>".join(map(_mermaid_text, lines)) + '"'


def mermaid(graph: Graph) -> str:
    lines = ["flowchart TB" if graph.is_flow else "flowchart LR"]
    for vertex in graph.vertices:
        opening, closing = _MERMAID_SHAPES.get(vertex.kind, ("([", "])"))
        lines.append(f"  {vertex.id}{opening}{_mermaid_label(_vertex_lines(vertex))}{closing}")
    for edge in graph.edges:
        arrow = "-.->" if edge.kind in ("delegate", "implied") else "-->"
        if edge.returns:
            arrow = f"<{arrow}"
        if label := _edge_lines(edge):
            arrow += f"|{_mermaid_label(label)}|"
        lines.append(f"  {edge.source} {arrow} {edge.target}")
    if writing := [str(at) for at, edge in enumerate(graph.edges) if edge.has_write_grant]:
        lines.append(f"  linkStyle {','.join(writing)} stroke:#d9480f,stroke-width:3px")
    return "\n".join(lines)


def _dot_text(text: str) -> str:
    printable = "".join(character if character.isprintable() else "\ufffd" for character in text)
    return printable.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _dot_label(lines: list[str]) -> str:
    return '"' + "\\n".join(map(_dot_text, lines)) + '"'


def dot(graph: Graph) -> str:
    head = ["digraph flow {"] if graph.is_flow else ["digraph agents {", "  rankdir=LR;"]
    lines = [*head, "  node [shape=box];"]
    for vertex in graph.vertices:
        style = _DOT_SHAPES.get(vertex.kind, ', style="rounded,dashed"')
        lines.append(f"  {vertex.id} [label={_dot_label(_vertex_lines(vertex))}{style}];")
    for edge in graph.edges:
        style = _DOT_LINES.get(edge.kind, "")
        if edge.returns:
            style += ", dir=both"
        if edge.has_write_grant:
            style += ', color="#d9480f", penwidth=3'
        lines.append(f"  {edge.source} -> {edge.target} [label={_dot_label(_edge_lines(edge))}{style}];")
    return "\n".join([*lines, "}"])
