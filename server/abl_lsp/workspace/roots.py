"""Which project a file belongs to, and which settings apply to it. One `Survey` is one look at the disk."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.config import CONFIG_NAME, DEFAULT_CONFIG, Config, Mistake
from abl_lsp.workspace import disk

MARKERS = ("project.json", "project.yaml", "abl.lock")
_LAYOUT_FOLDERS = ("agents", "tools", "behavior_profiles")


class Root(NamedTuple):
    path: str
    is_marked: bool


class Survey:
    def __init__(self, earlier: Survey | None = None) -> None:
        self._marked: dict[str, str | None] = {}
        self._config_by_folder: dict[str, Config] = {}
        # Settings whose text has not changed stay the same object.
        self._earlier = earlier.configs if earlier else {}
        self.configs: dict[str, Config] = {}
        # Folders that could not be read, each with the reason.
        self.unlisted: dict[str, str] = {}

    def root_of(self, file: str) -> Root:
        folder = os.path.dirname(file)
        if marked := self._marked_folder(folder):
            return Root(marked, True)
        above = folder
        # A repository that happens to be cloned below a folder called `tools` is not part of it.
        while (parent := os.path.dirname(above)) != above and not disk.exists(os.path.join(above, ".git")):
            if os.path.basename(above) in _LAYOUT_FOLDERS:
                return Root(parent, False)
            above = parent
        return Root(folder, False)

    def _marked_folder(self, folder: str) -> str | None:
        if folder not in self._marked:
            parent = os.path.dirname(folder)
            is_marked = any(disk.exists(os.path.join(folder, marker)) for marker in MARKERS)
            self._marked[folder] = folder if is_marked else self._marked_folder(parent) if parent != folder else None
        return self._marked[folder]

    def config_of(self, file: str) -> Config:
        return self.config_in(os.path.dirname(file))

    def config_in(self, folder: str) -> Config:
        if folder not in self._config_by_folder:
            path, parent = os.path.join(folder, CONFIG_NAME), os.path.dirname(folder)
            if disk.exists(path):
                config = self.configs[path] = self._load(path)
            else:
                config = self.config_in(parent) if parent != folder else DEFAULT_CONFIG
            self._config_by_folder[folder] = config
        return self._config_by_folder[folder]

    def _load(self, path: str) -> Config:
        contents = disk.read(path)
        config = Config(path, str(contents.text))
        if contents.refusal:
            config.mistakes.append(Mistake(0, contents.refusal.message))
        earlier = self._earlier.get(path)
        is_same = earlier is not None and (earlier.text.lines, earlier.mistakes) == (config.text.lines, config.mistakes)
        return earlier if earlier and is_same else config

    def is_excluded(self, path: str) -> bool:
        return self.config_of(path).excludes(path)

    def files_below(self, folder: str) -> Iterator[list[str]]:
        """Folder by folder, so that a caller can pause between them."""
        for files in disk.walk(folder, lambda path: not self.is_excluded(path), self.unlisted, {}):
            yield [file for file in files if not self.is_excluded(file)]

    def files_of(self, root: Root, aliases: dict[str, str] | None = None) -> Iterator[list[str]]:
        def enters(path: str) -> bool:
            # Without a marker only the layout's folders count, so a lone file does not cost a walk of a home folder.
            in_layout = root.is_marked or os.path.relpath(path, root.path).split(os.sep)[0] in _LAYOUT_FOLDERS
            return in_layout and self._marked_folder(path) != path and not self.is_excluded(path)

        for files in disk.walk(root.path, enters, self.unlisted, {} if aliases is None else aliases):
            if files and self.root_of(files[0]) == root:
                yield [file for file in files if not self.is_excluded(file)]
            else:
                yield []
