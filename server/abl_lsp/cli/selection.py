"""From the paths on a command line to documents in their projects."""

from __future__ import annotations

import os
from collections.abc import Sequence

from abl_lsp.cli.terminal import Progress, UsageError, complain
from abl_lsp.index.project import Member, Project
from abl_lsp.rules.settings import config_mistakes
from abl_lsp.workspace.contents import Contents
from abl_lsp.workspace.disk import Disk
from abl_lsp.workspace.filesystem import FileKind
from abl_lsp.workspace.names import has_source_suffix
from abl_lsp.workspace.workspace import Workspace


class Selection:
    """The files that were asked for. The rest of their projects is read too, and not reported on."""

    def __init__(self, progress: Progress) -> None:
        self.workspace = Workspace(Disk())
        self.progress = progress
        # Each with its name as reached from the path that was given.
        self.names: dict[Member, str] = {}
        self._identities: set[str] = set()
        self._unlisted: dict[str, OSError] = {}

    @property
    def members(self) -> list[Member]:
        return sorted(self.names, key=self.names.__getitem__)

    def add(self, paths: Sequence[str]) -> None:
        if missing := [
            path for path in paths if not (path and self.workspace.survey.snapshot.status(os.path.abspath(path)))
        ]:
            raise UsageError(*(f"{path}: no such file or folder" for path in missing))
        found = [pair for given in paths for pair in self._files_at(given)]
        for done, (file, name) in enumerate(found):
            self._add_file(file, name, done / len(found))
        for folder, error in self._unlisted.items():
            complain(f"{shown(folder)}: not checked, since it cannot be read: {error.strerror}")
        self._check_settings()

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

    def _files_at(self, given: str) -> list[tuple[str, str]]:
        """Each as its full path and its name."""
        survey, top = self.workspace.survey, os.path.abspath(given)
        is_folder = survey.snapshot.kind(top) is FileKind.FOLDER
        config = survey.filters.config_in(top if is_folder else os.path.dirname(top))
        if is_folder:
            walk, prefix = survey.walk_below(top), "" if given == "." else given
            for _ in walk.steps():
                pass
            self._unlisted.update(walk.unlisted)
            found = [(file, os.path.join(prefix, os.path.relpath(file, top))) for file in walk.files]
        else:
            found = [(top, given)] if has_source_suffix(top) and not config.excludes(top) else []
        if not found and config.excludes(top):
            complain(f"{given}: excluded by {shown(config.path)}")
        elif not found:
            complain(f"{given}: no ABL file (*.abl or *.agent.yaml) found")
        return found

    def _add_file(self, file: str, name: str, share: float) -> None:
        identity = self.workspace.survey.snapshot.identity(file)
        if identity in self._identities:
            return
        self._identities.add(identity)
        project = self.workspace.project_of(self.workspace.survey.root_of(file))
        self._read_whole(project, share)
        if identity not in project.members:
            self.workspace.load(project, file)
        self.names[project.members[identity]] = name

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


def shown(path: str) -> str:
    """A file that was not asked for, relative to the working folder if it lies below it."""
    here = os.getcwd()
    return "." if path == here else path.removeprefix(os.path.join(here, ""))
