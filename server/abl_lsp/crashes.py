"""Our own faults. One costs the result of the code that crashed, and whoever reports findings reports it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, ParamSpec, TypeVar

T = TypeVar("T")
P = ParamSpec("P")


class Crash(NamedTuple):
    # The function that raised, for the message.
    name: str
    error: Exception


class Attempt(NamedTuple, Generic[T]):
    """What a function yielded, or its crash. The two are cached together, so a cached crash is still reported."""

    results: list[T]
    crash: Crash | None = None


def attempt(work: Callable[P, Iterable[T]], *arguments: P.args, **options: P.kwargs) -> Attempt[T]:
    try:
        return Attempt(list(work(*arguments, **options)))
    except Exception as error:
        return Attempt([], Crash(f"{work.__module__.rpartition('.')[2]}.{work.__name__}", error))
