"""Keypad (DTMF) settings, of a gathered field or of the whole call."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Entry, per_entry
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.inputs.caller_input import at_top_level, in_a_step
from abl_lsp.rules.scopes import entry_rule, project_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    is_half_typed,
    lacks,
    omits,
)
from abl_lsp.semantics.fields import Field, top_level_fields
from abl_lsp.semantics.keypad import takes_lone_key_as_input
from abl_lsp.semantics.options import choice, choices, chosen, is_on
from abl_lsp.syntax.phrases import digit_range
from abl_lsp.syntax.tree import Node

INVALID_KEYPAD_SETTING = Code(
    "invalid-keypad-setting",
    ERROR,
    "The platform rejects this DTMF block.",
    "It must not be empty. `digits` is `min..max` within 1 to 32, and `interDigitTimeoutMs` runs from 500 to 30000.",
    in_a_step("-   DTMF: { digits: 4..1 }\n+   DTMF: { digits: 1..4 }"),
)
INVALID_FINISH_KEY = Code(
    "GATHER_DTMF_FINISH_KEY_INVALID",
    ERROR,
    "`finishOnKey` is not a key that can end an entry.",
    'It is `"#"`, `"*"` or `none`.',
    in_a_step('-   DTMF: { finishOnKey: "0" }\n+   DTMF: { finishOnKey: "*" }'),
)
INVALID_LONE_KEY = Code(
    "GATHER_DTMF_FINISH_KEY_ALONE_INVALID",
    ERROR,
    "`finishKeyAlone` has an unknown value.",
    "A finish key with no digits ahead of it counts as `no_input`, as `input`, or as the field's `value`.",
    in_a_step("-   DTMF: { finishKeyAlone: skip }\n+   DTMF: { finishKeyAlone: no_input }"),
)
LONE_KEY_AT_TOP_LEVEL = Code(
    "GATHER_DTMF_FINISH_KEY_ALONE_VALUE_REASONING",
    ERROR,
    "A top-level field takes the finish key as its value.",
    "Only the field of a step can have `finishKeyAlone: value`.",
    at_top_level("- DTMF: { finishKeyAlone: value }\n+ DTMF: { finishKeyAlone: no_input }"),
)
LONE_KEY_FOR_THE_CALL = Code(
    "LISTENING_FINISH_KEY_ALONE_VALUE_LEVEL",
    ERROR,
    "The keypad defaults of a whole call take the finish key as a value.",
    "Only the field of a step can have `finishKeyAlone: value`.",
    framed("CONVERSATION:\n  listening:\n    dtmf:\n      ...", "- finishKeyAlone: value\n+ finishKeyAlone: no_input"),
)
LONE_KEY_OF_WRONG_TYPE = Code(
    "GATHER_DTMF_FINISH_KEY_ALONE_VALUE_TYPE",
    ERROR,
    "A field takes the finish key as its value, and its type cannot hold one.",
    "The value would be `#` or `*`, which is no number, date, phone number, email address, boolean, list or range.",
    in_a_step("-   type: number\n+   type: string\n    DTMF: { finishKeyAlone: value }"),
)
LONE_KEY_WITHOUT_KEY = Code(
    "GATHER_DTMF_FINISH_KEY_ALONE_NO_FINISH_KEY",
    WARNING,
    "`finishKeyAlone` is set, and there is no finish key.",
    "With `finishOnKey: none` the case never arises.",
    in_a_step('    DTMF:\n      finishKeyAlone: value\n-     finishOnKey: none\n+     finishOnKey: "*"'),
)
LONE_KEY_REFUSED = Code(
    "GATHER_DTMF_FINISH_KEY_ALONE_NEVER_ACCEPTED",
    WARNING,
    "A field takes the finish key as its value, and does not allow that value.",
    "The key is not among its options. Patterns are never run, so one that refuses the key is not reported.",
    in_a_step('    DTMF: { finishKeyAlone: value }\n    options:\n      - "1"\n+     - "#"'),
)
LONE_KEY_UNREAD = Code(
    "GATHER_DTMF_FINISH_KEY_ALONE_INPUT_UNUSED",
    WARNING,
    "A lone finish key counts as input, and the step has no ON_INPUT to read it.",
    """The agent or one of its profiles sets `finishKeyAlone: input` for the whole call. Give the field a setting of its
    own.""",
    """
      USE BEHAVIOR_PROFILE: keys
      FLOW:
        ask:
          REASONING: false
          GATHER:
            - branch: required
              prompt: "Which branch?"
    +         DTMF: { finishKeyAlone: no_input }
          THEN: COMPLETE
      # file: behavior_profiles/keys.behavior_profile.abl
      BEHAVIOR_PROFILE: keys
      PRIORITY: 10
      WHEN: channel.name == "voice"
      CONVERSATION:
        listening:
          dtmf:
            finishKeyAlone: input
    """,
)
_NOT_TEXT = ("number", "integer", "float", "currency", "boolean", "date", "datetime", "phone", "email")


@entry_rule(Tag.KEYPAD)
def keypad_is_set_up(keypad: Node) -> Iterator[Finding]:
    if keypad.name == "DTMF" and not keypad.children and keypad.source.text.replace(" ", "") == "{}":
        yield INVALID_KEYPAD_SETTING.at(keypad.key_place, "DTMF must not be empty. Give it `digits`, for one.")
    for digits in keypad.all("digits"):
        bounds = digit_range(digits.value)
        if digits.value and not is_half_typed(digits) and not (bounds and 1 <= bounds.fewest <= bounds.most <= 32):
            message = f"{quote(digits.value)} is not `min..max` within 1 to 32, the smaller number first."
            yield INVALID_KEYPAD_SETTING.at(digits.value_place, message)
    for key in keypad.all("finishOnKey"):
        if not is_half_typed(key) and choice(key) is None:
            message = 'The finish key is "#", "*" or none. Without its quotes, # starts a comment.'
            yield INVALID_FINISH_KEY.at(key.value_place, message, partial(_finish_keys, key))


def _finish_keys(key: Node) -> Iterator[Fix]:
    if key.source.text:
        yield from (Fix(f"Change to {value}", [edits.set_value(key, value)]) for value in choices(key))


@entry_rule(Tag.FINISH_KEY_ALONE)
def lone_finish_key_can_be_used(node: Node) -> Iterator[Finding]:
    field, place, meaning = node.enclosing(Tag.FIELD), node.value_place, choice(node)
    only_in_steps = "Only the field of a step can take the finish key as its value."
    if meaning == "value" and field is None:
        yield LONE_KEY_FOR_THE_CALL.at(place, only_in_steps)
    elif meaning == "value" and field and Field(field).is_top_level:
        yield LONE_KEY_AT_TOP_LEVEL.at(place, only_in_steps)
    elif meaning == "value" and field and chosen(field, "type") in _NOT_TEXT:
        yield LONE_KEY_OF_WRONG_TYPE.at(place, f"A field of type {field.get('type')} cannot hold '#' or '*'.")
    elif meaning == "value" and field and (is_on(field, "list") or is_on(field, "range")):
        yield LONE_KEY_OF_WRONG_TYPE.at(place, "A list or a range cannot hold '#' or '*'.")
    elif meaning in ("value", "input") and node.parent and chosen(node.parent, "finishOnKey") == "none":
        yield LONE_KEY_WITHOUT_KEY.at(node.key_place, f"{quote(node.key)} has no effect with `finishOnKey: none`.")
    elif meaning == "value" and field and node.parent:
        # Without one of its own, the field has the finish key of a profile, the agent or the project.
        own = chosen(node.parent, "finishOnKey")
        allowed = Field(field).allowed_values
        if allowed and {own or "#", own or "*"}.isdisjoint(allowed):
            yield LONE_KEY_REFUSED.at(place, f"{quote(field.key)} refuses the finish key: it is not among its options.")


@project_rule(needs_whole_project=False)
def lone_key_as_input_is_read(unit: Unit, view: View) -> Iterator[Finding]:
    if takes_lone_key_as_input(view, unit):
        for field in _fields_deaf_to_a_lone_key(unit):
            message = (
                f"A lone finish key counts as input while {quote(field.key)} is asked for, and no ON_INPUT reads it."
            )
            yield LONE_KEY_UNREAD.at(field.key_place, message, partial(_ignore_lone_key, field))


@derived
def _fields_deaf_to_a_lone_key(unit: Unit) -> list[Node]:
    inherited = {name for name, field in top_level_fields(unit).items() if not _lacks_own_setting(field.node)}
    fields = (field for entry in unit.entries_with(Tag.FIELD) for field in _deaf_fields_in(entry))
    return [field for field in fields if field.key not in inherited]


@per_entry
def _deaf_fields_in(entry: Entry) -> list[Node]:
    steps = ((field, field.enclosing(Tag.STEP)) for field in entry.tagged[Tag.FIELD] if field.key)
    return [field for field, step in steps if step and lacks(step, "ON_INPUT") and _lacks_own_setting(field)]


def _lacks_own_setting(field: Node) -> bool:
    keypad = field.child("DTMF")
    return omits(keypad, "finishKeyAlone") if keypad else omits(field, "DTMF")


def _ignore_lone_key(field: Node) -> Iterator[Fix]:
    setting = "finishKeyAlone: no_input"
    if keypad := field.child("DTMF"):
        yield Fix(f"Add {quote(setting)}", edits.append_element(keypad, setting), preferred=True)
    elif field.children and not field.expanded:
        yield Fix(f"Add {quote(setting)}", [edits.append_child(field, f"DTMF: {{ {setting} }}")], preferred=True)
