"""Which settings apply to a file, and whether it counts at all."""

from __future__ import annotations

import os
from functools import lru_cache

from abl_lsp.config import CONFIG_NAME, DEFAULT_CONFIG, Config, Mistake
from abl_lsp.document.refusal import Refusal
from abl_lsp.index.extent import folders_above
from abl_lsp.workspace.names import ENVIRONMENT_MARKS, SKIPPED_FOLDERS, is_source_name
from abl_lsp.workspace.snapshot import Snapshot


class Filters:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._nearest: dict[str, Config] = {}
        # By path: the settings that have been found to apply to something.
        self.configs: dict[str, Config] = {}

    def config_in(self, folder: str) -> Config:
        if folder not in self._nearest:
            path, parent = os.path.join(folder, CONFIG_NAME), os.path.dirname(folder)
            if self._snapshot.holds(folder, CONFIG_NAME):
                contents = self._snapshot.contents(path)
                config = self.configs[path] = _config(path, str(contents.text), contents.refusal)
            else:
                config = self.config_in(parent) if parent != folder else DEFAULT_CONFIG
            self._nearest[folder] = config
        return self._nearest[folder]

    def excluder_of(self, path: str, *, is_folder: bool = False) -> Config | None:
        config = self.config_in(os.path.dirname(path))
        return config if config.excludes(path) else None

    def enters(self, top: str, folder: str) -> bool:
        if os.path.basename(folder) in SKIPPED_FOLDERS or self.excluder_of(folder, is_folder=True):
            return False
        # One listing answers this question and all the later ones.
        self._snapshot.entries(folder)
        return not any(self._snapshot.holds(folder, mark) for mark in ENVIRONMENT_MARKS)

    def takes(self, top: str, file: str) -> bool:
        return is_source_name(os.path.basename(file)) and not self.excluder_of(file)

    def lets_through(self, top: str, file: str) -> bool:
        between = (folder for folder in folders_above(file) if len(folder) > len(top))
        return self.takes(top, file) and all(self.enters(top, folder) for folder in between)


@lru_cache(maxsize=1024)
def _config(path: str, content: str, refusal: Refusal | None) -> Config:
    """Settings whose text has not changed stay the same object, so that their files are not checked again."""
    config = Config(path, content)
    if refusal:
        config.mistakes.append(Mistake(0, refusal.message))
    return config
