"""The files of a project that are not ABL, yet name its agents, tools and profiles: the manifest and eval scenarios."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

from abl_lsp.document.refusal import unreadable
from abl_lsp.text import File, Text
from abl_lsp.workspace.contents import read
from abl_lsp.workspace.filesystem import FileSystem
from abl_lsp.workspace.names import MANIFESTS, is_leftover

_SCENARIOS = os.path.join("evals", "scenarios")


class Companion(NamedTuple):
    # With the buffer's path and text, if it is open.
    file: File
    is_open: bool = False
    # Why its text cannot be relied on, as a sentence. A folder that cannot be listed stands for the files in it.
    problem: str = ""


def is_companion(path: str) -> bool:
    folder, name = os.path.split(path)
    is_scenario = folder.endswith(os.sep + _SCENARIOS) and name.endswith(".scenario.json") and not is_leftover(name)
    return os.path.isabs(path) and (is_scenario or name in MANIFESTS)


def _root_of(companion: str) -> str:
    folder, name = os.path.split(companion)
    return folder if name in MANIFESTS else os.path.dirname(os.path.dirname(folder))


class Companions:
    """They are read afresh each time, since only a rename asks."""

    def __init__(self, files: FileSystem) -> None:
        self._files = files
        self.buffers: dict[str, File] = {}
        # The buffers that have had no file so far. Any other whose file is missing was deleted.
        self._unsaved: set[str] = set()

    def open(self, path: str, text: Text, *, may_be_new: bool = True) -> None:
        self.buffers[path] = File(path, text)
        if may_be_new and not self._exists(path):
            self._unsaved.add(path)

    def close(self, path: str) -> None:
        self.buffers.pop(path, None)
        self._unsaved.discard(path)

    def notice(self, paths: Iterable[str]) -> None:
        self._unsaved -= {path for path in self._unsaved.intersection(paths) if self._exists(path)}

    def of(self, root: str) -> list[Companion]:
        """The manifests first, and each file once."""
        paths, unlisted = [os.path.join(root, name) for name in MANIFESTS], []
        folder = os.path.join(root, _SCENARIOS)
        try:
            paths += sorted(os.path.join(folder, name) for name in self._files.entries(folder))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            unlisted.append(Companion(File(folder, Text()), problem=unreadable("folder", error).message))
        paths = [path for path in paths if is_companion(path) and self._exists(path)]
        paths += sorted(path for path in self._unsaved if _root_of(path) == root)

        identity = self._files.identity
        buffers = {identity(path): file for path, file in self.buffers.items()}
        found: dict[str, Companion] = {}
        for path in paths:
            buffer = buffers.get(identity(path))
            found.setdefault(identity(path), Companion(buffer, is_open=True) if buffer else self._read(path))
        return [*found.values(), *unlisted]

    def _read(self, path: str) -> Companion:
        contents = read(self._files, path)
        file = File(path, contents.text)
        if contents.refusal:
            return Companion(file, problem=contents.refusal.message)
        if contents.undecodable_line is not None or any("\0" in line for line in contents.text.lines):
            return Companion(file, problem="This file is not UTF-8.")
        return Companion(file)

    def _exists(self, path: str) -> bool:
        try:
            return self._files.status(self._files.identity(path)) is not None
        except OSError:
            # There may be one. Reading it will give the reason.
            return True
