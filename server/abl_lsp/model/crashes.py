"""Our own faults. One costs the findings of the code that crashed, and whoever reports findings reports it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")

# The first crash of each check, by its name.
CRASHES: dict[str, Exception] = {}


def guarded(check: Callable[..., Iterable[T]], *arguments: Any) -> list[T]:
    try:
        return list(check(*arguments))
    except Exception as error:
        CRASHES.setdefault(f"{check.__module__.rpartition('.')[2]}.{check.__name__}", error)
        return []
