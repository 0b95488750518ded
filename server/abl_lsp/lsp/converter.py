"""Between JSON and lsprotocol's classes."""

from __future__ import annotations

from enum import Enum, EnumType
from functools import cache
from typing import Any

from lsprotocol import types
from pygls.protocol import default_converter


@cache
def converter() -> Any:
    """It generates code for each type that it meets, so servers in one process share it."""
    made = default_converter()  # type: ignore[no-untyped-call]
    for kind in vars(types).values():
        if isinstance(kind, EnumType):
            made.register_structure_hook(kind, _member_of)
    return made


def _member_of(value: object, enumeration: type[Enum]) -> object:
    """A value from a newer protocol stays as it is: it must not fail its message."""
    return next((member for member in enumeration if member.value == value), value)
