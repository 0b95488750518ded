"""The fields that an agent gathers, at the top level or in a step."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.facts import Anchor, Anchors, Table
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_whole, lacks
from abl_lsp.semantics.options import boolean, choice, chosen, listed_values
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.phrases import enumeration
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node


class Field(NamedTuple):
    node: Node

    @property
    def name(self) -> str:
        return self.node.key

    @property
    def place(self) -> Place:
        return self.node.key_place

    @property
    def type(self) -> str:
        """As written; empty where none is."""
        return self.node.get("type")

    @property
    def allowed_values(self) -> list[str]:
        """Those of its own `options`, `enum(...)` or `enum_set`. Empty if it lists none, or they cannot be told."""
        if options := self.node.child("options"):
            return listed_values(options)
        validate, semantics = self.node.child("validate"), self.node.child("semantics")
        enum = enumeration(validate.source.unquoted()) if validate else None
        if enum and enum.is_closed and "|" not in enum.members.text:
            return [value for written in enum.members.text.split(",") if (value := written.strip(" \"'"))]
        return listed_values(semantics.child("enum_set")) if semantics else []

    @property
    def is_top_level(self) -> bool:
        return self.node.parent is not None and self.node.parent.tag is Tag.TOP_GATHER

    @property
    def step_gather(self) -> Node | None:
        """The GATHER of the step that collects it. None at the top level."""
        holder = self.node.parent
        if holder is None or self.is_top_level:
            return None
        return holder.parent if holder.name == "FIELDS" else holder

    @property
    def is_required(self) -> bool | None:
        """Whether it needs a value, from the user or from its default. None if that cannot be told."""
        if not lacks(self.node, "required"):
            return boolean(self.node.child("required"))
        shorthand = choice(self.node)
        if shorthand == "optional" or self.has_inline_default:
            return False
        return True if shorthand == "required" or not self.node.value else None

    @property
    def has_inline_default(self) -> bool:
        """As in `- seats: default=2`, which also makes it optional."""
        return self.node.value.startswith("default=")

    @property
    def default(self) -> str:
        """As written; empty where there is none."""
        written = self.node.child("default")
        inline = self.node.value.removeprefix("default=") if self.has_inline_default else ""
        return written.source.text if written else inline

    @property
    def is_never_asked_for(self) -> bool:
        return chosen(self.node, "prompt_mode") == "extract_only"

    @property
    def needs_an_answer(self) -> bool:
        """It is certain that only the user, or a caller, can give it the value that it must have."""
        return self.is_required is True and lacks(self.node, "default", "activation")

    @property
    def is_always_asked_for(self) -> bool:
        return self.needs_an_answer and not self.is_never_asked_for and is_whole(self.node)


@derived
def fields(unit: Unit) -> dict[str, Field]:
    """The first field of each name."""
    found: dict[str, Field] = {}
    for node in unit.nodes(Tag.FIELD):
        if node.key not in found:
            found[node.key] = Field(node)
    return found


@derived
def top_level_fields(unit: Unit) -> dict[str, Field]:
    nodes = (node for section in unit.sections("GATHER") for node in section.children)
    return {node.key: Field(node) for node in nodes if node.tag is Tag.FIELD}


def fields_of(gather: Node) -> dict[str, Field]:
    """The fields of a step's GATHER."""
    return {node.key: Field(node) for node in gather.walk() if node.tag is Tag.FIELD}


class FieldFact(NamedTuple):
    name: str
    anchor: Anchor[Field]


@Table
def demanded_fields(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, FieldFact]]:
    """By agent: the top-level fields that it asks for unless they are sent to it."""
    if unit.owner is Owner.AGENT:
        for name, field in top_level_fields(unit).items():
            # A list item declares nothing at the top level.
            if not field.node.is_item and field.is_always_asked_for:
                yield unit.name, FieldFact(name, anchors.to(field, name))
