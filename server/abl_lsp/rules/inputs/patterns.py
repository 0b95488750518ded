"""`validate` rules, and the patterns of fields and entities."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import INVALID_VALUE
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.inputs.gather_fields import UNKNOWN_FIELD_KEY
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    is_half_typed,
    lacks,
)
from abl_lsp.semantics.fields import Field
from abl_lsp.semantics.options import chosen
from abl_lsp.syntax.patterns import MAX_PATTERN_LENGTH, read_pattern
from abl_lsp.syntax.phrases import enumeration
from abl_lsp.syntax.tree import Node

UNSUPPORTED_PATTERN = Code(
    "AGENT_COMPILATION_FAILED",
    ERROR,
    "A field's pattern is broken, or uses something that the platform's engine lacks.",
    """Patterns run on an engine with no lookahead, lookbehind or back-references. The vendor may use this code for
    other failures too; this is the one that it documents.""",
    """
      GATHER:
        code:
          prompt: "Your booking code?"
    -     validate: "^(?!0)[0-9]{4}$"
    +     validate: "^[1-9][0-9]{3}$"
      COMPLETE:
        - WHEN: code IS SET
    """,
)
TOO_COMPLEX = Code(
    "pattern-too-complex",
    ERROR,
    "A field's pattern is too long, or repeats a repetition.",
    """The compiler refuses more than 500 characters, and a group that holds `+` or `*` and has a quantifier of its
    own, even `?`. A count such as `{1,9}` inside the group is accepted.""",
    """
      GATHER:
        code:
          prompt: "Your booking code?"
    -     validate: "^[A-Z]{2}(-[0-9]+)?$"
    +     validate: "^[A-Z]{2}(-[0-9]{1,9})?$"
      COMPLETE:
        - WHEN: code IS SET
    """,
)
NEVER_MATCHES = Code(
    "pattern-never-matches",
    WARNING,
    "A pattern compiles, and will not match what it was written for.",
    """Whatever `validate` holds, other than `enum(...)`, is a regular expression: `min(1)` is one, and so is a
    sentence without `validation_process: LLM`. Backslashes are not unescaped, so a doubled one stands for a backslash.
    A pattern tests text, and so fails on a number or a boolean.""",
    """
      GATHER:
        seats:
          prompt: "How many seats?"
    -     validate: min(1)
    +     validate: "^[1-9][0-9]*$"
      COMPLETE:
        - WHEN: seats IS SET
    """,
)
VALIDATE_IS_A_BLOCK = Code(
    "W174",
    WARNING,
    "A step field's `validate` is empty or written as a block.",
    "The block is skipped and the field is not validated. The rule is one regular expression on the key's own line.",
    """
      FLOW:
        ask:
          REASONING: false
          GATHER:
            - postcode: required
              prompt: "Your postcode?"
    -         validate:
    -           pattern: "^[0-9]{4}$"
    +         validate: "^[0-9]{4}$"
          THEN: COMPLETE
    """,
)
VALIDATE_IS_A_COLLECTION = Code(
    "W175",
    WARNING,
    "A step field's `validate` is an inline map or list.",
    "It is not taken apart: the whole text, brackets and all, becomes the regular expression.",
    """
      FLOW:
        ask:
          REASONING: false
          GATHER:
            - postcode: required
              prompt: "Your postcode?"
    -         validate: { pattern: "^[0-9]{4}$" }
    +         validate: "^[0-9]{4}$"
          THEN: COMPLETE
    """,
)

# Rules of other validators. Any other word ahead of a group may well be meant as a pattern.
_VALIDATORS = frozenset(
    "min max minlength maxlength min_length max_length length len range between email phone url date number "
    "pattern regex matches required".split()
)
_NOT_TEXT = ("number", "integer", "float", "currency", "boolean")


def _is_unfinished(node: Node) -> bool:
    # A bracket is the pattern's own, and to leave it open is a flaw like any other.
    return is_half_typed(node) and not node.source.text.startswith(("[", "{"))


@entry_rule(Tag.VALIDATE)
def validate_is_one_rule(node: Node) -> Iterator[Finding]:
    field, text = node.parent, node.value
    if field is None or _is_unfinished(node):
        return
    is_pattern = not field.get("validation_process") or chosen(field, "validation_process") == "REGEX"
    if shape := _wrong_shape(node):
        step_code = VALIDATE_IS_A_COLLECTION if shape.startswith("an inline") else VALIDATE_IS_A_BLOCK
        message = f"{node.key} is {shape}, so it does not validate. Write one regular expression on its line."
        code = UNKNOWN_FIELD_KEY if Field(field).is_top_level else step_code
        yield code.at(node.key_place, message, partial(_unwrap, node))
    elif not is_pattern or enumeration(node.source.unquoted()) or "{{" in text:
        return
    elif _is_sentence(text):
        # A step's field may inherit the process.
        if Field(field).is_top_level and lacks(field, "validation_process"):
            message = "This sentence is taken as a regular expression. Add `validation_process: LLM`."
            fix = partial(edits.set_child, field, "validation_process", "LLM")
            yield NEVER_MATCHES.at(node.value_place, message, lambda: [Fix("Let the model judge it", [fix()])])
    elif "(" in text and text.endswith(")") and text.partition("(")[0].lower() in _VALIDATORS:
        message = f"{quote(text)} is taken as a regular expression. Write one, or `enum(a, b)`, or use a type."
        yield NEVER_MATCHES.at(node.value_place, message)
    elif finding := _pattern_finding(node):
        yield finding
    elif (kind := chosen(field, "type")) in _NOT_TEXT:
        message = f"A pattern tests text, so it always fails on a field of type {kind}. Use `type: string`."
        yield NEVER_MATCHES.at(node.value_place, message)


def _wrong_shape(node: Node) -> str:
    text = node.source.text
    if node.expanded:
        return "an inline map"
    if node.is_multiline or (node.children and not text):
        return "a block"
    # `[a-z]` is a pattern; `[a, b]` and `["a"]` are lists.
    if text.startswith("[") and text.endswith("]") and (", " in text or text[1] in "\"'{") and "][" not in text:
        return "an inline list"
    return "" if text else "empty"


def _unwrap(node: Node) -> Iterator[Fix]:
    rules = [child.source.text for child in node.children if child.key.lower() in ("pattern", "regex", "rule")]
    text = rules[0] if len(rules) == len(node.children) == 1 else "" if node.children else node.source.text
    if text and "\n" not in text and (rules or node.is_multiline) and not node.inline and not edits.comments_in(node):
        after_key = node.place._replace(column=node.key_end)
        yield Fix("Put the pattern on this line", [edits.replace(after_key, f": {text}")], preferred=True)


def _is_sentence(text: str) -> bool:
    return len(text.split()) > 3 and set(text).isdisjoint("^$\\[|*+{")


@entry_rule(Tag.PATTERN)
def pattern_can_match(node: Node) -> Iterator[Finding]:
    if not node.value or _is_unfinished(node) or node.is_multiline or "{{" in node.value:
        return
    if finding := _pattern_finding(node):
        # The vendor states the compiler's checks for fields only.
        yield finding if node.name == "extraction_pattern" else finding._replace(severity=WARNING)
    elif node.parent and (group := node.parent.child("extraction_group")) and group.value.isdecimal():
        count = read_pattern(node.value).groups
        if float(group.value) > count:
            groups = "1 group" if count == 1 else f"{count} groups"
            message = f"The pattern has {groups}, so the whole match is used instead."
            yield INVALID_VALUE.at(group.value_place, message)


def _pattern_finding(node: Node) -> Finding | None:
    source = node.source.unquoted()
    text = source.text
    if len(text) > MAX_PATTERN_LENGTH:
        message = f"This pattern has {len(text):,} characters; the most allowed is {MAX_PATTERN_LENGTH}."
        return TOO_COMPLEX.at(source.place, message)
    pattern = read_pattern(text)
    if pattern.flaw:
        start, end, problem = pattern.flaw
        return UNSUPPORTED_PATTERN.at(source.place_of(start, end), f"This pattern {problem}.")
    if pattern.nested_repeat:
        message = "A group that holds + or * cannot have a quantifier itself. Use a count, such as {1,20}, inside it."
        return TOO_COMPLEX.at(source.place_of(*pattern.nested_repeat), message)
    # Where some backslash is single, the author knows the rule and means the doubled ones.
    _, *escaped = text.split("\\\\")
    if "\\" not in text.replace("\\\\", "") and any(part[:1] in tuple("dDwWsSb.") for part in escaped):
        single = text.replace("\\\\", "\\")
        message = "Backslashes are not unescaped here, so `\\\\` matches a backslash. Write each one once."
        fix = partial(edits.replace, source.place, single)
        return NEVER_MATCHES.at(source.place, message, lambda: [Fix("Use single backslashes", [fix()], preferred=True)])
    return None
