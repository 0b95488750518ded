"""Guessing the name that was meant."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import islice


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
