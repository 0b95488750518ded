"""The operators, with the documented coercions. What the pages leave open is unknown."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from dataclasses import replace

from abl_lsp.runtime.values import FAILURE, Data, Truth, Unknown, as_json, because, show, unknown_in
from abl_lsp.semantics import coercions

REGEX = because("regular expressions are not run")
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "%": math.fmod}


def undocumented(what: str) -> Unknown:
    return because(f"no page says what {what} gives")


def truth(data: Data) -> Truth:
    if isinstance(data, Unknown):
        return data
    return coercions.is_truthy(data)


def negated(value: Truth) -> Truth:
    return _as_doubt(value) if isinstance(value, Unknown) else not value


def _as_doubt(unknown: Unknown) -> Unknown:
    return replace(unknown, shown="<unknown>", known_parts=None)


def any_of(values: Iterable[Truth]) -> Truth:
    """It takes no more of them than it needs."""
    unknown: list[Data] = []
    for value in values:
        if value is True:
            has_failed = any(isinstance(earlier, Unknown) and earlier.is_failure for earlier in unknown)
            return undocumented("an error beside a true operand") if has_failed else True
        if value is not False:
            unknown.append(value)
    return unknown_in(unknown) or False


def all_of(values: Iterable[Truth]) -> Truth:
    unknown: list[Data] = []
    for value in values:
        if value is False:
            return False
        if value is not True:
            unknown.append(value)
    return unknown_in(unknown) or True


def is_set(data: Data) -> Truth:
    if isinstance(data, Unknown):
        return data.known_parts is not None or _as_doubt(data)
    return data is not None


def equal(left: Data, right: Data) -> Truth:
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all_of(map(equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all_of(equal(value, right[key]) for key, value in left.items())
    if isinstance(left, list | dict | Unknown) or isinstance(right, list | dict | Unknown):
        return unknown_in(side for side in (left, right) if isinstance(side, Unknown)) or False
    found = coercions.equals(left, right)
    return undocumented(f"{show(left)} == {show(right)}") if found is None else found


def text_of(data: Data) -> str | Unknown:
    """As a function or a template reads it. An absent value is empty text."""
    if isinstance(data, str | Unknown):
        return data
    if isinstance(data, list | dict):
        return replace(because("no page says how a list or an object is printed"), shown=show(data))
    return "" if data is None else show(data)


def number_of(data: Data) -> float | None:
    """A number, or the text of one."""
    if isinstance(data, float):
        return data
    return coercions.as_number(data) if isinstance(data, str) and data.strip() else None


def finite(number: float) -> Data:
    return number if math.isfinite(number) else undocumented("a number out of range")


def binary(name: str, left: Data, right: Data) -> Data:
    """Any operator but AND, OR and IMPLIES, which do not evaluate both sides."""
    name = name.replace("_", " ")
    if name.startswith("NOT "):
        return negated(truth(binary(name.removeprefix("NOT "), left, right)))
    if name == "MATCHES":
        return REGEX
    if name == "CONTAINS":
        return _contains(left, right)
    if name == "IN":
        return _is_among(left, right)
    if name == "==":
        return equal(left, right)
    if name == "!=":
        return _unequal(left, right)
    if unknown := unknown_in([left, right]):
        return unknown
    if name in coercions.ORDERINGS:
        return _ordered(name, left, right)
    if name in _ARITHMETIC:
        return _arithmetic(name, left, right)
    if not isinstance(left, str) or not isinstance(right, str):
        return False if left is None else undocumented(f"{name} on something that is no text")
    return left.startswith(right) if name.startswith("STARTS") else left.endswith(right)


def _unequal(left: Data, right: Data) -> Truth:
    if left is None and right is None:
        return because("the reference has `!=` true of two unset values, and the samples use `!= null` for IS SET")
    return negated(equal(left, right))


def _rank(data: Data) -> float | None:
    if isinstance(data, list):
        return float(len(data))
    return None if isinstance(data, dict | Unknown) else coercions.as_number(data)


def _ordered(name: str, left: Data, right: Data) -> Truth:
    one, other = _rank(left), _rank(right)
    if one is None or other is None:
        return undocumented(f"`{name}` on something that is no number")
    return bool(coercions.ORDERINGS[name](one, other))


def _arithmetic(name: str, left: Data, right: Data) -> Data:
    if name == "+" and isinstance(left, str) and isinstance(right, str):
        return left + right
    if name == "+" and isinstance(left, list) and isinstance(right, list):
        return [*left, *right]
    if not isinstance(left, float) or not isinstance(right, float):
        return undocumented(f"{as_kind(left)} {name} {as_kind(right)}")
    return FAILURE if name in "/%" and right == 0 else finite(_ARITHMETIC[name](left, right))


def as_kind(data: Data) -> str:
    kinds = {type(None): "an unset value", bool: "a boolean", float: "a number", str: "a text", list: "a list"}
    return kinds.get(type(data), "an object")


def _contains(whole: Data, part: Data) -> Truth:
    if isinstance(whole, list):
        return _is_among(part, whole)
    if isinstance(whole, Unknown) and isinstance(part, str) and any(part in known for known in whole.known_parts or ()):
        return True
    if whole is None:
        return False
    if isinstance(whole, str) and isinstance(part, str):
        return part in whole
    return unknown_in([whole, part]) or undocumented(f"{as_kind(whole)} contains {as_kind(part)}")


def _is_among(item: Data, choices: Data) -> Truth:
    if isinstance(choices, list):
        return any_of(equal(item, choice) for choice in choices)
    if isinstance(choices, dict) and isinstance(item, str):
        return item in choices
    return unknown_in([item, choices]) or undocumented(f"IN on {as_kind(choices)}")


def member(holder: Data, key: Data) -> Data:
    """What `.key` or `[key]` reads. Whatever is missing on the way leaves the path without a value."""
    if isinstance(holder, Unknown):
        is_name = isinstance(key, str) and holder.needs and not holder.reasons and holder.shown.endswith(">")
        return replace(_as_doubt(holder), shown=f"{holder.shown[:-1]}.{key}>") if is_name else _as_doubt(holder)
    if isinstance(key, Unknown):
        return _as_doubt(key)
    if isinstance(holder, dict):
        return holder.get(str(as_json(key)))
    if isinstance(holder, list | str) and key == "length":
        return float(len(holder))
    position = number_of(key)
    if isinstance(holder, list) and position is not None and position.is_integer() and 0 <= position < len(holder):
        return holder[int(position)]
    return None
