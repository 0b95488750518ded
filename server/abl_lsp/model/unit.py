"""A unit: one agent, profile or tool library of a document, and what is worked out from its entries.

Whatever is `@derived` from a unit is remembered with the topics that it asked for: tags, kinds of name and sections.
An edit forgets only what asked for a topic of the entries that changed. So a derived value must not hold an absolute
line number: it holds nodes and places, which move with their entry.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import wraps
from typing import Any, NamedTuple, TypeVar

from abl_lsp.model.entry import Entry, Occurrence
from abl_lsp.schema.values import Kind, Role
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.tree import Node
from abl_lsp.text import File

T = TypeVar("T")


class Section(NamedTuple):
    head: Node
    # The head's own children, or those of the entries below it.
    children: list[Node]

    @property
    def end_line(self) -> int:
        return max([self.head.end_line, *(child.end_line for child in self.children[-1:])])


class Unit:
    def __init__(self, file: File, owner: Owner, is_opaque: bool) -> None:
        self.file = file
        self.owner = owner
        # YAML, or a file that could not be read: others may rely on its name and on nothing else.
        self.is_opaque = is_opaque
        self.entries: list[Entry] = []
        self._memory: dict[Hashable, tuple[Any, set[Hashable]]] = {}
        self._asking: list[set[Hashable]] = []

    def replace_entries(self, entries: list[Entry]) -> None:
        old, start = self.entries, 0
        shortest = min(len(old), len(entries))
        while start < shortest and old[start] is entries[start]:
            start += 1
        kept = 0
        while kept < shortest - start and old[-1 - kept] is entries[-1 - kept]:
            kept += 1
        self.entries = entries
        if self._memory:
            changed = old[start : len(old) - kept] + entries[start : len(entries) - kept]
            topics = {topic for entry in changed for topic in _topics(entry)}
            self._memory = {key: memo for key, memo in self._memory.items() if memo[1].isdisjoint(topics)}

    def remember(self, key: Hashable, compute: Callable[[], T], topic: Hashable = None) -> T:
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

    def nodes(self, tag: str) -> list[Node]:
        """The nodes whose schema row has this tag, in the order of the text."""
        topic = ("tag", tag)
        return self.remember(topic, lambda: [n for e in self.entries if tag in e.tagged for n in e.tagged[tag]], topic)

    def occurrences(self, kind: Kind) -> list[Occurrence]:
        topic = ("kind", kind)
        return self.remember(topic, lambda: [o for e in self.entries for o in e.occurrences.get(kind, ())], topic)

    def declared(self, kind: Kind) -> dict[str, Occurrence]:
        """The first declaration of each name."""

        def first_of_each() -> dict[str, Occurrence]:
            found: dict[str, Occurrence] = {}
            for use in self.occurrences(kind):
                if use.role is Role.DECLARE:
                    found.setdefault(use.name, use)
            return found

        return self.remember(("declared", kind), first_of_each)

    def sections(self, name: str) -> list[Section]:
        topic = ("section", name)
        return self.remember(topic, lambda: self._sections(name), topic)

    def section(self, name: str) -> Section | None:
        return next(iter(self.sections(name)), None)

    def all_sections(self) -> list[Section]:
        return self.remember("all sections", lambda: self._sections(None), "anything")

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
            "unread", lambda: [(e.section_name, text) for e in self.entries for text in e.unread], "unread"
        )

    @property
    def header(self) -> Node | None:
        return next(iter(self.nodes("header")), None)

    @property
    def name(self) -> str:
        return self.header.value if self.header else ""

    @property
    def is_supervisor(self) -> bool:
        return self.header is not None and self.header.name == "SUPERVISOR"


def _topics(entry: Entry) -> Iterator[Hashable]:
    yield from ("anything", ("section", entry.section_name))
    yield from (("tag", tag) for tag in entry.tagged)
    yield from (("kind", kind) for kind in entry.occurrences)
    if entry.unread:
        yield "unread"


def derived(function: Callable[[Unit], T]) -> Callable[[Unit], T]:
    """Remember the result until an edit touches something that the function asked the unit for."""

    @wraps(function)
    def remembered(unit: Unit) -> T:
        return unit.remember(function, lambda: function(unit))

    return remembered
