"""Conditions that come out the same whatever the values."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.logic import NEVER, Formula, Joint, always_holds, can_hold, formula_of, tests_in
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.tree import Node

CONSTANT_CONDITION = Code(
    "constant-condition",
    WARNING,
    "A condition, or a part of one, can never hold or can never fail.",
    """Its tests contradict each other, as `n > 5 AND n < 2` do, or leave nothing out, as `x != "a" OR x != "b"` do.
    Mostly AND and OR are mixed up. A plain `true` or `false` is taken to be meant.""",
    """
      HANDOFF:
        - TO: Billing
    -     WHEN: session.channel == "email" AND session.channel == "slack"
    +     WHEN: session.channel == "email" OR session.channel == "slack"
    """,
)

_OTHER_JOINT = {"AND": "OR", "OR": "AND", "&&": "||", "||": "&&", "and": "or", "or": "and"}


@entry_rule(Tag.EXPRESSION)
def conditions_can_vary(node: Node) -> Iterator[Finding]:
    for parsed in node.expressions:
        if parsed.is_condition and parsed.tree and _is_joint(parsed.tree):
            paths = [expr.text.rpartition(".")[2] for expr in parsed.walk() if expr.kind == "path"]
            if len(set(paths)) < len(paths) and not is_half_typed(node):
                yield from _constant_parts(parsed, parsed.tree)


def _is_joint(expr: Expr) -> bool:
    return expr.kind in ("binary", "prefix") and expr.text in ("AND", "OR", "NOT")


def _constant_parts(parsed: Parsed, joint: Expr) -> list[Finding]:
    """The innermost ones."""
    formula = formula_of(parsed, joint)
    if formula is None:
        return []
    subjects = [test.subject for test in tests_in(formula)]
    if len(set(subjects)) == len(subjects):
        return []
    inner = [found for part in joint.operands if _is_joint(part) for found in _constant_parts(parsed, part)]
    if inner or _is_switched_off(formula):
        return inner
    if joint.text == "AND" and not can_hold(formula):
        verdict = "can never hold: its tests contradict each other"
    elif joint.text == "OR" and always_holds(formula) and not _is_meant_to_hold(parsed, joint):
        verdict = "always holds: every value passes one of its tests"
    else:
        return []
    message = f"{quote(parsed.text(joint))} {verdict}."
    return [CONSTANT_CONDITION.at(parsed.place(joint), message, partial(_other_joint, parsed, joint))]


def _is_switched_off(formula: Formula) -> bool:
    """It has a plain `true` or `false` in it."""
    return isinstance(formula, Joint) and (not formula.parts or any(map(_is_switched_off, formula.parts)))


def _is_meant_to_hold(parsed: Parsed, joint: Expr) -> bool:
    """As `x IS SET OR x IS NOT SET`: a test and its opposite, where the platform wants an operator."""
    left, right = (formula_of(parsed, part) or NEVER for part in joint.operands)
    return set(tests_in(left)) == set(tests_in(right))


def _other_joint(parsed: Parsed, joint: Expr) -> Iterator[Fix]:
    written = parsed.text_source(joint)
    other = _OTHER_JOINT.get(written.text)
    if other is None or any(map(_is_joint, joint.operands)):
        return
    mended = formula_of(parsed, joint._replace(text=_OTHER_JOINT[joint.text]))
    if joint is parsed.tree and mended is not None and can_hold(mended) and not always_holds(mended):
        yield Fix(f"Change to {quote(other)}", [edits.replace(written.place, other)], preferred=True)
