"""One editor's workspace, and when the work on it is done.

Everything runs on one thread. A buffer that has changed is checked at once; reading the disk and checking other files
go on in short slices, between messages.
"""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import Callable, Sequence

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from abl_lsp.config import CONFIG_NAME
from abl_lsp.index.project import Member, Project
from abl_lsp.lsp.client import Client
from abl_lsp.lsp.progress import IndexingProgress
from abl_lsp.lsp.publishing import Publisher
from abl_lsp.lsp.uris import to_path
from abl_lsp.text import Text
from abl_lsp.workspace.workspace import Steps, Workspace

# Long enough to gather a burst of changes, and to let a completion request that follows one go first.
_GATHER_CHANGES = 0.001
_SLICE = 0.002
# A project that loads within this is complete for a file's first diagnostics, so that they do not flicker.
_HEAD_START = 0.15
# Not every editor watches files, and those that do miss some events. Polling takes at most this share of the time.
_POLL_SECONDS, _POLL_SECONDS_WHEN_WATCHED, _POLL_SHARE = 1.0, 10.0, 0.02


class Session:
    def __init__(self, server: LanguageServer, client: Client, folders: list[str]) -> None:
        self.server = server
        self.client = client
        self.workspace = Workspace(folders)
        self.publisher = Publisher(server, client, self.workspace)
        self.is_watched = False
        self._edited: dict[str, None] = {}
        self._flush_timer: asyncio.TimerHandle | None = None
        self._wake = asyncio.Event()
        self._progressed = asyncio.Event()
        self._wants_scan = True
        self._scan: Steps | None = None
        self._scan_cost = 0.0
        self._poll_timer: asyncio.TimerHandle | None = None
        self._has_scanned = False
        # The last scan crashed, so waiting for an index would be waiting for ever.
        self._has_failed = False
        self._is_busy = True
        # Projects that a buffer is waiting for. They go ahead of the scan.
        self._loading: dict[Project, Steps] = {}
        self._progress: IndexingProgress | None = None
        self._has_news = False
        self._worker: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._worker = self._worker or asyncio.create_task(self._work())

    def stop(self) -> None:
        for pending in (self._worker, self._flush_timer, self._poll_timer):
            if pending is not None:
                pending.cancel()

    def member(self, uri: str) -> Member | None:
        return self.workspace.find(to_path(uri))

    def open(self, uri: str, version: int, content: str) -> None:
        path = to_path(uri)
        if os.path.basename(path) == CONFIG_NAME:
            return
        self.client.buffers[path] = uri, version
        self.start()
        self.rescan()
        project = self.workspace.open(path, Text(content)).project
        self._mark_edited(path)
        if project.root and not project.is_complete and project not in self._loading:
            steps = self._loading[project] = self.workspace.sync_project(project)
            deadline = time.monotonic() + _HEAD_START
            for _ in steps:
                if time.monotonic() > deadline:
                    break

    def change(self, uri: str, version: int, changes: Sequence[types.TextDocumentContentChangeEvent]) -> None:
        path = to_path(uri)
        member = self.workspace.buffers.get(path)
        if member is None:
            return
        document = member.document
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                document.text = document.text.replace(self.client.span(document, change.range), change.text)
            else:
                document.text = Text(change.text)
        self.client.buffers[path] = self.client.buffers[path][0], version
        self.workspace.edit(member, document.text)
        self._mark_edited(path)

    def close(self, uri: str) -> None:
        path = to_path(uri)
        self.client.buffers.pop(path, None)
        self.rescan()
        self.workspace.close(path)

    def set_folders(self, folders: list[str]) -> None:
        self.workspace.folders = folders
        self._scan, self._has_scanned = None, False
        self.rescan()

    def rescan(self) -> None:
        self._wants_scan = True
        self._wake.set()

    def refresh(self, project: Project) -> None:
        """Look at the disk now, for a request that must not act on an old picture of it."""
        if project.root:
            for _ in self.workspace.sync_project(project):
                pass
            self._wake.set()

    def is_indexed(self, member: Member | None) -> bool:
        """The member's project is read; or, with no member, the whole workspace."""
        if self._has_failed:
            return True
        if member is None:
            return self._has_scanned and not self._loading
        return member.project.is_complete or not member.project.root

    @property
    def is_at_rest(self) -> bool:
        """All that the editor has told us of has been published."""
        return not (self._is_busy or self._edited or self._wake.is_set())

    async def wait_until(self, condition: Callable[[], bool]) -> None:
        self.start()
        while not condition():
            self._progressed.clear()
            await self._progressed.wait()

    def _mark_edited(self, path: str) -> None:
        self._edited[path] = None
        if self._flush_timer is None:
            self._flush_timer = asyncio.get_running_loop().call_later(_GATHER_CHANGES, self._flush)

    def _flush(self) -> None:
        edited, self._edited, self._flush_timer = self._edited, {}, None
        for member in filter(None, map(self.workspace.buffers.get, edited)):
            self.publisher.publish(member, even_if_same=True)
        self._has_news = True
        self._wake.set()

    async def _work(self) -> None:
        while True:
            self._wake.clear()
            try:
                self._is_busy = self._work_for_a_slice()
            except Exception as error:
                self.publisher.report_crash("indexing", error)
                self._scan, self._has_scanned, self._has_failed, self._is_busy = None, True, True, True
                self._loading.clear()
                self._poll_later()
            self._progressed.set()
            # A real sleep, since the thread that reads messages needs its turn too.
            await (asyncio.sleep(0.0002) if self._is_busy else self._wake.wait())

    def _work_for_a_slice(self) -> bool:
        deadline = time.monotonic() + _SLICE
        while time.monotonic() < deadline:
            if not (self._load_step() or self._publish_step() or self._scan_step()):
                self._come_to_rest()
                return False
        return True

    def _load_step(self) -> bool:
        project = next(iter(self._loading), None)
        if project is not None and not self._advance(self._loading[project]):
            del self._loading[project]
            self._end_progress()
        return project is not None

    def _scan_step(self) -> bool:
        if self._scan is None:
            if not self._wants_scan:
                return False
            self._wants_scan, self._scan, self._scan_cost = False, self.workspace.sync(), 0
        started = time.monotonic()
        if not self._advance(self._scan):
            self._scan, self._has_scanned, self._has_failed = None, True, False
            self.publisher.publish_settings()
            self._poll_later()
        self._scan_cost += min(time.monotonic() - started, 0.001)
        return True

    def _advance(self, steps: Steps) -> bool:
        for share in steps:
            is_indexing = bool(self._loading) or not self._has_scanned
            if share is not None and is_indexing and self.client.can("window.workDoneProgress"):
                self._progress = self._progress or IndexingProgress(self.server)
                self._progress.report(share)
            return True
        return False

    def _publish_step(self) -> bool:
        if self.workspace.removed:
            self.publisher.withdraw_removed()
            self._has_news = True
        buffers = self.workspace.buffers
        stale = next(
            (member for path, member in buffers.items() if member in member.project.stale and path not in self._edited),
            None,
        )
        # While the disk is being read, a file could be checked against half of a branch switch.
        if stale is None and self._scan is None:
            ready = (project for project in self.workspace.projects.values() if project.stale and project.is_complete)
            stale = next((member for project in ready for member in project.stale if not member.is_open), None)
        if stale is not None:
            self.publisher.publish(stale)
            self._has_news = True
        return stale is not None

    def _end_progress(self) -> None:
        if self._progress is not None:
            self._progress.end()
            self._progress = None

    def _come_to_rest(self) -> None:
        self._end_progress()
        if self._has_news and self.client.get("initializationOptions.projectChanged"):
            self.server.protocol.notify("abl/projectChanged", {})
        self._has_news = False

    def _poll_later(self) -> None:
        if self._poll_timer is not None:
            self._poll_timer.cancel()
        least = _POLL_SECONDS_WHEN_WATCHED if self.is_watched else _POLL_SECONDS
        self._poll_timer = asyncio.get_running_loop().call_later(max(least, self._scan_cost / _POLL_SHARE), self.rescan)
