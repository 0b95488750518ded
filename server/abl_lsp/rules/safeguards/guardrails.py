"""GUARDRAILS."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import MISSING_KEY
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule, project_rule
from abl_lsp.rules.wording import change_to, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    lacks,
    may_name,
)
from abl_lsp.semantics.options import boolean, choice, chosen
from abl_lsp.semantics.scope import Origin, scope_of
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

UNKNOWN_PROPERTY = Code(
    "GUARDRAIL_UNKNOWN_PROPERTY",
    WARNING,
    "A guardrail has a key that is not read.",
    "The default stays in force: with `action` misspelt, a guardrail that should block only logs.",
    """
      GUARDRAILS:
        no_pii:
          check: abl.contains_pii(output)
    -     acton: block
    +     action: block
    """,
)
INVALID_ACTION = Code(
    "INVALID_GUARDRAIL_ACTION",
    ERROR,
    "A guardrail's action is not possible for its kind.",
    "Only output can be asked for again with `reask`, and a handoff has no text to `fix` or `filter`.",
    """
      GUARDRAILS:
        no_pii:
          kind: input
          check: abl.contains_pii(input)
    -     action: reask
    +     action: block
    """,
)
WRONG_VARIABLE = Code(
    "GUARDRAIL_CHECK_WARNING",
    WARNING,
    "A guardrail's check reads the variable of another kind.",
    "Each kind has the text in `text`, and in a variable of its own name. A guardrail with no `kind` checks output.",
    """
      GUARDRAILS:
        no_pii:
          kind: output
    -     check: abl.contains_pii(input)
    +     check: abl.contains_pii(output)
          action: redact
    """,
)
BUILTIN_NOT_BOUND = Code(
    "GUARDRAIL_BUILTIN_NOT_BOUND",
    WARNING,
    "A check reads a name that only `guardrail_builtins` provides.",
    """Those are `content`, `session_state` and `tool_results` in a guardrail, and `tool_args` in a `BEFORE calling`
    constraint. Without the setting such a guardrail lets everything pass, and such a constraint refuses every call.""",
    """
    + EXECUTION:
    +   guardrail_builtins: true
      GUARDRAILS:
        no_pii:
          check: abl.contains_pii(content)
          action: redact
    """,
)
CONTENT_SHADOWS_VARIABLE = Code(
    "GUARDRAIL_CONTENT_SHADOWS_SESSION_VAR",
    WARNING,
    "A guardrail reads `content`, which is also a session variable.",
    "With `guardrail_builtins` on, it gets the text being checked. Write `text` for that, or rename the variable.",
    """
      EXECUTION:
        guardrail_builtins: true
      GATHER:
        content:
          prompt: "What should the card say?"
          required: false
      GUARDRAILS:
        no_pii:
    -     check: abl.contains_pii(content)
    +     check: abl.contains_pii(text)
          action: redact
    """,
)

_TEXT_KINDS = ("input", "output", "tool_input", "tool_output", "handoff")
_REFUSED_ACTIONS = {
    **dict.fromkeys(("input", "tool_input", "tool_output"), ("reask",)),
    "handoff": ("reask", "fix", "filter"),
}
_GUARDRAIL_BUILTINS = ("content", "session_state", "tool_results")


def _first_reads(nodes: list[Node], names: tuple[str, ...]) -> dict[str, Place]:
    """Where these nodes' conditions first read each of the names, or a member of it."""
    found: dict[str, Place] = {}
    for parsed in (parsed for node in nodes for parsed in node.expressions):
        if not any(name in parsed.source.text for name in names):
            continue
        for expr in parsed.walk():
            if expr.kind == "path" and (root := expr.text.partition(".")[0]) in names:
                found.setdefault(root, parsed.source.place_of(expr.start, expr.start + len(root)))
    return found


@entry_rule(Tag.GUARDRAIL)
def guardrail_suits_its_kind(guardrail: Node) -> Iterator[Finding]:
    kind = "output" if lacks(guardrail, "kind") else chosen(guardrail, "kind") or ""
    action = guardrail.child("action")
    if action and choice(action) in _REFUSED_ACTIONS.get(kind, ()):
        message = f"{quote(action.value)} is not possible for a guardrail of kind {kind}. Use block or warn."
        yield INVALID_ACTION.at(action.value_place, message, change_to(action.value_place, "block"))
    elif action and choice(action) == "fix" and lacks(guardrail, "fix_strategy"):
        yield MISSING_KEY.at(action.value_place, "Without a fix_strategy, 'fix' blocks instead.")
    elif chosen(guardrail, "fix_strategy") == "custom" and lacks(guardrail, "fix_expression"):
        yield MISSING_KEY.at(guardrail.key_place, f"{quote(guardrail.key)} has a custom fix but no fix_expression.")
    own = ("input", "output") if kind == "both" else (kind,)
    if own[0] in _TEXT_KINDS:
        others = tuple(name for name in _TEXT_KINDS if name not in own)
        for name, place in _first_reads(guardrail.all("check"), others).items():
            meant = "text" if kind == "both" else kind
            message = f"A guardrail of kind {kind} has no {quote(name)}. Read {quote(meant)}, or change the kind."
            yield WRONG_VARIABLE.at(place, message, change_to(place, meant))


@derived
def _builtin_reads(unit: Unit) -> list[tuple[str, Place]]:
    """The names that need `guardrail_builtins`, each where a guardrail or a constraint first reads it."""
    reads = [_first_reads(node.all("check"), _GUARDRAIL_BUILTINS) for node in unit.nodes(Tag.GUARDRAIL)]
    before_calls = (node for node in unit.nodes(Tag.CONSTRAINT) if node.part("tool"))
    reads += [_first_reads([node, *node.all("WHEN")], ("tool_args",)) for node in before_calls]
    return [read for found in reads for read in found.items()]


@project_rule(needs_whole_project=False)
def builtins_are_switched_on(unit: Unit, view: View) -> Iterator[Finding]:
    reads = _builtin_reads(unit)
    if not reads:
        return
    settings = [node for section in unit.sections("EXECUTION") for node in section.children]
    setting = next((node for node in reversed(settings) if node.name == "guardrail_builtins"), None)
    # None while it is half typed or no boolean, which has its own finding.
    switch = boolean(setting) if setting or may_name(unit, "guardrail_builtins", "EXECUTION") else False
    for name, place in reads:
        is_variable = any(found.origin is not Origin.PLATFORM for found in scope_of(view, unit).lookup(name).variables)
        if switch is True and is_variable and name == "content":
            message = "Here 'content' is the text being checked, not the session variable. Write 'text', or rename it."
            yield CONTENT_SHADOWS_VARIABLE.at(place, message, change_to(place, "text"))
        elif switch is False and not is_variable:
            fate = "every call is refused" if name == "tool_args" else "this check fails to run"
            message = f"{quote(name)} needs `guardrail_builtins: true` under EXECUTION. Without it, {fate}."
            yield BUILTIN_NOT_BOUND.at(place, message, partial(_binding_fixes, unit, setting, name, place))


def _binding_fixes(unit: Unit, setting: Node | None, name: str, place: Place) -> Iterator[Fix]:
    line = "guardrail_builtins: true"
    if setting:
        change = edits.set_value(setting, "true")
    else:
        change = edits.add_to_section(unit, "EXECUTION", line, "TOOLS", "CONSTRAINTS", "GUARDRAILS")
    yield Fix(f"Set {quote(line)}", [change], preferred=True)
    if name == "content":
        yield Fix("Change to 'text'", [edits.replace(place, "text")])
