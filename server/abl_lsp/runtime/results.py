"""What a route test comes to."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from abl_lsp.runtime.coverage import Exercise
from abl_lsp.syntax.source import Place


class Status(StrEnum):
    """A test has the last of these that any of its checks has."""

    PASS = auto()
    UNKNOWN = auto()
    FAIL = auto()
    ERROR = auto()


class Remark(NamedTuple):
    """A check that did not pass."""

    status: Status
    place: Place
    # A sentence, and then a line for each value that it rests on.
    message: str


class Result(NamedTuple):
    name: str
    place: Place
    remarks: Sequence[Remark]
    # What the pages only imply, and its checks rest on.
    assumed: Sequence[str] = ()
    # Empty unless it passed.
    exercised: Collection[Exercise] = ()

    @property
    def status(self) -> Status:
        return worst(self.remarks)

    @property
    def message(self) -> str:
        assumptions = (f"Assumed: {assumption}." for assumption in self.assumed)
        return "\n".join([*(remark.message for remark in self.remarks), *assumptions])


def worst(remarks: Sequence[Remark]) -> Status:
    return max((remark.status for remark in remarks), key=list(Status).index, default=Status.PASS)
