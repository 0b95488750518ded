"""The two states that `access --against` compares: today's files, and those of a revision or of another folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from abl_lsp.cli.finder import Finder, finished, shown
from abl_lsp.cli.repository import real_path, repository_of
from abl_lsp.cli.terminal import Progress, UsageError, complain
from abl_lsp.features.review import State
from abl_lsp.features.review.changes import Gap, Spot
from abl_lsp.index.extent import is_within
from abl_lsp.index.project import Member, Project
from abl_lsp.rules.wording import quote
from abl_lsp.schema.route_tests import is_test_name
from abl_lsp.workspace.disk import Disk
from abl_lsp.workspace.filesystem import FileKind, FileSystem
from abl_lsp.workspace.git import GitError, Repository
from abl_lsp.workspace.names import has_source_suffix
from abl_lsp.workspace.revision import Revision
from abl_lsp.workspace.roots import Root
from abl_lsp.workspace.stand_in import StandIn, Without
from abl_lsp.workspace.workspace import Workspace


class Sources(NamedTuple):
    """Both have the files under the same paths."""

    old: FileSystem
    new: FileSystem
    # The path that was asked for, and the folder within which a project may have moved.
    path: str
    top: str
    # What to call a file of the earlier state.
    name_of_old: Callable[[str], str] = shown


class States(NamedTuple):
    old: State
    new: State
    # The path that was asked for, and where its projects were or went.
    scope: list[str]


@contextmanager
def sources_of(against: str, given: str) -> Iterator[Sources]:
    path, disk = os.path.abspath(given), Disk()
    is_folder = bool(against) and Workspace(disk).survey.snapshot.kind(os.path.abspath(against)) is FileKind.FOLDER
    root = repository_of(real_path(path))
    if root is None:
        if not is_folder:
            raise UsageError(
                f"{quote(against)} is no folder, and {given} is in no git repository that could have it as a revision"
            )
        yield _of_folder(against, path, disk)
        return
    with closing(Repository(str(root))) as repository:
        commit = _commit(repository, against, is_folder)
        if commit is None:
            yield _of_folder(against, path, disk)
            return
        with closing(Revision(repository, commit, disk)) as revision:
            yield Sources(revision, disk, path, repository.root)
        for file in sorted(revision.borrowed):
            if has_source_suffix(file):
                complain(f"{shown(file)} lies outside the repository, so it is taken to have been as it is now")


def _commit(repository: Repository, against: str, is_folder: bool) -> str | None:
    """None if the folder is meant."""
    try:
        commit = repository.commit(against)
        if commit is None and not is_folder:
            raise UsageError(f"{quote(against)} is neither a folder nor a commit. {_remedy(repository, against)}")
    except GitError as error:
        if is_folder:
            return None
        raise UsageError(
            f"{quote(against)} is no folder, and cannot be read as a revision: {error.strerror}"
        ) from error
    if commit and is_folder:
        raise UsageError(f"{quote(against)} is both a folder and a revision. Write ./{against} or {against}~0")
    return commit


def _remedy(repository: Repository, against: str) -> str:
    if ".." in against and not against.startswith(".."):
        return "Give one revision, such as the result of `git merge-base main HEAD`, and not a range"
    if repository.is_shallow():
        return "This clone is shallow: run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"
    if repository.commit(f"origin/{against}"):
        return f"Did you mean {quote(f'origin/{against}')}?"
    return "If it is on the remote, run `git fetch` first"


def _of_folder(against: str, path: str, disk: Disk) -> Sources:
    """The folder stands for the path or, if that is a file, for its project."""
    folder, real, survey = str(real_path(against)), disk.identity(path), Workspace(disk).survey
    if survey.snapshot.kind(real) is None:
        raise UsageError(f"{shown(path)}: no such file or folder")
    place = real if survey.snapshot.kind(real) is FileKind.FOLDER else survey.root_of(real).path
    if folder == place:
        raise UsageError(f"{against} would be compared with itself. Give the present files as PATH")
    old = StandIn(disk, folder, place)

    def name_of_old(file: str) -> str:
        return os.path.join(against, os.path.relpath(file, place)) if is_within(file, place) else shown(file)

    return Sources(old, Without(disk, folder), real, place, name_of_old)


class _Side:
    def __init__(self, files: FileSystem, path: str, progress: Progress, *, is_old: bool) -> None:
        self.workspace = Workspace(files, [path])
        self.survey = self.workspace.survey
        self.is_old = is_old
        self._progress = progress

    def roots_below(self, path: str) -> set[Root]:
        """Of the projects that have a file at or below the path."""
        survey, kind = self.survey, self.survey.snapshot.kind(path)
        if kind is not FileKind.FOLDER:
            return {survey.root_of(path)} if kind else set()
        files, unlisted, _ = finished(survey.search_below(path))
        return {*map(survey.root_of, files), *map(survey.root_in, unlisted)}

    def read(self, root: Root) -> Project:
        project = self.workspace.project_of(root)
        if not project.is_complete:
            for share in self.workspace.sync_project(project):
                if share is not None:
                    self._progress.report("Reading the earlier files" if self.is_old else "Reading", share)
        return project

    def read_namesake_of(self, root: Root) -> None:
        """The project at that root, if this state has one."""
        if self.survey.snapshot.kind(root.path) is FileKind.FOLDER:
            own = self.survey.root_in(root.path)
            if own.path == root.path or own.is_marked:
                self.read(own)

    @property
    def projects(self) -> list[Project]:
        return [project for _, project in sorted(self.workspace.projects.items()) if project.members]

    @property
    def members(self) -> dict[str, Member]:
        """By path, and without the route tests."""
        return {
            path: member
            for project in self.projects
            for path, member in project.by_path.items()
            if not is_test_name(path)
        }

    def gaps(self) -> Iterator[Gap]:
        for path, member in self.members.items():
            if (refusal := member.document.refusal) and refusal.may_hide_abl:
                yield Gap(Spot(path, refusal.line, self.is_old), refusal.message)
        for manifest in filter(None, (self.workspace.side_files(project).manifest for project in self.projects)):
            if manifest.flaw:
                yield Gap(Spot(manifest.file.path, manifest.flaw.line, self.is_old), manifest.flaw.reason)
        for path, config in self.survey.filters.configs.items():
            yield from (Gap(Spot(path, line, self.is_old), message) for line, message in config.mistakes)


def read_states(sources: Sources, progress: Progress) -> States:
    path = sources.path
    old, new = _Side(sources.old, path, progress, is_old=True), _Side(sources.new, path, progress, is_old=False)
    if not any(side.survey.snapshot.kind(path) for side in (old, new)):
        raise UsageError(f"{shown(path)}: no such file or folder, now or before")
    old_roots, new_roots = old.roots_below(path), new.roots_below(path)
    for side, own, others in ((new, new_roots, old_roots), (old, old_roots, new_roots)):
        for root in own:
            side.read(root)
        for root in others:
            side.read_namesake_of(root)
        old.workspace.twins = new.members
    if not any(is_within(file, path) for side in (old, new) for file in side.members):
        raise UsageError(f"{shown(path)}: no ABL file that counts for a project, now or before")
    scope = [path, *_follow_moves(old, new, sources.top), *_follow_moves(new, old, sources.top)]
    Finder(new.workspace, progress, "compared").check_settings()
    hidden = (file for file in old.members.keys() - new.members.keys() if _is_passed_over(file, new))
    new_gaps = [
        *new.gaps(),
        *(Gap(Spot(file), "This file is still there, but now excluded or skipped.") for file in hidden),
    ]
    return States(State(old.projects, list(old.gaps())), State(new.projects, new_gaps), scope)


def _follow_moves(here: _Side, there: _Side, top: str) -> Iterator[str]:
    """Reads the projects elsewhere that `there` alone has, and that hold agents which `here` alone has. Their roots."""
    wanted = _names(*here.projects) - _names(*there.projects)
    has_own_project = {project.root for project in here.projects} - {project.root for project in there.projects}
    if not wanted or not has_own_project:
        return
    known = {root.path for root in here.roots_below(top)} | {project.root for project in there.projects}
    for root in there.roots_below(top):
        if root.path not in known:
            if wanted & _names(project := there.read(root)):
                yield root.path
            else:
                del there.workspace.projects[there.survey.snapshot.identity(project.root)]


def _names(*projects: Project) -> set[object]:
    return {name for project in projects for member in project.members.values() for name in member.names}


def _is_passed_over(file: str, side: _Side) -> bool:
    return side.survey.snapshot.kind(file) is FileKind.FILE and not side.survey.is_in_its_project(file)
