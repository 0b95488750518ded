"""A folder on the disk and one in memory, changed in the same words."""

import os
import shutil
from pathlib import Path

from abl_lsp.workspace.disk import Disk
from abl_lsp.workspace.memory import MemoryFileSystem
from lsp.samples import write


class OnDisk:
    def __init__(self, root):
        self.root, self.files = root, Disk()

    def write(self, files):
        write(self.root, files)

    def remove(self, name):
        path = self.root / name
        shutil.rmtree(path) if path.is_dir() else path.unlink()

    def move(self, old, new):
        (self.root / old).rename(self.root / new)


class InMemory:
    def __init__(self):
        self.root, self.files = Path(os.path.abspath("/on no disk")), MemoryFileSystem()
        self._written = {}

    def write(self, files):
        for name, content in files.items():
            self._written[name] = content if isinstance(content, bytes) else content.encode()
            self.files.put(str(self.root / name), self._written[name])

    def remove(self, name):
        self._written = {path: data for path, data in self._written.items() if not Path(path).is_relative_to(name)}
        self.files.remove(str(self.root / name))

    def move(self, old, new):
        moved = {new + path[len(old) :]: data for path, data in self._written.items() if Path(path).is_relative_to(old)}
        self.remove(old)
        self.write(moved)


class Watched:
    """A file system that notes each call, and refuses all that is in the `locked` folders or is a `locked` file."""

    def __init__(self, files, locked=()):
        self._files, self.locked, self.calls = files, set(map(str, locked)), []

    def __getattr__(self, operation):
        def call(path, *arguments):
            self.calls.append((operation, path))
            is_inside = not self.locked.isdisjoint(map(str, Path(path).parents))
            if operation != "identity" and (is_inside or (path in self.locked and operation != "status")):
                raise PermissionError(13, "Permission denied")
            return getattr(self._files, operation)(path, *arguments)

        return call


def synced(workspace):
    for _ in workspace.sync():
        pass
    return workspace
