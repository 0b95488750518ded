"""Writing to a terminal: colour, progress, and text from files that must stay text."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from time import monotonic

from abl_lsp.cli.streams import Output, print_aside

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
_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 0x0004


class UsageError(Exception):
    """The command cannot be carried out. Each argument is a line for the user."""


def inert(text: str) -> str:
    """The same length, with nothing that a terminal would act on."""
    return _UNSAFE.sub("\ufffd", text)


def complain(message: str) -> None:
    print(f"abl-lsp: {inert(message)}", file=sys.stderr)


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}es" if noun.endswith("x") else f"{number:,} {noun}s"


def _enable_escape_codes(terminal: Output) -> bool:
    """Whether the terminal now acts on them. The classic Windows console prints them unless it is asked not to."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(msvcrt.get_osfhandle(terminal.fileno()))
        return bool(
            kernel.GetConsoleMode(console, ctypes.byref(mode))
            and kernel.SetConsoleMode(console, mode.value | _ENABLE_VIRTUAL_TERMINAL_PROCESSING)
        )
    return True


class Painter:
    def __init__(self, stream: Output) -> None:
        is_unwanted = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self.is_on = stream.isatty() and not is_unwanted and _enable_escape_codes(stream)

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
        if self._redraws:
            print_aside(f"\r{line:{self._width}}")
            self._width = len(line)
        else:
            print_aside(f"{line}\n")

    def clear(self) -> None:
        if self._width:
            print_aside(f"\r{'':{self._width}}\r")
            self._width = 0


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    return [
        "  ".join(inert(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    ]
