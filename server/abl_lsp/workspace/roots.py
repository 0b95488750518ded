"""Which project a file belongs to, and which files a project has."""

from __future__ import annotations

import os
from collections.abc import Generator, Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

from abl_lsp.config import CONFIG_NAME
from abl_lsp.index.extent import LAYOUT_FOLDERS, Extent, folders_above, is_within
from abl_lsp.schema.route_tests import is_test_name
from abl_lsp.workspace.filesystem import FileKind
from abl_lsp.workspace.filters import Filters
from abl_lsp.workspace.manifest import listed_files
from abl_lsp.workspace.names import MANIFESTS, MARKERS, REPOSITORY_MARK, is_source_name
from abl_lsp.workspace.snapshot import Snapshot
from abl_lsp.workspace.walk import Walk


class Root(NamedTuple):
    path: str
    is_marked: bool


class Found(NamedTuple):
    """What a search came to, with the files that manifests list wherever they lie."""

    files: list[str]
    # The folders that could not be listed.
    unlisted: dict[str, OSError]
    walk: Walk


# A search takes a step for each folder.
Search = Generator[None, None, Found]


class Survey:
    """Its answers hold until the snapshot's layout changes. Surveys of one `edition` go by the same rules."""

    def __init__(self, snapshot: Snapshot, named_folders: Iterable[str] = (), edition: int = 0) -> None:
        self.snapshot = snapshot
        self.edition = edition
        self.filters = Filters(snapshot)
        self._named_folders = list(named_folders)
        self._roots: dict[str, Root] = {}
        self._listed: dict[str, frozenset[str]] = {}
        self._listers: dict[str, str | None] = {}
        self._walks: dict[Hashable, Walk] = {}

    def root_of(self, file: str) -> Root:
        folder = os.path.dirname(file)
        lister = self._nearest_marked(folder)
        if lister and file in self.listed_in(lister):
            return Root(lister, True)
        return self._root_of_tests(folder) if is_test_name(file) else self.root_in(folder)

    def _root_of_tests(self, folder: str) -> Root:
        """Without a marker, tests with no agents beside them belong to the agents that `_is_near` them."""
        own = self.root_in(folder)
        if own != Root(folder, False):
            return own
        for above in (folder, *folders_above(folder)):
            if _is_near(above, folder) and self.root_in(above).path == above and self._has_agents(above):
                return self.root_in(above)
            if self.snapshot.holds(above, REPOSITORY_MARK):
                break
        return own

    def _has_agents(self, folder: str) -> bool:
        entries = self.snapshot.entries(folder)
        names = () if isinstance(entries, OSError) else entries
        return any(name in LAYOUT_FOLDERS or (is_source_name(name) and not is_test_name(name)) for name in names)

    def root_in(self, folder: str) -> Root:
        """For the folder's files, unless a manifest lists them."""
        if folder not in self._roots:
            self._roots[folder] = self._root_within(folder, self._opened_folders)
        return self._roots[folder]

    def is_marked(self, folder: str) -> bool:
        return any(self.snapshot.holds(folder, marker) for marker in MARKERS)

    def listed_in(self, folder: str) -> frozenset[str]:
        """The files that a manifest in this folder lists."""
        if folder not in self._listed:
            manifests = [os.path.join(folder, name) for name in MANIFESTS if self.snapshot.holds(folder, name)]
            listings = (listed_files(path, str(self.snapshot.contents(path).text)) for path in manifests)
            self._listed[folder] = frozenset().union(*listings)
        return self._listed[folder]

    def is_in_its_project(self, file: str) -> bool:
        """Whether a file at this path is, or would be, one of its project's files."""
        top = self.root_of(file).path
        if file in self.listed_in(top):
            return not self.filters.excluder_of(file)
        return self.filters.takes(top, file) and not self.filters.barrier(top, os.path.dirname(file))

    def leads_on(self, root: Root, folder: str) -> bool:
        """Whether a walk from a root may enter a folder: it is neither skipped nor another project's."""
        if not self.filters.enters(root.path, folder):
            return False
        return not self.is_marked(folder) and not self.snapshot.holds(folder, REPOSITORY_MARK)

    def search_below(self, folder: str) -> Search:
        """For the files of all projects."""
        walk = self._walks.setdefault(folder, Walk(self.snapshot, folder, _Everywhere(self, folder)))
        yield from walk.steps()
        for with_settings in (folder, *walk.notable):
            self.filters.config_in(with_settings)
        listers = {self._nearest_marked(folder) or folder, *walk.notable}
        listed = [file for lister in sorted(listers) for file in self._present(lister) if is_within(file, folder)]
        return Found(list(dict.fromkeys(walk.files + listed)), walk.unlisted, walk)

    def search_project(self, root: Root) -> Search:
        walk = self._walks.setdefault(root, Walk(self.snapshot, root.path, _WithinProject(self, root)))
        yield from walk.steps()
        unlisted = {folder: error for folder, error in walk.unlisted.items() if self.root_in(folder) == root}
        files = walk.files + self._present(root.path)
        if not root.is_marked:
            guide = _TestsNearby(self, root)
            nearby = self._walks.setdefault(guide.key, Walk(self.snapshot, root.path, guide))
            yield from nearby.steps()
            files += nearby.files
        return Found(list(dict.fromkeys(files)), unlisted, walk)

    def _present(self, root: str) -> list[str]:
        """Those of the listed files that exist and are this project's."""
        return [
            file
            for file in sorted(self.listed_in(root))
            if self.root_of(file).path == root
            and self.snapshot.kind(file) not in (None, FileKind.FOLDER)
            and not self.filters.excluder_of(file)
        ]

    def _nearest_marked(self, folder: str) -> str | None:
        if folder not in self._listers:
            self._listers[folder] = next(filter(self.is_marked, (folder, *folders_above(folder))), None)
        return self._listers[folder]

    @cached_property
    def _opened_folders(self) -> set[str]:
        """Skipped folders in which the user named something. What is in them is a project apart."""
        opened = set()
        for named in self._named_folders:
            top = self._root_within(named, set()).path
            if barrier := self.filters.barrier(top, named):
                opened.add(barrier)
            elif self.filters.ignores_all_in(top, named):
                opened.add(named)
        return opened

    def _root_within(self, folder: str, limits: set[str]) -> Root:
        """A root lies within the same repository, and within any of the limits."""
        reach = []
        for above in (folder, *folders_above(folder)):
            if self.is_marked(above):
                return Root(above, True)
            if above in limits or self.snapshot.holds(above, REPOSITORY_MARK):
                break
            reach.append(above)
        layout_folder = next((above for above in reach if os.path.basename(above) in LAYOUT_FOLDERS), None)
        return Root(os.path.dirname(layout_folder) if layout_folder else folder, False)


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
        return self.survey.snapshot.holds(folder, CONFIG_NAME) or bool(self.survey.listed_in(folder))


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
        return self.survey.leads_on(self.root, folder)

    def takes(self, file: str) -> bool:
        return self.survey.root_of(file) == self.root and self.survey.filters.takes(self.root.path, file)

    def is_notable(self, folder: str) -> bool:
        return False


class _TestsNearby(NamedTuple):
    """For the route tests of a project without a marker that lie outside its layout's folders."""

    survey: Survey
    root: Root

    @property
    def key(self) -> Hashable:
        return self.survey.edition, self.root, "tests"

    def enters(self, folder: str) -> bool:
        return _is_near(self.root.path, folder) and self.survey.leads_on(self.root, folder)

    def takes(self, file: str) -> bool:
        return is_test_name(file) and _WithinProject(self.survey, self.root).takes(file)

    def is_notable(self, folder: str) -> bool:
        return False


def _is_near(root: str, folder: str) -> bool:
    """The folder is the root, lies directly in it, or lies anywhere in its `tests`."""
    return root in (folder, os.path.dirname(folder)) or is_within(folder, os.path.join(root, "tests"))
