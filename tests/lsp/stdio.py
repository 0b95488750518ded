"""pytest-lsp's client on a real server, with JSON in and out and a timeout on every wait."""

import asyncio
from contextlib import asynccontextmanager

import pytest_lsp
from lsprotocol import converters, types
from pygls.protocol import default_converter
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

from lsp.raw import PATIENCE, SERVE
from lsp.samples import position

_CONVERTER = converters.get_converter()
as_json = _CONVERTER.unstructure


class StdioEditor(pytest_lsp.LanguageClient):
    def __init__(self, root):
        super().__init__(converter_factory=default_converter)
        self.root = root
        self.published, self.registrations, self.project_changes = [], [], []
        self.texts, self.versions = {}, {}
        handlers = {
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda params: self.published.append(as_json(params)),
            types.CLIENT_REGISTER_CAPABILITY: lambda params: self.registrations.extend(params.registrations),
            "abl/projectChanged": lambda params: self.project_changes.append(params),
        }
        register_lsp_features(self, {**DEFAULT_CLIENT_FEATURES, **handlers})

    async def start_io(self, *command):
        """Without pytest-lsp's forwarding of the log, which is read at the end."""
        await super(pytest_lsp.LanguageClient, self).start_io(*command)

    def uri(self, name):
        return (self.root / name).as_uri()

    def _typed(self, method, params):
        is_standard = method in types.METHOD_TO_TYPES
        return _CONVERTER.structure(params, types.METHOD_TO_TYPES[method][2]) if is_standard else params

    def tell(self, method, params):
        self.protocol.notify(method, self._typed(method, params))

    async def ask(self, method, params, request=None):
        async with asyncio.timeout(PATIENCE):
            result = await self.protocol.send_request_async(method, self._typed(method, params), request)
        return as_json(result) if method in types.METHOD_TO_TYPES else result

    async def ask_about(self, name, method, after=None, **params):
        """With the cursor at the end of the first `after` in the file."""
        if after is not None:
            text = self.texts[name]
            params["position"] = position(text, text.index(after) + len(after), self.encoding)
        return await self.ask(f"textDocument/{method}", {"textDocument": {"uri": self.uri(name)}, **params})

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                await asyncio.sleep(0.005)

    def shown(self, name):
        return next((sent["diagnostics"] for sent in reversed(self.published) if sent["uri"] == self.uri(name)), [])

    async def until_codes(self, name, *codes):
        await self.until(lambda: tuple(found.get("code") for found in self.shown(name)) == codes)

    async def _diagnostics(self, name):
        current = self.uri(name), self.versions[name]
        await self.until(lambda: any((sent["uri"], sent.get("version")) == current for sent in self.published))
        return self.shown(name)

    def _next_version(self, name):
        self.versions[name] = self.versions.get(name, 0) + 1
        return {"uri": self.uri(name), "version": self.versions[name]}

    async def open(self, name, text):
        self.texts[name] = text
        document = {**self._next_version(name), "languageId": "agent-abl", "text": text}
        self.tell("textDocument/didOpen", {"textDocument": document})
        return await self._diagnostics(name)

    async def replace(self, name, old, new):
        before, _, after = (text := self.texts[name]).rpartition(old)
        start, end = (position(text, offset, self.encoding) for offset in (len(before), len(before + old)))
        self.texts[name] = before + new + after
        changes = [{"range": {"start": start, "end": end}, "text": new}]
        self.tell("textDocument/didChange", {"textDocument": self._next_version(name), "contentChanges": changes})
        return await self._diagnostics(name)

    def close_all(self):
        while self.texts:
            self.tell("textDocument/didClose", {"textDocument": {"uri": self.uri(self.texts.popitem()[0])}})


@asynccontextmanager
async def connected(root, capabilities, options=None):
    """A crash in a notification's handler fails no request, so the pop-ups and the log are checked at the end."""
    editor = StdioEditor(root)
    await editor.start_io(*SERVE)
    process = editor._server
    try:
        params = types.InitializeParams(capabilities, root_uri=root.as_uri(), initialization_options=options)
        editor.offered = as_json((await asyncio.wait_for(editor.initialize_session(params), PATIENCE)).capabilities)
        editor.encoding = editor.offered["positionEncoding"]
        yield editor
        await asyncio.wait_for(editor.shutdown_session(), PATIENCE)
        log = await process.stderr.read()
        assert (process.returncode, log, editor.messages, editor.log_messages) == (0, b"", [], [])
    finally:
        if process.returncode is None:
            process.kill()
        await editor.stop()
