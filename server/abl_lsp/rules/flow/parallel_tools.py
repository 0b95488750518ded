"""Which tools may run in a PARALLEL block."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit, digest
from abl_lsp.index.view import View, per_view
from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.flow.parallel_shape import OPTION_CONFLICT, in_parallel
from abl_lsp.rules.scopes import project_rule, project_severity
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.calls import read_call
from abl_lsp.semantics.certainty import Presence, finished, may_name
from abl_lsp.semantics.parallel import Binding, Effect, bindings, fitness_of, parallel_calls
from abl_lsp.semantics.toolbox import broken_libraries, toolbox
from abl_lsp.semantics.tools import tools
from abl_lsp.semantics.units import sees_everything
from abl_lsp.spelling import nearest
from abl_lsp.syntax.source import Place

_on_the_tool = partial(
    framed,
    """
    TOOLS:
      list_loans() -> {count: number}
        ...
    FLOW:
      load:
        REASONING: false
        PARALLEL:
          - CALL: list_loans
            AS: loans
    """,
)

TOOL_UNKNOWN = Code(
    "PARALLEL_TOOL_UNKNOWN",
    ERROR,
    "A PARALLEL block names a tool that the agent does not have.",
    "That holds for FALLBACK too. Outside a folder with a project manifest this is a warning.",
    in_parallel("- - CALL: list_lons\n+ - CALL: list_loans"),
)
NOT_READ_ONLY = Code(
    "PARALLEL_TOOL_NOT_READ_ONLY",
    ERROR,
    "A PARALLEL block calls a tool that may write.",
    "A tool counts as writing unless it says `effect: read_only`, or uses HTTP GET, HEAD or OPTIONS.",
    _on_the_tool('  description: "List the loans"\n+ effect: read_only'),
)
NOT_ALLOWED = Code(
    "PARALLEL_TOOL_NOT_ALLOWED",
    ERROR,
    "A PARALLEL block calls a tool that cannot run beside others.",
    """Such a tool asks for confirmation, is a SearchAI tool, has RESULT_SECRETS or SECRET_ACCESS, or has a reaction
    that does more than SET, CLEAR and LOG. Call it from a step of its own.""",
    _on_the_tool("  effect: read_only\n- confirm: always"),
)
TARGET_OVERLAP = Code(
    "PARALLEL_MAPPING_TARGET_OVERLAP",
    WARNING,
    "A tool's `on_result` sets a variable that something else in the PARALLEL block writes too.",
    "One of the two values is lost.",
    _on_the_tool(
        "  effect: read_only\n  on_result:\n    set:\n-     loans: result.count\n+     loan_count: result.count"
    ),
)


class _Use(NamedTuple):
    tool: str
    place: Place
    is_fallback: bool
    # The names under the call's WITH.
    arguments: tuple[str, ...]


class _Block(NamedTuple):
    uses: list[_Use]
    bound: dict[str, Binding]


class _Verdict(NamedTuple):
    code: Code
    message: str
    # The project may have more of the tool than this folder shows.
    rests_on_absence: bool = False
    guess: str | None = None


@digest
def _blocks(entry: Entry) -> Iterator[_Block]:
    for block in entry.tagged.get(Tag.PARALLEL, ()):
        uses = []
        for item in parallel_calls(block):
            head, fallback = item.child("CALL"), finished(item, "FALLBACK")
            if call := head and read_call(head):
                uses.append(_Use(call.tool, call.place, False, tuple(call.arguments)))
                if fallback and fallback.value not in ("", call.tool) and "{{" not in fallback.value:
                    uses.append(_Use(fallback.value, fallback.value_place, True, tuple(call.arguments)))
        yield _Block(uses, {binding.name: binding for binding in bindings(block)})


@project_rule()
def tools_may_run_at_once(unit: Unit, view: View) -> Iterator[Finding]:
    for block in _blocks(unit):
        for use in block.uses:
            if verdict := _verdict(view, (unit, use.tool)):
                severity = project_severity(view) if verdict.rests_on_absence else ERROR
                is_unstated = verdict.code is NOT_READ_ONLY and verdict.rests_on_absence
                fixes = (
                    partial(_call_it_read_only, unit, use.tool) if is_unstated else change_to(use.place, verdict.guess)
                )
                yield verdict.code.at(use.place, verdict.message, fixes, severity=severity)
            elif use.is_fallback:
                yield from _arguments_refused(view, unit, use)
        yield from _overlaps(view, unit, block)


@per_view
def _verdict(view: View, named: tuple[Unit, str]) -> _Verdict | None:
    unit, tool = named
    box, declared = toolbox(unit), fitness_of(view, unit, tool)
    if box.presence(view, tool) is Presence.ABSENT and not may_name(unit, tool, "TOOLS"):
        guess = nearest(tool, sorted(box.names(view)))
        return _Verdict(TOOL_UNKNOWN, f"{quote(tool)} is not declared in TOOLS.{did_you_mean(guess)}", True, guess)
    if bar := next((fitness.bar for fitness in declared if fitness.bar), ""):
        return _Verdict(NOT_ALLOWED, f"{quote(tool)} cannot run in a PARALLEL block: it {bar}.")
    effects = {fitness.effect for fitness in declared}
    if effects - {Effect.UNSTATED} == {Effect.WRITES}:
        return _Verdict(NOT_READ_ONLY, f"{quote(tool)} writes, and a PARALLEL block takes only tools that read.")
    is_all = sees_everything(view) and not view.has(broken_libraries) and tool not in view.config.external_tools
    if effects == {Effect.UNSTATED} and is_all:
        return _Verdict(NOT_READ_ONLY, f"{quote(tool)} counts as writing unless it says `effect: read_only`.", True)
    return None


def _call_it_read_only(unit: Unit, name: str) -> Iterator[Fix]:
    if (tool := tools(unit).get(name)) and not tool.node.inline:
        yield Fix(f"Add 'effect: read_only' to {quote(name)}", [edits.append_child(tool.node, "effect: read_only")])


def _arguments_refused(view: View, unit: Unit, use: _Use) -> Iterator[Finding]:
    declared = [signature.parameters for signature in toolbox(unit).signatures(view, use.tool)]
    taken = {parameter.name for parameters in declared for parameter in parameters or ()}
    if declared and None not in declared and (refused := [name for name in use.arguments if name not in taken]):
        names = series(map(quote, refused))
        yield OPTION_CONFLICT.at(
            use.place, f"A FALLBACK gets the call's arguments, and {quote(use.tool)} has no {names}."
        )


def _overlaps(view: View, unit: Unit, block: _Block) -> Iterator[Finding]:
    first_of: dict[str, _Use] = {}
    # A fallback runs in place of its call, and so may well set the same variables.
    for use in (use for use in block.uses if not use.is_fallback):
        for name in dict.fromkeys(name for fitness in fitness_of(view, unit, use.tool) for name in fitness.mapped):
            first = first_of.setdefault(name, use)
            if name in block.bound or first.tool != use.tool:
                message = (
                    f"{quote(use.tool)} sets {quote(name)} in its on_result, and this block writes it elsewhere too."
                )
                place = block.bound[name].place if name in block.bound else first.place
                yield TARGET_OVERLAP.at(use.place, message, related=[Related(place, "Also written here.")])
                break
