"""The host of a server inside the editor, in WebAssembly. It has no disk, and gets its files by asking the editor.

A message that leads to files is held back, with those behind it, until the files are there.
"""

from __future__ import annotations

import asyncio
import json
import os
import time
from collections import deque
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterable
from typing import Any

from lsprotocol import types

from abl_lsp.lsp.polling import pause_after
from abl_lsp.lsp.server import Server
from abl_lsp.lsp.uris import to_path, to_uri
from abl_lsp.workspace.fetching import Fetcher
from abl_lsp.workspace.filesystem import FileKind
from abl_lsp.workspace.mirror import Answer, Failure, Question, Seen

# The forms of questions and answers are in vscode-extension/src/wasm/messages.ts.
_Json = dict[str, Any]
# These edit files that may be closed, so they must not wait for a watcher's news.
NEED_FRESH_FILES = (types.TEXT_DOCUMENT_RENAME, types.WORKSPACE_WILL_RENAME_FILES, "abl/previewAsTest")


class Host:
    def __init__(self, send: Callable[[bytes], None], ask: Callable[[list[_Json]], Awaitable[list[_Json]]]) -> None:
        self._ask = ask
        self._fetcher = Fetcher(self._inquire, self._on_want)
        self.server = Server(self._fetcher.mirror, send)
        self._held: deque[tuple[str, bytes]] = deque()
        self._is_wanting = False
        self.chores: set[asyncio.Task[None]] = set()
        self._preparations: dict[str, Callable[[_Json], Awaitable[None]]] = {
            types.INITIALIZE: lambda params: self._set_folders(params.get("workspaceFolders") or (), ()),
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: lambda params: self._set_folders(**params["event"]),
            types.TEXT_DOCUMENT_DID_OPEN: self._opened,
            types.TEXT_DOCUMENT_DID_CLOSE: self._closed,
            **dict.fromkeys(NEED_FRESH_FILES, lambda _: self._update(None)),
        }

    def receive(self, method: str, body: bytes) -> None:
        """`method` is the message's own, or empty for a response. It spares each keystroke a second parse."""
        if method in (types.TEXT_DOCUMENT_DID_SAVE, types.WORKSPACE_DID_CHANGE_WATCHED_FILES):
            self._begin(self._follow_news(body))
        elif self._held or method in self._preparations:
            self._held.append((method, body))
            if len(self._held) == 1:
                self._begin(self._release())
        else:
            self.server.protocol.receive(body)

    async def run(self) -> int:
        """Returns the exit status. Until then it polls, since no watcher reaches above the workspace."""
        cost = 0.0
        while not (await asyncio.wait([self.server.exit_status], timeout=pause_after(self.server, cost)))[0]:
            started = time.monotonic()
            await self._update(None)
            cost = time.monotonic() - started
        return self.server.exit_status.result()

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self.chores.add(task)
        task.add_done_callback(self.chores.discard)

    async def _release(self) -> None:
        while self._held:
            method, body = self._held[0]
            if prepare := self._preparations.get(method):
                await prepare(json.loads(body)["params"])
            self._held.popleft()
            self.server.protocol.receive(body)

    async def _follow_news(self, body: bytes) -> None:
        """No other message waits for this."""
        params = json.loads(body)["params"]
        await self._update(_paths(params["changes"] if "changes" in params else [params["textDocument"]]))
        self.server.protocol.receive(body)

    async def _set_folders(self, added: Iterable[_Json], removed: Iterable[_Json]) -> None:
        gone = _paths(removed)
        self._fetcher.folders = [path for path in self._fetcher.folders if path not in gone] + _paths(added)
        await self._update(())

    async def _opened(self, params: _Json) -> None:
        paths = _paths([params["textDocument"]])
        self._fetcher.buffers.update(paths)
        if not all(map(self._fetcher.has_read, paths)):
            await self._update(paths)

    async def _closed(self, params: _Json) -> None:
        paths = _paths([params["textDocument"]])
        await self._update(paths)
        self._fetcher.buffers.difference_update(paths)

    def _on_want(self) -> None:
        """The server has looked at a place where the scout does not."""

        async def supply() -> None:
            self._is_wanting = False
            await self._update(())

        if not self._is_wanting:
            self._is_wanting = True
            self._begin(supply())

    async def _update(self, paths: Collection[str] | None) -> None:
        try:
            news = await self._fetcher.update(paths)
            if news and self.server.has_session.is_set():
                self.server.session.notice(map(to_uri, news))
        except Exception as error:
            self.server.protocol.on_crash("fetching files", error)

    async def _inquire(self, questions: list[Question]) -> list[Answer]:
        answers = await self._ask([{"ask": ask.value, "uri": to_uri(path)} for ask, path in questions])
        return list(map(_answer, answers))


def _paths(named: Iterable[_Json]) -> list[str]:
    """Those of the things with a `uri` that are files or folders."""
    return [path for each in named if os.path.isabs(path := to_path(each["uri"]))]


def _answer(sent: _Json) -> Answer:
    match sent:
        case {"kind": kind, "stamp": stamp}:
            return Seen(FileKind[kind.upper()], stamp, to_path(sent.get("uri") or ""))
        case {"entries": entries}:
            return {name: FileKind[kind.upper()] for name, kind in entries}
        case {"data": data}:
            return bytes(data)
        case {"failure": reason}:
            return Failure(reason)
    return None
