"""Every project that is in use, kept in step with the files and with the buffers that are open.

Work that grows with the number of files is a generator, so that a server can answer between its steps.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from abl_lsp.config import DEFAULT_CONFIG, Config
from abl_lsp.document.document import Document
from abl_lsp.document.refusal import unreadable
from abl_lsp.index.extent import Extent, Unread, is_within
from abl_lsp.index.project import Member, Project
from abl_lsp.semantics.tables import TABLES
from abl_lsp.text import Text
from abl_lsp.workspace.buffers import BufferLife, Origin
from abl_lsp.workspace.companions import Companion, Companions
from abl_lsp.workspace.contents import Contents, read
from abl_lsp.workspace.filesystem import FileSystem
from abl_lsp.workspace.roots import Root, Survey
from abl_lsp.workspace.side_files import SideFileReader, SideFiles
from abl_lsp.workspace.snapshot import Change, Snapshot

# Each step yields the share of the work that is done, if it has just read a file.
Steps = Iterator[float | None]


class Workspace:
    def __init__(self, files: FileSystem, folders: Iterable[str] = ()) -> None:
        self.files = files
        # By path: the members of another workspace. Where the text is the same the document is shared, and not parsed
        # again, so neither workspace may then be edited.
        self.twins: dict[str, Member] = {}
        # Gives the document for a file's text, if a cache spares parsing it.
        self.recall: Callable[[Project, str, Text], Document | None] = lambda project, path, text: None
        self.folders = list(folders)
        self._snapshot = Snapshot(files)
        self.survey = Survey(self._snapshot, self.folders)
        # By the identity of their root.
        self.projects: dict[str, Project] = {}
        # By path, or by URI for a buffer that is no file.
        self.buffers: dict[str, Member] = {}
        self._lives: dict[Member, BufferLife] = {}
        self.companion_files = Companions(files)
        self._side_files: dict[Project, SideFileReader] = defaultdict(lambda: SideFileReader(files))
        # Members that have left their project, for whoever must withdraw their findings.
        self.removed: list[Member] = []
        # Members that were read a moment after their file changed.
        self._unsettled: set[Member] = set()

    def find(self, path: str) -> Member | None:
        if path in self.buffers or not os.path.isabs(path):
            return self.buffers.get(path)
        project = self.projects.get(self._snapshot.identity(self.survey.root_of(path).path))
        return project.members.get(self._snapshot.identity(path)) if project else None

    def project_of(self, root: Root) -> Project:
        identity = self._snapshot.identity(root.path)
        project = self.projects.get(identity)
        if project is None:
            project = self.projects[identity] = Project(root.path, TABLES, is_marked=root.is_marked)
        elif project.is_marked != root.is_marked:
            project.is_marked, project.is_complete = root.is_marked, False
        return project

    def companions(self, project: Project) -> list[Companion]:
        """The project's manifests and eval scenarios as they are now, in the editor or else in their files."""
        return self.companion_files.of(project.root) if project.root else []

    def side_files(self, project: Project) -> SideFiles:
        """Its manifest and locale catalogs, as of the last sync."""
        return self._side_files[project].latest

    # News of the files. It takes effect with the next `sync`.

    def notice(self, paths: Iterable[str]) -> bool:
        """Looks at these files or folders, and at nothing else. Whether that calls for a `sync`."""
        paths = list(filter(os.path.isabs, paths))
        # A buffer that is saved through a link changes the file behind it, which may be another project's too.
        paths += {self.buffers[path].identity for path in paths if path in self.buffers}.difference(paths)
        self.companion_files.notice(paths)
        change = max(map(self._snapshot.forget, paths), default=Change.NONE)
        self._survey_again(change)
        return change is not Change.NONE

    def forget_everything(self) -> None:
        self._snapshot = Snapshot(self.files)
        self._survey_again(Change.RULES)

    def set_folders(self, folders: Iterable[str]) -> None:
        self.folders = list(folders)
        self._survey_again(Change.RULES)

    def _survey_again(self, change: Change) -> None:
        if change >= Change.LAYOUT:
            edition = self.survey.edition + 1 if change is Change.RULES else self.survey.edition
            self.survey = Survey(self._snapshot, self.folders, edition)

    # Buffers

    def open(self, path: str, text: Text, if_missing: Origin = Origin.NEW) -> Member:
        """A buffer wins over its file. `if_missing` says what it is taken for if there is no such file."""
        self.close(path)
        self.notice([path])
        member = self.find(path)
        if member is not None and member.document.path == path:
            member.undecodable_line = None
            self.edit(member, text)
        else:
            member = Project("", TABLES).add(path, Document(path, text), DEFAULT_CONFIG)
        member.is_open, member.stamp = True, None
        self.buffers[path], self._lives[member] = member, BufferLife(if_missing)
        self._place([member])
        self._look_again_around(member)
        if member.project.is_complete:
            self._settle_doubts(member.project)
        return member

    def edit(self, member: Member, text: Text) -> None:
        member.document.update(text)
        member.project.typed_in(member)
        if life := self._lives.get(member):
            was_abandoned = life.is_abandoned
            life.see_edit()
            if was_abandoned:
                self._configure(member)

    def close(self, path: str) -> None:
        member = self.buffers.pop(path, None)
        if member is None:
            return
        member.is_open = False
        del self._lives[member]
        self.notice([path])
        if not any(is_within(path, folder) for folder in self.folders):
            # The settings that only this buffer led to are no longer of interest.
            self._survey_again(Change.LAYOUT)
        if member.project.root:
            self._reload(member)
        else:
            self._remove(member)

    def _look_again_around(self, buffer: Member) -> None:
        """A new buffer is checked at once, maybe ahead of a watcher's news. So the likely bearers of it are looked at.

        Those are the files that were caught while being written, and any that the buffer's file may be moved from.
        """
        project = buffer.project
        unsettled = {member for member in self._unsettled if member.project is project and not member.is_open}
        for member in unsettled | project.namesakes_of(buffer):
            path = member.document.path
            self._unsettled.discard(member)
            self.notice({path, member.identity})
            if member.is_open:
                self._place([member])
            else:
                self._reload(member)

    def _reload(self, member: Member) -> None:
        path = member.document.path
        if self._snapshot.status(path) and member.identity == self._snapshot.identity(path):
            self.load(member.project, path)
        else:
            self._remove(member)

    def _place(self, buffers: Iterable[Member]) -> None:
        """Moves each buffer to the project that its file belongs to now, if any."""
        homes = {member: self._home_of(member) for member in buffers if os.path.isabs(member.document.path)}
        # All leave first, since one may be in the place of another.
        for member, home in homes.items():
            is_at_home = member.project is home and member.identity == self._snapshot.identity(member.document.path)
            if member.project.root and not is_at_home:
                Project("", TABLES).take_over(member, member.document.path)
        for member, home in homes.items():
            if home is not None and member.project is not home:
                self._admit(member, home)
            self._configure(member)

    def _home_of(self, buffer: Member) -> Project | None:
        """A buffer joins a project only if its file would: a copy in `node_modules` is no second agent."""
        path, life = buffer.document.path, self._lives[buffer]
        life.see_file(self._snapshot.status(path) is not None)
        if life.is_ghost or not self.survey.is_in_its_project(path):
            return None
        return self.project_of(self.survey.root_of(path))

    def _settle_doubts(self, project: Project) -> None:
        for buffer, life in self._lives.items():
            if life.is_unsure and buffer.project is project:
                twins = (member for member in project.members.values() if member.repeats(buffer))
                life.see_project(repeats_a_file=any(self._snapshot.status(twin.document.path) for twin in twins))
                self._place([buffer])

    def _admit(self, buffer: Member, project: Project) -> None:
        identity = self._snapshot.identity(buffer.document.path)
        if twin := project.members.get(identity):
            if twin.is_open:
                # The same file is open under another name. That buffer speaks for it.
                return
            self._remove(twin)
        project.take_over(buffer, identity)

    # Reading

    def sync(self) -> Steps:
        """Brings every project up to date with what has been noticed. Those with an open buffer come first."""
        self._place(self.buffers.values())
        synced: set[Project] = set()
        for path, member in sorted(self.buffers.items()):
            if member.project.root and member.project not in synced:
                synced.add(member.project)
                yield from self._sync_root(self.survey.root_of(path))
        others: dict[Project, Root] = {}
        for folder in self.folders:
            survey = self.survey
            found = yield from survey.search_below(folder)
            for root in dict.fromkeys([*map(survey.root_of, found.files), *map(survey.root_in, found.unlisted)]):
                if (project := self.project_of(root)) not in synced:
                    others.setdefault(project, root)
        for done, root in enumerate(others.values()):
            for share in self._sync_root(root):
                yield None if share is None else (done + share) / len(others)
        in_use = {*synced, *others, *(member.project for member in self.buffers.values())}
        for identity, project in list(self.projects.items()):
            if project not in in_use:
                del self.projects[identity]
                self._side_files.pop(project, None)
                self._unsettled.difference_update(project.members.values())
                self.removed += project.members.values()

    def _sync_root(self, root: Root) -> Steps:
        project = self.project_of(root)
        # Of a folder's several names, the one by which it was reached before may be gone.
        project.root = root.path
        return self.sync_project(project)

    def refresh(self, project: Project) -> None:
        """Looks at all of the project's files afresh. Links can lead anywhere, so nothing that was seen is kept."""
        self.forget_everything()
        self._place(self.buffers.values())
        for _ in self.sync_project(project):
            pass

    def sync_project(self, project: Project) -> Steps:
        side_files = self._side_files[project].read(self._snapshot, project.root, self.companion_files.buffers)
        project.set_surroundings(side_files.surroundings())
        root = Root(project.root, project.is_marked)
        files, unlisted, walk = yield from self.survey.search_project(root)
        paths: dict[str, str] = {}
        aliases = dict(walk.aliases)
        for path in (*files, *unlisted):
            if (name := paths.setdefault(self._snapshot.identity(path), path)) != path:
                aliases[path] = name
        listed = frozenset(map(self._snapshot.identity, self.survey.listed_in(root.path)))
        extent = Extent(root.path, root.is_marked, tuple(aliases.items()), frozenset(walk.passed_over), listed)
        # Ahead of the files, so that no buffer is checked against a copy meanwhile.
        project.set_extent(extent._replace(unread=project.extent.unread))

        for done, path in enumerate(paths.values(), 1):
            is_news = self._snapshot.status(path) and self.load(project, path, unlisted.get(path))
            yield done / len(paths) if is_news else None
        for member in [member for member in project.members.values() if not member.is_open]:
            if member.identity not in paths or not self._snapshot.status(member.document.path):
                self._remove(member)
        self._settle_doubts(project)
        project.set_extent(extent._replace(unread=_unread(project)))
        if not project.is_complete:
            project.is_complete = True
            project.mark_stale(project.members.values())

    def load(self, project: Project, path: str, folder_error: OSError | None = None) -> bool:
        """Brings one file, or a folder that cannot be listed, up to date. Whether it was new or had changed."""
        # The stamp is asked for before reading, so that a write in between is seen next time.
        identity, status = self._snapshot.identity(path), self._snapshot.status(path)
        member = project.members.get(identity)
        if member is not None and not member.is_open and member.document.path != path:
            self._remove(member)
            member = None
        if member is not None:
            self._configure(member)
            if member.is_open or (status is not None and member.stamp == status.stamp):
                return False
        if folder_error is None:
            contents = read(self.files, path)
        else:
            contents = Contents(Text(), refusal=unreadable("folder", folder_error))
        is_news = member is None or not _holds(member, contents)
        if member is None:
            twin = self.twins.get(path)
            # Line endings aside, since git may store others than it checks out.
            if (
                twin
                and not (twin.document.refusal or contents.refusal)
                and twin.document.text.lines == contents.text.lines
            ):
                document = twin.document
            else:
                recalled = None if contents.refusal else self.recall(project, path, contents.text)
                document = recalled or Document(path, contents.text, contents.refusal)
            member = project.add(identity, document, self._config_of(path))
        elif is_news:
            member.document.update(contents.text, contents.refusal)
            project.changed(member)
        member.stamp, member.undecodable_line = status and status.stamp, contents.undecodable_line
        if status is None or status.is_settled or folder_error:
            self._unsettled.discard(member)
        else:
            self._unsettled.add(member)
        return is_news

    def _config_of(self, path: str) -> Config:
        return self.survey.filters.config_in(os.path.dirname(path))

    def _configure(self, member: Member) -> None:
        path, life = member.document.path, self._lives.get(member)
        config = self._config_of(path)
        # An excluded file is a member only while it is open.
        is_muted = life is not None and (life.is_abandoned or self.survey.filters.excluder_of(path) is not None)
        if member.config is not config or member.is_muted != is_muted:
            member.config, member.is_muted = config, is_muted
            member.project.mark_stale([member])

    def _remove(self, member: Member) -> None:
        member.project.remove(member)
        self._unsettled.discard(member)
        self.removed.append(member)


def _unread(project: Project) -> tuple[Unread, ...]:
    refusals = ((member.document.path, member.document.refusal) for member in project.members.values())
    return tuple(sorted(Unread(path, refusal.message) for path, refusal in refusals if refusal and refusal.is_unread))


def _holds(member: Member, contents: Contents) -> bool:
    """A file that was only touched, or closed as it was saved, need not be parsed and checked again."""
    text = member.document.text
    return (
        contents.refusal is None
        and member.document.refusal is None
        and (text.lines, text.endings) == (contents.text.lines, contents.text.endings)
        and member.undecodable_line == contents.undecodable_line
    )
