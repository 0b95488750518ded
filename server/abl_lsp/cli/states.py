"""Reads the two states that `access --against` compares."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.cache.run import Cache
from abl_lsp.cli.finder import Finder, finished, shown
from abl_lsp.cli.sources import Sources
from abl_lsp.cli.terminal import Progress, UsageError
from abl_lsp.features.review import State
from abl_lsp.features.review.changes import Gap, Spot
from abl_lsp.index.extent import is_within
from abl_lsp.index.project import Member, Project
from abl_lsp.schema.route_tests import is_test_name
from abl_lsp.workspace.filesystem import FileKind, FileSystem
from abl_lsp.workspace.roots import Root
from abl_lsp.workspace.workspace import Workspace


class States(NamedTuple):
    old: State
    new: State
    # The path that was asked for, and where its projects were or went.
    scope: list[str]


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
        for config in dict.fromkeys(member.config for member in self.members.values()):
            yield from (Gap(Spot(config.path, line, self.is_old), message) for line, message in config.mistakes)


def read_states(sources: Sources, progress: Progress, cache: Cache) -> States:
    path = sources.path
    old, new = _Side(sources.old, path, progress, is_old=True), _Side(sources.new, path, progress, is_old=False)
    # The earlier state shares the documents of the files that are the same.
    new.workspace.recall = cache.document
    if not any(side.survey.snapshot.kind(path) for side in (old, new)):
        raise UsageError(f"{shown(path)}: no such file or folder, now or before")
    old_roots, new_roots = old.roots_below(path), new.roots_below(path)
    for side, own, others in ((new, new_roots, old_roots), (old, old_roots, new_roots)):
        for root in own:
            side.read(root)
        for root in others:
            side.read_namesake_of(root)
        old.workspace.twins = new.members
    Finder(new.workspace, progress, "compared").check_settings()
    if not any(is_within(file, path) for side in (old, new) for file in side.members):
        raise UsageError(f"{shown(path)}: no ABL file that counts for a project, now or before")
    scope = [path, *_follow_moves(old, new, sources.top), *_follow_moves(new, old, sources.top)]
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
