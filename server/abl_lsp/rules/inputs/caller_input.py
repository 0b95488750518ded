"""Speech recognition (ASR) and keypad (DTMF) settings of a gathered field."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.inputs.yaml_habits import is_top_level
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_being_typed, is_open_string, lacks
from abl_lsp.syntax.tree import Node

_in_a_step = partial(
    framed,
    """
    FLOW:
      ask:
        REASONING: false
        GATHER:
          - branch: required
            prompt: "Which branch?"
          ...
        THEN: COMPLETE
    """,
)
_at_top_level = partial(
    framed, 'GATHER:\n  branch:\n    prompt: "Which branch?"\n    ...\nCOMPLETE:\n  - WHEN: branch IS SET'
)
_VOCABULARY = "    ASR:\n      vocabulary:\n"

UNKNOWN_ASR_KEY = Code(
    "GATHER_ASR_UNKNOWN_KEY",
    ERROR,
    "An ASR block has an unknown key.",
    "Unlike most blocks, ASR refuses a key that it does not know.",
    _in_a_step("    ASR:\n-     langauge: en-GB\n+     language: en-GB"),
)
ASR_WITHOUT_FLOW = Code(
    "GATHER_ASR_REASONING_UNSUPPORTED",
    WARNING,
    "A reasoning agent's field has ASR settings that are never applied.",
    "Without a FLOW the platform does not know which field is being asked for, unless the field is `armable`.",
    _at_top_level("+ armable: true\n  ASR:\n    language: en-GB"),
)
ASR_IN_SHARED_STEP = Code(
    "GATHER_ASR_SHARED_STEP",
    WARNING,
    "A field with ASR settings shares its step with other required fields.",
    "The settings hold for the whole answer. Ask for the field in a step of its own.",
    _in_a_step("    ASR:\n      language: en-GB\n- - day: required"),
)
INVALID_TERMS_BINDING = Code(
    "GATHER_ASR_TERMS_BINDING_INVALID",
    ERROR,
    "ASR terms are bound to something other than one variable.",
    """A binding is one path in quotes, `"{{path}}"`, of at most 8 parts and 128 characters. It takes no other text and
    no filter, and does not stand in a list.""",
    _in_a_step(_VOCABULARY + '-       terms: ["{{branch_names}}"]\n+       terms: "{{branch_names}}"'),
)
FORBIDDEN_TERMS_BINDING = Code(
    "GATHER_ASR_TERMS_BINDING_FORBIDDEN",
    ERROR,
    "ASR terms are bound to a value that must not reach the speech provider.",
    """Identifiers, configuration, the history and internal names are barred. A path under `user` needs
    `restore_pii: true`.""",
    _in_a_step(_VOCABULARY + '        terms: "{{user.branches}}"\n+       restore_pii: true'),
)
INVALID_KEYPAD_SETTING = Code(
    "invalid-keypad-setting",
    ERROR,
    "The platform rejects this DTMF block.",
    "It must not be empty. `digits` is `min..max` within 1 to 32, and `interDigitTimeoutMs` runs from 500 to 30000.",
    _in_a_step("-   DTMF: { digits: 4..1 }\n+   DTMF: { digits: 1..4 }"),
)
INVALID_FINISH_KEY = Code(
    "GATHER_DTMF_FINISH_KEY_INVALID",
    ERROR,
    "`finishOnKey` is not a key that can end an entry.",
    'It is `"#"`, `"*"` or `none`.',
    _in_a_step('-   DTMF: { finishOnKey: "0" }\n+   DTMF: { finishOnKey: "*" }'),
)
INVALID_LONE_KEY = Code(
    "GATHER_DTMF_FINISH_KEY_ALONE_INVALID",
    ERROR,
    "`finishKeyAlone` has an unknown value.",
    "A finish key with no digits ahead of it counts as `no_input`, as `input`, or as the field's `value`.",
    _in_a_step("-   DTMF: { finishKeyAlone: skip }\n+   DTMF: { finishKeyAlone: no_input }"),
)
LONE_KEY_AT_TOP_LEVEL = Code(
    "GATHER_DTMF_FINISH_KEY_ALONE_VALUE_REASONING",
    ERROR,
    "A top-level field takes the finish key as its value.",
    "Only the field of a step can have `finishKeyAlone: value`.",
    _at_top_level("- DTMF: { finishKeyAlone: value }\n+ DTMF: { finishKeyAlone: no_input }"),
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
    "The value would be `#` or `*`, which is no number, date or boolean.",
    _in_a_step("-   type: number\n+   type: string\n    DTMF: { finishKeyAlone: value }"),
)
LONE_KEY_WITHOUT_KEY = Code(
    "GATHER_DTMF_FINISH_KEY_ALONE_NO_FINISH_KEY",
    WARNING,
    "`finishKeyAlone` is set, and there is no finish key.",
    "With `finishOnKey: none` the case never arises.",
    _in_a_step('    DTMF:\n      finishKeyAlone: value\n-     finishOnKey: none\n+     finishOnKey: "*"'),
)

_BARRED_ROOTS = frozenset(
    "session config env history messages tenant_id project_id user_id session_id session_principal_id".split()
)
_BARRED_PARTS = frozenset("__proto__ prototype constructor _secret _secrets".split())
_NOT_TEXT = ("number", "integer", "currency", "boolean", "date", "datetime")


def _is_off(node: Node, name: str) -> bool:
    """False or absent. A line that is misspelt or half typed may be meant to turn it on."""
    return node.get(name).lower() == "false" or lacks(node, name)


@agent_rule()
def recognition_is_applied(unit: Unit) -> Iterator[Finding]:
    blocks = [(asr, asr.parent) for asr in unit.nodes(Tag.ASR) if asr.parent and is_top_level(asr.parent)]
    if not blocks or unit.sections("FLOW") or is_being_typed(unit, "FLOW"):
        return
    for asr, field in blocks:
        if _is_off(field, "armable") and _is_off(asr, "armable") and lacks(asr, "asr_timeout_ms"):
            message = f"Without a FLOW these settings are applied only if {quote(field.key)} has `armable: true`."
            yield ASR_WITHOUT_FLOW.at(asr.key_place, message, partial(_arm, field))


def _arm(field: Node) -> Iterator[Fix]:
    if not field.expanded:
        yield Fix("Add 'armable: true'", [edits.set_child(field, "armable", "true")], preferred=True)


@entry_rule(Tag.STEP)
def recognition_has_its_own_step(step: Node) -> Iterator[Finding]:
    for gather in step.all("GATHER"):
        fields = [
            node for holder in (gather, *gather.all("FIELDS")) for node in holder.children if node.tag is Tag.FIELD
        ]
        required = [field for field in fields if _is_required(field)]
        for field in fields:
            asr = field.child("ASR")
            if asr and (others := [quote(other.key) for other in required[:4] if other is not field]):
                message = f"These settings also hold while {series(others[:3], 'and')} is asked for. Split the step."
                yield ASR_IN_SHARED_STEP.at(asr.key_place, message)


def _is_required(field: Node) -> bool:
    return field.value in ("", "required") and field.get("required") in ("", "true") and not field.child("default")


@entry_rule(Tag.ASR_TERMS)
def terms_are_bound_to_one_variable(terms: Node) -> Iterator[Finding]:
    vocabulary = terms.parent
    assert vocabulary is not None
    holders = [vocabulary, *filter(None, [vocabulary.parent])]
    allows_personal_data = not all(_is_off(holder, "restore_pii") for holder in holders)
    bindings = [node for node in terms.walk() if "{{" in node.source.text and not node.expanded]
    for node in bindings:
        if not is_open_string(node) and (finding := _binding_finding(node, terms, allows_personal_data)):
            yield finding
    for switch in vocabulary.all("restore_pii") if allows_personal_data and terms.children and not bindings else ():
        yield IGNORED_KEY.at(switch.key_place, f"{quote(switch.key)} is ignored: no terms are bound to a variable.")


def _binding_finding(node: Node, terms: Node, allows_personal_data: bool) -> Finding | None:
    found = re.fullmatch(r"\{\{\s*([^\W\d]\w*(?:\.\w+|\[\d+\])*)\s*\}\}", node.value)
    parts = re.findall(r"\w+", found[1]) if found else []
    is_listed = node is not terms and (node.is_item or node.parent is not terms)
    if found is None or is_listed or found[1].count(".") > 7 or len(found[1]) > 128:
        message = 'A binding is one "{{path}}" in place of the list, with at most 8 parts and nothing around it.'
        return INVALID_TERMS_BINDING.at(node.value_place, message)
    if not node.source.is_quoted:
        return INVALID_TERMS_BINDING.at(
            node.value_place,
            "A binding needs quotes.",
            lambda: [Fix("Quote it", [edits.set_value(node, f'"{node.value}"')], True, True)],
        )
    place = node.value_place.part(found.start(1), len(found[1]))
    if parts[0] in _BARRED_ROOTS or parts[0].startswith("_") or not _BARRED_PARTS.isdisjoint(parts):
        return FORBIDDEN_TERMS_BINDING.at(place, f"{quote(found[1])} must not be sent to a speech provider.")
    if parts[0] == "user" and not allows_personal_data:
        return FORBIDDEN_TERMS_BINDING.at(place, f"{quote(found[1])} is personal data, and needs `restore_pii: true`.")
    return None


@entry_rule(Tag.KEYPAD)
def keypad_is_set_up(keypad: Node) -> Iterator[Finding]:
    if keypad.name == "DTMF" and not keypad.children and keypad.source.text.replace(" ", "") == "{}":
        yield INVALID_KEYPAD_SETTING.at(keypad.key_place, "DTMF must not be empty. Give it `digits`, for one.")
    for digits in keypad.all("digits"):
        bounds = digit_bounds(digits.value)
        if digits.value and not is_open_string(digits) and not (bounds and 1 <= bounds[0] <= bounds[1] <= 32):
            message = f"{quote(digits.value)} is not `min..max` within 1 to 32, the smaller number first."
            yield INVALID_KEYPAD_SETTING.at(digits.value_place, message)
    for key in keypad.all("finishOnKey"):
        if key.has_colon and key.value.lower() not in ("#", "*", "none") and not is_open_string(key):
            message = 'The finish key is "#", "*" or none. Without its quotes, # starts a comment.'
            yield INVALID_FINISH_KEY.at(key.value_place, message, partial(_finish_keys, key))


def _finish_keys(key: Node) -> Iterator[Fix]:
    for value in ('"#"', '"*"', "none") if key.source.text else ():
        yield Fix(f"Change to {value}", [edits.set_value(key, value)])


def digit_bounds(text: str) -> tuple[int, int] | None:
    """`4..6`, or one number for both."""
    bounds = [bound.strip() for bound in text.split("..")]
    is_range = len(bounds) <= 2 and all(bound.isdecimal() and len(bound) < 10 for bound in bounds)
    return (int(bounds[0]), int(bounds[-1])) if is_range else None


@entry_rule(Tag.FINISH_KEY_ALONE)
def lone_finish_key_can_be_used(node: Node) -> Iterator[Finding]:
    field, place = node.enclosing(Tag.FIELD), node.value_place
    only_in_steps = "Only the field of a step can take the finish key as its value."
    if node.value == "value" and field is None:
        yield LONE_KEY_FOR_THE_CALL.at(place, only_in_steps)
    elif node.value == "value" and field and is_top_level(field):
        yield LONE_KEY_AT_TOP_LEVEL.at(place, only_in_steps)
    elif node.value == "value" and field and field.get("type").lower() in _NOT_TEXT:
        yield LONE_KEY_OF_WRONG_TYPE.at(place, f"A field of type {field.get('type')} cannot hold '#' or '*'.")
    elif node.value in ("value", "input") and node.parent and node.parent.get("finishOnKey") == "none":
        yield LONE_KEY_WITHOUT_KEY.at(node.key_place, f"{quote(node.key)} has no effect with `finishOnKey: none`.")
