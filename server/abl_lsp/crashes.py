"""Our own faults. One costs the result of the code that crashed, and whoever reports findings reports it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Crash(NamedTuple):
    # The function that raised, for the message.
    name: str
    error: Exception


class Attempt(NamedTuple, Generic[T]):
    """What a function yielded, or its crash. The two are cached together, so a cached crash is still reported."""

    results: Sequence[T]
    crash: Crash | None = None


# Most checks find nothing, and a keystroke runs more than a hundred.
NOTHING: Attempt[Any] = Attempt(())


def attempt(work: Callable[[*Arguments], Iterable[T]], *arguments: *Arguments) -> Attempt[T]:
    try:
        results = list(work(*arguments))
        return Attempt(results) if results else NOTHING
    except Exception as error:
        return Attempt([], Crash(f"{work.__module__.rpartition('.')[2]}.{work.__name__}", error))
