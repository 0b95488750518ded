"""Guessing the name that was meant.

`nearest` serves a name that is known to be wrong, and is generous. `slip` and `slips_for` are strict, since where any
name may be valid the likeness is all the evidence that there is.
"""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from enum import IntEnum, auto
from functools import lru_cache
from itertools import chain, islice, product
from typing import NamedTuple

_MOST_CANDIDATES = 20_000
# Among more names than this, only the neighbours are compared, so that many slips among many names stay cheap.
_MOST_COMPARED, _NEIGHBOURS = 128, 6
_MOST_MENDED, _MOST_REMEMBERED = 8, 1024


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
    return names if len(names) <= _MOST_COMPARED else _lexicon(frozenset(names)).neighbours(wanted)


def nearby(name: str, names: frozenset[str]) -> Collection[str]:
    """All of a few names, or those of many that `nearest` would compare with this one."""
    return names if len(names) <= _MOST_COMPARED else _lexicon(names).neighbours(name)


def _likeness(ours: str, theirs: str, to_beat: float) -> float:
    shorter, longer = (ours, theirs) if len(ours) <= len(theirs) else (theirs, ours)
    is_part = len(shorter) >= 4 and (longer.startswith(shorter) or longer.endswith(f".{shorter}"))
    floor = 0.75 if is_part or (len(ours) == len(theirs) > 1 and sorted(ours) == sorted(theirs)) else 0.0
    shared = sum(map(longer.__contains__, shorter))
    if 2 * shared <= to_beat * (len(ours) + len(theirs)):
        return floor
    # As while a name is being typed. The matcher would find the same, slowly.
    if shorter in longer:
        return max(floor, 2 * len(shorter) / (len(ours) + len(theirs)))
    return max(floor, _ratio(ours, theirs))


@lru_cache(maxsize=512)
def _ratio(ours: str, theirs: str) -> float:
    """Remembered, since a wrong name meets the same candidates at each keystroke."""
    return SequenceMatcher(None, ours, theirs, False).ratio()


class Slip(IntEnum):
    """How a name differs from the one that may be meant, the strongest evidence first."""

    CASE = auto()
    # A letter added, dropped or changed, or two letters swapped.
    TYPO = auto()
    # camelCase against snake_case.
    STYLE = auto()
    PLURAL = auto()


class NearMiss(NamedTuple):
    slip: Slip
    name: str


def slip(written: str, meant: str) -> Slip | None:
    """None if they are equal, far apart, or siblings such as `line1` and `line2`. Paths differ in their last part."""
    (our_parent, _, ours), (their_parent, _, theirs) = written.rpartition("."), meant.rpartition(".")
    if ours == theirs or our_parent != their_parent or ours.startswith("_") != theirs.startswith("_"):
        return None
    if ours.lower() == theirs.lower():
        return Slip.CASE
    if _letters(ours) == _letters(theirs):
        return Slip.STYLE if _digits(ours) == _digits(theirs) else None
    shorter, longer = sorted((ours.lower(), theirs.lower()), key=len)
    if len(longer) < 3 or not _is_one_edit_apart(shorter, longer) or _digits(ours) != _digits(theirs):
        return None
    return Slip.PLURAL if longer == f"{shorter}s" and not shorter.endswith("s") else Slip.TYPO


def _letters(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _digits(name: str) -> list[str]:
    return "".join(character if character.isdigit() else " " for character in name).split()


def _is_one_edit_apart(shorter: str, longer: str) -> bool:
    at = 0
    while at < len(shorter) and shorter[at] == longer[at]:
        at += 1
    if len(shorter) != len(longer):
        return shorter[at:] == longer[at + 1 :]
    if shorter[at + 1 :] != longer[at + 1 :]:
        return shorter[at : at + 2] == longer[at : at + 2][::-1] and shorter[at + 2 :] == longer[at + 2 :]
    # `date` and `rate` are two words, and `plan_a` and `plan_b` two things.
    is_other_word = at == 0 and len(shorter) <= 4
    is_label = shorter[at - 1 : at] in ("", "_") and shorter[at + 1 : at + 2] in ("", "_")
    return not is_other_word and not is_label


def is_plainer(name: str, rival: str) -> bool:
    """It has fewer capitals. Where nothing else tells which of two spellings is the slip, that one is right."""
    return sum(map(str.isupper, name)) < sum(map(str.isupper, rival))


def slips_for(written: str, names: frozenset[str]) -> tuple[NearMiss, ...]:
    """The names that `written` may be a slip for, the likeliest first."""
    return _lexicon(names).slips_for(written) if names else ()


def meant_by(written: str, names: Iterable[str]) -> str | None:
    """The likeliest of a few names that `written` is a slip for."""
    found = sorted(NearMiss(kind, name) for name in names if (kind := slip(written, name)))
    return found[0].name if found else None


# Each name behind its letters, sorted.
_Order = list[tuple[str, str]]


class _Lexicon:
    """A slip leaves the first or the last half of a name as it was, so it is found by bisecting one of two orders."""

    def __init__(self, names: frozenset[str], forwards: _Order, backwards: _Order) -> None:
        self.names = names
        self._orders = ((forwards, 1), (backwards, -1))
        self._found: dict[str, tuple[NearMiss, ...]] = {}

    def mended(self, names: frozenset[str], changes: frozenset[str]) -> _Lexicon:
        """The lexicon of names that differ from its own by these."""
        orders = [(list(order), step) for order, step in self._orders]
        for name, (order, step) in product(changes, orders):
            row = (_letters(name)[::step], name)
            if name in names:
                insort(order, row)
            else:
                del order[bisect_left(order, row)]
        return _Lexicon(names, *(order for order, _ in orders))

    def neighbours(self, written: str) -> list[str]:
        """The few names that start or end most like this one."""
        rows = (_around(order, _letters(written)[::step], _NEIGHBOURS) for order, step in self._orders)
        return sorted({name for _, name in chain.from_iterable(rows)})

    def slips_for(self, written: str) -> tuple[NearMiss, ...]:
        if written not in self._found:
            if len(self._found) >= _MOST_REMEMBERED:
                self._found.clear()
            alike = {name for order, step in self._orders for name in _nearly(order, _letters(written)[::step])}
            found = (NearMiss(kind, name) for name in alike if (kind := slip(written, name)))
            self._found[written] = tuple(sorted(found))
        return self._found[written]


def _around(order: _Order, letters: str, count: int) -> _Order:
    at = bisect_left(order, (letters, ""))
    return order[max(at - count, 0) : at + count]


def _nearly(order: _Order, letters: str) -> Iterator[str]:
    """The names that start with the first half of these letters, and may be one edit away in the second."""
    half = max(len(letters) - 1, 0) // 2
    # An edit touches two letters at most, so it spares one side of the middle of that half.
    middle = (half + len(letters)) // 2
    start, longer_start, end = letters[:half], letters[:middle], letters[middle + 1 :]
    for other, name in _around(order, letters, _MOST_COMPARED):
        is_alike = other.startswith(longer_start) or (other.startswith(start) and other.endswith(end))
        if is_alike and abs(len(other) - len(letters)) < 2:
            yield name


_recent: deque[_Lexicon] = deque(maxlen=16)


@lru_cache(maxsize=16)
def _lexicon(names: frozenset[str]) -> _Lexicon:
    """A keystroke changes a name or two of many, so a recent lexicon is mended where there is one that is close."""
    lexicon = _mended_from_recent(names)
    if lexicon is None:
        forwards = sorted((_letters(name), name) for name in names)
        lexicon = _Lexicon(names, forwards, sorted((letters[::-1], name) for letters, name in forwards))
    _recent.appendleft(lexicon)
    return lexicon


def _mended_from_recent(names: frozenset[str]) -> _Lexicon | None:
    for old in _recent:
        if abs(len(old.names) - len(names)) <= _MOST_MENDED and len(changes := old.names ^ names) <= _MOST_MENDED:
            return old.mended(names, changes)
    return None
