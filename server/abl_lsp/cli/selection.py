"""From the paths on a command line to documents in their projects."""

from __future__ import annotations

import os
from collections.abc import Sequence

from abl_lsp.cache.run import Cache
from abl_lsp.cli.finder import Finder, Reached, shown
from abl_lsp.cli.terminal import Progress, complain
from abl_lsp.document.refusal import Refusal
from abl_lsp.index.project import Member, Project
from abl_lsp.schema.route_tests import is_test_name
from abl_lsp.workspace.contents import Contents
from abl_lsp.workspace.disk import Disk
from abl_lsp.workspace.workspace import Workspace


class Selection:
    """The files that were asked for. The rest of their projects is read too, and not reported on."""

    def __init__(self, progress: Progress, cache: Cache) -> None:
        self.workspace = Workspace(Disk())
        self.workspace.recall = cache.document
        self.cache = cache
        self.progress = progress
        # Each with its name as reached from the path that was given.
        self.names: dict[Member, str] = {}
        self._finder = Finder(self.workspace, progress, "checked")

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
        found = self._finder.find(paths)
        for root in self._finder.roots_beside:
            self._read_whole(self.workspace.project_of(root))
        for done, reached in enumerate(found):
            self._add(reached, done / len(found))
        self._finder.check_settings()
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
        self._finder.check_settings()
        self._name_what_is_left_out()

    def _add(self, reached: Reached, share: float) -> None:
        identity = self.workspace.survey.snapshot.identity(reached.path)
        project = self.workspace.project_of(reached.root)
        self._read_whole(project, share)
        self.names[project.members.get(identity) or self._add_skipped(reached, project)] = reached.name

    def _add_skipped(self, reached: Reached, project: Project) -> Member:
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


def _path_of(member: Member) -> str:
    return member.document.path
