"""Types as plain values, which can be compared, sorted and kept in facts."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from abl_lsp.syntax.signatures import WrittenType, parse_type


class Shape(StrEnum):
    UNKNOWN = auto()
    STRING = auto()
    ENUM = auto()
    DATE = auto()
    NUMBER = auto()
    BOOLEAN = auto()
    LIST = auto()
    # An object's members are not known; a record's are.
    OBJECT = auto()
    RECORD = auto()
    NULL = auto()
    UNION = auto()

    # Enum's own hash runs in Python.
    __hash__ = str.__hash__


class Type(NamedTuple):
    """An optional type is a union with null."""

    shape: Shape
    values: tuple[str, ...] = ()
    fields: tuple[tuple[str, Type], ...] = ()
    # A union's alternatives, or the one type of a list's items.
    parts: tuple[Type, ...] = ()
    # Nothing declares it: it is what the literals at hand show, so there may be more values or fields.
    is_open: bool = False
    # It is a tool's whole result, to which the platform adds members.
    is_result: bool = False

    @property
    def alternatives(self) -> tuple[Type, ...]:
        """What it may be, leaving null aside."""
        listed = self.parts if self.shape is Shape.UNION else (self,)
        return tuple(each for each in listed if each.shape is not Shape.NULL)

    @property
    def is_known(self) -> bool:
        return self.shape is not Shape.UNKNOWN and bool(self.alternatives)

    @property
    def enum_values(self) -> tuple[str, ...]:
        return tuple(value for each in self.alternatives for value in each.values)

    @property
    def field_names(self) -> tuple[str, ...]:
        return tuple(name for each in self.alternatives for name, _ in each.fields)

    def __str__(self) -> str:
        """As a signature would spell it."""
        match self.shape:
            case Shape.ENUM:
                return "string" if self.is_open else f"enum({', '.join(self.values)})"
            case Shape.RECORD:
                return "{" + ", ".join(f"{name}: {held}" for name, held in self.fields) + "}"
            case Shape.LIST:
                item = self.parts[0]
                if not item.is_known:
                    return "array"
                return f"array<{item}>" if item.shape is Shape.UNION else f"{item}[]"
            case Shape.UNION:
                return " | ".join(map(str, self.parts)) or "unknown"
        return self.shape.value


UNKNOWN = Type(Shape.UNKNOWN)
# The union of no types: what an empty list holds.
NOTHING = Type(Shape.UNION)
STRING = Type(Shape.STRING)
DATE = Type(Shape.DATE)
NUMBER = Type(Shape.NUMBER)
BOOLEAN = Type(Shape.BOOLEAN)
OBJECT = Type(Shape.OBJECT)
NULL = Type(Shape.NULL)

# The shapes that are one kind of value at run time, by the widest of them.
_FAMILIES = {Shape.ENUM: Shape.STRING, Shape.DATE: Shape.STRING, Shape.RECORD: Shape.OBJECT}
# What a failed call puts in place of the result.
_RESULT_MEMBERS = {"success": BOOLEAN, "error": UNKNOWN}


def list_of(item: Type) -> Type:
    return Type(Shape.LIST, parts=(item,))


def enum_of(values: Iterable[str]) -> Type:
    return Type(Shape.ENUM, tuple(dict.fromkeys(values)))


def record_of(fields: Iterable[tuple[str, Type]]) -> Type:
    """A field that is given twice has the union of its types."""
    by_name: dict[str, list[Type]] = {}
    for name, held in fields:
        by_name.setdefault(name, []).append(held)
    return Type(Shape.RECORD, fields=tuple((name, union(types)) for name, types in by_name.items()))


def family(held: Type) -> Shape:
    """The kind of value at run time: an enum and a date are strings, and a record is an object."""
    return _FAMILIES.get(held.shape, held.shape)


def union(types: Iterable[Type]) -> Type:
    """The type of a value that may be any of these. Unknown wins, and each family comes once."""
    by_family: dict[Shape, list[Type]] = {}
    for held in types:
        if held.shape is Shape.UNKNOWN:
            return UNKNOWN
        for each in held.parts if held.shape is Shape.UNION else (held,):
            by_family.setdefault(family(each), []).append(each)
    merged = [_merge(by_family[shape]) for shape in sorted(by_family, key=lambda shape: (shape is Shape.NULL, shape))]
    return merged[0] if len(merged) == 1 else Type(Shape.UNION, parts=tuple(merged))


def _merge(types: list[Type]) -> Type:
    first = types[0]
    if len(types) == 1:
        return first
    is_open = all(each.is_open for each in types)
    if any(each.shape is not first.shape for each in types):
        merged = Type(family(first))
    elif first.shape is Shape.ENUM:
        merged = enum_of(value for each in types for value in each.values)
    elif first.shape is Shape.RECORD:
        merged = record_of(field for each in types for field in each.fields)
    elif first.shape is Shape.LIST:
        merged = list_of(union(each.parts[0] for each in types))
    else:
        merged = first
    return merged._replace(is_open=is_open, is_result=any(each.is_result for each in types))


def opened(held: Type) -> Type:
    """The type, with room for more values and fields than it lists."""
    if held.shape is Shape.UNION:
        return held._replace(parts=tuple(map(opened, held.parts)))
    return held._replace(is_open=True) if held.values or held.fields else held


def as_result(held: Type) -> Type:
    """The type, with the members that the platform adds to a tool's result."""
    if held.shape is Shape.UNION:
        return held._replace(parts=tuple(map(as_result, held.parts)))
    return held._replace(is_result=True) if held.is_known else held


def member(holder: Type, name: str) -> Type | None:
    """The type of `holder.name`. None if no value of the type has such a member."""
    if not holder.is_known:
        return UNKNOWN
    found = [held for each in holder.alternatives if (held := _member(each, name)) is not None]
    return union(found) if found else None


def _member(holder: Type, name: str) -> Type | None:
    declared = next((held for field, held in holder.fields if field == name), None)
    if holder.is_result and name in _RESULT_MEMBERS:
        return union((declared or NOTHING, _RESULT_MEMBERS[name]))
    if declared is not None:
        return declared
    # The platform's own additions start with an underscore.
    if holder.shape is Shape.OBJECT or name.startswith("_"):
        return UNKNOWN
    if holder.shape is Shape.LIST and name.isdecimal():
        return element(holder)
    has_length = holder.shape is Shape.LIST or family(holder) is Shape.STRING
    return NUMBER if has_length and name == "length" else None


def members(holder: Type) -> dict[str, Type]:
    """The members that can be named, the platform's last."""
    closed = union(each for each in holder.alternatives if each.shape not in (Shape.OBJECT, Shape.UNKNOWN))
    if not closed.is_known:
        return {}
    found = {name: held for each in closed.alternatives for name, held in each.fields}
    for name in ("length", *_RESULT_MEMBERS):
        if (held := member(closed, name)) is not None:
            found.setdefault(name, held)
    return found


def element(holder: Type) -> Type:
    """The type of a list's items; unknown for anything else."""
    found = union(each.parts[0] if each.shape is Shape.LIST else UNKNOWN for each in holder.alternatives)
    return found if found.is_known else UNKNOWN


def conflict(one: Type, other: Type) -> bool:
    """Whether two declarations cannot be of one value. `string` and an enum agree, as do `array` and `string[]`."""
    if not one.is_known or not other.is_known:
        return False
    return all(_conflict(ours, theirs) for ours in one.alternatives for theirs in other.alternatives)


def _conflict(one: Type, other: Type) -> bool:
    if family(one) is not family(other):
        return True
    if one.shape is Shape.LIST:
        return conflict(one.parts[0], other.parts[0])
    theirs = dict(other.fields)
    return any(conflict(held, theirs.get(name, UNKNOWN)) for name, held in one.fields)


_NAMED = {
    **dict.fromkeys("string text free_text email phone pattern enum password passcode".split(), STRING),
    **dict.fromkeys("number integer float currency".split(), NUMBER),
    **dict.fromkeys(("date", "datetime"), DATE),
    "boolean": BOOLEAN,
    "array": list_of(UNKNOWN),
    "object": OBJECT,
    "null": NULL,
}


@lru_cache(maxsize=256)
def type_named(text: str) -> Type:
    """The type that a TYPE line or a signature spells so. Unknown if the text is empty, broken or names no type."""
    return _NAMED.get(text) or type_written(parse_type(text) if text else None)


def type_written(written: WrittenType | None) -> Type:
    if written is None:
        return UNKNOWN
    parts = [type_written(part) for part in written.members]
    match written.kind, written.name.lower(), parts:
        case "name", name, _:
            return _NAMED.get(name, UNKNOWN)
        case "literal", _, _:
            return enum_of([written.name])
        case ("enum" | "union", _, _) | ("generic", "object", [_]):
            return union(parts)
        case "record", _, _:
            fields = [(slot.name.text, _optional_if(slot.is_optional, slot.type)) for slot in written.fields]
            return record_of(fields) if fields else OBJECT
        case ("list" | "tuple", _, _) | ("generic", "array", [_]):
            return list_of(union(parts))
        case ("nullable", _, _) | ("generic", "nullable", [_]):
            return union((*parts, NULL))
        case "generic", "union", _:
            return element(parts[0]) if written.members[0].kind == "tuple" else union(parts)
    return UNKNOWN


def _optional_if(is_optional: bool, written: WrittenType | None) -> Type:
    return union((type_written(written), NULL)) if is_optional else type_written(written)
