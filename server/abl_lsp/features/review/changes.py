"""What a comparison of two states of a project finds."""

from __future__ import annotations

from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

from abl_lsp.syntax.source import Place


class Verdict(IntEnum):
    """The worst last."""

    SAME = auto()
    NARROWER = auto()
    REVIEW = auto()
    WIDER = auto()

    def __str__(self) -> str:
        return self.name.lower()


SAME, NARROWER, REVIEW, WIDER = Verdict


class Topic(StrEnum):
    AGENT = auto()
    ROUTE = auto()
    CONDITION = auto()
    GRANT = auto()
    PASSED = auto()
    SUMMARY = auto()
    HISTORY = auto()
    RETURNED = auto()
    ENDPOINT = auto()
    MARK = auto()
    EXIT = auto()
    INCOMPLETE = auto()


class Spot(NamedTuple):
    path: str
    # From 0.
    line: int = 0
    # It is in the earlier state: what stood there is gone.
    is_old: bool = False

    @classmethod
    def of(cls, place: Place, *, is_old: bool = False) -> Spot:
        return cls(place.file.path, place.span.line, is_old)


class Change(NamedTuple):
    verdict: Verdict
    topic: Topic
    message: str
    spot: Spot
    # The caller, or the agent that a sensitive value belongs to.
    agent: str = ""
    # The route's target, or the receiver of an exit.
    to: str = ""
    # The path or the variable.
    name: str = ""
    # Those of the agents, in both states, that it concerns.
    files: tuple[str, ...] = ()


class Gap(NamedTuple):
    """A file or folder of one state whose contents are not known."""

    spot: Spot
    # A sentence.
    reason: str
