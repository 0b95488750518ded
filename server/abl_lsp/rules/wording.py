"""Phrases that many messages share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from abl_lsp.rules.edits import replace
from abl_lsp.rules.findings import Fix, Fixes
from abl_lsp.syntax.source import Place

# Guessing is the costly part, and a file with more unknown names than this has some other problem.
MOST_GUESSES = 20


def quote(text: str) -> str:
    """Text from a file, cut to one short line."""
    line = text.partition("\n")[0]
    return f"'{line}'" if len(text) <= 80 and line == text else f"'{line[:77]}...'"


def series(words: Iterable[str], last: str = "or", most: int = 16) -> str:
    """`a, b or c`."""
    listed = list(words)
    if len(listed) > most:
        listed[most - 1 :] = [f"{len(listed) - most + 1} more"]
    return f" {last} ".join(filter(None, (", ".join(listed[:-1]), *listed[-1:])))


def did_you_mean(guess: str | None) -> str:
    """A sentence to append to a message, with its leading space."""
    return f" Did you mean {quote(guess)}?" if guess else ""


def change_to(place: Place, guess: str | None, *, safe: bool = False) -> Fixes:
    def fixes() -> Iterator[Fix]:
        if guess:
            yield Fix(f"Change to {quote(guess)}", [replace(place, guess)], safe, preferred=True)

    return fixes


def rename_to(declared_name: Place, name: str | None) -> Fixes:
    """As `change_to`, for a name that other lines or files may use."""
    return lambda: (
        [Fix(f"Rename to {quote(name)}", [replace(declared_name, name)], preferred=True, renames=True)] if name else []
    )
