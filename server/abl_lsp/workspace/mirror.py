"""A copy in memory of files that only the editor can reach, and only by asking and waiting."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Collection, Mapping
from enum import StrEnum, auto
from typing import NamedTuple

from abl_lsp.index.extent import folders_above
from abl_lsp.workspace.filesystem import FileKind, FileSystem, Status


class Ask(StrEnum):
    STATUS = auto()
    ENTRIES = auto()
    CONTENTS = auto()


class Question(NamedTuple):
    ask: Ask
    path: str


class Seen(NamedTuple):
    kind: FileKind
    stamp: str = ""
    # The real path of what a link leads to, if the editor can tell.
    target: str = ""


class Failure(NamedTuple):
    reason: str


# None says that there is nothing at the path.
Answer = Seen | dict[str, FileKind] | bytes | Failure | None
_UNANSWERED = Failure("the editor has not sent it yet")


class Mirror(FileSystem):
    """It answers from memory. What it has no answer to fails for now, and is noted in `wanted`."""

    def __init__(self, answers: Mapping[Question, Answer], on_want: Callable[[], None] = lambda: None) -> None:
        self.answers = dict(answers)
        self.wanted: set[Question] = set()
        self._on_want = on_want
        self._identities: dict[str, str] = {}

    def learn(self, answers: Mapping[Question, Answer]) -> None:
        """Takes these answers, and drops the old ones about what is gone."""
        self.answers.update(answers)
        self.wanted -= answers.keys()
        self._identities.clear()
        if any(question.ask is Ask.ENTRIES for question in answers):
            self.answers = {asked: answer for asked, answer in self.answers.items() if not self._is_gone(asked.path)}

    def questions_about(self, paths: Collection[str]) -> set[Question]:
        """Those whose answers may be out of date, now that something has happened to these files or folders."""
        real = {name for path in paths for name in (self._unfollowed(path), self.identity(path))}
        below = tuple(os.path.join(path, "") for path in real)
        found = {asked for asked in self.answers if asked.path in real or asked.path.startswith(below)}
        for path in real:
            # A new folder may be reported only by the files in it.
            listings = (Question(Ask.ENTRIES, folder) for folder in folders_above(path))
            if nearest := next((listing for listing in listings if listing in self.answers), None):
                found.add(nearest)
        return found

    def status(self, path: str) -> Status | None:
        real = self._unfollowed(path)
        seen = self._seen(real)
        if isinstance(seen, Failure):
            raise _error(seen)
        if not isinstance(seen, Seen):
            return None
        # A virtual file may keep its time and size when it changes.
        data = self.answers.get(Question(Ask.CONTENTS, real))
        stamp = seen.stamp, data if isinstance(data, bytes) else None
        return Status(FileKind.LINK if seen.target else seen.kind, stamp)

    def entries(self, folder: str) -> dict[str, FileKind]:
        real = self.identity(folder)
        if self._listed_as(real) is FileKind.LINK:
            # It may lead to a folder that has been read already, or in a circle.
            raise _error(Failure("it is a link, and the editor does not say where to"))
        listing = self._answer(Ask.ENTRIES, real)
        if not isinstance(listing, dict):
            raise _error(listing)
        return dict(listing)

    def identity(self, path: str) -> str:
        if path not in self._identities:
            real = self._unfollowed(path)
            seen = self._seen(real) if self._listed_as(real) in (None, FileKind.LINK) else None
            self._identities[path] = seen.target if isinstance(seen, Seen) and seen.target else real
        return self._identities[path]

    def read(self, path: str, limit: int) -> bytes:
        real = self.identity(path)
        # Its status is asked for too, since that tells when to read it again.
        seen = self._seen(real)
        if isinstance(seen, Seen) and seen.kind is not FileKind.FILE:
            raise _error(Failure("it is not a regular file"))
        data = self._answer(Ask.CONTENTS, real) if seen else None
        if not isinstance(data, bytes):
            raise _error(data)
        return data[:limit]

    def write(self, path: str, data: bytes) -> None:
        raise OSError(errno.EROFS, "only the editor can write it")

    def _unfollowed(self, path: str) -> str:
        """The path with every link followed but its last name."""
        folder, name = os.path.split(path)
        return os.path.join(self.identity(folder), name) if name else path

    def _listed_as(self, real: str) -> FileKind | None:
        folder, name = os.path.split(real)
        listing = self.answers.get(Question(Ask.ENTRIES, folder))
        return listing.get(name) if isinstance(listing, dict) else None

    def _is_gone(self, real: str) -> bool:
        """A listing above it lacks the name that leads to it."""
        folder, name = os.path.split(real)
        if not name:
            return False
        listing = self.answers.get(Question(Ask.ENTRIES, folder))
        return (isinstance(listing, dict) and name not in listing) or self._is_gone(folder)

    def _seen(self, real: str) -> Answer:
        if self._listed_as(real) is FileKind.FOLDER:
            return Seen(FileKind.FOLDER)
        # The listing will answer for most names.
        if Question(Ask.ENTRIES, os.path.dirname(real)) in self.wanted:
            return self.answers.get(Question(Ask.STATUS, real), _UNANSWERED)
        return self._answer(Ask.STATUS, real)

    def _answer(self, ask: Ask, real: str) -> Answer:
        question = Question(ask, real)
        if question in self.answers:
            return self.answers[question]
        if self._is_gone(real):
            return None
        self.wanted.add(question)
        self._on_want()
        return _UNANSWERED


def _error(answer: Answer) -> OSError:
    if isinstance(answer, Failure):
        return OSError(errno.EIO, answer.reason)
    return OSError(errno.ENOENT, os.strerror(errno.ENOENT))
