import io
import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from abl_lsp.cli.main import main
from support.projects import files_of


class Stream(io.TextIOWrapper):
    def __init__(self, data=b"", is_terminal=False):
        super().__init__(io.BytesIO(data), encoding="utf-8", newline="", write_through=True)
        self.isatty = lambda: is_terminal


class Result(NamedTuple):
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()


class Shell:
    """An empty working folder, and the command run in it, within this process."""

    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch

    def write(self, files):
        """Contents by name, or one text in which `# file: PATH` starts each."""
        for name, content in (files_of(files) if isinstance(files, str) else files).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def run(self, *arguments, stdin=b"", terminal=False):
        out, err = Stream(is_terminal=terminal), Stream(is_terminal=terminal)
        with self._monkeypatch.context() as patch:
            for name, stream in {"stdin": Stream(stdin, terminal), "stdout": out, "stderr": err}.items():
                patch.setattr(sys, name, stream)
            status = main(list(map(str, arguments)))
        return Result(status, out.buffer.getvalue(), err.buffer.getvalue().decode())

    def findings(self, *arguments, **options):
        result = self.run("check", "--format", "json", *arguments, **options)
        assert result.status in (0, 1), result.err
        return json.loads(result.out)

    def codes(self, *arguments, **options):
        return [finding["code"] for finding in self.findings(*arguments, **options)]


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    return Shell(monkeypatch)
