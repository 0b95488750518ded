"""Which project a file belongs to, and which files a project has."""

from __future__ import annotations

import os
from collections.abc import Hashable
from typing import NamedTuple

from abl_lsp.config import CONFIG_NAME
from abl_lsp.index.extent import LAYOUT_FOLDERS, Extent, folders_above
from abl_lsp.workspace.filters import Filters
from abl_lsp.workspace.names import MARKERS, REPOSITORY_MARK
from abl_lsp.workspace.snapshot import Snapshot
from abl_lsp.workspace.walk import Walk


class Root(NamedTuple):
    path: str
    is_marked: bool


class Survey:
    """Its answers hold until the snapshot's layout changes. Surveys of one `edition` go by the same rules."""

    def __init__(self, snapshot: Snapshot, edition: int = 0) -> None:
        self.snapshot = snapshot
        self.edition = edition
        self.filters = Filters(snapshot)
        self._roots: dict[str, Root] = {}
        self._walks: dict[str | Root, Walk] = {}

    def root_of(self, file: str) -> Root:
        folder = os.path.dirname(file)
        if folder not in self._roots:
            self._roots[folder] = self._root_above(file)
        return self._roots[folder]

    def _root_above(self, file: str) -> Root:
        if marked := next(filter(self.is_marked, folders_above(file)), None):
            return Root(marked, True)
        for folder in folders_above(file):
            # A repository that happens to be cloned below a folder called `tools` is not part of it.
            if self.snapshot.holds(folder, REPOSITORY_MARK):
                break
            if os.path.basename(folder) in LAYOUT_FOLDERS:
                return Root(os.path.dirname(folder), False)
        return Root(os.path.dirname(file), False)

    def is_marked(self, folder: str) -> bool:
        return any(self.snapshot.holds(folder, marker) for marker in MARKERS)

    def is_in_its_project(self, file: str) -> bool:
        """Whether a file at this path is, or would be, one of its project's files."""
        return self.filters.lets_through(self.root_of(file).path, file)

    def walk_below(self, folder: str) -> Walk:
        """For the files of all projects."""
        if folder not in self._walks:
            self._walks[folder] = Walk(self.snapshot, folder, _Everywhere(self, folder))
        return self._walks[folder]

    def walk_of(self, root: Root) -> Walk:
        if root not in self._walks:
            self._walks[root] = Walk(self.snapshot, root.path, _WithinProject(self, root))
        return self._walks[root]


class _Everywhere(NamedTuple):
    survey: Survey
    top: str

    @property
    def key(self) -> Hashable:
        return self.survey.edition, self.top

    def enters(self, folder: str) -> bool:
        return self.survey.filters.enters(self.top, folder)

    def takes(self, file: str) -> bool:
        return self.survey.filters.takes(self.top, file)

    def is_notable(self, folder: str) -> bool:
        return self.survey.snapshot.holds(folder, CONFIG_NAME)


class _WithinProject(NamedTuple):
    survey: Survey
    root: Root

    @property
    def key(self) -> Hashable:
        return self.survey.edition, self.root

    def enters(self, folder: str) -> bool:
        # Without a marker only the layout's folders count, so a lone file does not cost a walk of a home folder.
        if not Extent(self.root.path, self.root.is_marked).spans(folder):
            return False
        return self.survey.filters.enters(self.root.path, folder) and not self.survey.is_marked(folder)

    def takes(self, file: str) -> bool:
        return self.survey.root_of(file) == self.root and self.survey.filters.takes(self.root.path, file)

    def is_notable(self, folder: str) -> bool:
        return False
