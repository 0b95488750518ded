"""Finding the ABL files below a folder."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Hashable, Iterator
from typing import NamedTuple, Protocol

from abl_lsp.index.extent import is_within
from abl_lsp.workspace.filesystem import FileKind
from abl_lsp.workspace.names import is_source_name
from abl_lsp.workspace.snapshot import Snapshot


class Guide(Protocol):
    """Decides where a walk goes. Walks whose guides have equal keys make the same choices."""

    @property
    def key(self) -> Hashable: ...

    def enters(self, folder: str) -> bool: ...

    def takes(self, file: str) -> bool: ...

    def is_notable(self, folder: str) -> bool:
        """Whether the folder is of interest though it may hold no ABL file."""


class _Leaving(NamedTuple):
    """How things stood when the walk went into a folder."""

    folder: str
    notes: dict[Hashable, tuple[str, ...]]
    finds: int
    passed_over: int


class Walk:
    """Each real folder is visited once, by its real name if it has one here.

    A folder with nothing of interest below it gets a note, and later walks stay out until something there changes.
    """

    def __init__(self, snapshot: Snapshot, top: str, guide: Guide) -> None:
        self._snapshot, self._top, self._guide = snapshot, top, guide
        self.files: list[str] = []
        self.notable: list[str] = []
        self.unlisted: dict[str, OSError] = {}
        # Links with the name of an ABL file that lead to nothing.
        self.dangling: list[str] = []
        # The further names of folders, each with the name under which it was visited.
        self.aliases: dict[str, str] = {}
        # The files and folders that the guide turned down.
        self.passed_over: list[str] = []
        self._names: dict[str, str] = {}
        self._pending: list[str | _Leaving] = [top]
        self._linked: deque[str] = deque()
        self._finds = 0

    def steps(self) -> Iterator[None]:
        """One for each folder. Several callers may take turns, and all end when the walk is done."""
        while self._pending or self._linked:
            step = self._pending.pop() if self._pending else self._linked.popleft()
            if isinstance(step, str):
                self._visit(step)
                yield
            elif step.finds == self._finds:
                step.notes[self._guide.key, step.folder] = tuple(self.passed_over[step.passed_over :])

    def _visit(self, folder: str) -> None:
        notes = self._snapshot.notes(folder)
        if (passed_over := notes.get((self._guide.key, folder))) is not None:
            self.passed_over += passed_over
            return
        if folder != self._top and not self._guide.enters(folder):
            self.passed_over.append(folder)
            return
        if (name := self._first_name(folder)) != folder:
            self.aliases[folder] = name
            self._finds += 1
            return
        entries = self._snapshot.entries(folder)
        if isinstance(entries, OSError):
            self.unlisted[folder] = entries
            self._finds += 1
            return
        self._pending.append(_Leaving(folder, notes, self._finds, len(self.passed_over)))
        if self._guide.is_notable(folder):
            self.notable.append(folder)
            self._finds += 1
        self._sort_out(folder, entries)

    def _first_name(self, folder: str) -> str:
        real, real_top = self._snapshot.identity(folder), self._snapshot.identity(self._top)
        if is_within(real, real_top):
            own_name = os.path.normpath(os.path.join(self._top, real[len(real_top) :].lstrip(os.sep)))
            # A note stands for a visit.
            if (self._guide.key, own_name) in self._snapshot.notes(folder):
                return own_name
        return self._names.setdefault(real, folder)

    def _sort_out(self, folder: str, entries: dict[str, FileKind]) -> None:
        below = []
        for name in sorted(entries, key=lambda name: (entries[name] is FileKind.LINK, name)):
            path, is_link = os.path.join(folder, name), entries[name] is FileKind.LINK
            kind = self._snapshot.kind(path) if is_link else entries[name]
            # What a link leads to can change without a change here.
            if is_link:
                self._finds += 1
            if kind is FileKind.UNKNOWN and not is_source_name(name):
                # It may be a folder. The attempt to list it will give the reason.
                kind = FileKind.FOLDER
            if kind is FileKind.FOLDER and is_link:
                self._linked.append(path)
            elif kind is FileKind.FOLDER:
                below.append(path)
            elif kind is not None and is_source_name(name):
                (self.files if self._guide.takes(path) else self.passed_over).append(path)
                self._finds += 1
            elif is_source_name(name):
                self.dangling.append(path)
        self._pending += reversed(below)
