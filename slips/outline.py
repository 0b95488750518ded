"""A file as nested keys with offsets, with no schema bound to it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from abl_lsp.syntax.source import Chunk, Source
from abl_lsp.syntax.tree import Node, build_tree
from abl_lsp.text import File, Text

ITEM = "-"
_NAME = re.compile(r"[A-Za-z_][\w.]*")


class Stretch(NamedTuple):
    """Some of a file's text, and the offset at which it stands."""

    path: str
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, start: int, end: int | None = None) -> Stretch:
        return Stretch(self.path, self.start + start, self.text[start:end])

    def find(self, pattern: str | re.Pattern[str]) -> list[Stretch]:
        """Each match: its last group, if it has one."""
        return [self.part(*match.span(match.lastindex or 0)) for match in re.finditer(pattern, self.text)]

    def names(self) -> list[Stretch]:
        return self.find(_NAME)

    def as_source(self) -> Source:
        """For the parsers. The column of a slice of its first line is an offset into this stretch."""
        return Source(Chunk(File(self.path, Text()), (self.text,), 1), 0, 0, self.text.replace("\n", " "))

    def at(self, source: Source) -> Stretch:
        """Where a slice of `as_source()` stands."""
        return self.part(source.column, source.column + len(source.text))


@dataclass(eq=False)
class Key:
    """A `key: value` line, a line with no key, or a list item, whose first child stands on the dash's line."""

    written: Stretch
    value: Stretch
    # Whole lines: its own, and those of all that is below it.
    lines: Stretch
    parent: Key | None = None
    children: list[Key] = field(default_factory=list)

    @property
    def name(self) -> str:
        """In upper case; `ITEM` for an item; empty where there is no key."""
        return self.written.text.upper()

    @property
    def first_line(self) -> Stretch:
        return self.lines.part(0, self.lines.text.find("\n") + 1)

    @property
    def trail(self) -> tuple[str, ...]:
        """The names from its section down to itself."""
        return (*self.parent.trail, self.name) if self.parent else ()

    @property
    def label(self) -> Stretch:
        """What a declaration declares, whether it is written `x:`, `- x`, `- x: required` or `- NAME: x`."""
        head = self.children[0] if self.name == ITEM and self.children else self
        is_in_value = not head.name or (head is not self and head.name in ("NAME", "PATH"))
        return head.value if is_in_value else head.written

    def under(self, *names: str) -> bool:
        return self.parent is not None and self.parent.name in names

    def child(self, *names: str) -> Key | None:
        return next((child for child in self.children if child.name in names), None)

    def get(self, *names: str) -> str:
        """A child's value without its quotes; empty if there is no such child."""
        child = self.child(*names)
        return child.value.text.strip('"') if child else ""

    def below(self, *names: str) -> list[Key]:
        """The children of each child that has one of these names."""
        return [key for child in self.children if child.name in names for key in child.children]

    def walk(self) -> Iterator[Key]:
        for child in self.children:
            yield child
            yield from child.walk()

    def listed(self) -> list[Stretch]:
        """The names in its list, inline or below."""
        items = [item.label for item in self.children if item.name == ITEM]
        return self.value.names() + [item for item in items if _NAME.fullmatch(item.text)]


def outline(path: str, text: str) -> Key:
    """The root, whose children are the sections. The text ends in a line feed."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    whole = Stretch(path, 0, text)

    def convert(node: Node, parent: Key) -> Key:
        head, value = starts[node.row] + node.column, starts[node.source.row] + node.source.column
        key = Key(
            written=whole.part(head, head + len(ITEM if node.is_item else node.key)),
            value=whole.part(value, value + len(node.source.text)),
            lines=whole.part(starts[node.row], starts[node.end_row + 1]),
            parent=parent,
        )
        key.children = [convert(child, key) for child in node.children]
        return key

    root = Key(whole.part(0, 0), whole.part(0, 0), whole)
    for node in build_tree(Chunk(File(path, Text()), tuple(lines), 2)).roots:
        is_step_at_margin = node.key.islower() and root.children and root.children[-1].name == "FLOW"
        parent = root.children[-1] if is_step_at_margin else root
        parent.children.append(convert(node, parent))
    return root
