"""How the platform converts single values when it compares them. None is the answer where the pages leave it open."""

from __future__ import annotations

import math
import operator

# None is a variable that is not set.
Constant = str | float | bool | None

WORDS: dict[str, Constant] = {"true": True, "false": False, "null": None, "undefined": None}
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def as_number(value: Constant) -> float | None:
    """The value as an ordering reads it. None for text that is no number."""
    try:
        number = float(value or 0)
    except ValueError:
        return None
    # Past this, neighbouring numbers are one float.
    return number if math.isfinite(number) and abs(number) < 2**53 else None


def is_truthy(value: object) -> bool:
    return bool(value) and value != "false"


def equals(value: Constant, other: Constant) -> bool | None:
    if type(value) is type(other) or value is None or other is None:
        return value == other
    are_one_number = as_number(value) == as_number(other)
    if isinstance(value, bool) or isinstance(other, bool):
        return None if are_one_number or str(value).lower() == str(other).lower() else False
    return None if are_one_number and ("" in (value, other) or as_number(value) is None) else are_one_number
