"""The three standard streams, which may be closed or full, and which may end in the log of a GitHub workflow."""

from __future__ import annotations

import errno
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

# GitHub's runner obeys `::` at the start of a line and `##[` anywhere. It compares by the rules of a culture, which
# overlook invisible characters. A match is all that comes before the last character of either mark.
_UNSEEN, _BLANK = r"[^\w -~\t\r\n]*", r"[^\w!-~\r\n]*"
_BEFORE_COLON = re.compile(rf"((?<![^\r\n]){_BLANK}:{_UNSEEN}):")
_BEFORE_BRACKET = re.compile(rf"(#{_UNSEEN}#{_UNSEEN})\[")
_REPLACEMENT = "\ufffd"


class InputError(Exception):
    def __init__(self, reason: str | None) -> None:
        super().__init__(f"standard input cannot be read: {reason}")


def defused(text: str, bracket: str = _REPLACEMENT) -> str:
    """The text with no line that GitHub would take for a workflow command. `bracket` stands in for the `[` of one."""
    text = _BEFORE_COLON.sub(rf"\1{_REPLACEMENT}", text)
    return _BEFORE_BRACKET.sub(lambda found: found[1] + bracket, text)


def _closed() -> OSError:
    return OSError(errno.EBADF, "it is closed")


class Input:
    """Standard input, read once."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self._data: bytes | None = None
        self._is_touched = False

    def require(self) -> TextIO:
        if self._stream is None:
            raise InputError("it is closed")
        return self._stream

    def read(self) -> bytes:
        if self._data is None:
            self._is_touched = True
            try:
                self._data = self.require().buffer.read()
            except OSError as error:
                raise InputError(error.strerror) from None
        return self._data

    def whole_or_nothing(self) -> bytes:
        """All that was piped in. Nothing if it would have to be typed first, or if reading it broke off."""
        with suppress(InputError):
            if not self._is_touched and not self.require().isatty():
                self.read()
        return self._data or b""


class Sink:
    """The bytes of an output stream. Each write goes out at once, and a failure is kept as well as raised."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self.failure: OSError | None = None
        self.is_used = False

    def write(self, data: bytes) -> None:
        if not data:
            return
        self.is_used = True
        try:
            self._send(data)
        except OSError as error:
            self.failure = self.failure or error
            raise

    def _send(self, data: bytes) -> None:
        if self._stream is None:
            raise _closed()
        if isinstance(self._stream, io.StringIO):
            # A program that calls `main` may capture the output so.
            self._stream.write(data.decode(errors="replace"))
            return
        rest = memoryview(data)
        # Unbuffered, as with PYTHONUNBUFFERED, a stream may take only a part.
        while rest:
            rest = rest[self._stream.buffer.write(rest) or 0 :]
        self._stream.buffer.flush()

    def flush(self) -> None:
        """Nothing is held back."""


class Output(io.TextIOBase):
    """Stands in for `sys.stdout` or `sys.stderr`, so that all that is printed is defused, whoever prints it.

    A write never raises. The command finishes its work, and `buffer.failure` then says what was lost.
    """

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self.buffer = Sink(stream)
        # How the format that is being printed spells a `[` without one.
        self.bracket = _REPLACEMENT
        # Python would give a pipe or a file the locale's code page.
        self._encoding = stream.encoding if stream and stream.isatty() else "utf-8"
        self._open_line = ""

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno() if self._stream else super().fileno()

    def write(self, text: str) -> int:
        lines, ending, self._open_line = (self._open_line + text).rpartition("\n")
        self.write_verbatim(defused(lines + ending, self.bracket))
        return len(text)

    def flush(self) -> None:
        line, self._open_line = self._open_line, ""
        self.write_verbatim(defused(line, self.bracket))

    def write_verbatim(self, content: str | bytes) -> None:
        """For what is meant as a command, and for a file's own bytes."""
        data = content.encode(self._encoding, "backslashreplace") if isinstance(content, str) else content
        with suppress(OSError):
            self.buffer.write(data)


class Streams:
    def __init__(self) -> None:
        self.input = Input(sys.stdin)
        self.output = Output(sys.stdout)
        self.errors = Output(sys.stderr)
        if sys.stdout is None:
            self.output.buffer.failure = _closed()

    @contextmanager
    def installed(self) -> Iterator[None]:
        before = sys.stdout, sys.stderr
        sys.stdout, sys.stderr = self.output, self.errors
        try:
            yield
        finally:
            self.output.flush()
            self.errors.flush()
            sys.stdout, sys.stderr = before


def print_aside(text: str) -> None:
    """Prints on standard error what may be lost without failing the command."""
    errors = sys.stderr
    if not isinstance(errors, Output):
        print(text, end="", file=errors, flush=True)
        return
    failure = errors.buffer.failure
    errors.write_verbatim(text)
    errors.buffer.failure = failure
