"""ENTITIES, and the fields that refer to them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules.common_codes import IGNORED_KEY, MISREAD_VALUE, MISSING_KEY
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Related
from abl_lsp.rules.moves import key_removal
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import (
    finished,
    is_half_typed,
    lacks,
    may_name,
)
from abl_lsp.semantics.options import chosen
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

LOWER_CASE_KEY = Code(
    "W171",
    WARNING,
    "A key of an entity is in lower case.",
    "It is still read. The keys of an entity are written in capitals, unlike those of a field.",
    """
      ENTITIES:
        arrival:
    -     type: date
    +     TYPE: date
    """,
)
UNKNOWN_TYPE = Code(
    "W172",
    WARNING,
    "An entity's TYPE is not a known one.",
    "An entity takes the same types as a field. The message lists them.",
    """
      ENTITIES:
        arrival:
    -     TYPE: dates
    +     TYPE: date
    """,
)
REFERENCE_CONFLICT = Code(
    "GATHER_ENTITY_REF_CONFLICT",
    ERROR,
    "A field has `entity_ref` and a type or options of its own.",
    "The entity supplies both. Only `type: string`, the default, may stand beside it.",
    """
      ENTITIES:
        cabin:
          TYPE: enum
          VALUES: [economy, business]
      GATHER:
        cabin:
          prompt: "Which cabin?"
          entity_ref: cabin
    -     type: enum
      COMPLETE:
        - WHEN: cabin IS SET
    """,
)
UNRESOLVED_REFERENCE = Code(
    "GATHER_ENTITY_REF_UNRESOLVED",
    ERROR,
    "`entity_ref` names no entity of this agent.",
    "The field is dropped. Entities are not shared between files: each agent declares those that it uses.",
    """
      ENTITIES:
        cabin:
          TYPE: enum
          VALUES: [economy, business]
      GATHER:
        cabin:
          prompt: "Which cabin?"
    -     entity_ref: cabins
    +     entity_ref: cabin
      COMPLETE:
        - WHEN: cabin IS SET
    """,
)
DUPLICATE_DECLARATION = Code(
    "ENTITY_DUPLICATE_DECLARATION",
    ERROR,
    "An entity is declared both in ENTITIES and in NLU.",
    "Keep one of the two, or rename the other.",
    """
      ENTITIES:
        arrival:
          TYPE: date
    - NLU:
    -   entities:
    -     - NAME: arrival
    -       TYPE: date
    """,
)


@entry_rule(Tag.FIELD)
def entity_supplies_the_type(field: Node) -> Iterator[Finding]:
    if not (entity := field.get("entity_ref")):
        return
    for node in field.all("type", "options"):
        if node.name == "options" or not "string".startswith(node.value.lower()):
            message = f"{quote(node.key)} conflicts with entity_ref: the entity {quote(entity)} supplies it."
            yield REFERENCE_CONFLICT.at(node.key_place, message, partial(key_removal, node, preferred=True))


@agent_rule()
def entities_are_declared_once(unit: Unit) -> Iterator[Finding]:
    declared = unit.declared(Kind.ENTITY)
    sections = {node.key: node for node in unit.nodes(Tag.ENTITY)}
    for use in unit.occurrences(Kind.ENTITY):
        if use.role is Role.DECLARE:
            if use.node.tag is not Tag.ENTITY and use.name in sections:
                related = [Related(sections[use.name].key_place, "The other declaration")]
                message = f"{quote(use.name)} is also declared in ENTITIES. Keep one of the two."
                yield DUPLICATE_DECLARATION.at(use.place, message, related=related)
        elif not (use.name in declared or unit.nodes(Tag.NLU_FILE) or may_name(unit, use.name, "ENTITIES", "NLU")):
            guess = nearest(use.name, declared)
            message = f"{quote(use.name)} is not in this agent's ENTITIES.{did_you_mean(guess)}"
            yield UNRESOLVED_REFERENCE.at(use.place, message, change_to(use.place, guess))


@entry_rule(Tag.ENTITY, Tag.NLU_ENTITY)
def values_and_synonyms_agree(entity: Node) -> Iterator[Finding]:
    listed, synonyms = finished(entity, "VALUES"), entity.child("SYNONYMS")
    if chosen(entity, "TYPE") == "enum" and lacks(entity, "VALUES"):
        yield MISSING_KEY.at(entity.key_place, "This enum has no VALUES, so it accepts anything.")
    if synonyms is None or synonyms.expanded:
        return
    # Only a list on the key's own line is read.
    values = dict.fromkeys(item.value for item in listed.items) if listed and listed.expanded else {}
    for node in synonyms.children:
        if "-" in node.key or " " in node.key:
            message = f"The synonyms of {quote(node.key)} are dropped: this key cannot have a hyphen or a space."
            yield MISREAD_VALUE.at(node.key_place, message)
        elif values and node.key and not is_half_typed(node) and node.key not in values:
            guess = nearest(node.key, values)
            message = f"{quote(node.key)} is not in VALUES, so its synonyms are ignored.{did_you_mean(guess)}"
            yield IGNORED_KEY.at(node.key_place, message, change_to(node.key_place, guess))
