"""Typing: a name is cut back and typed again, so each keystroke gives a text that is new and a name that is wrong."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

# Each pattern's group is the end of a name, which is what gets typed.
NAMES = {
    "step": r"^    THEN: \w+_(details)",
    "grant": r"- path: \S+_(reference)",
    "MEMORY": r"- PATH: \S+_(reference)",
}
# There is nothing to offer for a name that is being declared.
CHOICES = {**NAMES, "MEMORY": r"SCOPE: e(xecution_tree)"}


class Keystroke(NamedTuple):
    line: int
    start: int
    end: int
    text: str
    # False for the edit that puts the name right: a server has seen that text before.
    is_new: bool = True

    @property
    def cursor(self) -> dict[str, int]:
        return {"line": self.line, "character": self.start + len(self.text)}


def typing(text: str, pattern: str, presses: int) -> Iterator[Keystroke]:
    """So many new texts, and between them the edits that leave the document as it was."""
    sites = [(line, found) for line, content in enumerate(text.split("\n")) if (found := re.search(pattern, content))]
    middle = len(sites) // 2
    for lap in count():
        for line, found in sites[middle:] + sites[:middle]:
            start, end = found.span(1)
            # After the first lap a stray number keeps the texts new.
            letters = [f"{lap or ''}{found[1][0]}", *found[1][1:-1]][:presses]
            for letter in letters:
                yield Keystroke(line, start, end, letter)
                start = end = start + len(letter)
            yield Keystroke(line, found.start(1), end, found[1], is_new=False)
            presses -= len(letters)
            if not presses:
                return
