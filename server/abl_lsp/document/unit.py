"""A unit: one agent, profile or tool library of a document, and what is worked out from its entries.

Whatever is `@derived` from a unit is remembered with the topics that it asked for: tags, kinds of name and sections.
An edit forgets only what asked for a topic of the entries that changed. So a derived value must not hold an absolute
line number: it holds nodes and places, which move with their entry.

A `@digest` is a finer topic: a few values from each entry. It changes only if an edited entry's values do, so a query
that asks for digests alone outlives most keystrokes.

The lists that a unit hands out are its own: do not change one, and do not keep one past an edit, which mends it in
place. A derived value may hold one, since the edit that mends the list also forgets whatever asked for it.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import Enum, auto
from functools import wraps
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, cast

from abl_lsp.crashes import attempt
from abl_lsp.document.entry import Entry, Occurrence, Selection
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place, Source
from abl_lsp.syntax.tree import Node
from abl_lsp.text import File, common_ends

T = TypeVar("T")
_Digester = Callable[[Entry], Iterable[T]]


class _Aspect(Enum):
    NODES = auto()
    OCCURRENCES = auto()
    SELECTION = auto()
    SECTION = auto()
    DIGEST = auto()
    ANYTHING = auto()

    # Enum's own hash runs in Python, and every question to a unit hashes a topic.
    __hash__ = object.__hash__


# Something that an entry can have, and that a derived value can depend on: an aspect, and which nodes, occurrences,
# selection, digest or section. Plain tuples, since a check makes some hundreds for each unit.
_Topic = tuple[_Aspect, Hashable]
# A derived value, and the topics that it asked for.
_Memo = tuple[Any, tuple[_Topic, ...]]
_HEADERS: _Topic = _Aspect.NODES, Tag.HEADER
_ANYTHING: _Topic = _Aspect.ANYTHING, ""

# Where an entry keeps the lists that a unit joins.
_LISTS_OF: dict[_Aspect, Callable[[Entry], dict[Any, list[Any]]]] = {
    _Aspect.NODES: attrgetter("tagged"),
    _Aspect.OCCURRENCES: attrgetter("occurrences"),
    _Aspect.SELECTION: attrgetter("selections"),
}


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
        self._memos: dict[Hashable, _Memo] = {}
        self._gathered: dict[_Topic, list[Any]] = {}
        # For each digest, the values of each entry in turn.
        self._digests: dict[_Digester[Any], list[tuple[Any, ...]]] = {}
        # For each value that is being worked out, innermost last, the topics that it has asked for so far.
        self._asking: list[set[_Topic]] = []

    def replace_entries(self, entries: list[Entry]) -> None:
        """Take the entries after an edit, and forget what depended on those that went or came."""
        old, self.entries = self.entries, entries
        if not (self._memos or self._gathered or self._digests):
            return
        start, kept = common_ends(old, entries)
        gone, come = old[start : len(old) - kept], entries[start : len(entries) - kept]
        if not gone and not come:
            return
        changed = {topic for entry in gone + come for topic in _topics(entry)}
        changed.update(self._redigest(slice(start, len(old) - kept), come))
        for key in [key for key, (_, topics) in self._memos.items() if not changed.isdisjoint(topics)]:
            del self._memos[key]
        first_line = entries[start].line if start < len(entries) else math.inf
        self._mend(changed & self._gathered.keys(), gone, come, first_line)

    def _redigest(self, gone: slice, come: list[Entry]) -> Iterator[_Topic]:
        """Swap one stretch of each digest, and yield those whose values are no longer the same."""
        for digester, by_entry in list(self._digests.items()):
            fresh, crash = attempt(_digest_each, digester, come)
            if crash:
                # It crashes again when it is next asked for, where that costs only the rule that asked.
                del self._digests[digester]
            old = by_entry[gone]
            if crash or (old != fresh and [*chain.from_iterable(old)] != [*chain.from_iterable(fresh)]):
                yield _Aspect.DIGEST, digester
            by_entry[gone] = fresh

    def digested(self, digester: _Digester[T]) -> list[T]:
        """What a function yields for each entry, joined."""
        return self.remember(digester, self._join_digest, digester)

    def _join_digest(self, digester: _Digester[T]) -> list[T]:
        self._depend_on((_Aspect.DIGEST, digester))
        if digester not in self._digests:
            self._digests[digester] = _digest_each(digester, self.entries)
        return list(chain.from_iterable(self._digests[digester]))

    def _mend(self, topics: Iterable[_Topic], gone: list[Entry], come: list[Entry], first_line: float) -> None:
        """Swap one stretch of each gathered list. Gathering it anew would touch every entry of a long flow."""
        replaced = set(gone)

        def is_past_the_start(found: Node | Occurrence) -> bool:
            entry = found.chunk if isinstance(found, Node) else found.place.chunk
            return entry in replaced or entry.line >= first_line

        for topic in topics:
            gathered = self._gathered[topic]
            start = bisect_left(gathered, True, key=is_past_the_start)
            gathered[start : start + len(_joined(gone, topic))] = _joined(come, topic)

    def remember(self, key: Hashable, compute: Callable[..., T], *arguments: object) -> T:
        """What `compute` returns, kept under `key` until an edit touches something that it asked this unit for."""
        memo = self._memos.get(key)
        if memo is None:
            self._asking.append(set())
            try:
                memo = self._memos[key] = compute(*arguments), tuple(self._asking[-1])
            finally:
                self._asking.pop()
        value: T
        value, topics = memo
        if self._asking:
            self._asking[-1].update(topics)
        return value

    def _depend_on(self, topic: _Topic) -> None:
        if self._asking:
            self._asking[-1].add(topic)

    def _gather(self, topic: _Topic) -> list[Any]:
        self._depend_on(topic)
        if topic not in self._gathered:
            self._gathered[topic] = _joined(self.entries, topic)
        return self._gathered[topic]

    def nodes(self, tag: Tag) -> list[Node]:
        """The nodes whose schema row has this tag, in the order of the text."""
        return self._gather((_Aspect.NODES, tag))

    def entries_with(self, tag: Tag) -> list[Entry]:
        """The entries that hold such nodes, for asking a `@per_entry` function of each."""
        return cast("list[Entry]", list(dict.fromkeys(map(attrgetter("chunk"), self.nodes(tag)))))

    def occurrences(self, kind: Kind) -> list[Occurrence]:
        """Each declaration, read and write of a name of this kind, in the order of the text."""
        return self._gather((_Aspect.OCCURRENCES, kind))

    def selection(self, name: Selection) -> list[Occurrence]:
        """The declarations of a kind of name, or the variables that are written, or those that have a prefix."""
        return self._gather((_Aspect.SELECTION, name))

    def declared(self, kind: Kind) -> dict[str, Occurrence]:
        """The first declaration of each name."""

        def first_of_each() -> dict[str, Occurrence]:
            found: dict[str, Occurrence] = {}
            for use in self.selection(kind):
                found.setdefault(use.name, use)
            return found

        return self.remember(("declared", kind), first_of_each)

    def sections(self, name: str) -> list[Section]:
        """Each section of this name, as the schema spells it. A unit may repeat one."""
        return self.remember(("sections", name), lambda: self._sections(name))

    def section(self, name: str) -> Section | None:
        return next(iter(self.sections(name)), None)

    def has_section(self, name: str) -> bool:
        """Cheaper than `section`, and unmoved by edits inside it."""
        return name in self.digested(_section_heads)

    def all_sections(self) -> list[Section]:
        return self.remember("all sections", lambda: self._sections(None))

    def _sections(self, name: str | None) -> list[Section]:
        self._depend_on(_ANYTHING if name is None else (_Aspect.SECTION, name))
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
        return self.digested(_unread)

    @property
    def header(self) -> Node | None:
        headers = self._gather(_HEADERS)
        return headers[0] if headers else None

    @property
    def name(self) -> str:
        header = self.header
        return header.value if header else ""

    @property
    def place(self) -> Place:
        """Its name in the header, or else its start."""
        return self.header.value_place if self.header else Place(self.entries[0], 0, 0, 0, 0)

    @property
    def is_supervisor(self) -> bool:
        return self.header is not None and self.header.name == "SUPERVISOR"


def _joined(entries: list[Entry], topic: _Topic) -> list[Any]:
    """What these entries list under a topic, one after the other."""
    aspect, which = topic
    joined: list[Any] = []
    for lists in map(_LISTS_OF[aspect], entries):
        if which in lists:
            joined += lists[which]
    return joined


def _topics(entry: Entry) -> Iterator[_Topic]:
    """All that an entry has, and so all that its coming or going changes."""
    yield _ANYTHING
    yield _Aspect.SECTION, entry.section_name
    for aspect, lists_of in _LISTS_OF.items():
        for which in lists_of(entry):
            yield aspect, which


def _digest_each(digester: _Digester[T], entries: list[Entry]) -> list[tuple[T, ...]]:
    return list(map(tuple, map(digester, entries)))


def _section_heads(entry: Entry) -> list[str]:
    return [] if entry.is_child else [entry.section_name]


def _unread(entry: Entry) -> list[tuple[str, Source]]:
    return [(entry.section_name, text) for text in entry.unread]


def derived(function: Callable[[Unit], T]) -> Callable[[Unit], T]:
    """Remember the result until an edit touches something that the function asked the unit for."""

    @wraps(function)
    def remembered(unit: Unit) -> T:
        return unit.remember(function, function, unit)

    return remembered


def digest(digester: _Digester[T]) -> Callable[[Unit], list[T]]:
    """Turns a function of one entry into a query of the unit. It runs once for each entry, and must not look beyond it.

    Yield names and other plain values where they will do: a node is never equal to the one that an edit replaced.
    """
    return lambda unit: unit.digested(digester)
