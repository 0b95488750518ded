"""Guessing the name that was meant."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice

_MOST_CANDIDATES = 20_000
# Among more names than this, only the neighbours are compared, so that many slips among many names stay cheap.
_MOST_COMPARED, _NEIGHBOURS = 128, 6


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is most likely a slip for. A shared namespace, as in `user.`, counts for nothing."""
    wanted = name[:100].lower()
    best, best_score = None, 0.74
    for candidate in _worth_comparing(wanted, tuple(islice(candidates, _MOST_CANDIDATES))):
        ours, theirs = wanted, candidate[:100].lower()
        if ours == theirs and candidate != name:
            return candidate
        if ours.rpartition(".")[0] == theirs.rpartition(".")[0]:
            ours, theirs = ours.rpartition(".")[2], theirs.rpartition(".")[2]
        score = _likeness(ours, theirs, best_score)
        if score > best_score and candidate != name:
            best, best_score = candidate, score
    return best


def _worth_comparing(wanted: str, names: tuple[str, ...]) -> Sequence[str]:
    """A slip leaves the start or the end of a name as it was, so the name is near it in one of two orders."""
    if len(names) <= _MOST_COMPARED:
        return names
    near: set[int] = set()
    for order, spelling in zip(_orders(names), (wanted, wanted[::-1]), strict=True):
        at = bisect_left(order, (spelling, 0))
        near.update(position for _, position in order[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS])
    return [names[position] for position in sorted(near)]


@lru_cache(maxsize=8)
def _orders(names: tuple[str, ...]) -> tuple[list[tuple[str, int]], ...]:
    """The names with their positions, sorted as read forwards and as read backwards."""
    return tuple(sorted((name.lower()[::step], position) for position, name in enumerate(names)) for step in (1, -1))


def _likeness(ours: str, theirs: str, to_beat: float) -> float:
    shorter, longer = sorted((ours, theirs), key=len)
    is_part = len(shorter) >= 4 and (longer.startswith(shorter) or longer.endswith(f".{shorter}"))
    floor = 0.75 if is_part or (len(ours) > 1 and sorted(ours) == sorted(theirs)) else 0.0
    shared = min(len(shorter), sum(character in longer for character in shorter))
    if 2 * shared <= to_beat * (len(ours) + len(theirs)):
        return floor
    return max(floor, SequenceMatcher(None, ours, theirs, False).ratio())
