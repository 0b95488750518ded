"""Phrases that many messages share, and guessing the name that was meant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import islice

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


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is most likely a slip for. A shared namespace, as in `user.`, counts for nothing."""
    wanted = name[:100].lower()
    best, best_score = None, 0.74
    # Bounded, so that a file with thousands of wrong names among thousands of right ones stays linear.
    for candidate in islice(candidates, 600):
        ours, theirs = wanted, candidate[:100].lower()
        if ours == theirs and candidate != name:
            return candidate
        if ours.rpartition(".")[0] == theirs.rpartition(".")[0]:
            ours, theirs = ours.rpartition(".")[2], theirs.rpartition(".")[2]
        score = _likeness(ours, theirs, best_score)
        if score > best_score and candidate != name:
            best, best_score = candidate, score
    return best


def _likeness(ours: str, theirs: str, to_beat: float) -> float:
    shorter, longer = sorted((ours, theirs), key=len)
    is_part = len(shorter) >= 4 and (longer.startswith(shorter) or longer.endswith(f".{shorter}"))
    floor = 0.75 if is_part or (len(ours) > 1 and sorted(ours) == sorted(theirs)) else 0.0
    shared = min(len(shorter), sum(character in longer for character in shorter))
    if 2 * shared <= to_beat * (len(ours) + len(theirs)):
        return floor
    return max(floor, SequenceMatcher(None, ours, theirs, False).ratio())


def did_you_mean(guess: str | None) -> str:
    """A sentence to append to a message, with its leading space."""
    return f" Did you mean {quote(guess)}?" if guess else ""


def change_to(place: Place, guess: str | None, *, safe: bool = False) -> Fixes:
    def fixes() -> Iterator[Fix]:
        if guess:
            yield Fix(f"Change to {quote(guess)}", [replace(place, guess)], safe, preferred=True)

    return fixes
