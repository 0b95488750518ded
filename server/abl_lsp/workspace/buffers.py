"""Whether an open buffer still stands for a file.

An editor may keep a buffer long after its file was deleted or moved, in a tab or out of sight. Such a ghost would hide
the errors that the deletion causes, and a rename would write it back.
"""

from __future__ import annotations

from enum import Enum, auto


class Origin(Enum):
    # It has had a file. While that is missing, the buffer is a ghost.
    FILE = auto()
    # It has not been saved yet.
    NEW = auto()
    # It came with text and without a file: either it is new, or it is a ghost from before the server started.
    UNSURE = auto()


class BufferLife:
    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self.is_ghost = False
        # A ghost that nobody has typed in since. It may well be out of sight, so it gets no findings.
        self.is_abandoned = False

    @property
    def is_unsure(self) -> bool:
        return self._origin is Origin.UNSURE

    def see_file(self, exists: bool) -> None:
        if exists:
            self._origin, self.is_ghost, self.is_abandoned = Origin.FILE, False, False
        elif self._origin is Origin.FILE and not self.is_ghost:
            self.is_ghost = self.is_abandoned = True

    def see_edit(self) -> None:
        self.is_abandoned = False
        if self.is_unsure:
            self._origin = Origin.NEW

    def see_project(self, *, repeats_a_file: bool) -> None:
        """Settles a doubt: a buffer that only repeats one of the project's files is what a move has left behind."""
        self._origin = Origin.FILE if repeats_a_file else Origin.NEW
        self.is_ghost = repeats_a_file
