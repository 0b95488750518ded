"""Writing to a terminal: colour, progress, and text from files that must stay text."""

from __future__ import annotations

import os
import re
import sys
from time import monotonic
from typing import TextIO

# Control characters, line separators, the marks that reorder text, and the bytes of a name that is not UTF-8.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {
    "error": "1;31",
    "warning": "1;33",
    "info": "1;34",
    "hint": "1;36",
    "bold": "1",
    "dim": "2",
    "+": "32",
    "-": "31",
}


class UsageError(Exception):
    """The command cannot be carried out. Each argument is a line for the user."""


def inert(text: str) -> str:
    """The same length, with nothing that a terminal would act on."""
    return _UNSAFE.sub("\ufffd", text)


def complain(message: str) -> None:
    print(f"abl-lsp: {inert(message)}", file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("x") else "s")


class Painter:
    def __init__(self, stream: TextIO) -> None:
        self.is_on = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.is_on and style in _STYLES else text


class Progress:
    """Silent on a short run. A terminal gets one line that is redrawn, a log a new line now and then."""

    def __init__(self) -> None:
        self._redraws = sys.stderr.isatty()
        self._next = monotonic() + (0.5 if self._redraws else 2)
        self._width = 0

    def report(self, activity: str, share: float) -> None:
        if monotonic() < self._next:
            return
        self._next = monotonic() + (0.1 if self._redraws else 5)
        line = f"{activity}: {share:.0%}"
        print(f"\r{line:{self._width}}" if self._redraws else f"{line}\n", end="", file=sys.stderr, flush=True)
        self._width = len(line) * self._redraws

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
