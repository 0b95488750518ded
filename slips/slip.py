"""A slip: its edits to one file, and the lines on which a finding counts as being about it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

from slips.outline import Stretch
from slips.sample import Sample

# A misspelling that is one of these would be read as something else.
_RESERVED = frozenset(
    """true false null undefined and or not in is set if else contains matches input intent user session env config
    now result error item value add sub mul div min max abs size has""".split()
)


class Kind(Enum):
    """The base of each topic's kinds. A value is the kind's row in the table."""


class Change(NamedTuple):
    old: Stretch
    new: str


class Slip(NamedTuple):
    kind: Kind
    # In the order of the text.
    changes: Sequence[Change]
    # What else a finding about it may underline, in the text as it was. The changed lines always count.
    about: Sequence[Stretch] = ()

    @property
    def path(self) -> str:
        return self.changes[0].old.path

    def applied_to(self, text: str) -> str:
        for old, new in reversed(self.changes):
            text = text[: old.start] + new + text[old.end :]
        return text

    def moved(self, path: str, offset: int) -> int:
        """Where an offset into a file stands after the slip."""
        changes = self.changes if path == self.path else ()
        before = [(old, new) for old, new in changes if old.end <= offset]
        inside = [offset - old.start for old, _ in changes if old.start < offset < old.end]
        return offset + sum(len(new) - len(old.text) for old, new in before) - sum(inside)

    def describe(self) -> str:
        old, new = self.changes[0]
        if old.text and new:
            return f"{_brief(old.text)} became {_brief(new)}"
        return f"{_brief(new)} was added" if new else f"{_brief(old.text)} was deleted"


def _brief(text: str) -> str:
    words = " ".join(text.split())
    return repr(words if len(words) <= 60 else words[:57] + "...")


def replaced(kind: Kind, old: Stretch, new: str, about: Iterable[Stretch] = ()) -> Slip:
    return Slip(kind, [Change(old, new)], list(about))


def added(kind: Kind, after: Stretch, new: str, about: Iterable[Stretch] = ()) -> Slip:
    return replaced(kind, after.part(len(after.text)), new, about)


def removed(kind: Kind, stretches: Iterable[Stretch], about: Iterable[Stretch]) -> Slip:
    return Slip(kind, [Change(old, "") for old in sorted(stretches)], list(about))


class Typist:
    """Misspells words. The seed and the place choose how, so that a new kind leaves the other slips as they were."""

    def __init__(self, sample: Sample, seed: int) -> None:
        self._taken = sample.words
        self._seed = seed

    def misspell(
        self, kind: Kind, name: Stretch, about: Iterable[Stretch] = (), *, case_matters: bool = True
    ) -> Iterator[Slip]:
        """One slip in the name's last segment; none if every misspelling is a real name."""
        word = name.part(name.text.rfind(".") + 1)
        if len(word.text) < 2:
            return
        random = Random(f"{self._seed} {word.path} {word.start}")
        forms = _wrong_letters(word.text, random) + (_wrong_cases(word.text) if case_matters else [])
        if wrong := [form for form in forms if self._is_no_name(form)]:
            yield replaced(kind, word, random.choice(wrong), about)

    def _is_no_name(self, form: str) -> bool:
        return form not in self._taken and form.lower() not in _RESERVED and form.isidentifier()


def _wrong_letters(word: str, random: Random) -> list[str]:
    """With a letter dropped, doubled, swapped with the next, and replaced."""
    at = random.randrange(len(word))
    pair = min(at, len(word) - 2)
    letter = random.choice(ascii_lowercase.replace(word[at].lower(), ""))
    return [
        word[:at] + word[at + 1 :],
        word[:at] + word[at] + word[at:],
        word[:pair] + word[pair + 1] + word[pair] + word[pair + 2 :],
        word[:at] + (letter.upper() if word.isupper() else letter) + word[at + 1 :],
    ]


def _wrong_cases(word: str) -> list[str]:
    """In the wrong case, and in camelCase."""
    camel = re.sub(r"_([a-z])", lambda match: match[1].upper(), word.lower())
    return [word.capitalize() if word.islower() else word.lower(), camel]
