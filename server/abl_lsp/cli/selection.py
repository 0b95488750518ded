"""From the paths on a command line to documents in their projects."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from abl_lsp.cli.terminal import Progress, UsageError, complain
from abl_lsp.document.refusal import Refusal
from abl_lsp.index.project import Member, Project
from abl_lsp.rules.settings import config_mistakes
from abl_lsp.rules.wording import series
from abl_lsp.schema.route_tests import is_test_name
from abl_lsp.workspace.contents import Contents
from abl_lsp.workspace.disk import Disk
from abl_lsp.workspace.filesystem import FileKind, FileSystem
from abl_lsp.workspace.names import LOCALES, MANIFESTS, REPOSITORY_MARK, has_source_suffix, may_be_a_catalog
from abl_lsp.workspace.roots import Found, Root, Search, Survey
from abl_lsp.workspace.workspace import Workspace

_NOTHING_FOUND = "no ABL file (*.abl or *.agent.yaml) found"


class _Reached(NamedTuple):
    """A file, or a folder that could not be listed."""

    path: str
    name: str
    root: Root
    folder_error: OSError | None = None


class Selection:
    """The files that were asked for. The rest of their projects is read too, and not reported on."""

    def __init__(self, progress: Progress, files: FileSystem | None = None) -> None:
        self.workspace = Workspace(files or Disk())
        self.progress = progress
        # Each with its name as reached from the path that was given.
        self.names: dict[Member, str] = {}
        self._identities: set[str] = set()

    @property
    def members(self) -> list[Member]:
        return sorted(self.names, key=self.names.__getitem__)

    @property
    def refused(self) -> list[tuple[Member, Refusal]]:
        """The files and folders of the selected files' projects that may hold ABL, and were not understood."""
        projects = {member.project for member in self.names}
        members = sorted((each for project in projects for each in project.members.values()), key=_path_of)
        # No agent depends on a route test.
        refusals = ((member, member.document.refusal) for member in members if not is_test_name(_path_of(member)))
        return [(member, refusal) for member, refusal in refusals if refusal and refusal.may_hide_abl]

    def add(self, paths: Sequence[str]) -> None:
        snapshot = self.workspace.survey.snapshot
        kinds = {given: snapshot.kind(os.path.abspath(given)) if given else None for given in paths}
        if missing := [given for given, kind in kinds.items() if kind is None]:
            raise UsageError(*(f"{given}: no such file or folder" for given in missing))
        self.workspace.set_folders(os.path.abspath(given) for given, kind in kinds.items() if kind is FileKind.FOLDER)
        found: list[_Reached] = []
        for given, kind in kinds.items():
            found += self._below(given) if kind is FileKind.FOLDER else self._file(given)
        for done, reached in enumerate(found):
            self._add(reached, done / len(found))
        self._check_settings()
        for member, refusal in self.refused:
            # With these unread, the selected files could pass only because less was checked.
            if refusal.is_unread:
                self.names.setdefault(member, shown(member.document.path))
        self._name_what_is_left_out()

    def add_piped(self, contents: Contents, name: str | None) -> None:
        """With a name it stands in for that file, in that file's project."""
        member = self.workspace.open(os.path.abspath(name) if name else "-", contents.text)
        member.undecodable_line = contents.undecodable_line
        if contents.refusal:
            member.document.update(contents.text, contents.refusal)
            member.project.changed(member)
        self._read_whole(member.project)
        self.names[member] = name or "-"
        self._check_settings()
        self._name_what_is_left_out()

    def _file(self, given: str) -> list[_Reached]:
        survey, path = self.workspace.survey, os.path.abspath(given)
        if self._is_excluded(given, is_folder=False):
            return []
        if root := _root_beside(path, survey):
            self._read_whole(self.workspace.project_of(root))
            return []
        if not has_source_suffix(path):
            complain(f"{given}: {_NOTHING_FOUND}")
            return []
        return [_Reached(path, given, survey.root_of(path))]

    def _below(self, given: str) -> list[_Reached]:
        def name_of(path: str) -> str:
            return given if path == top else os.path.join("" if given == "." else given, os.path.relpath(path, top))

        survey, top = self.workspace.survey, os.path.abspath(given)
        if self._is_excluded(given, is_folder=True):
            return []
        files, unlisted, walk = _outcome(survey.search_below(top))
        for link in walk.dangling:
            complain(f"{name_of(link)}: not checked, since it is a link to nothing")
        for folder, error in unlisted.items():
            complain(f"{name_of(folder)}: not checked, since it cannot be read: {error.strerror}")
        if not files and not unlisted:
            skipped = [name_of(path) for path in walk.passed_over if os.path.basename(path) != REPOSITORY_MARK]
            complain(f"{given}: {_NOTHING_FOUND}" + (f"; skipped {series(skipped, 'and', 4)}" if skipped else ""))
        return [
            *(_Reached(file, name_of(file), survey.root_of(file)) for file in files),
            *(_Reached(folder, name_of(folder), survey.root_in(folder), error) for folder, error in unlisted.items()),
        ]

    def _is_excluded(self, given: str, *, is_folder: bool) -> bool:
        filters, path = self.workspace.survey.filters, os.path.abspath(given)
        # Asked for, so that a mistake in the nearest settings is reported in any case.
        filters.config_in(path if is_folder else os.path.dirname(path))
        if config := filters.excluder_of(path, is_folder=is_folder):
            complain(f"{given}: excluded by {shown(config.path)}")
        return config is not None

    def _add(self, reached: _Reached, share: float) -> None:
        identity = self.workspace.survey.snapshot.identity(reached.path)
        if identity in self._identities:
            return
        self._identities.add(identity)
        project = self.workspace.project_of(reached.root)
        self._read_whole(project, share)
        self.names[project.members.get(identity) or self._add_skipped(reached, project)] = reached.name

    def _add_skipped(self, reached: _Reached, project: Project) -> Member:
        """A file that its project skips is checked within it, unless it is a copy or its neighbours are skipped too."""
        alone = Project("", project.tables)
        self.workspace.load(alone, reached.path, reached.folder_error)
        (member,) = alone.members.values()
        is_shut_away = self.workspace.survey.filters.barrier(project.root, os.path.dirname(reached.path))
        if is_shut_away or any(other.repeats(member) for other in project.members.values()):
            complain(f"{reached.name}: checked alone, since its project skips it")
        else:
            project.take_over(member, member.identity)
        return member

    def _name_what_is_left_out(self) -> None:
        for member, refusal in self.refused:
            if member not in self.names:
                complain(f"{shown(member.document.path)} is left out. {refusal.message}")

    def _read_whole(self, project: Project, share: float = 0) -> None:
        if project.root and not project.is_complete:
            for done in self.workspace.sync_project(project):
                if done is not None:
                    self.progress.report("Reading", max(share, done if len(project.members) > 50 else 0))

    def _check_settings(self) -> None:
        mistakes = [
            f"{shown(path)}:{mistake.line + 1}: {mistake.message}"
            for path, config in sorted(self.workspace.survey.filters.configs.items())
            for mistake in config_mistakes(config)
        ]
        if mistakes:
            self.progress.clear()
            raise UsageError(*mistakes)


def _root_beside(path: str, survey: Survey) -> Root | None:
    """The root of the project whose manifest or locale catalog this is."""
    folder, name = os.path.split(path)
    top, locales = os.path.split(os.path.dirname(folder))
    if name in MANIFESTS:
        return survey.root_in(folder)
    return survey.root_in(top) if locales == LOCALES and may_be_a_catalog(name) else None


def _path_of(member: Member) -> str:
    return member.document.path


def _outcome(search: Search) -> Found:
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
