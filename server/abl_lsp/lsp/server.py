"""The server's life cycle, its capabilities, and the notifications that keep the workspace current."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from abl_lsp import __version__
from abl_lsp.features import tokens
from abl_lsp.lsp import editing, files, formatting, graphs, lenses, reading, route_tests, routes
from abl_lsp.lsp.client import Client
from abl_lsp.lsp.converter import converter
from abl_lsp.lsp.protocol import Protocol
from abl_lsp.lsp.requests import SessionAnswer, answers_in
from abl_lsp.lsp.session import Session
from abl_lsp.lsp.uris import to_path
from abl_lsp.workspace.filesystem import FileSystem
from abl_lsp.workspace.workspace import Workspace

REQUESTS = answers_in(reading, editing, files, formatting, graphs, lenses, routes, route_tests)
# Neovim 0.11 and Eglot do not understand a `*` between braces.
_WATCHERS = [
    *map(
        types.FileSystemWatcher, ("**/*.{abl,agent.yaml}", "**/abl-lsp.toml", "**/.gitignore", "**/project.{json,yaml}")
    ),
    types.FileSystemWatcher("**/*.abltest"),
    types.FileSystemWatcher("**/locales/*/*.json"),
    # One with another name is left to polling.
    types.FileSystemWatcher("**/*baseline*"),
    # A folder that is moved or deleted is reported by its own name alone.
    types.FileSystemWatcher("**/*", types.WatchKind.Create | types.WatchKind.Delete),
]


class Server(LanguageServer):
    """Its host gives it files, passes each message to `protocol.receive`, and carries what it sends."""

    protocol: Protocol
    session: Session

    def __init__(self, files: FileSystem, send: Callable[[bytes], None]) -> None:
        super().__init__("abl-language-server", __version__, protocol_cls=Protocol, converter_factory=converter)
        self._files = files
        self.has_session = asyncio.Event()
        # The editor has agreed to report changes to files.
        self.is_watched = False
        self.exit_status: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        handlers: dict[str, Callable[[Any], Any]] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: self._initialized,
            types.SHUTDOWN: self._shut_down,
            types.EXIT: lambda _: self.leave(0 if self.protocol.is_shut_down else 1),
            types.TEXT_DOCUMENT_DID_OPEN: self._opened,
            types.TEXT_DOCUMENT_DID_CHANGE: self._changed,
            types.TEXT_DOCUMENT_DID_CLOSE: lambda params: self.session.close(params.text_document.uri),
            types.TEXT_DOCUMENT_DID_SAVE: lambda params: self.session.notice([params.text_document.uri]),
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._files_changed,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._folders_changed,
            **{method: self._in_session(answer) for method, answer in REQUESTS.items()},
        }
        self.protocol.handlers.update(handlers)
        self.protocol.send = send

    def _in_session(self, answer: SessionAnswer) -> Callable[[Any], Any]:
        return lambda params: answer(self.session, params)

    def leave(self, status: int) -> None:
        if not self.exit_status.done():
            self.exit_status.set_result(status)

    def _initialize(self, params: dict[str, Any]) -> dict[str, Any]:
        client = Client(params)
        self.session = Session(self, client, Workspace(self._files, _first_folders(client)))
        self.protocol.on_crash = self.session.publisher.report_crash
        self.has_session.set()
        self.protocol.is_initialized = True
        return {"capabilities": _capabilities(client), "serverInfo": {"name": self.name, "version": self.version}}

    def _initialized(self, _: object) -> None:
        def on_registered(registered: Future[Any]) -> None:
            self.is_watched = not registered.cancelled() and registered.exception() is None

        self.session.scheduler.start()
        if self.session.client.can("workspace.didChangeWatchedFiles.dynamicRegistration"):
            options = types.DidChangeWatchedFilesRegistrationOptions(_WATCHERS)
            registration = types.Registration("abl-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.client_register_capability(types.RegistrationParams([registration])).add_done_callback(on_registered)

    def _shut_down(self, _: object) -> None:
        self.protocol.shut_down()
        self.session.scheduler.stop()

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        self.session.open(params.text_document.uri, params.text_document.version, params.text_document.text)

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        self.session.change(params.text_document.uri, params.text_document.version, params.content_changes)

    def _files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        self.session.notice(change.uri for change in params.changes)

    def _folders_changed(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        removed = {to_path(folder.uri) for folder in params.event.removed}
        kept = [path for path in self.session.workspace.folders if path not in removed]
        self.session.set_folders(kept + _local_paths(folder.uri for folder in params.event.added))


def _first_folders(client: Client) -> list[str]:
    """From the newest of the three ways to name them that the editor uses."""
    uris = [folder.get("uri") for folder in client.listed("workspaceFolders") if isinstance(folder, dict)]
    return _local_paths(uris or [client.get("rootUri") or client.get("rootPath")])


def _local_paths(uris: Iterable[object]) -> list[str]:
    paths = (to_path(uri) for uri in uris if isinstance(uri, str))
    return [os.path.normpath(path) for path in paths if os.path.isabs(path)]


def _capabilities(client: Client) -> dict[str, Any]:
    """As JSON, since finishing lsprotocol's classes for this one message would delay the start."""
    has_action_kinds = client.can("textDocument.codeAction.codeActionLiteralSupport")
    action_kinds = {"codeActionKinds": [types.CodeActionKind.QuickFix, editing.FIX_ALL]}
    capabilities = {
        "positionEncoding": client.encoding,
        "textDocumentSync": {"openClose": True, "change": types.TextDocumentSyncKind.Incremental, "save": True},
        # Not the colon: a list that opens there gets in the way of Enter.
        "completionProvider": {"triggerCharacters": [" ", ".", "{", "[", '"']},
        "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
        "documentOnTypeFormattingProvider": {"firstTriggerCharacter": ":", "moreTriggerCharacter": ["-", "\n"]},
        "hoverProvider": True,
        "documentFormattingProvider": True,
        "documentRangeFormattingProvider": True,
        "definitionProvider": True,
        "referencesProvider": True,
        "documentHighlightProvider": True,
        "documentSymbolProvider": True,
        "workspaceSymbolProvider": True,
        "codeActionProvider": action_kinds if has_action_kinds else True,
        "renameProvider": {"prepareProvider": True} if client.can("textDocument.rename.prepareSupport") else True,
        "foldingRangeProvider": True,
        "callHierarchyProvider": True,
        "inlayHintProvider": True,
        "semanticTokensProvider": {
            "legend": {"tokenTypes": tokens.TYPES, "tokenModifiers": tokens.MODIFIERS},
            "range": True,
            "full": True,
        },
        "workspace": {
            "workspaceFolders": {"supported": True, "changeNotifications": True},
            "fileOperations": {"willRename": {"filters": files.MOVED}},
        },
    }
    if lenses.can_run_any(client):
        capabilities["codeLensProvider"] = {}
    return capabilities
