"""Phrases of grammar/phrases.peg that may stand where the schema takes any text."""

from __future__ import annotations

from typing import NamedTuple

from abl_lsp.syntax import peg
from abl_lsp.syntax.source import Source


class DigitRange(NamedTuple):
    fewest: int
    most: int


class Enumeration(NamedTuple):
    # All that stands between the brackets.
    members: Source
    is_closed: bool


def digit_range(text: str) -> DigitRange | None:
    """`4..6`, or one number for both. None for any other text."""
    bounds = [int(text[start:end]) for _, start, end in _captures("digit_range", text, {"amount"})]
    return DigitRange(bounds[0], bounds[-1]) if bounds else None


def enumeration(source: Source) -> Enumeration | None:
    """`enum(a, b)`, with or without its last bracket. None for any other text."""
    found = _captures("enumeration", source.text, {"members", "closing"})
    parts = {rule: source.slice(start, end) for rule, start, end in found}
    return Enumeration(parts["members"], "closing" in parts) if parts else None


def _captures(rule: str, text: str, names: set[str]) -> list[peg.Capture]:
    try:
        return peg.captures("phrases", rule, text, names) or []
    except peg.LimitError:
        # Too long or too deep to be one of these.
        return []
