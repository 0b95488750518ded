"""Whether text is half typed. What is absent from a broken line proves nothing, and that line has its own finding."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.keys import Key, fold
from abl_lsp.spelling import nearest
from abl_lsp.syntax.expressions import landmarks
from abl_lsp.syntax.peg import brackets
from abl_lsp.syntax.tree import Node

_WORD = re.compile(r"\w[\w.]*")


class Presence(Enum):
    PRESENT = auto()
    ABSENT = auto()
    UNKNOWN = auto()


def is_half_typed(node: Node) -> bool:
    """Its own line is unfinished: it has no row, its key has no colon, or its value leaves a quote or bracket open."""
    if node.spec is None or _needs_a_colon(node, node.spec):
        return True
    opening = "" if node.block else node.source.text[:1]
    if opening in ('"', "'"):
        return not node.source.is_quoted and (not node.expressions or _leaves_a_quote_open(node.source.text))
    return opening in ("[", "{") and brackets(node.source.text)[0] > 0


def _leaves_a_quote_open(text: str) -> bool:
    return any(mark.rule == "open_quote" and mark.start == 0 for mark in landmarks(text))


def _needs_a_colon(node: Node, row: Key) -> bool:
    # `- city` says all that it must, but not an item that is nothing without the keys below it.
    stands_alone = row.bare or (node.is_item and (row.value is not None or not row.keys))
    return bool(node.key) and not node.has_colon and not stands_alone


def is_whole(node: Node) -> bool:
    """Neither its own line nor one directly below it is half typed, so it holds what it is meant to hold."""
    return not is_half_typed(node) and not any(map(is_half_typed, node.children))


def is_left_empty(node: Node) -> bool:
    """Its line is finished, and it has no keys or items, on that line or below."""
    return not node.children and not is_half_typed(node)


def finished(holder: Node, *keys: str) -> Node | None:
    """The child with one of these keys, unless it is half typed."""
    child = holder.child(*keys)
    return None if child is None or is_half_typed(child) else child


def presence(holder: Node, *keys: str) -> Presence:
    """Whether a node has one of these keys. It is unknown if a misspelt or half-typed line may be meant as one."""
    child = holder.child(*keys)
    if child is not None:
        return Presence.UNKNOWN if is_half_typed(child) else Presence.PRESENT
    doubtful = (child for child in holder.children if not (child.name and child.has_colon))
    may_be_meant = any(_may_be(child.key or child.source.text, _spellings(holder, keys)) for child in doubtful)
    return Presence.UNKNOWN if may_be_meant else Presence.ABSENT


def lacks(holder: Node, *keys: str) -> bool:
    """It is certain that the node has none of these keys."""
    return presence(holder, *keys) is Presence.ABSENT


def omits(holder: Node, *keys: str) -> bool:
    """As `lacks`, and the holder's own line is finished, so that the key is due."""
    return not is_half_typed(holder) and lacks(holder, *keys)


def section_presence(unit: Unit, *names: str) -> Presence:
    """Whether a unit has one of these sections. It is unknown if a line that was not understood may be meant as one."""
    if any(map(unit.has_section, names)):
        return Presence.PRESENT
    return Presence.UNKNOWN if any(_may_be(source.text, names) for _, source in unit.unread()) else Presence.ABSENT


def lacks_section(unit: Unit, *names: str) -> bool:
    """It is certain that the unit has none of these sections."""
    return section_presence(unit, *names) is Presence.ABSENT


def _spellings(holder: Node, keys: tuple[str, ...]) -> tuple[str, ...]:
    rows = (holder.spec.find(key) for key in keys if holder.spec)
    return (*keys, *(alias for row in rows if row for alias in row.aliases))


def _may_be(line: str, keys: tuple[str, ...]) -> bool:
    word = fold(line[:60].partition(":")[0].strip())
    wanted = [fold(key) for key in keys]
    is_part = any(key.startswith(word) or word.startswith(key) for key in wanted)
    return word != "" and (is_part or nearest(word, wanted) is not None)


def is_read_whole(unit: Unit, *sections: str) -> bool:
    """Every line of these sections, and of unknown ones, was understood. No section means all of them."""
    return not any(_is_among(section, sections) for section, _ in unit.unread())


def _is_among(section: str, sections: tuple[str, ...]) -> bool:
    return not sections or not section or section in sections


class UnreadWords(NamedTuple):
    """The words of a unit's broken and unknown lines, each with the name of its section."""

    words: frozenset[tuple[str, str]]
    sections: frozenset[str]
    # Lines of one or two letters. As words these would prove nothing, but alone they start a name.
    stubs: frozenset[tuple[str, str]]

    def may_name(self, name: str, *sections: str) -> bool:
        lengths = range(min(3, len(name)), min(len(name), 200) + 1)
        within = [section for section in self.sections if _is_among(section, sections)]
        if any(name.startswith(stub) for section, stub in self.stubs if section in within):
            return True
        return any((section, name[:length]) in self.words for section in within for length in lengths)


@derived
def unread_words(unit: Unit) -> UnreadWords:
    words = frozenset((section, word) for section, source in unit.unread() for word in _WORD.findall(source.text))
    stubs = frozenset((section, source.text) for section, source in unit.unread() if 0 < len(source.text) < 3)
    return UnreadWords(words, frozenset(section for section, _ in words), stubs)


def may_name(unit: Unit, name: str, *sections: str) -> bool:
    """Whether a broken or unknown line may be about this name. A half-typed name counts.

    `sections` are where to look, besides unknown ones; none means everywhere.
    """
    return unread_words(unit).may_name(name, *sections)
