"""Fields that wait for others, through `depends_on`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice
from operator import attrgetter

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY
from abl_lsp.rules.findings import ERROR, Code, Finding, Fix
from abl_lsp.rules.scopes import agent_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.certainty import (
    lacks,
    may_name,
)
from abl_lsp.semantics.cycles import cycles
from abl_lsp.semantics.fields import Field, fields_of, top_level_fields
from abl_lsp.semantics.occurrences import occurrences_in
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

INVALID_DEPENDENCY = Code(
    "INVALID_DEPENDS_ON_REF",
    ERROR,
    "`depends_on` names something that is no field of the same GATHER.",
    "A field of another step does not count, and neither does a variable. For those, use `activation` with `when`.",
    """
      GATHER:
        country:
          prompt: "Which country?"
        city:
          prompt: "Which city?"
          activation: progressive
    -     depends_on: [contry]
    +     depends_on: [country]
      COMPLETE:
        - WHEN: country IS SET AND city IS SET
    """,
)
CIRCULAR_DEPENDENCY = Code(
    "CIRCULAR_DEPENDS_ON",
    ERROR,
    "Fields wait for each other.",
    "None of them could ever be asked for. The message shows the circle.",
    """
      GATHER:
        country:
          prompt: "Which country?"
    -     activation: progressive
    -     depends_on: [city]
        city:
          prompt: "Which city?"
          activation: progressive
          depends_on: [country]
      COMPLETE:
        - WHEN: country IS SET AND city IS SET
    """,
)


@agent_rule()
def dependencies_are_sound(unit: Unit) -> Iterator[Finding]:
    # Each field's `depends_on`, by the step's GATHER that holds it; None stands for the top level.
    blocks: dict[Node | None, dict[str, Node]] = {}
    for node in unit.nodes(Tag.DEPENDS_ON):
        if node.parent and node.expanded:
            field = Field(node.parent)
            blocks.setdefault(field.step_gather, {})[field.name] = node
            yield from _dependency_takes_effect(node, field, top_level_fields(unit).get(field.name, field))
    for gather, dependencies in blocks.items():
        yield from _unknown_dependencies(unit, dependencies, fields_of(gather) if gather else top_level_fields(unit))
        yield from _circles(dependencies)


def _dependency_takes_effect(node: Node, field: Field, inherited: Field) -> Iterator[Finding]:
    if node.items and lacks(field.node, "activation") and lacks(inherited.node, "activation"):
        message = f"{quote(node.key)} does nothing without `activation: progressive`."
        yield IGNORED_KEY.at(node.key_place, message, partial(_make_progressive, node))


def _make_progressive(node: Node) -> Iterator[Fix]:
    if not node.inline:
        yield Fix("Add 'activation: progressive'", [edits.insert_after(node, "activation: progressive")])


def _unknown_dependencies(unit: Unit, dependencies: dict[str, Node], fields: dict[str, Field]) -> Iterator[Finding]:
    for name, node in dependencies.items():
        for use in occurrences_in(node, Kind.VARIABLE):
            if use.via != "name" or use.written in fields or may_name(unit, use.written, "GATHER", "FLOW"):
                continue
            others = [other for other in islice(fields, 200) if other != name]
            guess = nearest(use.written, others)
            advice = did_you_mean(guess) or (f" Its other fields are {series(others, 'and', 8)}." if others else "")
            message = f"{quote(use.written)} is not a field of this GATHER.{advice}"
            yield INVALID_DEPENDENCY.at(use.place, message, change_to(use.place, guess))


def _circles(dependencies: dict[str, Node]) -> Iterator[Finding]:
    awaited = {name: node.items for name, node in dependencies.items()}
    for cycle in cycles(awaited, attrgetter("value"), most=8):
        names = cycle.names if cycle.length == len(cycle.names) else [*cycle.names, "..."]
        message = f"These fields wait for each other: {' -> '.join([*names, names[0]])}."
        yield CIRCULAR_DEPENDENCY.at(cycle.edge.value_place, message)
