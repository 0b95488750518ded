"""Files that a host holds in memory, where there is no disk to read."""

from __future__ import annotations

import errno
import os
from collections.abc import Mapping

from abl_lsp.workspace.filesystem import FileKind, FileSystem, Status


class MemoryFileSystem(FileSystem):
    """It has no links. A folder exists for as long as there is a file below it."""

    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        self._files: dict[str, bytes] = {}
        self._folders: dict[str, dict[str, FileKind]] = {}
        for path, data in (files or {}).items():
            self.put(path, data)

    def put(self, path: str, data: bytes) -> None:
        """Creates or replaces a file."""
        self._files[path] = data
        kind = FileKind.FILE
        while name := os.path.basename(path):
            path = os.path.dirname(path)
            self._folders.setdefault(path, {})[name] = kind
            kind = FileKind.FOLDER

    def remove(self, path: str) -> None:
        """Removes a file, or a folder with all that is in it."""
        for name in list(self._folders.get(path, ())):
            self.remove(os.path.join(path, name))
        self._files.pop(path, None)
        folder, name = os.path.split(path)
        while self._folders.get(folder, {}).pop(name, None) and not self._folders[folder]:
            del self._folders[folder]
            folder, name = os.path.split(folder)

    def status(self, path: str) -> Status | None:
        if path in self._files:
            return Status(FileKind.FILE, stamp=self._files[path])
        return Status(FileKind.FOLDER) if path in self._folders else None

    def entries(self, folder: str) -> dict[str, FileKind]:
        if folder not in self._folders:
            raise _missing()
        return dict(self._folders[folder])

    def identity(self, path: str) -> str:
        return path

    def read(self, path: str, limit: int) -> bytes:
        if path not in self._files:
            raise _missing()
        return self._files[path][:limit]

    def write(self, path: str, data: bytes) -> None:
        if path not in self._files:
            raise _missing()
        self._files[path] = data


def _missing() -> OSError:
    return OSError(errno.ENOENT, os.strerror(errno.ENOENT))
