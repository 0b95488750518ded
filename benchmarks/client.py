"""One small stdio client, the same for every server."""

from __future__ import annotations

import json
import os
import select
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple, Self

from benchmarks.keystrokes import Keystroke

HERE = Path(__file__).parent
ABL_LSP = (str(Path(sys.executable).with_name("abl-lsp")),)
PEER_SCRIPT = HERE / "node_modules" / "yaml-language-server" / "bin" / "yaml-language-server"
_PATIENCE = 120
_YAML_SETTINGS = {
    "validate": True,
    "completion": True,
    "schemaStore": {"enable": False},
    "kubernetesCRDStore": {"enable": False},
    "schemas": {(HERE / "schema.json").as_uri(): ["*.abl"]},
}
_CAPABILITIES = {
    "workspace": {
        "configuration": True,
        "workspaceFolders": True,
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
    "textDocument": {
        "publishDiagnostics": {"versionSupport": True, "relatedInformation": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
    },
}

Message = dict[str, Any]


class NotReal(Exception):
    """What was about to be timed is not the work that it stands for."""


class Server(NamedTuple):
    name: str
    command: tuple[str, ...]
    is_ours: bool = False


OURS = Server("abl-lsp", (*ABL_LSP, "serve"), is_ours=True)
# As packaged by `make vsix`. The script answers the server's questions about files, as the editor would.
OURS_IN_WASM = Server(
    "WebAssembly",
    ("node", str(HERE.parent / "build" / "wasm-stdio.js"), str(HERE.parent / "vscode-extension" / "dist" / "wasm")),
    is_ours=True,
)
PEER = Server("peer", ("node", str(PEER_SCRIPT), "--stdio"))
PEER_AT_ONCE = Server("peer, no delay", ("node", "--require", str(HERE / "no-delay.cjs"), *PEER.command[1:]))


class Client:
    """Starts a server in a project and opens one file. The times are in milliseconds.

    `start_up` runs to the first diagnostics, or to the first completions at the position `completes_at`.
    """

    def __init__(
        self, server: Server, file: Path, *, is_clean: bool = True, completes_at: Message | None = None
    ) -> None:
        self._is_clean, self._completes_at = is_clean, completes_at
        self.server, self.text = server, file.read_text()
        self._file, self._uri = file, file.as_uri()
        self._version = self._requests = 0
        self._received = b""
        self._diagnostics: list[Message] | None = None

    def __enter__(self) -> Self:
        root = self._file.parent.parent.as_uri()
        workspace = {"rootUri": root, "workspaceFolders": [{"uri": root, "name": "project"}]}
        document = {"uri": self._uri, "languageId": "yaml", "version": 0, "text": self.text}
        started = time.perf_counter()
        self._process = subprocess.Popen(self.server.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        try:
            self.request("initialize", {"processId": os.getpid(), "capabilities": _CAPABILITIES, **workspace})
            self._send(method="initialized", params={})
            self._send(method="textDocument/didOpen", params={"textDocument": document})
            if self._completes_at:
                # The peer offers nothing until it has read its schema.
                while not self._completions(self._completes_at):
                    self._require(_since(started) < _PATIENCE * 1000, "it offers no completion")
                    time.sleep(0.01)
            else:
                self._await_diagnostics()
            self.start_up = _since(started)
            found = self._await_diagnostics()
            self._require(not (found and self._is_clean), f"the document is not clean: {found[:3]}")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._process.kill()

    def time_diagnostics(self, keystroke: Keystroke) -> float:
        started = time.perf_counter()
        self._change(keystroke)
        found = self._await_diagnostics()
        elapsed = _since(started)
        self._require(bool(found) == keystroke.is_new, f"{keystroke} gave {found[:3]}")
        # The peer sends no version, but its finding ends where the typing does.
        if keystroke.is_new and not self.server.is_ours:
            self._require(found[0]["range"]["end"] == keystroke.cursor, f"{keystroke} gave the stale {found[0]}")
        return elapsed

    def time_change(self, keystroke: Keystroke) -> float:
        """As `time_diagnostics`, for a document that has findings whatever is typed."""
        started = time.perf_counter()
        self._change(keystroke)
        self._require(bool(self._await_diagnostics()), f"{keystroke} gave no findings")
        return _since(started)

    def time_completion(self, keystroke: Keystroke) -> float:
        started = time.perf_counter()
        self._change(keystroke)
        items = self._completions(keystroke.cursor)
        elapsed = _since(started)
        self._require(bool(items), f"no completion for {keystroke}")
        self._await_diagnostics()
        return elapsed

    def request(self, method: str, params: Message) -> Any:
        self._requests += 1
        self._send(id=self._requests, method=method, params=params)
        while "method" in (reply := self._read()):
            pass
        self._require("error" not in reply, f"{method} failed: {reply}")
        return reply["result"]

    def settle(self, quiet: float = 0.5) -> None:
        """Wait until the server is idle, so that its background work is charged to nobody's keystroke."""
        before = None
        while before != (before := self._processor_time()):
            while self._received or select.select([self._output], [], [], quiet)[0]:
                self._read()

    def megabytes(self, field: str) -> float:
        """`VmRSS` is the resident memory now, and `VmHWM` its peak."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6

    def _completions(self, cursor: Message) -> Any:
        result = self.request("textDocument/completion", {"textDocument": {"uri": self._uri}, "position": cursor})
        return result["items"] if isinstance(result, dict) else result

    def _processor_time(self) -> list[str]:
        return Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]

    def _change(self, keystroke: Keystroke) -> None:
        self._version += 1
        self._diagnostics = None
        start, end = ({"line": keystroke.line, "character": at} for at in (keystroke.start, keystroke.end))
        params = {
            "textDocument": {"uri": self._uri, "version": self._version},
            "contentChanges": [{"range": {"start": start, "end": end}, "text": keystroke.text}],
        }
        self._send(method="textDocument/didChange", params=params)

    def _await_diagnostics(self) -> list[Message]:
        while self._diagnostics is None:
            self._read()
        return self._diagnostics

    def _handle(self, message: Message) -> None:
        method, params = message.get("method"), message.get("params", {})
        self._require(method != "window/showMessage", f"it says {params}")
        if method == "textDocument/publishDiagnostics" and params["uri"] == self._uri:
            if not self.server.is_ours or params.get("version") == self._version:
                self._diagnostics = params["diagnostics"]
        elif method == "workspace/configuration":
            sections = [item.get("section") for item in params["items"]]
            self._send(id=message["id"], result=[_YAML_SETTINGS if name == "yaml" else {} for name in sections])
        elif method and "id" in message:
            self._send(id=message["id"], result=None)

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._input.flush()

    def _read(self) -> Message:
        while b"\r\n\r\n" not in self._received:
            self._receive()
        header, _, self._received = self._received.partition(b"\r\n\r\n")
        length = int(header.partition(b"Content-Length:")[2].split()[0])
        while len(self._received) < length:
            self._receive()
        body, self._received = self._received[:length], self._received[length:]
        message: Message = json.loads(body)
        self._handle(message)
        return message

    def _receive(self) -> None:
        self._require(bool(select.select([self._output], [], [], _PATIENCE)[0]), "it does not answer")
        data = os.read(self._output.fileno(), 1 << 16)
        self._require(bool(data), "it has exited")
        self._received += data

    def _require(self, holds: bool, otherwise: str) -> None:
        if not holds:
            raise NotReal(f"{self.server.name}: {otherwise}")


def _since(started: float) -> float:
    return (time.perf_counter() - started) * 1000
