"""Escalation triggers, what the person is told, what follows, and COMPLETE."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import change_to, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_open_string, lacks
from abl_lsp.spelling import nearest
from abl_lsp.syntax.expressions import Expr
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
IGNORED_IN_COMPLETION = Code(
    "W360",
    WARNING,
    "A key of a COMPLETE entry is ignored.",
    "The key is unknown there, or it is a SET with its assignments below it: a completion reads SET on one line only.",
    """
      COMPLETE:
        - WHEN: input == "bye"
    -     SET:
    -       left_early = true
    +     SET: left_early = true
    """,
)
ENDLESS_COMPLETION = Code(
    "completion-repeats",
    WARNING,
    "A completion keeps the session open and will match again.",
    """With `TERMINAL: false` the conditions are tested again. If nothing has changed, the same entry matches, and the
    platform ends the session for lack of progress. SET a variable that makes the condition false.""",
    """
      COMPLETE:
        - WHEN: is_served == true
          TERMINAL: false
    +     SET: is_served = false
      ON_START:
        SET: is_served = false
    """,
)

_PRIORITIES = ("low", "medium", "high", "critical")


@entry_rule(Tag.TRIGGER)
def trigger_is_read(trigger: Node) -> Iterator[Finding]:
    for first in trigger.children[:1]:
        if first.key == "when" and first.has_colon:
            message = "This trigger is dropped: it must start with an upper-case 'WHEN'."
            yield LOWER_CASE_TRIGGER.at(first.key_place, message, change_to(first.key_place, "WHEN"))
    for priority in trigger.all("PRIORITY"):
        word = priority.value
        if word[:1].isalpha() and word.lower() not in _PRIORITIES:
            message = f"{quote(word)} is read as medium. Use {series((*_PRIORITIES, 'a number'))}."
            yield UNKNOWN_PRIORITY.at(priority.value_place, message, partial(_priority_fixes, priority))


def _priority_fixes(priority: Node) -> Iterator[Fix]:
    guess = nearest(priority.value, _PRIORITIES)
    for word in [guess] if guess else _PRIORITIES:
        yield Fix(f"Change to {quote(word)}", [edits.replace(priority.value_place, word)], preferred=word == guess)


@entry_rule(Tag.HUMAN_CONTEXT)
def context_item_is_a_name(item: Node) -> Iterator[Finding]:
    pair = item.children[0] if item.children and not item.value else None
    if pair is not None and pair.has_colon and pair.value:
        name = pair.value.removeprefix("{{").removesuffix("}}").strip()
        is_name = len(item.children) == 1 and name.replace(".", "_").isidentifier()
        whole = pair.source.place._replace(row=pair.row, column=pair.column)
        message = f"{quote(pair.key)} makes this item a pair. Write the name of a variable alone."
        yield CONTEXT_ITEM_IS_A_PAIR.at(pair.key_place, message, change_to(whole, name if is_name else None))


@entry_rule(Tag.HUMAN_OUTCOME)
def outcome_can_match(outcome: Node) -> Iterator[Finding]:
    for parsed in outcome.expressions[:1]:
        if parsed.tree is not None and not _is_understood(parsed.tree):
            message = 'This condition never holds. Write decision == "x", decision != "x" or always.'
            yield OUTCOME_NEVER_MATCHES.at(parsed.source.place, message)


def _is_understood(condition: Expr) -> bool:
    if condition.kind == "binary":
        return condition.text in ("==", "!=") and condition.operands[0].text == "decision"
    return condition.text == "always"


@entry_rule(Tag.COMPLETION)
def completion_is_read(completion: Node) -> Iterator[Finding]:
    for node in completion.all("SET"):
        if node.children and not node.source.text:
            message = "This SET is ignored: a completion reads only the one-line form, `SET: name = value`."
            yield IGNORED_IN_COMPLETION.at(node.key_place, message, partial(_on_one_line, node))
    terminal = completion.child("TERMINAL")
    if terminal and terminal.value.lower() == "false" and lacks(completion, "SET", "CLEAR"):
        message = "Nothing here makes the condition false, so it matches again and the session ends. Add a SET."
        yield ENDLESS_COMPLETION.at(terminal.key_place, message)


def _on_one_line(node: Node) -> Iterator[Fix]:
    only = node.children[0]
    if len(node.children) == 1 and not (only.children or only.is_multiline or is_open_string(only)):
        assignment = f"{only.key} = {only.source.text}" if only.key else only.source.text
        yield Fix("Write it on one line", [edits.set_value(node, assignment), *edits.remove(only)], preferred=True)
