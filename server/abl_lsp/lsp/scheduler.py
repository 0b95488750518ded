"""When the work on a workspace is done.

Everything runs on one thread. A buffer that has changed is checked at once; reading files and checking the others go on
in short slices, between messages.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from abl_lsp.index.project import Member, Project
from abl_lsp.lsp.progress import Progress
from abl_lsp.lsp.publishing import Publisher
from abl_lsp.workspace.workspace import Steps, Workspace

# Long enough to gather a burst of changes, and to let a completion request that follows one go first.
_GATHER_CHANGES = 0.0002
_SLICE = 0.002
# A project that loads within this is complete for a file's first diagnostics, so that they do not flicker.
_HEAD_START = 0.15
# A step of a scan that takes longer was parsing a file, which the next scan will not.
_LONGEST_LOOK = 0.001


class Scheduler:
    def __init__(self, workspace: Workspace, publisher: Publisher, progress: Progress) -> None:
        self._workspace = workspace
        self._publisher = publisher
        self._progress = progress
        self._worker: asyncio.Task[None] | None = None
        self._wake = asyncio.Event()
        self._progressed = asyncio.Event()
        self._is_busy = True
        # The paths of the buffers that the timer is to publish.
        self._edited: dict[str, None] = {}
        self._flush_timer: asyncio.TimerHandle | None = None
        # Projects that a buffer is waiting for. They go ahead of the scan.
        self._loading: dict[Project, Steps] = {}
        self._scan: Steps | None = None
        self._wants_scan = True
        self._has_scanned = False
        # The last scan crashed, so waiting for an index would be waiting for ever.
        self._has_failed = False
        self.seconds_scanning = 0.0

    def start(self) -> None:
        self._worker = self._worker or asyncio.create_task(self._work())

    def stop(self) -> None:
        for pending in (self._worker, self._flush_timer):
            if pending is not None:
                pending.cancel()

    def publish_soon(self, path: str) -> None:
        self._edited[path] = None
        if self._flush_timer is None:
            loop = asyncio.get_running_loop()
            # One more turn of the loop puts it behind the messages that have come meanwhile.
            self._flush_timer = loop.call_later(_GATHER_CHANGES, loop.call_soon, self._flush)

    def load_first(self, project: Project) -> None:
        """Reads a small project here and now, and a large one ahead of the others."""
        if project.root and not project.is_complete and project not in self._loading:
            steps = self._loading[project] = self._workspace.sync_project(project)
            deadline = time.monotonic() + _HEAD_START
            for _ in steps:
                if time.monotonic() > deadline:
                    break

    def sync_soon(self) -> None:
        self._wants_scan = True
        self._wake.set()

    def index_anew(self) -> None:
        """Requests about the whole workspace wait for this scan, as they do for the first."""
        self._scan, self._has_scanned = None, False
        self.sync_soon()

    def is_indexed(self, member: Member | None) -> bool:
        """The member's project is read; or, with no member, the whole workspace."""
        if self._has_failed:
            return True
        if member is None:
            return self._has_scanned and not self._loading
        return member.project.is_complete or not member.project.root

    async def wait_until(self, condition: Callable[[], bool]) -> None:
        self.start()
        while not condition():
            self._progressed.clear()
            await self._progressed.wait()

    async def finish(self) -> None:
        """Returns once all that the editor has told of is published."""
        while self._is_busy or self._edited or self._wake.is_set():
            self._progressed.clear()
            await self._progressed.wait()

    def _flush(self) -> None:
        edited, self._edited, self._flush_timer = self._edited, {}, None
        for path in edited:
            if member := self._workspace.buffers.get(path):
                self._publisher.publish(member, even_if_same=True)
        self._wake.set()

    async def _work(self) -> None:
        while True:
            self._wake.clear()
            try:
                self._is_busy = self._work_for_a_slice()
            except Exception as error:
                self._publisher.report_crash("indexing", error)
                self._scan = None
                self._loading.clear()
                self._has_scanned = self._has_failed = self._is_busy = True
            self._progressed.set()
            # A real sleep, since the host needs its turn to read messages.
            await (asyncio.sleep(0.0002) if self._is_busy else self._wake.wait())

    def _work_for_a_slice(self) -> bool:
        """Whether there is more to do."""
        deadline = time.monotonic() + _SLICE
        while time.monotonic() < deadline:
            if not (self._load_step() or self._publish_step() or self._scan_step()):
                self._progress.end()
                self._publisher.side_files.publish()
                self._publisher.announce_changes()
                return False
        return True

    # Each step says whether it had anything to do.

    def _load_step(self) -> bool:
        project = next(iter(self._loading), None)
        if project is not None and not self._advance(self._loading[project]):
            del self._loading[project]
            self._progress.end()
        return project is not None

    def _publish_step(self) -> bool:
        self._publisher.withdraw_removed()
        stale = self._next_stale()
        if stale is not None:
            self._publisher.publish(stale)
        return stale is not None

    def _scan_step(self) -> bool:
        if self._scan is None:
            if not self._wants_scan:
                return False
            self._wants_scan, self._scan = False, self._workspace.sync()
        started = time.monotonic()
        if not self._advance(self._scan):
            self._scan, self._has_scanned, self._has_failed = None, True, False
            self._publisher.publish_settings()
        self.seconds_scanning += min(time.monotonic() - started, _LONGEST_LOOK)
        return True

    def _advance(self, steps: Steps) -> bool:
        """Takes one step. False if there was none left."""
        for share in steps:
            if share is not None and (self._loading or not self._has_scanned):
                self._progress.report(share)
            return True
        return False

    def _next_stale(self) -> Member | None:
        for path, member in self._workspace.buffers.items():
            if member in member.project.stale and path not in self._edited:
                return member
        # While files are being read, one could be checked against half of a branch switch.
        if self._scan is not None:
            return None
        ready = (project for project in self._workspace.projects.values() if project.is_complete)
        return next((member for project in ready for member in project.stale if not member.is_open), None)
