"""From the paths on a command line to the files that they stand for. None of them is read here."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from abl_lsp.cli.terminal import Progress, UsageError, complain
from abl_lsp.rules.settings import config_mistakes
from abl_lsp.rules.wording import series
from abl_lsp.workspace.filesystem import FileKind
from abl_lsp.workspace.names import LOCALES, MANIFESTS, REPOSITORY_MARK, has_source_suffix, may_be_a_catalog
from abl_lsp.workspace.roots import Found, Root, Search, Survey
from abl_lsp.workspace.workspace import Workspace

_NOTHING_FOUND = "no ABL file (*.abl or *.agent.yaml) found"


class Reached(NamedTuple):
    """A file, or a folder that could not be listed."""

    path: str
    name: str
    root: Root
    folder_error: OSError | None = None


class Finder:
    def __init__(self, workspace: Workspace, progress: Progress, done_to_files: str) -> None:
        """`done_to_files` is a word such as "checked", for saying that a file is not."""
        self.workspace = workspace
        self.progress = progress
        # Those whose manifest or locale catalog was named.
        self.roots_beside: list[Root] = []
        self._not_done = f"not {done_to_files}"
        self._identities: set[str] = set()

    def find(self, paths: Sequence[str]) -> list[Reached]:
        """Each file once, under the first name that reaches it."""
        snapshot = self.workspace.survey.snapshot
        kinds = {given: snapshot.kind(os.path.abspath(given)) if given else None for given in paths}
        if missing := [given for given, kind in kinds.items() if kind is None]:
            raise UsageError(*(f"{given}: no such file or folder" for given in missing))
        self.workspace.set_folders(os.path.abspath(given) for given, kind in kinds.items() if kind is FileKind.FOLDER)
        found: list[Reached] = []
        for given, kind in kinds.items():
            found += self._below(given) if kind is FileKind.FOLDER else self._file(given)
        return list(filter(self._is_new, found))

    def _is_new(self, reached: Reached) -> bool:
        identity = self.workspace.survey.snapshot.identity(reached.path)
        is_new = identity not in self._identities
        self._identities.add(identity)
        return is_new

    def _file(self, given: str) -> list[Reached]:
        survey, path = self.workspace.survey, os.path.abspath(given)
        if self.is_excluded(given, is_folder=False):
            return []
        if root := _root_beside(path, survey):
            self.roots_beside.append(root)
            return []
        if not has_source_suffix(path):
            complain(f"{given}: {_NOTHING_FOUND}")
            return []
        return [Reached(path, given, survey.root_of(path))]

    def _below(self, given: str) -> list[Reached]:
        def name_of(path: str) -> str:
            return given if path == top else prefix + path[len(top) :].lstrip(os.sep)

        survey, top = self.workspace.survey, os.path.abspath(given)
        prefix = "" if given == "." else os.path.join(given, "")
        if self.is_excluded(given, is_folder=True):
            return []
        files, unlisted, walk = finished(survey.search_below(top))
        for link in walk.dangling:
            complain(f"{name_of(link)}: {self._not_done}, since it is a link to nothing")
        for folder, error in unlisted.items():
            complain(f"{name_of(folder)}: {self._not_done}, since it cannot be read: {error.strerror}")
        if not files and not unlisted:
            skipped = [name_of(path) for path in walk.passed_over if os.path.basename(path) != REPOSITORY_MARK]
            complain(f"{given}: {_NOTHING_FOUND}" + (f"; skipped {series(skipped, 'and', 4)}" if skipped else ""))
        return [
            *(Reached(file, name_of(file), survey.root_of(file)) for file in files),
            *(Reached(folder, name_of(folder), survey.root_in(folder), error) for folder, error in unlisted.items()),
        ]

    def is_excluded(self, given: str, *, is_folder: bool) -> bool:
        filters, path = self.workspace.survey.filters, os.path.abspath(given)
        # Asked for, so that a mistake in the nearest settings is reported in any case.
        filters.config_in(path if is_folder else os.path.dirname(path))
        if config := filters.excluder_of(path, is_folder=is_folder):
            complain(f"{given}: excluded by {shown(config.path)}")
        return config is not None

    def check_settings(self) -> None:
        mistakes = [
            f"{shown(path)}:{mistake.line + 1}: {mistake.message}"
            for path, config in sorted(self.workspace.survey.filters.configs.items())
            for mistake in config_mistakes(config)
        ]
        if mistakes:
            self.progress.clear()
            raise UsageError(*mistakes)


def reads_input(paths: Sequence[str], stdin_filename: str | None) -> bool:
    return "-" in paths or bool(stdin_filename)


def _root_beside(path: str, survey: Survey) -> Root | None:
    """The root of the project whose manifest or locale catalog this is."""
    folder, name = os.path.split(path)
    top, locales = os.path.split(os.path.dirname(folder))
    if name in MANIFESTS:
        return survey.root_in(folder)
    return survey.root_in(top) if locales == LOCALES and may_be_a_catalog(name) else None


def finished(search: Search) -> Found:
    """What a search comes to, with all its steps taken."""
    while True:
        try:
            next(search)
        except StopIteration as end:
            found: Found = end.value
            return found


def shown(path: str) -> str:
    """A file that was not asked for, relative to the working folder if it lies below it."""
    here = os.getcwd()
    return "." if path == here else path.removeprefix(os.path.join(here, ""))
