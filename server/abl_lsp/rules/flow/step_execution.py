"""EXECUTION in a step: the model's settings for that step alone."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.moves import align_with, removal
from abl_lsp.rules.scopes import agent_rule, layout_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed, is_left_empty, is_whole
from abl_lsp.semantics.flow import reasons
from abl_lsp.semantics.tools import imports, tools
from abl_lsp.syntax.tree import Node

_in_step = partial(framed, "FLOW:\n  advise:\n    REASONING: true\n    ...")
_in_block = partial(framed, "FLOW:\n  advise:\n    REASONING: true\n    EXECUTION:\n      ...")

W563 = Code(
    "W563",
    WARNING,
    "A step's EXECUTION has a value on its own line.",
    "It takes a block of settings, and not the name of a model or profile. The line is ignored.",
    _in_step("- EXECUTION: careful\n+ EXECUTION:\n+   reasoning_effort: high"),
)
W564 = Code(
    "W564",
    WARNING,
    "A setting in a step's EXECUTION is out of range.",
    "It is dropped, not clamped, so the step keeps the agent's value.",
    _in_block("- top_p: 1.5\n+ top_p: 1"),
)
W565 = Code(
    "W565",
    WARNING,
    "A setting in a step's EXECUTION has the wrong type.",
    "Nothing is converted: a number in quotes is text, and a boolean is a bare `true` or `false`. The key is dropped.",
    _in_block('- temperature: "0.4"\n+ temperature: 0.4'),
)
W566 = Code(
    "W566",
    WARNING,
    "A step's EXECUTION is empty.",
    "It changes nothing.",
    _in_step("  EXECUTION:\n+   verbosity: low"),
)
W567 = Code(
    "W567",
    WARNING,
    "A step's EXECUTION has `fallback_model` or `conversation_history_window`.",
    "A step cannot change these. They are read from the agent's EXECUTION.",
    _in_block("  verbosity: low\n- conversation_history_window: 4"),
)
W568 = Code(
    "W568",
    WARNING,
    "A key in a step's EXECUTION is unknown.",
    "It is dropped, and the other settings apply.",
    _in_block("- temprature: 0.4\n+ temperature: 0.4"),
)
W569 = Code(
    "W569",
    WARNING,
    "A step's EXECUTION has a setting that holds for the whole agent.",
    "Limits on loops, queues and budgets, compaction, `models` and `voice` are read from the agent's EXECUTION.",
    _in_block("  verbosity: low\n- token_budget: 4000"),
)
W573 = Code(
    "W573",
    WARNING,
    "A line in a step's EXECUTION is skipped.",
    "Each line is one `key: value`, and starts in the column of the first.",
    _in_block("  verbosity: low\n-   temperature: 0.4\n+ temperature: 0.4"),
)
NON_REASONING_STEP = Code(
    "STEP_EXECUTION_NON_REASONING_STEP",
    WARNING,
    "A scripted step has EXECUTION.",
    "No model writes the answer of a step with `REASONING: false`, so the settings have no effect.",
    """
      FLOW:
        advise:
    -     REASONING: false
    +     REASONING: true
          EXECUTION:
            verbosity: low
    """,
)
STOP_SEQUENCES_WITH_TOOLS = Code(
    "STEP_EXECUTION_STOP_SEQUENCES_WITH_TOOLS",
    WARNING,
    "A step has stop sequences and offers tools.",
    "A stop sequence can cut a tool call short. Remove it, or give the step `AVAILABLE_TOOLS: []`.",
    """
      TOOLS:
        list_plans() -> {plans: string[]}
      FLOW:
        advise:
          REASONING: true
    +     AVAILABLE_TOOLS: []
          EXECUTION:
            stop_sequences: [END]
    """,
)

_MOST_SEQUENCES = 16
_LONGEST_SEQUENCE = 256


@layout_rule(Tag.STEP_EXECUTION)
def settings_are_read(block: Node) -> Iterator[Finding]:
    if block.source.text:
        return
    if is_left_empty(block):
        yield W566.at(block.key_place, "This EXECUTION has no settings.", partial(removal, block))
    for node in block.children[1:]:
        if node.name and not is_half_typed(node) and node.column != block.children[0].column:
            message = f"{quote(node.key)} is skipped: it does not start in the column of the first setting."
            yield W573.at(node.key_place, message, partial(align_with, node, block.children[0]))
    for stops in block.all("stop_sequences"):
        yield from _stop_sequence_findings(stops)


def _stop_sequence_findings(stops: Node) -> Iterator[Finding]:
    if not is_whole(stops):
        return
    if not stops.source.text.startswith("[") and (stops.source.text or not stops.children):
        yield W565.at(stops.value_place, "stop_sequences takes a list, such as `[END]`.")
    elif not 1 <= len(stops.items) <= _MOST_SEQUENCES:
        yield W564.at(stops.key_place, f"A step takes from 1 to {_MOST_SEQUENCES} stop sequences.")
    else:
        for item in stops.items:
            if not 1 <= len(item.value) <= _LONGEST_SEQUENCE:
                yield W564.at(item.value_place, f"A stop sequence has from 1 to {_LONGEST_SEQUENCE} characters.")


@agent_rule()
def stop_sequences_cut_no_call(unit: Unit) -> Iterator[Finding]:
    for stops in unit.nodes(Tag.STOP_SEQUENCES):
        step = stops.enclosing(Tag.STEP)
        if step is None or not stops.items or not reasons(step) or not is_whole(step):
            continue
        offered = step.child("AVAILABLE_TOOLS")
        if offered.items if offered else tools(unit) or imports(unit):
            message = f"{quote(step.key)} offers tools, and a stop sequence can cut a call to one short."
            related = [Related(offered.key_place, "The tools.")] if offered else []
            yield STOP_SEQUENCES_WITH_TOOLS.at(stops.key_place, message, partial(_drop, stops, step), related=related)


def _drop(stops: Node, step: Node) -> Iterator[Fix]:
    yield Fix(f"Remove {quote(stops.key)}", edits.remove_with_emptied_parents(stops, step))
