"""A value is present, absent or unknown, and knows where it came from."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NamedTuple, TypeAlias

from abl_lsp.syntax.source import Place


class Need(NamedTuple):
    """Something that the author can give, to make a value known."""

    name: str
    # "given", "stored", "answers" or "tools": the option or the key of a test that takes it.
    where: str = "given"


@dataclass(frozen=True)
class Unknown:
    needs: tuple[Need, ...] = ()
    # Why it is unknown, where giving a value would not help.
    reasons: tuple[str, ...] = ()
    # What stands for it in a report, such as `<name>`.
    shown: str = "<unknown>"
    # Of a text that is known in part: those parts. Such a value is certainly set.
    known_parts: tuple[str, ...] | None = None
    # It is no doubt of ours but an error at run time, which makes a condition false and leaves a variable unset.
    is_failure: bool = False


# None is a value that is absent. Numbers are floats, as on the platform. A list or object may hold unknown members.
Data: TypeAlias = "bool | float | str | Unknown | list[Data] | dict[str, Data] | None"
Truth: TypeAlias = bool | Unknown

FAILURE = Unknown(reasons=("it cannot be evaluated",), is_failure=True)


class State(StrEnum):
    PRESENT = auto()
    ABSENT = auto()
    UNKNOWN = auto()


class Held(NamedTuple):
    """A value with its origin."""

    data: Data
    # Such as "given", "set" or "passed". Of an absent value, why it is absent. May be empty.
    origin: str = ""
    place: Place | None = None
    # What the pages only imply, and this value rests on.
    assumed: tuple[str, ...] = ()

    @property
    def state(self) -> State:
        if self.data is None:
            return State.ABSENT
        return State.UNKNOWN if unknown_in([self.data]) else State.PRESENT

    def assuming(self, *assumptions: str) -> Held:
        return self._replace(assumed=tuple(dict.fromkeys((*self.assumed, *assumptions))))

    def doubted(self, doubt: str) -> Held:
        """Unknown for this reason, and still shown as what it would be. An empty doubt changes nothing."""
        if not doubt:
            return self
        unknown = unknown_in([self.data, because(doubt)])
        assert unknown is not None
        return self._replace(data=replace(unknown, shown="<unknown>" if self.data is None else show(self.data)))


ABSENT = Held(None)


def because(reason: str) -> Unknown:
    return Unknown(reasons=(reason,))


def wanted(name: str, where: str = "given") -> Unknown:
    return Unknown((Need(name, where),), shown=f"<{name}>")


def members(data: Data) -> Iterator[Data]:
    """The value and all that it holds."""
    pending = [data]
    while pending:
        yield (found := pending.pop())
        if isinstance(found, list | dict):
            pending.extend(reversed(found.values() if isinstance(found, dict) else found))


def unknown_in(values: Iterable[Data]) -> Unknown | None:
    """What stands for a result that depends on all of these, if any of them is or holds an unknown."""
    found = [member for value in values for member in members(value) if isinstance(member, Unknown)]
    if not found:
        return None
    doubts = [unknown for unknown in found if not unknown.is_failure]
    needs = tuple(dict.fromkeys(need for unknown in doubts for need in unknown.needs))
    reasons = tuple(dict.fromkeys(reason for unknown in doubts for reason in unknown.reasons))
    return Unknown(needs, reasons) if doubts else FAILURE


def as_json(data: Data) -> object:
    """With whole numbers as integers, and what stands for an unknown as text."""
    if isinstance(data, list):
        return list(map(as_json, data))
    if isinstance(data, dict):
        return {key: as_json(value) for key, value in data.items()}
    if isinstance(data, Unknown):
        return data.shown
    return int(data) if isinstance(data, float) and data.is_integer() and abs(data) < 1e21 else data


def show(data: Data) -> str:
    """As an ABL literal, unless it holds an unknown."""
    if isinstance(data, list):
        return f"[{', '.join(map(show, data))}]"
    if isinstance(data, dict):
        pairs = (f"{key if key.isidentifier() else show(key)}: {show(value)}" for key, value in data.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(data, Unknown) and data.known_parts is None:
        return data.shown
    return json.dumps(as_json(data), ensure_ascii=False)
