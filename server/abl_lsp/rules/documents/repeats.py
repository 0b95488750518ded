"""Keys, names and values that are written twice, and list items that lack their dash."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit
from abl_lsp.rules.dashes import add_dash
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.moves import removal
from abl_lsp.rules.scopes import agent_rule, entry_rule, whole_entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.repeats import Repeat, is_copy, repeats_below, repeats_in
from abl_lsp.syntax.expressions import Expr
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.signatures import Slot
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.tree import Node

DUPLICATE_KEY = Code(
    "duplicate-key",
    WARNING,
    "A block has the same key twice, or a document the same section.",
    """The vendor does not say which of the two counts. Where they differ and decide who gets what, as a grant's
    `access` does, `access`, the graph and hover say `unknown`. Another spelling of a key is the same key.""",
    """
      HANDOFF:
        - TO: Billing
          CONTEXT:
            history: none
    -       history: full
    """,
)
DUPLICATE_NAME = Code(
    "duplicate-name",
    WARNING,
    "A name is declared or given a value twice.",
    """This covers variables, fields, guardrails, templates, entities, handlers, the ids of buttons, parameters,
    arguments and the keys of a map. Two handlers may share a name if their CONDITION or SUBTYPE differs.""",
    """
      TEMPLATES:
        welcome: "Hello."
    -   welcome: "Goodbye."
    +   farewell: "Goodbye."
    """,
)
DUPLICATE_VALUE = Code(
    "duplicate-value",
    WARNING,
    "A list has the same value or item twice.",
    "The second adds nothing, and is mostly a copy that was meant to be changed.",
    """
      ENTITIES:
        size:
          TYPE: enum
    -     VALUES: [small, large, large]
    +     VALUES: [small, medium, large]
    """,
)
MISSING_DASH = Code(
    "missing-dash",
    WARNING,
    "A list item has no dash, so its keys join the item above.",
    "Two routes or branches become one, and which of their keys count is not documented.",
    """
      DELEGATE:
        - TO: Billing
          PURPOSE: "Explain an invoice"
    -     TO: Billing
    +   - TO: Billing
          PURPOSE: "Refund a charge"
    """,
)
W218 = Code(
    "W218",
    WARNING,
    "A step has the same key twice.",
    """Only one of the two takes effect. SET, LOG, DO and a few other keys add up and may be repeated. A second
    REASONING mostly means that the header of a step is missing.""",
    """
      FLOW:
        greet:
          REASONING: false
    -     RESPOND: "Hello."
    -     RESPOND: "How can I help?"
    +     RESPOND: "Hello. How can I help?"
    """,
)
E582 = Code(
    "E582",
    ERROR,
    "A PARALLEL block, or one of its calls, has the same key twice.",
    "That holds for SET too: put several assignments on the lines below one SET.",
    """
      TOOLS:
        list_loans() -> {titles: string[]}
          effect: read_only
      FLOW:
        load:
          REASONING: false
          PARALLEL:
            - CALL: list_loans
              RETRY: 1
    -         RETRY: 2
    """,
)
DUPLICATE_STEP = Code(
    "duplicate-step",
    WARNING,
    "Two steps have one name.",
    "A name leads to one step, so only one of the two can ever run.",
    """
      FLOW:
        greet:
          REASONING: false
          THEN: part
        part:
          REASONING: false
          RESPOND: "Thank you."
    -   part:
    -     REASONING: false
          THEN: COMPLETE
    """,
)
DUPLICATE_TOOL = Code(
    "duplicate-tool",
    WARNING,
    "Two tools of one agent or library have the same name.",
    "Calls go by name alone, so only one of the two can ever be used.",
    """
      TOOLS:
        find_book(title: string) -> object
    -   find_book(author: string) -> object
    +   find_author(author: string) -> object
    """,
)

_NOUNS = {
    Tag.STEP: "a step",
    Tag.TOOL: "a tool",
    Tag.DECLARATION: "a variable",
    Tag.FIELD: "a field",
    Tag.SECURE_FIELD: "a field",
    Tag.GUARDRAIL: "a guardrail",
    Tag.ENTITY: "an entity",
    Tag.PARAMETER: "a parameter",
}
_OWN_CODES = {Tag.STEP: DUPLICATE_STEP, Tag.TOOL: DUPLICATE_TOOL}
# The blocks of a step that the vendor lists under W218, beside its one-line keys.
_SINGLE_BLOCKS = ("CALL", "RESPOND", "ON_INPUT", "ON_RESULT", "ON_FAIL")
_NO_WINNER = "Which of the two counts is not documented."


@whole_entry_rule
def blocks_say_things_once(entry: Entry) -> Iterator[Finding]:
    pending = list(entry.root.children)
    while pending:
        holder = pending.pop()
        if holder.children and holder.spec is not None and not holder.spec.flag:
            pending += holder.children
            if len(holder.children) > 1:
                yield from map(_finding, repeats_below(holder))


@agent_rule(*Owner)
def units_say_things_once(unit: Unit) -> Iterator[Finding]:
    return map(_finding, repeats_in(unit))


def _finding(repeat: Repeat) -> Finding:
    first, again, starts_over = repeat
    related = [Related(first.place, "The first.")]
    if starts_over and again.node.parent is not None and again.node.parent.is_item:
        message = f"{quote(again.node.key)} has no dash, so it joins the item above, which has {first.name} already."
        return MISSING_DASH.at(again.place, message, partial(add_dash, again.node), related=related)
    code, message = _verdict(repeat)
    return code.at(again.place, message, partial(_keep_one, repeat), related=related)


def _verdict(repeat: Repeat) -> tuple[Code, str]:
    node, name = repeat.again.node, repeat.again.name
    holder = node.parent
    assert holder is not None and node.spec is not None
    if not name:
        return DUPLICATE_VALUE, "This item is a copy of an earlier one."
    if holder.tag is Tag.STEP and (not node.spec.is_block or name in _SINGLE_BLOCKS):
        advice = "Is the header of a step missing above it?" if repeat.starts_over else "Only one takes effect."
        return W218, f"{quote(holder.key)} already has {name}. {advice}"
    if holder.tag in (Tag.PARALLEL, Tag.PARALLEL_CALL):
        return E582, f"{_title(holder)} already has {name}."
    advice = "The two are the same." if is_copy(repeat.first.node, node) else _NO_WINNER
    if repeat.starts_over:
        advice = "Is the name of another entry missing above it?"
    if node.tag in _NOUNS:
        code = _OWN_CODES.get(node.tag, DUPLICATE_NAME)
        return code, f"There is already {_NOUNS[node.tag]} named {quote(name)}. {advice}"
    if node.name:
        return DUPLICATE_KEY, f"{_title(holder)} already has {name}. {advice}"
    if node.key or node.children:
        return DUPLICATE_NAME, f"{_title(holder)} already has {quote(name)}. {advice}"
    return DUPLICATE_VALUE, f"{quote(name)} is listed twice."


def _title(holder: Node) -> str:
    if holder.name:
        return holder.name
    if holder.key:
        return quote(holder.key)
    return "This item" if holder.is_item else "This document"


def _keep_one(repeat: Repeat) -> Iterator[Fix]:
    first, again = repeat.first, repeat.again
    # The lines below such a section's header are entries of their own.
    if again.node.spec is not None and again.node.spec.split:
        return
    name = again.node.name or (quote(again.name) if again.name else "item")
    if not is_copy(first.node, again.node):
        yield from removal(first.node, f"Remove the earlier {name}")
    yield from removal(again.node, f"Remove this {name}")


@entry_rule(Tag.TOOL)
def signatures_name_things_once(tool: Node) -> Iterator[Finding]:
    if tool.signature is None:
        return
    yield from _slots_twice(tool.signature.parameters, "parameter")
    pending = [tool.signature.result, *(slot.type for slot in tool.signature.parameters)]
    while pending:
        if written := pending.pop():
            pending += [*written.members, *(slot.type for slot in written.fields)]
            yield from _slots_twice(written.fields, "field")
            options = ((member.name, member.source) for member in written.members if member.kind == "literal")
            if written.kind in ("enum", "union"):
                yield from _twice(options, DUPLICATE_VALUE, "is listed twice.")


def _slots_twice(slots: Iterable[Slot], noun: str) -> Iterator[Finding]:
    return _twice(((slot.name.text, slot.name) for slot in slots), DUPLICATE_NAME, f"is already a {noun} here.")


@entry_rule(Tag.EXPRESSION)
def expressions_name_things_once(node: Node) -> Iterator[Finding]:
    for parsed in node.expressions:
        text = parsed.source.text
        if "," not in text or not ("{" in text or "[" in text):
            continue
        for expr in parsed.walk():
            keys = ((key.text, parsed.text_source(key)) for key in expr.keys)
            yield from _twice(keys, DUPLICATE_NAME, f"is already a key of this object. {_NO_WINNER}")
            options = ((option.text, parsed.text_source(option)) for option in _options(expr))
            yield from _twice(options, DUPLICATE_VALUE, "is listed twice.")


def _options(test: Expr) -> list[Expr]:
    """The strings of `x IN [...]`."""
    if test.kind != "binary" or test.text not in ("IN", "NOT IN") or test.operands[1].kind != "list":
        return []
    return [option for option in test.operands[1].operands if option.kind == "string"]


@entry_rule(Tag.CALL)
def arguments_are_given_once(call: Node) -> Iterator[Finding]:
    in_brackets = [
        (argument.text, parsed.text_source(argument))
        for parsed in call.expressions
        if parsed.tree is not None and parsed.tree.kind == "list"
        for argument in parsed.tree.operands
        if argument.kind == "argument"
    ]
    below = {pair.key: pair for block in call.all("WITH") for pair in block.children if pair.has_colon and in_brackets}
    pairs = [(key, Source(pair.chunk, pair.row, pair.key_place.column, key)) for key, pair in below.items()]
    yield from _twice([*in_brackets, *pairs], DUPLICATE_NAME, f"is already an argument of this call. {_NO_WINNER}")


def _twice(names: Iterable[tuple[str, Source]], code: Code, verdict: str) -> Iterator[Finding]:
    seen: dict[str, Source] = {}
    for name, source in names:
        if (first := seen.setdefault(name, source)) is not source:
            yield code.at(source.place, f"{quote(name)} {verdict}", related=[Related(first.place, "The first.")])
