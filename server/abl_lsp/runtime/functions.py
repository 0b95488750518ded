"""The built-in functions. The clock, random ids, regular expressions and the platform's own matchers give unknown."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from abl_lsp.runtime import operators
from abl_lsp.runtime.budget import require_length
from abl_lsp.runtime.operators import REGEX, equal, finite, is_set, member, number_of, text_of, truth, undocumented
from abl_lsp.runtime.values import Data, Unknown, because, unknown_in
from abl_lsp.schema.builtins import find_function

_UNKNOWABLE = {
    "NOW": because("it reads the clock"),
    "UNIQUE_ID": because("it is random"),
    **dict.fromkeys(("REGEX_REPLACE", "REGEX_EXTRACT", "abl.matches_pattern", "abl.not_matches_pattern"), REGEX),
}
_DATE_TOKENS = {"YYYY": "%Y", "MM": "%m", "DD": "%d", "HH": "%H", "mm": "%M", "ss": "%S"}


class _Rule(NamedTuple):
    # A letter for each parameter: number, whole number, text, or any value. The last one repeats.
    parameters: str
    work: Callable[..., Data]


def _round(number: float, decimals: int = 0) -> Data:
    scaled = number * 10.0 ** min(max(decimals, 0), 15)
    if decimals not in range(16) or not math.isfinite(scaled) or (scaled < 0 and scaled % 1 == 0.5):
        return undocumented("this rounding")
    return math.floor(scaled + 0.5) / 10.0**decimals


def _substring(text: str, start: int, end: int | None = None) -> Data:
    is_plain = start >= 0 and (end is None or start <= end)
    return text[start:end] if is_plain else undocumented("SUBSTRING with such bounds")


def _replace(text: str, find: str, replacement: str) -> Data:
    require_length(len(text) + text.count(find) * (len(replacement) - len(find)))
    return text.replace(find, replacement) if find else undocumented("replacing an empty text")


def _join(items: Data, delimiter: Data) -> Data:
    if not isinstance(items, list) or not isinstance(delimiter, str):
        return undocumented("JOIN without a list and a text")
    texts = [text_of(item) for item in items]
    require_length(len(items) * len(delimiter))
    return unknown_in(texts) or delimiter.join(map(str, texts))


def _padding(text: str, length: int, filler: str = " ") -> str:
    require_length(length)
    missing = max(length - len(text), 0)
    return (filler * (missing // max(len(filler), 1) + 1))[:missing]


def _repeat(text: str, count: int) -> Data:
    require_length(max(len(text), 1) * count)
    return text * count if count >= 0 else undocumented("a negative count")


def _mask(text: str, pattern: str, char: str = "*") -> Data:
    first, _, last = {"last4": "0*4", "first4": "4*0"}.get(pattern, pattern).partition("*")
    are_counts = all(count.isdecimal() and len(count) < 7 for count in (first, last))
    hidden = len(text) - int(first) - int(last) if are_counts else 0
    if hidden <= 0 or len(char) != 1:
        return undocumented("this mask")
    return text[: int(first)] + char * hidden + text[int(first) + hidden :]


def _currency(amount: float, currency: str, locale: str = "en-US") -> Data:
    if (currency, locale) != ("USD", "en-US") or amount < 0 or round(amount, 2) != amount:
        return because("the text of an amount depends on the platform's locale data")
    return f"${amount:,.2f}"


def _date(written: str, form: str, zone: str = "UTC") -> Data:
    try:
        moment = datetime.fromisoformat(written)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return undocumented("a date that is not in ISO 8601")
    for token, directive in _DATE_TOKENS.items():
        form = form.replace(token, moment.strftime(directive))
    return form if zone == "UTC" else because("the time in a zone depends on the platform's zone data")


def _ordinal(number: int) -> str:
    is_teen = abs(number) % 100 in (11, 12, 13)
    return f"{number}{'th' if is_teen else {1: 'st', 2: 'nd', 3: 'rd'}.get(abs(number) % 10, 'th')}"


def _to_number(value: Data) -> Data:
    is_open = isinstance(value, bool | list) or (isinstance(value, str) and not value.strip())
    return undocumented(f"TO_NUMBER of {operators.as_kind(value)} like this") if is_open else number_of(value)


def _position(items: Data, field: Data, value: Data) -> Data:
    for position, item in enumerate(items if isinstance(items, list) else ()):
        if (found := equal(member(item, field), value)) is not False:
            return float(position) if found is True else found
    return -1.0


def _find(items: Data, field: Data, value: Data) -> Data:
    return member(items, _position(items, field, value))


def _size(value: Data) -> Data:
    return float(len(value)) if isinstance(value, str | list | dict) else undocumented("the size of this value")


def _merge(*objects: Data) -> Data:
    return {key: value for found in objects if isinstance(found, dict) for key, value in found.items()}


_RULES = {
    "ADD": _Rule("n", lambda a, b: finite(a + b)),
    "SUB": _Rule("n", lambda a, b: finite(a - b)),
    "MUL": _Rule("n", lambda a, b: finite(a * b)),
    "DIV": _Rule("n", lambda a, b: finite(a / b) if b else None),
    "ROUND": _Rule("nw", _round),
    "ABS": _Rule("n", abs),
    "MIN": _Rule("n", min),
    "MAX": _Rule("n", max),
    "UPPER": _Rule("t", str.upper),
    "LOWER": _Rule("t", str.lower),
    "TRIM": _Rule("t", str.strip),
    "SUBSTRING": _Rule("tw", _substring),
    "REPLACE": _Rule("t", _replace),
    "SPLIT": _Rule("t", lambda text, at: list(text.split(at) if at else text)),
    "JOIN": _Rule("a", _join),
    "PAD_START": _Rule("twt", lambda text, *rest: _padding(text, *rest) + text),
    "PAD_END": _Rule("twt", lambda text, *rest: text + _padding(text, *rest)),
    "REPEAT": _Rule("tw", _repeat),
    "MASK": _Rule("t", _mask),
    "FORMAT_CURRENCY": _Rule("nt", _currency),
    "FORMAT_DATE": _Rule("t", _date),
    "ORDINAL": _Rule("w", _ordinal),
    "IS_ARRAY": _Rule("a", lambda value: isinstance(value, list)),
    "IS_NUMBER": _Rule("a", lambda value: isinstance(value, float)),
    "IS_STRING": _Rule("a", lambda value: isinstance(value, str)),
    "TO_NUMBER": _Rule("a", _to_number),
    "TO_STRING": _Rule("t", str),
    "LENGTH": _Rule("a", lambda value: float(len(value)) if isinstance(value, str | list) else 0.0),
    "ARRAY_FIND": _Rule("a", _find),
    "ARRAY_FIND_INDEX": _Rule("a", _position),
    "OBJECT_KEYS": _Rule("a", lambda value: list(value) if isinstance(value, dict) else []),
    "OBJECT_VALUES": _Rule("a", lambda value: list(value.values()) if isinstance(value, dict) else []),
    "OBJECT_MERGE": _Rule("a", _merge),
    "size": _Rule("a", _size),
    "has": _Rule("a", is_set),
}


def call(name: str, arguments: Sequence[Data]) -> Data:
    function = find_function(name)
    if function is None:
        return because(f"no page describes a function {name}")
    if not function.takes(len(arguments)):
        return undocumented(f"{name} with {len(arguments)} arguments")
    if function.name in ("COALESCE", "FIRST_NON_EMPTY"):
        return _first(arguments, skips_blanks=function.name == "FIRST_NON_EMPTY")
    if function.name == "IF":
        condition, then, otherwise = truth(arguments[0]), *arguments[1:]
        return unknown_in([condition]) or (then if condition else otherwise)
    rule = _RULES.get(function.name)
    if rule is None:
        return _UNKNOWABLE.get(function.name) or because(f"{name} is the platform's own judgement")
    kinds = rule.parameters.ljust(len(arguments), rule.parameters[-1])
    converted = [_converted(name, kind, argument) for kind, argument in zip(kinds, arguments, strict=False)]
    return unknown_in(found for found in converted if isinstance(found, Unknown)) or rule.work(*converted)


def _converted(function: str, kind: str, argument: Data) -> Any:
    if kind == "a" or isinstance(argument, Unknown):
        return argument
    if kind == "t":
        return text_of(argument)
    number = number_of(argument)
    if number is None or (kind == "w" and not number.is_integer()):
        return undocumented(f"{function} of {operators.as_kind(argument)} like this")
    return int(number) if kind == "w" else number


def _first(candidates: Sequence[Data], *, skips_blanks: bool) -> Data:
    for candidate in candidates:
        is_blank = skips_blanks and isinstance(candidate, str) and not candidate.strip()
        if candidate is not None and not is_blank:
            return candidate
    return None
