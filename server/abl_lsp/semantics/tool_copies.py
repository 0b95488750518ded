"""What an agent repeats of a project's tool, in a form that ignores layout, quotes and order."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.facts import Anchor, Anchors, Table
from abl_lsp.semantics.certainty import finished
from abl_lsp.semantics.tools import Tool, tools
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.signatures import Slot, WrittenType


class Wording(NamedTuple):
    """Each part is None where the declaration does not have it, or not yet."""

    # Each name with the whole parameter, such as `floor?: number = 1`, sorted.
    parameters: tuple[tuple[str, str], ...] | None
    result: str | None
    # Those of a result that is a record, as `parameters`.
    result_fields: tuple[tuple[str, str], ...] | None
    description: str | None


class Definition(NamedTuple):
    wording: Wording
    anchor: Anchor[Tool]


@derived
def wordings(unit: Unit) -> dict[str, Wording]:
    """By the tool's name."""
    return {name: _wording(tool) for name, tool in tools(unit).items()}


@Table
def definitions(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, Definition]]:
    """By name: the tools of libraries."""
    if unit.owner is Owner.TOOLS and not unit.is_opaque:
        for name, wording in wordings(unit).items():
            yield name, Definition(wording, anchors.to(tools(unit)[name], name))


def _wording(tool: Tool) -> Wording:
    signature, description = tool.node.signature, finished(tool.node, "description")
    result = signature.result if signature else None
    return Wording(
        _slots(signature.parameters) if signature else None,
        _spelled(result) if result else None,
        _slots(result.fields) if result and result.kind == "record" else None,
        _words(description.source.unquoted().unescaped().text) if description else None,
    )


def _words(text: str) -> str | None:
    return " ".join(text.split()) or None


def _slots(slots: tuple[Slot, ...]) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((slot.name.text, _spelled_slot(slot)) for slot in slots))


def _spelled_slot(slot: Slot) -> str:
    text = slot.name.text + ("?" if slot.is_optional and not slot.default else "")
    if slot.type:
        text += f": {_spelled(slot.type)}"
    if slot.default:
        default = slot.default.stripped()
        text += f' = "{default.unquoted().text}"' if default.is_quoted else f" = {default.text}"
    return text


def _spelled(written: WrittenType) -> str:
    members = [_spelled(member) for member in written.members]
    match written.kind:
        case "name":
            return written.name
        case "literal":
            return f'"{written.name}"'
        case "record":
            return "{" + ", ".join(text for _, text in _slots(written.fields)) + "}"
        case "list":
            return f"{members[0]}[]"
        case "nullable":
            return f"{members[0]}?"
        case "tuple":
            return f"[{', '.join(members)}]"
        case "union":
            return " | ".join(sorted(members))
        case "enum":
            return f"enum({', '.join(sorted(members))})"
        case "generic":
            return f"{written.name}<{', '.join(members)}>"
