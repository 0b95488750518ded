"""A file system in which one folder stands in the place of another."""

from __future__ import annotations

import errno
import os

from abl_lsp.index.extent import is_within
from abl_lsp.workspace.filesystem import FileKind, FileSystem, Status


class StandIn(FileSystem):
    """So the files of two copies of a project have the same paths. Both folders are given by real path."""

    def __init__(self, files: FileSystem, folder: str, place: str) -> None:
        self._files, self._folder, self._place = files, folder, place

    def source_of(self, path: str) -> str:
        """Where the file at this path really is."""
        return _moved(path, self._place, self._folder)

    def status(self, path: str) -> Status | None:
        return self._files.status(self.source_of(path))

    def entries(self, folder: str) -> dict[str, FileKind]:
        source = self.source_of(folder)
        return _without(self._place, source, self._files.entries(source))

    def identity(self, path: str) -> str:
        real = self._files.identity(self.source_of(path))
        return _moved(real, self._folder, self._place) if is_within(path, self._place) else real

    def read(self, path: str, limit: int) -> bytes:
        return self._files.read(self.source_of(path), limit)

    def write(self, path: str, data: bytes) -> None:
        raise OSError(errno.EROFS, "it is only being compared")


class Without(StandIn):
    """No listing shows the folder. A copy that lies within a project is no part of it."""

    def __init__(self, files: FileSystem, folder: str) -> None:
        super().__init__(files, folder, folder)


def _moved(path: str, old: str, new: str) -> str:
    return os.path.normpath(os.path.join(new, os.path.relpath(path, old))) if is_within(path, old) else path


def _without(hidden: str, folder: str, entries: dict[str, FileKind]) -> dict[str, FileKind]:
    above, name = os.path.split(hidden)
    return {other: kind for other, kind in entries.items() if (folder, other) != (above, name)}
