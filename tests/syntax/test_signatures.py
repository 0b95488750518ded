"""Signatures as trees of types."""

import pytest

from abl_lsp.schema.tags import Tag
from abl_lsp.syntax.peg import MAX_NESTING, LimitError
from abl_lsp.syntax.signatures import parse_signature
from abl_lsp.syntax.source import Chunk, Source
from support.projects import MAIN, build


def signature(text):
    return parse_signature(Source(Chunk(None, (text,), 2), 0, 0, text))


def shape(written):
    if written.kind in ("name", "literal"):
        return written.name if written.kind == "name" else repr(written.name)
    inside = [*map(shape, written.members), *map(slot_shape, written.fields)]
    return f"({' '.join([written.name or written.kind, *inside])})"


def slot_shape(slot):
    text = slot.name.text + ("?" if slot.is_optional else "")
    text += f":{shape(slot.type)}" if slot.type else ""
    return text + (f"={slot.default.text}" if slot.default else "")


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("string", "string"),
        (
            "{rooms: {id: string, floor?: number}[], note}",
            "(record rooms:(list (record id:string floor?:number)) note)",
        ),
        ("{id: string}[]", "(list (record id:string))"),
        ("{id: string}?", "(nullable (record id:string))"),
        ("string[]? | 'none'", "(union (nullable (list string)) 'none')"),
        ("array<[string, number]>", "(array (tuple string number))"),
        ("enum(low, 'very high')", "(enum 'low' 'very high')"),
        ("enum([low, high])", "(enum 'low' 'high')"),
    ],
)
def test_reads_the_result(result, expected):
    written = signature(f"find() -> {result} ").result
    assert shape(written) == expected
    assert (written.source.text, written.source.column) == (result, len("find() -> "))


def test_a_tool_keeps_its_signature():
    unit = build("""
        TOOLS:
          find(city: string, near?: {lat: number}, sort: string = "price", any)
    """)[MAIN].document.units[0]
    written = unit.nodes(Tag.TOOL)[0].signature
    assert (written.name.text, written.result) == ("find", None)
    shapes = [slot_shape(parameter) for parameter in written.parameters]
    assert shapes == ["city:string", "near?:(record lat:number)", 'sort:string="price"', "any"]


def test_a_broken_signature_has_no_tree():
    assert signature("find(city: ") is None


def test_refuses_lists_that_nest_too_deep():
    with pytest.raises(LimitError):
        signature("find() -> string" + "[]" * (MAX_NESTING + 1))
