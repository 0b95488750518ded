"""Speech recognition (ASR) settings of a gathered field."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    is_half_typed,
    lacks,
    lacks_section,
)
from abl_lsp.semantics.fields import Field, fields_of
from abl_lsp.semantics.options import is_off
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.tree import Node

in_a_step = partial(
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
at_top_level = partial(
    framed, 'GATHER:\n  branch:\n    prompt: "Which branch?"\n    ...\nCOMPLETE:\n  - WHEN: branch IS SET'
)
_VOCABULARY = "    ASR:\n      vocabulary:\n"

UNKNOWN_ASR_KEY = Code(
    "GATHER_ASR_UNKNOWN_KEY",
    ERROR,
    "An ASR block has an unknown key.",
    "Unlike most blocks, ASR refuses a key that it does not know.",
    in_a_step("    ASR:\n-     langauge: en-GB\n+     language: en-GB"),
)
ASR_WITHOUT_FLOW = Code(
    "GATHER_ASR_REASONING_UNSUPPORTED",
    WARNING,
    "A reasoning agent's field has ASR settings that are never applied.",
    "Without a FLOW the platform does not know which field is being asked for, unless the field is `armable`.",
    at_top_level("+ armable: true\n  ASR:\n    language: en-GB"),
)
ASR_IN_SHARED_STEP = Code(
    "GATHER_ASR_SHARED_STEP",
    WARNING,
    "A field with ASR settings shares its step with other required fields.",
    "The settings hold for the whole answer. Ask for the field in a step of its own.",
    in_a_step("    ASR:\n      language: en-GB\n- - day: required"),
)
INVALID_TERMS_BINDING = Code(
    "GATHER_ASR_TERMS_BINDING_INVALID",
    ERROR,
    "ASR terms are bound to something other than one variable.",
    """A binding is one path in quotes, `"{{path}}"`, of at most 8 parts and 128 characters. It takes no other text and
    no filter, and does not stand in a list.""",
    in_a_step(_VOCABULARY + '-       terms: ["{{branch_names}}"]\n+       terms: "{{branch_names}}"'),
)
FORBIDDEN_TERMS_BINDING = Code(
    "GATHER_ASR_TERMS_BINDING_FORBIDDEN",
    ERROR,
    "ASR terms are bound to a value that must not reach the speech provider.",
    """Identifiers, configuration, the history and internal names are barred. A path under `user` needs
    `restore_pii: true`.""",
    in_a_step(_VOCABULARY + '        terms: "{{user.branches}}"\n+       restore_pii: true'),
)

_BARRED_ROOTS = frozenset(
    "session config env history messages tenant_id project_id user_id session_id session_principal_id".split()
)
_BARRED_PARTS = frozenset("__proto__ prototype constructor _secret _secrets".split())


def _stays_off(node: Node, name: str) -> bool:
    """False or absent. A line that is misspelt or half typed may be meant to turn it on."""
    return is_off(node, name) or lacks(node, name)


@agent_rule()
def recognition_is_applied(unit: Unit) -> Iterator[Finding]:
    blocks = [(asr, asr.parent) for asr in unit.nodes(Tag.ASR) if asr.parent and Field(asr.parent).is_top_level]
    if not blocks or not lacks_section(unit, "FLOW"):
        return
    for asr, field in blocks:
        if _stays_off(field, "armable") and _stays_off(asr, "armable") and lacks(asr, "asr_timeout_ms"):
            message = f"Without a FLOW these settings are applied only if {quote(field.key)} has `armable: true`."
            yield ASR_WITHOUT_FLOW.at(asr.key_place, message, partial(_arm, field))


def _arm(field: Node) -> Iterator[Fix]:
    if not field.expanded:
        yield Fix("Add 'armable: true'", [edits.set_child(field, "armable", "true")], preferred=True)


@entry_rule(Tag.STEP)
def recognition_has_its_own_step(step: Node) -> Iterator[Finding]:
    for gather in step.all("GATHER"):
        fields = fields_of(gather).values()
        if not any(field.node.child("ASR") for field in fields):
            continue
        required = [field for field in fields if field.needs_an_answer]
        for field in fields:
            asr = field.node.child("ASR")
            if asr and (others := [quote(other.name) for other in required[:4] if other is not field]):
                message = f"These settings also hold while {series(others[:3], 'and')} is asked for. Split the step."
                yield ASR_IN_SHARED_STEP.at(asr.key_place, message)


@entry_rule(Tag.ASR_TERMS)
def terms_are_bound_to_one_variable(terms: Node) -> Iterator[Finding]:
    vocabulary = terms.parent
    assert vocabulary is not None
    holders = [vocabulary, *filter(None, [vocabulary.parent])]
    allows_personal_data = not all(_stays_off(holder, "restore_pii") for holder in holders)
    bindings = [node for node in terms.walk() if node.templates]
    for node in bindings:
        if not is_half_typed(node) and (finding := _binding_finding(node, terms, allows_personal_data)):
            yield finding
    if allows_personal_data and terms.children and not bindings and (switch := vocabulary.child("restore_pii")):
        yield IGNORED_KEY.at(switch.key_place, f"{quote(switch.key)} is ignored: no terms are bound to a variable.")


def _binding_finding(node: Node, terms: Node, allows_personal_data: bool) -> Finding | None:
    bound = _lone_expression(node)
    parts = _segments(bound.tree) if bound and bound.tree else []
    is_listed = node is not terms and (node.is_item or node.parent is not terms)
    if bound is None or is_listed or not 1 <= len(parts) <= 8 or len(bound.source.text) > 128:
        message = 'A binding is one "{{path}}" in place of the list, with at most 8 parts and nothing around it.'
        return INVALID_TERMS_BINDING.at(node.value_place, message)
    if not node.source.is_quoted:
        return INVALID_TERMS_BINDING.at(
            node.value_place,
            "A binding needs quotes.",
            lambda: [Fix("Quote it", [edits.set_value(node, f'"{node.value}"')], safe=True, preferred=True)],
        )
    path, place = bound.source.text, bound.source.place
    if parts[0] in _BARRED_ROOTS or parts[0].startswith("_") or not _BARRED_PARTS.isdisjoint(parts):
        return FORBIDDEN_TERMS_BINDING.at(place, f"{quote(path)} must not be sent to a speech provider.")
    if parts[0] == "user" and not allows_personal_data:
        return FORBIDDEN_TERMS_BINDING.at(place, f"{quote(path)} is personal data, and needs `restore_pii: true`.")
    return None


def _lone_expression(node: Node) -> Parsed | None:
    """The expression of a value that is one plain tag and nothing else."""
    tag = next((tag for template in node.templates for tag in template.tags), None)
    return tag.expression if tag and tag.kind == "value" and not tag.filters and tag.source.text == node.value else None


def _segments(expr: Expr) -> list[str]:
    """The names in a path such as `a.b[0].c`. Empty for any other expression."""
    members: list[str] = []
    while expr.kind in ("member", "index"):
        if expr.is_optional or (expr.kind == "index" and expr.operands[1].kind != "number"):
            return []
        if expr.kind == "member":
            members.append(expr.text)
        expr = expr.operands[0]
    return [*expr.text.split("."), *reversed(members)] if expr.kind == "path" else []
