"""The tools that a unit declares and imports, with their parameters and result fields."""

from __future__ import annotations

import os
from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.options import chosen, is_off
from abl_lsp.semantics.parameters import is_hidden_from_model
from abl_lsp.semantics.types import UNKNOWN, Type, opened, record_of, type_written, union
from abl_lsp.syntax.source import Place, Source
from abl_lsp.syntax.tree import Node


class Parameter(NamedTuple):
    name: str
    type: str
    # A call has to give it: it has no `?`, no default and no source of its own.
    is_required: bool


class Signature(NamedTuple):
    """What a declaration says of a tool."""

    name: str
    # None where there is no signature to read them from.
    parameters: tuple[Parameter, ...] | None
    # The fields of its result. None unless the signature lists them.
    results: tuple[str, ...] | None
    # Whether it is a workflow that answers later. None if this declaration does not bind the tool.
    is_asynchronous: bool | None
    result_type: Type


class Tool(NamedTuple):
    signature: Signature
    node: Node
    # Its name.
    place: Place


@derived
def tools(unit: Unit) -> dict[str, Tool]:
    """The first declaration of each name."""
    return {
        name: Tool(_signature(name, use.node), use.node, use.place) for name, use in unit.declared(Kind.TOOL).items()
    }


def _signature(name: str, node: Node) -> Signature:
    result_type = _result_type(node)
    answers_later = chosen(node, "type") == "workflow" and chosen(node, "mode") == "async"
    return Signature(
        name,
        _parameters(node) if node.part("tool") else None,
        result_type.field_names or None,
        answers_later if node.child("type") else None,
        # What a workflow that answers later gives at once is not documented.
        opened(result_type) if answers_later else result_type,
    )


def _result_type(tool: Node) -> Type:
    """What the signature says, and the fields that `process.after` adds to a record."""
    declared = type_written(tool.signature.result) if tool.signature else UNKNOWN
    hooks = (after for process in tool.all("process") for after in process.all("after"))
    added = [(field.key, UNKNOWN) for after in hooks for result in after.all("result") for field in result.children]
    return union((declared, record_of(added))) if added else declared


def _parameters(tool: Node) -> tuple[Parameter, ...]:
    supplied = _supplied_parameters(tool)
    parameters: list[Parameter] = []
    for rule, source in tool.parts:
        if rule == "parameter_name":
            parameters.append(Parameter(source.text, "", source.text not in supplied))
        elif rule == "parameter_type":
            parameters[-1] = parameters[-1]._replace(type=source.text.strip())
        elif rule in ("optional", "default"):
            parameters[-1] = parameters[-1]._replace(is_required=False)
    return tuple(parameters)


def _supplied_parameters(tool: Node) -> set[str]:
    """Those that a block of their own spares a call from giving, and those that a hook of the tool works out."""
    blocks = (node for node in tool.walk() if node.name == "params")
    return {
        details.key
        for block in blocks
        for details in block.children
        if block.parent is not tool or _has_a_source(details)
    }


def _has_a_source(details: Node) -> bool:
    has_value = details.child("default", "value", "template") is not None
    is_spared = is_off(details, "required") or is_hidden_from_model(details)
    return has_value or is_spared or details.get("source") not in ("", "model")


class Import(NamedTuple):
    """A `file:` line of TOOLS."""

    node: Node
    # None if the line is half typed.
    file: Source | None
    # Empty if it takes all of the library's tools.
    names: list[Source]

    @property
    def path(self) -> str:
        """Where it leads, before any symlink is followed. Empty if that cannot be told."""
        if self.file is None or "{{" in self.file.text:
            return ""
        return imported_path(self.node.chunk.file.path, self.file.text)


def imported_path(importer: str, written: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(importer), written))


@derived
def imports(unit: Unit) -> list[Import]:
    return [
        Import(node, node.part("file"), [name for rule, name in node.parts if rule == "tool"])
        for node in unit.nodes(Tag.TOOL_IMPORT)
    ]
