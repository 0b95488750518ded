"""From the paths on a command line to documents in their projects."""

from __future__ import annotations

import os
from collections.abc import Iterable

from abl_lsp.cli.terminal import Progress, UsageError, complain
from abl_lsp.project import disk
from abl_lsp.project.project import Member, Project
from abl_lsp.project.workspace import Workspace
from abl_lsp.rules.settings import config_mistakes


class Selection:
    """The files that were asked for. The rest of their projects is read too, and not reported on."""

    def __init__(self, progress: Progress) -> None:
        self.workspace = Workspace()
        self.progress = progress
        # Each with its name as reached from the path that was given.
        self.names: dict[Member, str] = {}
        self._identities: set[str] = set()

    def add(self, paths: Iterable[str]) -> None:
        if missing := [path for path in paths if not disk.exists(path)]:
            raise UsageError(*(f"{path}: no such file or folder" for path in missing))
        survey, found = self.workspace.survey, []
        for given in paths:
            top = os.path.abspath(given)
            if disk.is_folder(top):
                survey.config_in(top)
                files = [file for listed in survey.files_below(top) for file in listed]
                found += [
                    (file, os.path.join("" if given == "." else given, os.path.relpath(file, top))) for file in files
                ]
            else:
                files = [top] if top.endswith(disk.SUFFIXES) else []
                found += [(top, given) for _ in files if not survey.is_excluded(top)]
            if not files:
                complain(f"{given}: no ABL file (*.abl or *.agent.yaml) found")
        for done, (file, name) in enumerate(found):
            self._add_file(file, name, done / len(found))
        self.check_settings()

    def _add_file(self, file: str, name: str, share: float) -> None:
        identity = disk.identity(file)
        if identity in self._identities:
            return
        self._identities.add(identity)
        project = self.workspace.project_of(self.workspace.survey.root_of(file))
        self.read_whole(project, share)
        if identity not in project.members:
            self.workspace.load(project, file)
        self.names[project.members[identity]] = name

    def read_whole(self, project: Project, share: float = 0) -> None:
        if project.root and not project.is_complete:
            for done in self.workspace.sync_project(project):
                if done is not None:
                    self.progress.report("Reading", max(share, done if len(project.members) > 50 else 0))

    def check_settings(self) -> None:
        mistakes = [
            f"{shown(path)}:{mistake.line + 1}: {mistake.message}"
            for path, config in sorted(self.workspace.survey.configs.items())
            for mistake in config_mistakes(config)
        ]
        if mistakes:
            self.progress.clear()
            raise UsageError(*mistakes)


def shown(path: str) -> str:
    """A file that was not asked for, relative to the working folder if it lies below it."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))
