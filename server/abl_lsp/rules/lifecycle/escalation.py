"""ESCALATE: its triggers, what the person is told, and what follows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import change_to, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.options import choice, choices
from abl_lsp.spelling import nearest
from abl_lsp.syntax.expressions import Expr, parse_expression
from abl_lsp.syntax.peg import LimitError
from abl_lsp.syntax.tree import Node

_escalation = partial(
    framed,
    """
    ESCALATE:
      ...
      routing:
        connection: help_desk
    """,
)
UNKNOWN_PRIORITY = Code(
    "W351",
    WARNING,
    "An escalation trigger's PRIORITY is an unknown word.",
    "It is read as `medium`. Use `low`, `medium`, `high`, `critical`, or a number, where 0 is the most urgent.",
    _escalation("""
      triggers:
        - WHEN: input == "person"
          REASON: "Asked for a person"
    -     PRIORITY: urgent
    +     PRIORITY: critical
    """),
)
LOWER_CASE_TRIGGER = Code(
    "W355",
    WARNING,
    "An escalation trigger starts with a lower-case `when`.",
    "The whole trigger is dropped. Unlike the keys of `routing`, those of a trigger are upper case.",
    _escalation("""
      triggers:
    -   - when: input == "person"
    +   - WHEN: input == "person"
          REASON: "Asked for a person"
    """),
)
CONTEXT_ITEM_IS_A_PAIR = Code(
    "W357",
    WARNING,
    "An item of `context_for_human` is a pair, not a name.",
    "List the variables by name. To show a value under a label, use `user_info` in `routing`.",
    _escalation("""
      context_for_human:
    -   - message: input
    +   - input
    """),
)
OUTCOME_NEVER_MATCHES = Code(
    "outcome-never-matches",
    WARNING,
    "A condition of `on_human_complete` can never hold.",
    """These conditions are not full expressions. The platform understands `decision == "x"`, `decision != "x"`,
    `always` and `*`, and takes any other as false.""",
    _escalation("""
      on_human_complete:
    -   - IF human.resolved == true: COMPLETE
    +   - IF decision == "resolved": COMPLETE
    """),
)


@entry_rule(Tag.TRIGGER)
def trigger_is_read(trigger: Node) -> Iterator[Finding]:
    first = next(iter(trigger.children), None)
    if first and first.key == "when" and not is_half_typed(first):
        message = "This trigger is dropped: it must start with an upper-case 'WHEN'."
        yield LOWER_CASE_TRIGGER.at(first.key_place, message, change_to(first.key_place, "WHEN"))
    for priority in trigger.all("PRIORITY"):
        word = priority.value
        if word[:1].isalpha() and choice(priority) is None:
            message = f"{quote(word)} is read as medium. Use {series((*choices(priority), 'a number'))}."
            yield UNKNOWN_PRIORITY.at(priority.value_place, message, partial(_priority_fixes, priority))


def _priority_fixes(priority: Node) -> Iterator[Fix]:
    guess = nearest(priority.value, choices(priority))
    for word in [guess] if guess else choices(priority):
        yield Fix(f"Change to {quote(word)}", [edits.replace(priority.value_place, word)], preferred=word == guess)


@entry_rule(Tag.HUMAN_CONTEXT)
def context_item_is_a_name(item: Node) -> Iterator[Finding]:
    pair = item.children[0] if item.children and not item.value else None
    if pair is not None and pair.key and pair.value:
        name = _lone_variable(pair) if len(item.children) == 1 else None
        whole = pair.source.place._replace(row=pair.row, column=pair.column)
        message = f"{quote(pair.key)} makes this item a pair. Write the name of a variable alone."
        yield CONTEXT_ITEM_IS_A_PAIR.at(pair.key_place, message, change_to(whole, name))


def _lone_variable(pair: Node) -> str | None:
    """The path that is the whole of the value, bare or as a placeholder."""
    value = pair.source.unquoted()
    tags = [tag for template in pair.templates for tag in template.tags]
    if len(tags) == 1 and tags[0].source.text == value.text and not tags[0].filters:
        parsed = tags[0].expression
    else:
        # The schema takes the value for text, so a bare word has no tree yet.
        try:
            parsed = parse_expression(value)
        except LimitError:
            return None
    return parsed.tree.text if parsed and parsed.tree and parsed.tree.kind == "path" else None


@entry_rule(Tag.HUMAN_OUTCOME)
def outcome_can_match(outcome: Node) -> Iterator[Finding]:
    parsed = next(iter(outcome.expressions), None)
    if parsed and parsed.tree and not _can_match(parsed.tree):
        message = 'This condition never holds. Write decision == "x", decision != "x" or always.'
        yield OUTCOME_NEVER_MATCHES.at(parsed.source.place, message)


def _can_match(condition: Expr) -> bool:
    if condition.kind == "binary":
        return condition.text in ("==", "!=") and condition.operands[0].text == "decision"
    return condition.text == "always"
