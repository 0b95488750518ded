"""INTENTS, NLU and MULTI_INTENT."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit, derived
from abl_lsp.rules import edits
from abl_lsp.rules.comments import move_comment_up, trailing_comment
from abl_lsp.rules.common_codes import MISREAD_VALUE
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.moves import removal
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.certainty import (
    may_name,
)
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

INVALID_FALLBACK = Code(
    "W460",
    WARNING,
    "LEXICAL_FALLBACK has an unknown value.",
    "It is `never`, `when_unavailable` or `always`.",
    """
      INTENTS:
    -   LEXICAL_FALLBACK: off
    +   LEXICAL_FALLBACK: never
        refund: "Wants money back"
    """,
)
INVALID_THRESHOLD = Code(
    "MULTI_INTENT_INVALID_CONFIDENCE_THRESHOLD",
    ERROR,
    "The confidence threshold of MULTI_INTENT is not between 0 and 1.",
    "It is a fraction, not a percentage.",
    """
      MULTI_INTENT:
    -   confidence_threshold: 70
    +   confidence_threshold: 0.7
    """,
)
DUPLICATE_INTENT = Code(
    "W462",
    WARNING,
    "An intent is declared twice.",
    "The first description is used and the later one is dropped.",
    """
      INTENTS:
        refund: "Wants money back"
    -   refund: "Disputes a charge"
    """,
)
UNREADABLE_INTENT = Code(
    "W463",
    WARNING,
    "A line of INTENTS is dropped.",
    """An intent is a name of letters, digits and underscores, alone or with a quoted description, and nothing more:
    no comment after it and no block below it. Keywords belong in `NLU.categories`.""",
    """
      INTENTS:
    -   refund: Wants money back
    +   refund: "Wants money back"
    """,
)
UNDECLARED_INTENT = Code(
    "UNDECLARED_INTENT_CATEGORY",
    WARNING,
    "A WHEN compares `intent.category` with an intent that is not declared.",
    """The classifier picks among those of INTENTS and `NLU.categories`, so the comparison never holds. An agent that
    declares none takes its intents from its conditions, and is not checked.""",
    """
      INTENTS:
        refund: "Wants money back"
      HANDOFF:
        - TO: Billing
    -     WHEN: intent.category == "refunds"
    +     WHEN: intent.category == "refund"
    """,
)


def _is_name(text: str) -> bool:
    return text.replace("_", "a").isalnum()


def _why_dropped(node: Node) -> Finding | None:
    name, place = node.key or node.source.text, node.key_place
    if not _is_name(name):
        guess = name.replace("-", "_").replace(" ", "_").replace(".", "_")
        message = f"{quote(name)} is dropped: an intent's name has only letters, digits and underscores."
        return UNREADABLE_INTENT.at(place, message, change_to(place, guess if _is_name(guess) else None))
    text = node.source.text if node.key else ""
    if text and (node.is_multiline or not (len(text) > 1 and text[0] == text[-1] in "\"'")):

        def fixes() -> Iterator[Fix]:
            if not node.is_multiline and '"' not in text and text[0] not in "'[{":
                yield Fix("Quote the description", [edits.set_value(node, f'"{text}"')], preferred=True)

        message = f"{quote(name)} is dropped: its description must be in quotes, on one line."
        return UNREADABLE_INTENT.at(node.source.place, message, fixes)
    if comment := trailing_comment(node):
        message = f"{quote(name)} is dropped: no comment may follow an intent."
        return UNREADABLE_INTENT.at(comment, message, partial(move_comment_up, comment))
    return None


@entry_rule(Tag.INTENT)
def intent_is_one_line(node: Node) -> Iterator[Finding]:
    if node.inline or not (node.key or node.source.text):
        return
    if finding := _why_dropped(node):
        yield finding
        return
    for below in node.children:
        advice = " Keywords belong in NLU.categories." if below.key.upper() in ("KEYWORDS", "PATTERNS") else ""
        message = f"An intent has a quoted description on its own line, and nothing below it.{advice}"
        yield UNREADABLE_INTENT.at(below.key_place, message)


@entry_rule(Tag.NLU_CATEGORY)
def category_has_a_plain_name(category: Node) -> Iterator[Finding]:
    if (name := category.child("NAME")) and "-" in name.value:
        message = f"{quote(name.value)} is dropped: a category's name cannot have a hyphen."
        yield MISREAD_VALUE.at(name.value_place, message, change_to(name.value_place, name.value.replace("-", "_")))


@derived
def _readable_intents(unit: Unit) -> list[Node]:
    return [node for node in unit.nodes(Tag.INTENT) if _why_dropped(node) is None]


@agent_rule()
def intents_are_declared_once(unit: Unit) -> Iterator[Finding]:
    first_of: dict[str, Node] = {}
    for node in _readable_intents(unit):
        name = node.key or node.value
        if (first := first_of.setdefault(name, node)) is not node:
            message = f"{quote(name)} is already declared, and the first description is used."
            related = [Related(first.key_place, "The first declaration")]
            fixes = partial(removal, node, "Remove this declaration")
            yield DUPLICATE_INTENT.at(node.key_place, message, fixes, related=related)


@agent_rule()
def compared_intents_are_declared(unit: Unit) -> Iterator[Finding]:
    if unit.nodes(Tag.NLU_FILE) or not (_readable_intents(unit) or unit.nodes(Tag.NLU_CATEGORY)):
        return
    # A line that is dropped has its own finding, so its name counts as declared.
    declared = unit.declared(Kind.INTENT)
    for use in unit.occurrences(Kind.INTENT):
        if use.via != "condition" or use.node.name != "WHEN" or use.name in declared or "{{" in use.name:
            continue
        if not may_name(unit, use.name, "INTENTS", "NLU"):
            guess = nearest(use.name, declared)
            advice = did_you_mean(guess) or f" The intents are {series(declared, 'and', 8)}."
            message = f"{quote(use.name)} is not a declared intent.{advice}"
            yield UNDECLARED_INTENT.at(use.place, message, partial(_intent_fixes, unit, use, guess))


def _intent_fixes(unit: Unit, use: Occurrence, guess: str | None) -> Iterator[Fix]:
    yield from change_to(use.place, guess)()
    if (section := unit.section("INTENTS")) and _is_name(use.name):
        yield Fix(f"Declare {quote(use.name)} in INTENTS", [edits.append_to_section(section, use.name)])
