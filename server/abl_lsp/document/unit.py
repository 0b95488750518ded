"""A unit: one agent, profile or tool library of a document, and what is worked out from its entries.

Whatever is `@derived` from a unit is remembered with the topics that it asked for: tags, kinds of name and sections.
An edit forgets only what asked for a topic of the entries that changed. So a derived value must not hold an absolute
line number: it holds nodes and places, which move with their entry.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator
from functools import wraps
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar, cast

from abl_lsp.document.entry import Entry, Occurrence
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place, Source
from abl_lsp.syntax.tree import Node
from abl_lsp.text import File, common_ends

T = TypeVar("T")
Topic = tuple[str, Hashable]
_ANYTHING, _UNREAD = ("anything", ""), ("unread", "")


class Section(NamedTuple):
    head: Node
    # The head's own children, or those of the entries below it.
    children: list[Node]

    @property
    def end_line(self) -> int:
        return max([self.head.end_line, *(child.end_line for child in self.children[-1:])])


class Unit:
    def __init__(self, file: File, number: int, owner: Owner, is_opaque: bool, may_hide_abl: bool) -> None:
        self.file = file
        # Its position among the file's units.
        self.number = number
        self.owner = owner
        # YAML, or a file that could not be read: others may rely on its name and on nothing else.
        self.is_opaque = is_opaque
        # Its file was refused, so it may have agents, routes or names that nobody has seen.
        self.may_hide_abl = may_hide_abl
        self.entries: list[Entry] = []
        self._memory: dict[Hashable, tuple[Any, set[Topic]]] = {}
        self._gathered: dict[Topic, list[Any]] = {}
        self._asking: list[set[Topic]] = []

    def replace_entries(self, entries: list[Entry]) -> None:
        old, self.entries = self.entries, entries
        if not self._memory and not self._gathered:
            return
        start, kept = common_ends(old, entries)
        gone, come = old[start : len(old) - kept], entries[start : len(entries) - kept]
        topics = {topic for entry in gone + come for topic in _topics(entry)}
        self._memory = {key: memo for key, memo in self._memory.items() if memo[1].isdisjoint(topics)}
        first_line, replaced = entries[start].line if start < len(entries) else math.inf, set(gone)

        def is_past_the_start(found: Node | Occurrence) -> bool:
            entry = found.chunk if isinstance(found, Node) else found.place.chunk
            return entry in replaced or entry.line >= first_line

        # Mended in place: gathering a list anew would touch every entry of a long flow.
        for topic in topics & self._gathered.keys():
            gathered = self._gathered[topic]
            at = bisect_left(gathered, True, key=is_past_the_start)
            gathered[at : at + len(_joined(gone, *topic))] = _joined(come, *topic)

    def remember(self, key: Hashable, compute: Callable[[], T], topic: Topic | None = None) -> T:
        if key not in self._memory:
            self._asking.append({topic} if topic else set())
            try:
                self._memory[key] = compute(), self._asking[-1]
            finally:
                self._asking.pop()
        value: T
        value, topics = self._memory[key]
        if self._asking:
            self._asking[-1] |= topics
        return value

    def _gather(self, table: str, key: Hashable) -> list[Any]:
        topic = table, key
        if topic not in self._gathered:
            self._gathered[topic] = _joined(self.entries, table, key)
        if self._asking:
            self._asking[-1].add(topic)
        return self._gathered[topic]

    def nodes(self, tag: Tag) -> list[Node]:
        """The nodes whose schema row has this tag, in the order of the text."""
        return self._gather("tagged", tag)

    def entries_with(self, tag: Tag) -> list[Entry]:
        """The entries that hold such nodes, for asking a `@per_entry` function of each."""
        return cast("list[Entry]", list(dict.fromkeys(map(attrgetter("chunk"), self.nodes(tag)))))

    def occurrences(self, kind: Kind) -> list[Occurrence]:
        return self._gather("occurrences", kind)

    def selection(self, name: Kind | Literal["writes", "prefixed"]) -> list[Occurrence]:
        """The declarations of a kind of name, or the variables that are written, or those that have a prefix."""
        return self._gather("selections", name)

    def declared(self, kind: Kind) -> dict[str, Occurrence]:
        """The first declaration of each name."""

        def first_of_each() -> dict[str, Occurrence]:
            found: dict[str, Occurrence] = {}
            for use in self.selection(kind):
                found.setdefault(use.name, use)
            return found

        return self.remember(("declared", kind), first_of_each)

    def sections(self, name: str) -> list[Section]:
        topic = ("section", name)
        return self.remember(topic, lambda: self._sections(name), topic)

    def section(self, name: str) -> Section | None:
        return next(iter(self.sections(name)), None)

    def all_sections(self) -> list[Section]:
        return self.remember("all sections", lambda: self._sections(None), _ANYTHING)

    def _sections(self, name: str | None) -> list[Section]:
        found: list[Section] = []
        for entry in self.entries:
            if entry.section is None or name not in (None, entry.section.name):
                continue
            if entry.is_child:
                found[-1].children.extend(entry.root.children)
            else:
                head = entry.root.children[0]
                found.append(Section(head, list(head.children)))
        return found

    def unread(self) -> list[tuple[str, Source]]:
        """Text that could not be understood, each with the name of its section, if that is known."""
        return self.remember(
            "unread", lambda: [(e.section_name, text) for e in self.entries for text in e.unread], _UNREAD
        )

    @property
    def header(self) -> Node | None:
        return next(iter(self.nodes(Tag.HEADER)), None)

    @property
    def name(self) -> str:
        return self.header.value if self.header else ""

    @property
    def place(self) -> Place:
        """Its name in the header, or else its start."""
        return self.header.value_place if self.header else Place(self.entries[0], 0, 0, 0, 0)

    @property
    def is_supervisor(self) -> bool:
        return self.header is not None and self.header.name == "SUPERVISOR"


def _joined(entries: list[Entry], table: str, key: Hashable) -> list[Any]:
    """The lists under one key of one of the entries' tables, joined without a loop in Python."""
    return list(chain.from_iterable(filter(None, map(dict.get, map(attrgetter(table), entries), repeat(key)))))


def _topics(entry: Entry) -> Iterator[Topic]:
    yield from (_ANYTHING, ("section", entry.section_name))
    for table in ("tagged", "occurrences", "selections"):
        yield from ((table, key) for key in getattr(entry, table))
    if entry.unread:
        yield _UNREAD


def derived(function: Callable[[Unit], T]) -> Callable[[Unit], T]:
    """Remember the result until an edit touches something that the function asked the unit for."""

    @wraps(function)
    def remembered(unit: Unit) -> T:
        return unit.remember(function, lambda: function(unit))

    return remembered
