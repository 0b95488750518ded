"""A tool's signature, read by grammar/signatures.peg into a tree of types."""

from __future__ import annotations

from typing import Literal, NamedTuple, cast

from parsimonious.exceptions import ParseError
from parsimonious.nodes import Node as PegNode

from abl_lsp.syntax import peg
from abl_lsp.syntax.source import Chunk, Source

TypeKind = Literal["name", "literal", "record", "list", "nullable", "tuple", "union", "enum", "generic"]

_CAPTURES = frozenset({"tool", "parameter_name", "optional", "parameter_type", "default", "result_name"})


class WrittenType(NamedTuple):
    """A type as it is spelled. Which names exist, and that `array<T>` is `T[]`, is not decided here.

    kind      example            name      members
    name      string             string
    literal   'open'             open
    record    {id: string}                 none; it has `fields`
    list      T[]                          T
    nullable  T?                           T
    tuple     [A, B]                       A, B
    union     A | B                        A, B
    enum      enum(low, 'high')  enum      a literal for each value
    generic   array<T>           array     T
    """

    kind: TypeKind
    source: Source
    name: str = ""
    members: tuple[WrittenType, ...] = ()
    fields: tuple[Slot, ...] = ()


class Slot(NamedTuple):
    """A parameter, or a field of a record."""

    name: Source
    type: WrittenType | None
    # It is marked with `?`.
    is_optional: bool
    # As written, with any quotes. Only a parameter has one.
    default: Source | None


class WrittenSignature(NamedTuple):
    name: Source
    parameters: tuple[Slot, ...]
    result: WrittenType | None
    # The name, the pieces of each parameter and the names of the result's own fields, each with its grammar rule.
    captures: tuple[tuple[str, Source], ...]


def parse_signature(source: Source) -> WrittenSignature | None:
    """The tree, or None if the text is no whole signature. Raises LimitError."""
    try:
        tree = peg.parse("signatures", "signature", source.text)
    except ParseError:
        return None
    captures = tuple((match.expr_name, _text(source, match)) for match in peg.find(tree, _CAPTURES))
    parameters, result = [], None
    for match in peg.find(tree, {"parameter", "result"}):
        if match.expr_name == "parameter":
            parameters.append(_slot(source, match))
        else:
            result = _result(source, match.children[0])
    return WrittenSignature(_text(source, tree.children[0]), tuple(parameters), result, captures)


def parse_type(text: str) -> WrittenType | None:
    """The tree of a type that stands in no file, so its sources have no place. None if the text is no whole type."""
    try:
        return _type(Source(cast("Chunk", None), 0, 0, text), peg.parse("signatures", "lone_type", text).children[1])
    except (ParseError, peg.LimitError):
        return None


def declared_name(source: Source) -> Source | None:
    """The tool that a broken signature sets out to declare."""
    found = peg.captures("signatures", "signature_start", source.text, {"tool"})
    return source.slice(found[0].start, found[0].end) if found else None


def _text(source: Source, match: PegNode) -> Source:
    return source.slice(match.start, match.end)


def _slot(source: Source, match: PegNode) -> Slot:
    name, mark, *_ = match.children
    pieces = {piece.expr_name: piece for piece in peg.find(match, {"type", "default"})}
    written_type = _type(source, pieces["type"]) if "type" in pieces else None
    default = _text(source, pieces["default"]) if "default" in pieces else None
    return Slot(_text(source, name), written_type, mark.text == "?", default)


def _result(source: Source, match: PegNode) -> WrittenType:
    if match.expr_name == "type":
        return _type(source, match)
    record, suffixes, _ = match.children
    return _with_suffixes(source, record, suffixes)


def _type(source: Source, match: PegNode) -> WrittenType:
    singles = (single.children for single in peg.find(match, {"single"}))
    members = tuple(_with_suffixes(source, choice.children[0], suffixes) for choice, suffixes in singles)
    if len(members) == 1:
        return members[0]
    return WrittenType("union", _text(source, match).stripped(), members=members)


def _with_suffixes(source: Source, match: PegNode, suffixes: PegNode) -> WrittenType:
    written = _plain_type(source, match)
    marks = peg.find(suffixes, {"list_mark", "null_mark"})
    if len(marks) > peg.MAX_NESTING:
        raise peg.LimitError(peg.TOO_DEEP)
    for mark in marks:
        kind: TypeKind = "list" if mark.expr_name == "list_mark" else "nullable"
        written = WrittenType(kind, source.slice(match.start, mark.end), members=(written,))
    return written


def _plain_type(source: Source, match: PegNode) -> WrittenType:
    text = _text(source, match)
    if match.expr_name == "type_name":
        if match.text.startswith(("'", '"')):
            return WrittenType("literal", text, match.text[1:-1])
        return WrittenType("name", text, match.text)
    if match.expr_name in ("record", "result_record"):
        fields = tuple(_slot(source, field) for field in peg.find(match, {"field", "result_field"}))
        return WrittenType("record", text, fields=fields)
    members = tuple(_type(source, member) for member in peg.find(match, {"type"}))
    if match.expr_name == "tuple":
        return WrittenType("tuple", text, members=members)
    name = match.children[0].text
    if name == "enum":
        return WrittenType("enum", text, name, _enum_values(members))
    return WrittenType("generic", text, name, members)


def _enum_values(members: tuple[WrittenType, ...]) -> tuple[WrittenType, ...]:
    """Those of `enum(a, b)`, `enum([a, b])` or `enum(a | b)`."""
    if len(members) == 1 and members[0].kind in ("tuple", "union"):
        members = members[0].members
    return tuple(member._replace(kind="literal") if member.kind == "name" else member for member in members)
