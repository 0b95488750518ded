"""An editor with the server in its own process. It starts at no cost, and knows when the server has finished."""

import asyncio
import json
from itertools import count
from urllib.parse import unquote

from abl_lsp.lsp.polling import poll
from abl_lsp.lsp.server import Server
from abl_lsp.workspace.contents import read
from abl_lsp.workspace.disk import Disk
from lsp.raw import PATIENCE

WATCHING = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}


class Editor:
    def __init__(self, root, folders=("",), *, files=None, polls=False, **initialize):
        self.root, self.files = root, files or Disk()
        self.received = []
        self.versions = {}
        self._ids = count(1)
        self._loop = asyncio.new_event_loop()
        self.server = self._run(self._start_server)
        self._polling = self._loop.create_task(poll(self.server)) if polls else None
        folders = [{"uri": self.uri(folder), "name": folder} for folder in folders]
        self.request("initialize", {"capabilities": {}, "workspaceFolders": folders, **initialize})
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.request("shutdown")
        if self._polling:
            self._polling.cancel()
        self._loop.run_until_complete(asyncio.sleep(0))
        self._loop.close()

    def _start_server(self):
        return Server(self.files, self._receive)

    def _receive(self, body):
        message = json.loads(body)
        self.received.append(message)
        if "id" in message and "method" in message:
            self._loop.call_soon(self.deliver, {"id": message["id"], "result": None})

    def deliver(self, *messages):
        self.server.protocol.receive(*(json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages))

    def send(self, *messages):
        """All at once, as they pile up while the server is busy."""
        self._run(lambda: self.deliver(*messages))

    def _run(self, function):
        async def call():
            return function()

        return self._loop.run_until_complete(call())

    def until(self, condition):
        async def wait():
            async with asyncio.timeout(PATIENCE):
                while not condition():
                    await asyncio.sleep(0.001)

        self._loop.run_until_complete(wait())

    def settle(self):
        self._loop.run_until_complete(asyncio.wait_for(self.server.session.scheduler.finish(), PATIENCE))

    def notify(self, method, params):
        self.send({"method": method, "params": params})

    def ask(self, method, params=None):
        request = next(self._ids)
        self.send({"id": request, "method": method, "params": params})
        return request

    def replies(self, request):
        return [message for message in self.received if message.get("id") == request]

    def reply(self, request):
        self.until(lambda: self.replies(request))
        (reply,) = self.replies(request)
        return reply

    def request(self, method, params=None):
        return self.reply(self.ask(method, params))

    def uri(self, name):
        return name if ":" in name else (self.root / name).as_uri()

    def name(self, uri):
        return unquote(uri.removeprefix(f"{self.root.as_uri()}/"))

    def open(self, name, text=None):
        self.versions[name] = 1
        text = str(read(self.files, str(self.root / name)).text) if text is None else text
        document = {"uri": self.uri(name), "languageId": "agent-abl", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def change(self, name, text, range_=None):
        self.versions[name] += 1
        document = {"uri": self.uri(name), "version": self.versions[name]}
        change = {"text": text, "range": range_} if range_ else {"text": text}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def close(self, name):
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri(name)}})

    def save(self, name):
        self.notify("textDocument/didSave", {"textDocument": {"uri": self.uri(name)}})

    def report(self, *names):
        """As a file watcher does. The server does not go by the kind of event."""
        self.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": self.uri(n), "type": 2} for n in names]})

    def sent(self, method):
        return [message["params"] for message in self.received if message.get("method") == method]

    def shown(self):
        """The problems panel at this moment."""
        latest = {self.name(sent["uri"]): sent["diagnostics"] for sent in self.sent("textDocument/publishDiagnostics")}
        return {name: diagnostics for name, diagnostics in latest.items() if diagnostics}

    def problems(self):
        """The codes in the problems panel, once the server has finished."""
        self.settle()
        return {name: [found.get("code") for found in diagnostics] for name, diagnostics in self.shown().items()}
