"""Which settings apply to a file, and whether it counts at all.

What the settings exclude never counts. What is skipped, by its name or by `.gitignore`, is only not looked for: those
rules hold below a `top`, which is a project's root or a folder that the user named, and never for the top itself.
"""

from __future__ import annotations

import os
from functools import lru_cache

from abl_lsp.baseline import Baseline
from abl_lsp.config import CONFIG_NAME, DEFAULT_CONFIG, Config, Mistake
from abl_lsp.document.refusal import Refusal
from abl_lsp.index.extent import folders_above
from abl_lsp.patterns import Patterns
from abl_lsp.text import Text
from abl_lsp.workspace.names import ENVIRONMENT_MARKS, IGNORE_FILE, REPOSITORY_MARK, SKIPPED_FOLDERS, is_source_name
from abl_lsp.workspace.snapshot import Snapshot


class Filters:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        # By path: the settings that have been found to be the nearest to something.
        self.configs: dict[str, Config] = {}
        self._configs_over: dict[str, tuple[Config, ...]] = {}
        self._excluders: dict[tuple[str, bool], Config | None] = {}
        self._taken: dict[tuple[str, str], bool] = {}
        self._ignore_files: dict[tuple[str, str], tuple[Patterns, ...]] = {}

    def config_in(self, folder: str) -> Config:
        nearest = next(iter(self._all_configs(folder)), DEFAULT_CONFIG)
        if nearest.path:
            self.configs[nearest.path] = nearest
        return nearest

    def excluder_of(self, path: str, *, is_folder: bool = False) -> Config | None:
        """The settings that exclude the path, under this name or under its real one."""
        return self._excluder(path, is_folder) or self._excluder(self._snapshot.identity(path), is_folder)

    def enters(self, top: str, folder: str) -> bool:
        if os.path.basename(folder) in SKIPPED_FOLDERS or self._is_ignored(top, folder, True):
            return False
        if self.excluder_of(folder, is_folder=True):
            return False
        # One listing answers this question and all the later ones.
        self._snapshot.entries(folder)
        return not any(self._snapshot.holds(folder, mark) for mark in ENVIRONMENT_MARKS)

    def takes(self, top: str, file: str) -> bool:
        # The search for projects asks, and then that of each project.
        if (top, file) not in self._taken:
            is_skipped = not is_source_name(os.path.basename(file)) or self._is_ignored(top, file, False)
            self._taken[top, file] = not is_skipped and not self.excluder_of(file)
        return self._taken[top, file]

    def barrier(self, top: str, folder: str) -> str | None:
        """The innermost folder on the way from `top` to this one that a walk would not enter."""
        on_the_way = (step for step in (folder, *folders_above(folder)) if len(step) > len(top))
        return next((step for step in on_the_way if not self.enters(top, step)), None)

    def ignores_all_in(self, top: str, folder: str) -> bool:
        return any(_leave_nothing_of(folder, patterns) for patterns in self._all_patterns(top, folder))

    def _outer_folder(self, folder: str) -> str | None:
        """The parent, unless the folder is a repository: nothing from outside reaches into one."""
        parent = os.path.dirname(folder)
        return None if parent == folder or self._snapshot.holds(folder, REPOSITORY_MARK) else parent

    def _all_configs(self, folder: str) -> tuple[Config, ...]:
        """The nearest first."""
        if folder not in self._configs_over:
            outer = self._outer_folder(folder)
            found = self._all_configs(outer) if outer else ()
            if self._snapshot.holds(folder, CONFIG_NAME):
                path = os.path.join(folder, CONFIG_NAME)
                contents = self._snapshot.contents(path)
                config = _config(path, str(contents.text), contents.refusal)
                if config.baseline_path:
                    config = _with_baseline(config, read_baseline(self._snapshot, config.baseline_path))
                found = (config, *found)
            self._configs_over[folder] = found
        return self._configs_over[folder]

    def _excluder(self, path: str, is_folder: bool) -> Config | None:
        if (path, is_folder) not in self._excluders:
            if (parent := os.path.dirname(path)) == path:
                return None
            own = (config for config in self._all_configs(parent) if config.exclude.verdict(path, is_folder))
            self._excluders[path, is_folder] = self._excluder(parent, True) or next(own, None)
        return self._excluders[path, is_folder]

    def _is_ignored(self, top: str, path: str, is_folder: bool) -> bool:
        verdicts = (patterns.verdict(path, is_folder) for patterns in self._all_patterns(top, os.path.dirname(path)))
        return next((verdict for verdict in verdicts if verdict is not None), False)

    def _all_patterns(self, top: str, folder: str) -> tuple[Patterns, ...]:
        """Those of each `.gitignore` that applies in the folder, the nearest first."""
        if (top, folder) not in self._ignore_files:
            outer = self._outer_folder(folder)
            found = self._all_patterns(top, outer) if outer else ()
            if self._snapshot.holds(folder, IGNORE_FILE):
                content = str(self._snapshot.contents(os.path.join(folder, IGNORE_FILE)).text)
                found = (_patterns(folder, content), *found)
            if folder == top:
                found = tuple(patterns for patterns in found if not _leave_nothing_of(top, patterns))
            self._ignore_files[top, folder] = found
        return self._ignore_files[top, folder]


def read_baseline(snapshot: Snapshot, path: str) -> Baseline:
    contents = snapshot.contents(path)
    flaw = ""
    if snapshot.status(path) is None:
        flaw = "It does not exist. `abl-lsp check --write-baseline FILE` makes it."
    elif contents.refusal:
        flaw = contents.refusal.message if contents.refusal.is_unread else "It is larger than 5 MB."
    return _baseline(snapshot.identity(path), str(contents.text), flaw)


def _leave_nothing_of(folder: str, patterns: Patterns) -> bool:
    """Whether they would ignore any project in this folder whole, as `out/`, `out/*` and `*` do."""
    typical = ("project.json", "any.abl", os.path.join("agents", "any.agent.abl"))
    return all(patterns.cover(os.path.join(folder, name)) for name in typical)


@lru_cache(maxsize=1024)
def _config(path: str, content: str, refusal: Refusal | None) -> Config:
    """Settings whose text has not changed stay the same object, so that their files are not checked again."""
    config = Config(path, content)
    if refusal:
        config.mistakes.append(Mistake(0, refusal.message))
    return config


@lru_cache(maxsize=64)
def _baseline(path: str, content: str, flaw: str) -> Baseline:
    folder = os.path.dirname(path)
    return Baseline(folder, flaw=flaw) if flaw else Baseline.parse(folder, content)


_with_baseline = lru_cache(maxsize=64)(Config.with_baseline)


@lru_cache(maxsize=1024)
def _patterns(folder: str, content: str) -> Patterns:
    return Patterns(folder, Text(content).lines)
