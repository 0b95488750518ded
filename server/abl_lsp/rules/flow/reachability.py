"""That something leads to each step."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.flow.transitions import meant_steps
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.flow import ENDING_WORDS
from abl_lsp.semantics.edges import Destination
from abl_lsp.semantics.flow import FlowGraph, Step, flow_graph, is_plainly_connected, may_hide_an_edge, step_names
from abl_lsp.semantics.profiles import named_steps
from abl_lsp.spelling import nearest

UNREACHABLE_STEP = Code(
    "unreachable-step",
    WARNING,
    "Nothing leads to a step.",
    """No way leads to it from the first step, a digression, a handler or a profile. Of several steps that are cut off
    together, only the first is reported.""",
    """
      FLOW:
        greet:
          REASONING: false
    -     THEN: COMPLETE
    +     THEN: farewell
        farewell:
          REASONING: false
          THEN: COMPLETE
    """,
)


@project_rule(needs_whole_project=False)
def steps_are_reached(unit: Unit, view: View) -> Iterator[Finding]:
    for step in _cut_off(unit):
        if not view.has(named_steps, step.name):
            yield UNREACHABLE_STEP.at(step.place, f"Nothing leads to the step {quote(step.name)}, so it never runs.")


@derived
def _cut_off(unit: Unit) -> list[Step]:
    """The first step of each group that nothing leads to."""
    if _is_settled(unit):
        return []
    graph = flow_graph(unit)
    starts = [edge.target for edge in graph.entrances() if edge.destination is Destination.STEP]
    # A misspelt name and a dropped action have findings of their own.
    starts += filter(None, meant_steps(unit).values())
    starts += (use.name for use in graph.mentions)
    reached: set[str] = set()
    graph.reach(starts, reached)
    if len(reached) == len(graph.steps) or graph.has_unnamed_exit() or may_hide_an_edge(unit):
        return []
    return [step for step in _first_of_each_group(graph, reached) if step.node.children]


@derived
def _is_settled(unit: Unit) -> bool:
    """No step can be called cut off. Unlike the graph, this answer outlasts the edits that move no edge."""
    if len(step_names(unit)) < 2 or _has_a_stray_name(unit):
        return True
    return is_plainly_connected(unit, filter(None, meant_steps(unit).values()))


def _has_a_stray_name(unit: Unit) -> bool:
    """Some name is close to no step and to no ending, so it could be meant as any step."""
    return any(step is None and nearest(name, ENDING_WORDS) is None for name, step in meant_steps(unit).items())


def _first_of_each_group(graph: FlowGraph, reached: set[str]) -> Iterator[Step]:
    # A step named like a keyword, such as RETRY, is not told from that keyword.
    left = [name for name in graph.steps if name not in reached and not name.isupper()]
    followers = {
        edge.target
        for name in left
        for edge in graph.exits(name)
        if edge.destination is Destination.STEP and edge.target != name
    }
    for name in sorted(left, key=lambda name: name in followers):
        if name not in reached:
            yield graph.steps[name]
            graph.reach([name], reached)
