"""Every project that is in use, kept in step with the disk and with the buffers that are open.

Work that grows with the number of files is a generator, so that a server can answer between its steps.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from abl_lsp.config import CONFIG_NAME, DEFAULT_CONFIG
from abl_lsp.document.document import Document
from abl_lsp.index.extent import Extent
from abl_lsp.index.project import Member, Project
from abl_lsp.semantics.tables import TABLES
from abl_lsp.text import Text
from abl_lsp.workspace import disk
from abl_lsp.workspace.roots import MARKERS, Root, Survey

# Each step yields the share of the work that is done, if it has just read a file.
Steps = Iterator[float | None]


class Workspace:
    def __init__(self, folders: Iterable[str] = ()) -> None:
        self.folders = list(folders)
        self.survey = Survey()
        self.projects: dict[str, Project] = {}
        # By path, or by URI for a buffer that is no file.
        self.buffers: dict[str, Member] = {}
        # Members that have left their project, for whoever must withdraw their findings.
        self.removed: list[Member] = []

    def project_of(self, root: Root) -> Project:
        identity = disk.identity(root.path)
        project = self.projects.get(identity)
        if project is None:
            project = self.projects[identity] = Project(root.path, TABLES, is_marked=root.is_marked)
        elif project.is_marked != root.is_marked:
            project.is_marked, project.is_complete = root.is_marked, False
        return project

    def find(self, path: str) -> Member | None:
        if path in self.buffers or not os.path.isabs(path):
            return self.buffers.get(path)
        project = self.projects.get(disk.identity(self.survey.root_of(path).path))
        return project.members.get(disk.identity(path)) if project else None

    def is_alone(self, path: str) -> bool:
        """A buffer joins a project only if its file would: a copy in `node_modules` is no second agent."""
        if not os.path.isabs(path) or self.survey.is_excluded(path):
            return True
        return not disk.would_find(self.survey.root_of(path).path, path)

    def is_affected_by(self, paths: Iterable[str]) -> bool:
        """Whether a watcher's events call for a look at the disk. Those of a build or an install mostly do not."""
        others = set()
        for path in paths:
            top = max((top for top in self.folders if path.startswith(os.path.join(top, ""))), key=len, default=path)
            if disk.PRUNED.isdisjoint(path[len(top) :].split(os.sep)):
                name = os.path.basename(path)
                if disk.is_source_name(name) or name in (CONFIG_NAME, *MARKERS) or disk.is_folder(path):
                    return True
                others.add(os.path.join(path, ""))
        # A folder that has gone is reported by its own name alone.
        gone = tuple(others)
        known = [member.document.path for project in self.projects.values() for member in project.members.values()]
        return any(path.startswith(gone) for path in (*known, *self.survey.configs))

    def open(self, path: str, text: Text) -> Member:
        """A buffer wins over the disk. One that can join no project stands alone."""
        self.close(path)
        config = self.survey.config_of(path) if os.path.isabs(path) else DEFAULT_CONFIG
        project = Project("", TABLES) if self.is_alone(path) else self.project_of(self.survey.root_of(path))
        identity = disk.identity(path) if project.root else path
        member = project.members.get(identity)
        if member is not None and member.is_open:
            # The same file is open under another name. That buffer speaks for it.
            project, member = Project("", TABLES), None
        if member is not None and member.document.path == path:
            member.undecodable_line = None
            self.edit(member, text)
        else:
            if member is not None:
                self._remove(member)
            member = project.add(identity, Document(path, text), config)
        member.is_open, member.stamp = True, None
        self.buffers[path] = member
        return member

    def edit(self, member: Member, text: Text) -> None:
        member.document.update(text)
        member.project.changed(member)

    def close(self, path: str) -> None:
        member = self.buffers.pop(path, None)
        if member is None:
            return
        member.is_open = False
        if member.project.root and disk.exists(path):
            self.load(member.project, path)
        else:
            self._remove(member)

    def load(self, project: Project, path: str) -> bool:
        """Bring one file up to date. Says whether it was new or had changed."""
        identity, stamp, config = disk.identity(path), disk.stamp(path), self.survey.config_of(path)
        member = project.members.get(identity)
        if member is not None and not member.is_open and member.document.path != path:
            self._remove(member)
            member = None
        if member is not None and member.config is not config:
            member.config = config
            project.stale.add(member)
        if member is not None and (member.is_open or (stamp is not None and member.stamp == stamp)):
            return False
        # Asked before reading, so that a write in between is seen next time.
        trusted_stamp = stamp if stamp is not None and stamp.is_settled else None
        contents = disk.read(path)
        is_news = member is None or not _holds(member, contents)
        if member is None:
            member = project.add(identity, Document(path, contents.text, contents.refusal), config)
        elif is_news:
            member.document.update(contents.text, contents.refusal)
            project.changed(member)
        member.stamp, member.undecodable_line = trusted_stamp, contents.undecodable_line
        return is_news

    def _remove(self, member: Member) -> None:
        member.project.remove(member)
        self.removed.append(member)

    def sync_project(self, project: Project) -> Steps:
        paths: dict[str, str] = {}
        aliases: dict[str, str] = {}
        for files in self.survey.files_of(Root(project.root, project.is_marked), aliases):
            for path in files:
                if (name := paths.setdefault(disk.identity(path), path)) != path:
                    aliases[path] = name
                yield None
            yield None
        for done, path in enumerate(paths.values(), 1):
            yield done / len(paths) if disk.exists(path) and self.load(project, path) else None
        for member in [member for member in project.members.values() if not member.is_open]:
            if member.identity not in paths or not disk.exists(member.document.path):
                self._remove(member)
        project.set_extent(Extent(tuple(aliases.items())))
        if not project.is_complete:
            project.is_complete = True
            project.stale.update(project.members.values())

    def sync(self) -> Steps:
        """Look at the disk afresh. Projects with an open buffer come first."""
        self.survey = Survey(self.survey)
        self._rehome_buffers()
        synced: set[Project] = set()
        for path, member in sorted(self.buffers.items()):
            if member.project.root and member.project not in synced:
                synced.add(member.project)
                yield from self._sync_root(self.survey.root_of(path))
        others: dict[Project, Root] = {}
        for folder in list(self.folders):
            self.survey.config_in(folder)
            for files in self.survey.files_below(folder):
                yield None
                if files and (project := self.project_of(root := self.survey.root_of(files[0]))) not in synced:
                    others.setdefault(project, root)
        for done, root in enumerate(others.values()):
            for share in self._sync_root(root):
                yield share and (done + share) / len(others)
        in_use = {*synced, *others, *(member.project for member in self.buffers.values())}
        for identity, project in list(self.projects.items()):
            if project not in in_use:
                self.removed += self.projects.pop(identity).members.values()

    def _sync_root(self, root: Root) -> Steps:
        project = self.project_of(root)
        # Of a folder's several names, the one by which it was reached before may be gone.
        project.root = root.path
        return self.sync_project(project)

    def _rehome_buffers(self) -> None:
        """A new marker or new settings may move an open file to another project."""
        for path, member in list(self.buffers.items()):
            if not os.path.isabs(path):
                continue
            home = None if self.is_alone(path) else self.project_of(self.survey.root_of(path))
            twin = home.members.get(disk.identity(path)) if home else None
            belongs_alone = home is None or (twin is not None and twin is not member and twin.is_open)
            if bool(member.project.root) if belongs_alone else twin is not member:
                self._remove(self.buffers.pop(path))
                self.open(path, member.document.text)
            elif member.config is not self.survey.config_of(path):
                member.config = self.survey.config_of(path)
                member.project.stale.add(member)


def _holds(member: Member, contents: disk.Contents) -> bool:
    """A file that was only touched, or closed as it was saved, need not be parsed and checked again."""
    text = member.document.text
    return (
        contents.refusal is None
        and member.document.refusal is None
        and (text.lines, text.endings) == (contents.text.lines, contents.text.endings)
        and member.undecodable_line == contents.undecodable_line
    )
