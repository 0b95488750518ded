"""A step's ways in and out, for its hover."""

from __future__ import annotations

from abl_lsp.document.unit import Unit
from abl_lsp.features.markdown import code, plain
from abl_lsp.semantics.circumstances import of_edge
from abl_lsp.semantics.edges import Destination, Edge, EdgeKind
from abl_lsp.semantics.flow import FlowGraph, flow_graph
from abl_lsp.semantics.progress import may_be_taken

_MOST_WAYS = 30
_ENDINGS = {
    Destination.COMPLETE: "completes",
    Destination.ESCALATE: "escalates",
    Destination.SAME_STEP: "stays in this step",
}


def ways_of_step(unit: Unit, name: str) -> str:
    """Empty if the unit has no such step."""
    graph = flow_graph(unit)
    if name not in graph.steps:
        return ""
    arriving = (edge for edge in graph.edges() if edge.destination is Destination.STEP and edge.target == name)
    ways_in = [_way(_origin(edge), edge, graph) for edge in arriving if may_be_taken(graph, edge)]
    ways_out = [_way(_goal(edge), edge, graph) for edge in graph.exits(name) if may_be_taken(graph, edge)]
    return f"{_listed('Ways in', ways_in)}\n\n{_listed('Ways out', ways_out)}"


def _origin(edge: Edge) -> str:
    if edge.source is not None:
        return f"from {code(edge.source)}"
    return "the flow starts here" if edge.kind is EdgeKind.START else "from any step"


def _goal(edge: Edge) -> str:
    if edge.destination in _ENDINGS:
        return _ENDINGS[edge.destination]
    written = edge.target or edge.node.value
    target = code(written) if written else "nothing"
    if edge.destination is Destination.UNKNOWN:
        return f"to {target} (not a known step)"
    return f"to agent {target}" if edge.destination is Destination.AGENT else f"to {target}"


def _way(end: str, edge: Edge, graph: FlowGraph) -> str:
    when = [
        f"{plain(key)} {code(text)}".strip() if text else plain(key)
        for key, text in of_edge(edge, graph.steps.get(edge.source or ""))
    ]
    if edge.kind is EdgeKind.IMPLIED:
        when.append("next in order")
    return f"{end}: {', '.join(when)}" if when else end


def _listed(heading: str, ways: list[str]) -> str:
    distinct = list(dict.fromkeys(ways))
    if len(distinct) > _MOST_WAYS:
        distinct[_MOST_WAYS:] = [f"and {len(distinct) - _MOST_WAYS:,} more"]
    return f"**{heading}**\n\n" + "\n".join(f"- {way}" for way in distinct or ["none"])
