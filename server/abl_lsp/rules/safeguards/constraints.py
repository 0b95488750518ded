"""CONSTRAINTS."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import (
    IGNORED_KEY,
    INVALID_CEL_SYNTAX,
    INVALID_VALUE,
    MISSING_KEY,
)
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    is_half_typed,
)
from abl_lsp.semantics.options import choices
from abl_lsp.spelling import nearest
from abl_lsp.syntax.expressions import Landmark, landmarks
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.tree import Node

VOICE_IN_ON_FAIL = Code(
    "CONSTRAINT_ON_FAIL_VOICE_ILLEGAL_PLACEMENT",
    WARNING,
    "A constraint's ON_FAIL has voice settings.",
    "They are not read. A refusal is spoken with the settings of the step that the conversation is in.",
    """
      CONSTRAINTS:
        - REQUIRE user.age >= 18
          ON_FAIL:
            RESPOND: "You must be 18 or older."
    -       BARGE_IN: disallow
    """,
)
PLAIN_ITEM = Code(
    "PLAIN_CONSTRAINT_LIST_ITEMS",
    WARNING,
    "An item of CONSTRAINTS does not start with REQUIRE, LIMIT, RESTRICT or WARN.",
    "It is ignored. A rule in words, for the model to follow, belongs in LIMITATIONS.",
    """
    - CONSTRAINTS:
    + LIMITATIONS:
        - "Never promise a refund"
    """,
)
NAMED_PHASE = Code(
    "W823",
    WARNING,
    "Constraints stand under a label other than `always`.",
    "A label does not limit when its rules run. To do that, give a rule a WHEN, or `BEFORE calling` a tool.",
    """
      CONSTRAINTS:
    -   checkout:
    +   always:
          - REQUIRE user.age >= 18
            ON_FAIL: "You must be 18 or older."
    """,
)
UNKNOWN_CHECKPOINT = Code(
    "W824",
    WARNING,
    "What follows a constraint's BEFORE is no checkpoint.",
    "The rule then does nothing. The checkpoints are `calling` with one tool, and `returning results`.",
    """
      CONSTRAINTS:
    -   - REQUIRE user.age >= 18 BEFORE answering
    +   - REQUIRE user.age >= 18 BEFORE returning results
          ON_FAIL: "You must be 18 or older."
    """,
)


@entry_rule(Tag.CONSTRAINT_LABEL)
def label_is_always(label: Node) -> Iterator[Finding]:
    if not is_half_typed(label) and not label.source.text and label.key.lower() != "always":
        message = f"The label {quote(label.key)} does not limit when its rules run. Use 'always', and WHEN or BEFORE."
        yield NAMED_PHASE.at(label.key_place, message, change_to(label.key_place, "always"))


@entry_rule(Tag.CONSTRAINT)
def constraint_is_a_rule(rule: Node) -> Iterator[Finding]:
    if not rule.parts:
        if rule.source.text or rule.children:
            yield _unreadable(rule)
        return
    verb = rule.part("constraint_verb")
    if verb is None:
        return
    if rule.part("condition") is None:
        yield INVALID_VALUE.at(verb.place, f"{verb.text} has no condition.")
    elif checkpoint := rule.part("other_checkpoint"):
        message = (
            "This is no checkpoint, so the rule does nothing. Write `calling` and one tool, or `returning results`."
        )
        yield UNKNOWN_CHECKPOINT.at(checkpoint.place if checkpoint.text else rule.source.place, message)
    elif verb.text.upper() != "WARN" and all(child.name == "WHEN" for child in rule.children):
        if all(parsed.tree for parsed in rule.expressions):
            yield MISSING_KEY.at(verb.place, "This rule has no ON_FAIL, so it blocks and the user is told nothing.")
    elif rule.part("results") and (on_fail := rule.child("ON_FAIL")):
        for node in on_fail.all("GOTO", "RETRY", "COLLECT"):
            yield IGNORED_KEY.at(
                node.key_place, f"{quote(node.key)} does nothing on a `BEFORE returning results` rule."
            )


def _unreadable(rule: Node) -> Finding:
    source, verbs = rule.source, choices(rule)
    word = source.text.replace(":", " ").partition(" ")[0]
    if word.upper() not in verbs:
        guess = nearest(word, verbs) if word.isupper() else None
        place = source.place_of(0, len(word)) if guess else rule.key_place
        advice = did_you_mean(guess) or " Rules in words belong in LIMITATIONS."
        message = f"This item is ignored: a constraint starts with {series(verbs)}.{advice}"
        return PLAIN_ITEM.at(place, message, change_to(place, guess))
    clauses = [mark for mark in landmarks(source.text) if mark.rule == "clause_word"]
    place = source.place_of(clauses[0].start, clauses[0].end) if clauses else rule.key_place
    message = "A rule is its condition, then at most one BEFORE, then at most one WHEN, in that order."
    return INVALID_CEL_SYNTAX.at(place, message, partial(_swap_clauses, source, clauses))


def _swap_clauses(source: Source, clauses: list[Landmark]) -> Iterator[Fix]:
    if [clause.text for clause in clauses] == ["WHEN", "BEFORE"] and "\n" not in source.text:
        when, before = (clause.start for clause in clauses)
        swapped = f"{source.text[before:]} {source.text[when:before].rstrip()}"
        change = edits.replace(source.place_of(when, len(source.text)), swapped)
        yield Fix("Put BEFORE ahead of WHEN", [change], safe=True, preferred=True)
