"""Sending diagnostics: always for a buffer that has changed, and for other files when their list has."""

from __future__ import annotations

import logging

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from abl_lsp.crashes import Crash
from abl_lsp.index.project import Member
from abl_lsp.lsp.client import Client
from abl_lsp.lsp.side_files import SideFilePublisher
from abl_lsp.rules.engine import check
from abl_lsp.rules.settings import baseline_mistakes, config_mistakes
from abl_lsp.text import File, Span
from abl_lsp.workspace.workspace import Workspace

logger = logging.getLogger(__name__)


class Publisher:
    def __init__(self, server: LanguageServer, client: Client, workspace: Workspace) -> None:
        self._server = server
        self._client = client
        self._workspace = workspace
        # By path. Only lists that are not empty are kept.
        self._shown: dict[str, tuple[str, list[types.Diagnostic]]] = {}
        self._configs: set[str] = set()
        self._reported_crashes: set[str] = set()
        self._has_news = False
        self._told: dict[str, str] = {}
        self.side_files = SideFilePublisher(workspace, client, self._send)

    def publish(self, member: Member, *, even_if_same: bool = False) -> None:
        self.side_files.touched.add(member.project)
        self._has_news = True
        try:
            findings, crashes = check(member)
            self._send(member.document.path, list(map(self._client.diagnostic, findings)), even_if_same)
            self.report_crashes(crashes)
        except Exception as error:
            self.report_crash("checking a file", error)
        # Last, since this works out the facts that only other files need.
        member.project.stale.discard(member)

    def report_crashes(self, crashes: list[Crash]) -> None:
        for crash in crashes:
            self.report_crash(f"the check {crash.name}", crash.error)

    def report_crash(self, what: str, error: Exception) -> None:
        """Logged and shown once, however often it happens."""
        if what not in self._reported_crashes:
            self._reported_crashes.add(what)
            logger.error("Internal error in %s", what, exc_info=error)
            message = f"abl-lsp: internal error in {what}. The rest goes on; the server's log has the details."
            self._server.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))

    def warn(self, message: str) -> None:
        self._server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def inform(self, message: str, *, about: str) -> None:
        """Shown unless it is empty, or the last thing said about this subject. A save need not repeat it."""
        if message and message != self._told.get(about):
            # VS Code would make a link of `[a](b)` in a file's name.
            shown = types.ShowMessageParams(types.MessageType.Info, message.replace("](", "] ("))
            self._server.window_show_message(shown)
        self._told[about] = message

    def withdraw_removed(self) -> None:
        removed, self._workspace.removed = self._workspace.removed, []
        for path in (member.document.path for member in removed):
            self._has_news = True
            successor = self._workspace.find(path)
            if successor is not None and successor.document.path == path:
                successor.project.mark_stale([successor])
            else:
                self._send(path, [])

    def announce_changes(self) -> None:
        """Tells an editor that asked for it that something was checked or removed since it was last told."""
        if self._has_news and self._client.get("initializationOptions.projectChanged"):
            self._server.protocol.notify("abl/projectChanged", {})
        self._has_news = False

    def publish_settings(self) -> None:
        configs = self._workspace.survey.filters.configs
        for path in self._configs - configs.keys():
            self._send(path, [])
        self._configs = set(configs)
        for path, config in configs.items():
            file = File(path, config.text)
            diagnostics = [
                types.Diagnostic(
                    self._client.range(file, Span(line, 0, line, 1000)),
                    message,
                    types.DiagnosticSeverity.Error,
                    source="abl",
                )
                for line, message in config_mistakes(config) + baseline_mistakes(config)
            ]
            self._send(path, diagnostics)

    def _send(self, path: str, diagnostics: list[types.Diagnostic], even_if_same: bool = False) -> None:
        uri, version = self._client.buffers.get(path, (None, None))
        old_uri, old = self._shown.pop(path, (uri or self._client.uri(path), []))
        uri = uri or old_uri
        if old and uri != old_uri:
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(old_uri, []))
            old = []
        if diagnostics:
            self._shown[path] = uri, diagnostics
        if even_if_same or diagnostics != old:
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))
