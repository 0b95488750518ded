"""One editor's workspace, and the life cycle of its buffers. The scheduler does the work that follows from it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from abl_lsp.config import CONFIG_NAME
from abl_lsp.index.project import Member, Project
from abl_lsp.lsp.client import Client
from abl_lsp.lsp.progress import Progress
from abl_lsp.lsp.publishing import Publisher
from abl_lsp.lsp.scheduler import Scheduler
from abl_lsp.lsp.sent_edits import SentEdits
from abl_lsp.lsp.uris import to_path
from abl_lsp.text import File, Text
from abl_lsp.workspace.buffers import Origin
from abl_lsp.workspace.companions import Companion, is_companion
from abl_lsp.workspace.workspace import Workspace

Changes = Sequence[types.TextDocumentContentChangeEvent]


class Session:
    def __init__(self, server: LanguageServer, client: Client, workspace: Workspace) -> None:
        self.client = client
        self.workspace = workspace
        self.sent_edits = SentEdits()
        self.publisher = Publisher(server, client, workspace)
        self.scheduler = Scheduler(workspace, self.publisher, Progress(server, client))

    def member(self, uri: str) -> Member | None:
        return self.workspace.find(to_path(uri))

    def open(self, uri: str, version: int, content: str) -> None:
        path = to_path(uri)
        if os.path.basename(path) == CONFIG_NAME:
            return
        self.client.buffers[path] = uri, version
        if_missing = self._origin_without_a_file(content)
        if is_companion(path):
            self.workspace.companion_files.open(path, Text(content), may_be_new=if_missing is not Origin.FILE)
            self.scheduler.sync_soon()
            return
        self.scheduler.start()
        self.scheduler.sync_soon()
        member = self.workspace.open(path, Text(content), if_missing)
        self.scheduler.publish_soon(path)
        self.scheduler.load_first(member.project)

    def _origin_without_a_file(self, content: str) -> Origin:
        if self.client.get("initializationOptions.newFilesAreUntitled"):
            return Origin.FILE
        return Origin.UNSURE if content.strip() else Origin.NEW

    def change(self, uri: str, version: int, changes: Changes) -> None:
        path = to_path(uri)
        if path not in self.client.buffers:
            return
        own_uri, _ = self.client.buffers[path]
        self.client.buffers[path] = own_uri, version
        if companion := self.workspace.companion_files.buffers.get(path):
            companion.text = self._changed(companion, changes)
            self.scheduler.sync_soon()
        elif member := self.workspace.buffers.get(path):
            self.workspace.edit(member, self._changed(member.document, changes))
            self.scheduler.publish_soon(path)

    def _changed(self, file: File, changes: Changes) -> Text:
        text = file.text
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                text = text.replace(self.client.span(File(file.path, text), change.range), change.text)
            else:
                text = Text(change.text)
        return text

    def close(self, uri: str) -> None:
        path = to_path(uri)
        self.client.buffers.pop(path, None)
        self.workspace.companion_files.close(path)
        self.scheduler.sync_soon()
        self.workspace.close(path)

    def notice(self, uris: Iterable[str]) -> None:
        """These files or folders were saved, made, changed or deleted."""
        if self.workspace.notice(map(to_path, uris)):
            self.scheduler.sync_soon()

    def look_again(self) -> None:
        """Anything may have changed."""
        self.workspace.forget_everything()
        self.scheduler.sync_soon()

    def refresh(self, project: Project) -> None:
        """Looks at the project's files now, for a request that must not act on an old picture of them."""
        if project.root:
            self.workspace.refresh(project)
            self.scheduler.sync_soon()

    def companions(self, project: Project) -> list[Companion]:
        """Its manifests and scenarios, with a problem on each whose text the editor may have left behind."""
        return self.sent_edits.distrusted(project, self.workspace.companions(project))

    def set_folders(self, folders: list[str]) -> None:
        self.workspace.set_folders(folders)
        self.scheduler.index_anew()
