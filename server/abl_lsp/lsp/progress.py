"""Telling the editor how far indexing has come."""

from __future__ import annotations

from concurrent.futures import Future
from itertools import count
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from abl_lsp.lsp.client import Client

_TOKENS = count()


class Progress:
    """A bar that appears with the first report, in an editor that can show one."""

    def __init__(self, server: LanguageServer, client: Client) -> None:
        self._server = server
        self._is_shown = client.can("window.workDoneProgress")
        self._bar: _Bar | None = None

    def report(self, share: float) -> None:
        if self._is_shown:
            self._bar = self._bar or _Bar(self._server)
            self._bar.report(share)

    def end(self) -> None:
        if self._bar is not None:
            self._bar.end()
            self._bar = None


class _Bar:
    """Nothing may be sent until the editor has accepted the token, and indexing does not wait for that."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._token = f"abl-indexing-{next(_TOKENS)}"
        self._has_begun = self._is_done = False
        self._percentage = 0
        created = server.window_work_done_progress_create(types.WorkDoneProgressCreateParams(self._token))
        created.add_done_callback(self._begin)

    def _begin(self, created: Future[Any]) -> None:
        if not created.cancelled() and created.exception() is None:
            self._has_begun = True
            self._send(types.WorkDoneProgressBegin("Indexing ABL", percentage=self._percentage))
            if self._is_done:
                self.end()

    def report(self, share: float) -> None:
        if int(share * 100) >= self._percentage + 2:
            self._percentage = int(share * 100)
            self._send(types.WorkDoneProgressReport(percentage=self._percentage))

    def end(self) -> None:
        self._is_done = True
        self._send(types.WorkDoneProgressEnd())

    def _send(self, value: object) -> None:
        if self._has_begun:
            self._server.progress(types.ProgressParams(self._token, value))
