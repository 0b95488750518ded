"""The fields of GATHER, and attachments."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY, INVALID_VALUE, MISSING_KEY
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, quote, series
from abl_lsp.schema.builtins import SYSTEM_IDENTIFIERS
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    lacks,
    may_name,
)
from abl_lsp.semantics.fields import Field, top_level_fields
from abl_lsp.semantics.options import boolean, choice, chosen
from abl_lsp.syntax.tree import Node

UNKNOWN_FIELD_KEY = Code(
    "W170",
    WARNING,
    "A field has a key that is not read.",
    "The key is dropped. So is a top-level field's `validate` when it is a block, a map or a list.",
    """
      GATHER:
        city:
    -     promt: "Which city?"
    +     prompt: "Which city?"
      COMPLETE:
        - WHEN: city IS SET
    """,
)
INVALID_STRATEGY = Code(
    "E170",
    ERROR,
    "A field's `strategy` is not one of the five.",
    "They are `auto`, `ml`, `llm`, `hybrid` and `pattern`.",
    """
      GATHER:
        city:
          prompt: "Which city?"
    -     strategy: model
    +     strategy: llm
      COMPLETE:
        - WHEN: city IS SET
    """,
)
INVALID_AWAIT_ATTACHMENT = Code(
    "INVALID_AWAIT_ATTACHMENT",
    ERROR,
    "A step waits for a kind of file that does not exist.",
    "The category is `document`, `image`, `audio` or `video`; it is not a file format.",
    """
      FLOW:
        upload:
          REASONING: false
          AWAIT_ATTACHMENT:
            name: receipt
            prompt: "Please send the receipt."
    -       category: pdf
    +       category: document
          THEN: COMPLETE
    """,
)
OPTIONAL_WITH_DEFAULT = Code(
    "W822",
    WARNING,
    "A field is optional and has a default.",
    """A default only lets a required field count as answered, so on an optional field it does nothing. The shorthand
    `name: default=value` makes a field both.""",
    """
      GATHER:
        seats:
          prompt: "How many seats?"
    -     required: false
          default: 1
      COMPLETE:
        - WHEN: seats IS SET
    """,
)
RULE_REQUIRED = Code(
    "GATHER_VALIDATION_RULE_REQUIRED",
    ERROR,
    "A field has retry settings and nothing to validate.",
    """`retry_prompt`, `max_retries` and `validation_process` belong to a `validate` rule. A type is not such a rule.
    A step's field may inherit the rule from the top-level field of its name. There it is a warning, since the vendor
    documents the error for top-level fields only.""",
    """
      GATHER:
        postcode:
          prompt: "Your postcode?"
    +     validate: "^[0-9]{4}$"
          retry_prompt: "Four digits, please."
      COMPLETE:
        - WHEN: postcode IS SET
    """,
)
SHADOWS_IDENTIFIER = Code(
    "SYSTEM_IDENTIFIER_SHADOW",
    WARNING,
    "A field has the name of a system identifier.",
    "The platform sets `user_id`, `session_id`, `tenant_id` and `project_id`. Give the field another name.",
    """
      GATHER:
    -   user_id:
    +   member_number:
          prompt: "Your member number?"
          required: false
    """,
)

_RULE_KEYS = ("validate", "options", "entity_ref")


def _removal(nodes: list[Node]) -> Iterator[Fix]:
    title = f"Remove {series((node.key for node in nodes), 'and')}"
    if len(nodes) == 1 or not any(node.inline for node in nodes):
        yield Fix(title, [edit for node in nodes for edit in edits.remove(node)])


@entry_rule(Tag.FIELD)
def name_is_free(field: Node) -> Iterator[Finding]:
    if field.key in SYSTEM_IDENTIFIERS:
        message = f"{quote(field.key)} is set by the platform. Give the field another name."
        yield SHADOWS_IDENTIFIER.at(field.key_place, message)


@entry_rule(Tag.FIELD)
def default_takes_effect(node: Node) -> Iterator[Finding]:
    field = Field(node)
    if field.has_inline_default:
        message = f"This makes {quote(field.name)} optional, and an optional field's default does nothing."
        yield OPTIONAL_WITH_DEFAULT.at(node.value_place, f"{message} Write `default:` on the line below.")
    elif (default := node.child("default")) and field.is_required is False:
        message = f"{quote(field.name)} is optional, so its default does nothing. Remove one or the other."
        yield OPTIONAL_WITH_DEFAULT.at(default.key_place, message, partial(_removal, [default]))


@entry_rule(Tag.FIELD)
def settings_take_effect(field: Node) -> Iterator[Finding]:
    if (process := field.child("validation_process")) and choice(process) == "CODE":
        yield IGNORED_KEY.at(process.value_place, "Nothing enforces validation_process CODE. Use REGEX or LLM.")
    if (transient := field.child("transient")) and boolean(transient) and not Field(field).is_top_level:
        message = f"{quote(transient.key)} does nothing in a step. Set it on a top-level field of this name."
        yield IGNORED_KEY.at(transient.key_place, message)


def _retry_settings(field: Node) -> list[Node]:
    return [node for node in field.children if node.tag is Tag.RETRY_SETTING]


def _may_have_a_rule(field: Node) -> bool:
    semantics = field.child("semantics")
    return not lacks(field, *_RULE_KEYS) or bool(semantics and semantics.child("enum_set", "lookup"))


@agent_rule()
def retries_have_a_rule(unit: Unit) -> Iterator[Finding]:
    for field in dict.fromkeys(node.parent for node in unit.nodes(Tag.RETRY_SETTING) if node.parent):
        is_dropped = field.is_item and Field(field).is_top_level
        if is_dropped or _may_have_a_rule(field) or may_name(unit, field.key, "GATHER"):
            continue
        inherited = top_level_fields(unit).get(field.key)
        if inherited is None or not _may_have_a_rule(inherited.node):
            retries = _retry_settings(field)
            keys = series((node.key for node in retries), "and")
            message = f"{quote(field.key)} has {keys} but no validate rule. Add one, or remove {keys}."
            severity = ERROR if Field(field).is_top_level else WARNING
            yield RULE_REQUIRED.at(retries[0].key_place, message, partial(_removal, retries), severity=severity)


@entry_rule(Tag.FIELD)
def top_level_settings_agree(field: Node) -> Iterator[Finding]:
    """A step's field may inherit what it lacks, so only a top-level field is known in full."""
    if field.is_item or not Field(field).is_top_level:
        return
    if chosen(field, "type") == "enum" and not _may_have_a_rule(field) and not _retry_settings(field):
        yield MISSING_KEY.at(field.key_place, f"{quote(field.key)} is an enum with no options, so it accepts anything.")
    if Field(field).is_never_asked_for and Field(field).needs_an_answer:
        message = f"{quote(field.key)} is required and never asked for, which blocks completion. Add `required: false`."
        yield MISSING_KEY.at(field.all("prompt_mode")[0].value_place, message)
    if (mask := field.child("mask_config")) and lacks(field, "sensitive_display"):
        yield IGNORED_KEY.at(mask.key_place, f"{quote(mask.key)} does nothing without `sensitive_display: mask`.")
    activation = field.child("activation")
    mode = choice(activation)
    if activation and mode in ("optional", "progressive") and activation.value != mode:
        message = f"At the top level {quote(activation.value)} is an unknown mode. Write {quote(mode)}."
        yield INVALID_VALUE.at(activation.value_place, message, change_to(activation.value_place, mode, safe=True))


@entry_rule(Tag.MASK)
def mask_keys_are_snake_case(mask: Node) -> Iterator[Finding]:
    if mask.expanded:
        return
    for node in mask.children:
        if node.name and node.key.lower() != node.name:
            message = f"{quote(node.key)} is not read here. Write {quote(node.name)}."
            yield IGNORED_KEY.at(node.key_place, message, change_to(node.key_place, node.name))
