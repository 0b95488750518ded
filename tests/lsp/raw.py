"""A client that sends a real server any bytes at all."""

import json
import subprocess
import sys
from itertools import count
from queue import Queue
from tempfile import TemporaryFile
from threading import Thread

SERVE = (sys.executable, "-m", "abl_lsp", "serve", "--stdio")
PATIENCE = 90


def encoded(**message):
    return json.dumps({"jsonrpc": "2.0", **message}).encode()


def framed(body, header=b"Content-Length: %d\r\n\r\n"):
    return header % len(body) + body


class RawClient:
    def __init__(self, command=SERVE):
        self._log = TemporaryFile()  # noqa: SIM115 (closed on exit)
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        self.notifications = []
        self._inbox = Queue()
        self._ids = count(1)

    def __enter__(self):
        Thread(target=self._read, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self._log.close()

    def _read(self):
        """Strict, so that stray output fails a test."""
        with self.process.stdout as stream:
            while (header := stream.readline()).startswith(b"Content-Length: ") and stream.readline() == b"\r\n":
                self._inbox.put(json.loads(stream.read(int(header.split()[1]))))
        self._inbox.put(None)

    def send(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method, params=None):
        self.send(framed(encoded(method=method, params=params)))

    def request(self, method, params=None):
        request = next(self._ids)
        self.send(framed(encoded(id=request, method=method, params=params)))
        reply = self.next_reply()
        assert reply["id"] == request
        return reply

    def start(self, **params):
        reply = self.request("initialize", {"capabilities": {}, **params})
        self.notify("initialized", {})
        return reply["result"]

    def next_message(self, method):
        while True:
            message = self._inbox.get(timeout=PATIENCE)
            assert message is not None, f"the output ended or is corrupt\n{self.log()}"
            if "method" in message:
                self.notifications.append(message)
            if message.get("method") == method:
                return message

    def next_reply(self):
        return self.next_message(None)

    def diagnostics_on_opening(self, uri, text):
        document = {"uri": uri, "languageId": "abl", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        while (published := self.next_message("textDocument/publishDiagnostics")["params"])["uri"] != uri:
            pass
        return published["diagnostics"]

    def pop_ups(self):
        return [sent["params"]["message"] for sent in self.notifications if sent["method"] == "window/showMessage"]

    def status(self):
        return self.process.wait(PATIENCE)

    def log(self):
        self._log.seek(0)
        return self._log.read().decode()
