"""A project: documents that see each other, through an index of facts that knows who looked at what."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from operator import is_
from typing import Any

from abl_lsp.config import Config
from abl_lsp.crashes import Crash
from abl_lsp.document.document import Document
from abl_lsp.index.extent import Extent
from abl_lsp.index.facts import Export, Fact, Table
from abl_lsp.index.surroundings import Surroundings

# Something that a member can look at: a table's name or one of those below, and a key in it.
Lookup = tuple[str, str]
SURROUNDINGS: Lookup = ("surroundings", "")
# The positions in one file, by its path; the list of a table's keys, by its name; the project's extent.
POSITIONS, KEYS, EXTENT = "positions", "keys", "extent"


class Member:
    """A document in its project."""

    def __init__(self, project: Project, identity: str, document: Document, config: Config) -> None:
        self.project = project
        # The real path, so that a file counts once however it is reached.
        self.identity = identity
        self.document = document
        self.config = config
        self.is_open = False
        # The state on disk that the text was read from.
        self.stamp: Hashable = None
        # The first line with bytes that are not UTF-8. Such a file is never rewritten.
        self.undecodable_line: int | None = None
        # By table: what each of its units exports, and all of that together.
        self.exports: dict[str, list[Export]] = {}
        self.facts: dict[str, dict[str, list[Any]]] = {}
        self.looked_up: set[Lookup] = set()

    @property
    def crashes(self) -> list[Crash]:
        """Our own faults in reading it."""
        exported = (export.crash for exports in self.exports.values() for export in exports)
        return [crash for crash in (self.document.crash, *exported) if crash]


class Project:
    def __init__(
        self, root: str, tables: Sequence[Table[Any]], *, is_marked: bool = False, is_complete: bool = False
    ) -> None:
        self.root = root
        self.tables = tables
        # It has a manifest, so its files are all there is.
        self.is_marked = is_marked
        # Every file has been read. Never true of a buffer that stands alone.
        self.is_complete = is_complete
        self.extent = Extent(root, is_marked)
        self.surroundings = Surroundings()
        # By identity, and by the path of the document.
        self.members: dict[str, Member] = {}
        self.by_path: dict[str, Member] = {}
        # Members whose findings may have changed since they were published. Whoever publishes takes them out.
        self.stale: set[Member] = set()
        # Those of them that have not been checked since, so that what they look at is not known.
        self.unchecked: set[Member] = set()
        self._providers: dict[str, dict[str, set[Member]]] = {table.name: {} for table in tables}
        self._sorted: dict[Lookup, list[Any]] = {}
        self._readers: dict[Lookup, set[Member]] = {}

    def add(self, identity: str, document: Document, config: Config) -> Member:
        member = Member(self, identity, document, config)
        self._enrol(member)
        return member

    def take_over(self, member: Member, identity: str) -> None:
        """Moves a member here from its project."""
        member.project.remove(member)
        member.project, member.identity, member.exports = self, identity, {}
        self._enrol(member)

    def _enrol(self, member: Member) -> None:
        self.members[member.identity] = self.by_path[member.document.path] = member
        self.changed(member)

    def changed(self, member: Member) -> None:
        """Bring the index up to date with the member's text, and mark whoever must be checked again."""
        units = member.document.units
        for table in self.tables:
            exports, old = [table.export(unit) for unit in units], member.exports.get(table.name, ())
            if len(exports) != len(old) or not all(map(is_, exports, old)):
                member.exports[table.name] = exports
                self._replace_facts(member, table.name, _merged(exports))
        self._invalidate((POSITIONS, member.document.path))
        self.mark_stale([member])

    def mark_stale(self, members: Collection[Member]) -> None:
        self.stale.update(members)
        self.unchecked.update(members)

    def remove(self, member: Member) -> None:
        for table in self.tables:
            self._replace_facts(member, table.name, {})
        self._invalidate((POSITIONS, member.document.path))
        self.record_lookups(member, ())
        self.stale.discard(member)
        del self.members[member.identity]
        if self.by_path.get(member.document.path) is member:
            del self.by_path[member.document.path]

    def set_extent(self, extent: Extent) -> None:
        if extent != self.extent:
            self.extent = extent
            self._invalidate((EXTENT, ""))

    def _replace_facts(self, member: Member, table: str, facts: dict[str, list[Any]]) -> None:
        old, member.facts[table] = member.facts.get(table, {}), facts
        if old == facts:
            return
        providers = self._providers[table]
        for key in old.keys() | facts.keys():
            if old.get(key) == facts.get(key):
                continue
            had_key = key in providers
            if key in facts:
                providers.setdefault(key, set()).add(member)
            else:
                _discard(providers, key, member)
            self._invalidate((table, key))
            if had_key != (key in providers):
                self._invalidate((KEYS, table))

    def set_surroundings(self, surroundings: Surroundings) -> None:
        if surroundings != self.surroundings:
            self.surroundings = surroundings
            self._invalidate(SURROUNDINGS)

    def _invalidate(self, lookup: Lookup) -> None:
        self._sorted.pop(lookup, None)
        self.mark_stale(self._readers.get(lookup, ()))

    def facts(self, table: Table[Fact], key: str) -> Sequence[Fact]:
        """In the order of the files' paths, so that the order of loading never shows."""
        providers, lookup = self._providers[table.name].get(key), (table.name, key)
        if providers is None:
            return ()
        if lookup not in self._sorted:
            in_order = sorted(providers, key=lambda member: member.identity)
            self._sorted[lookup] = [fact for member in in_order for fact in member.facts[table.name][key]]
        return self._sorted[lookup]

    def has_facts(self, table: Table[Fact], key: str) -> bool:
        return key in self._providers[table.name]

    def keys(self, table: Table[Fact]) -> Sequence[str]:
        """The keys that have facts, sorted."""
        if (KEYS, table.name) not in self._sorted:
            self._sorted[KEYS, table.name] = sorted(self._providers[table.name])
        return self._sorted[KEYS, table.name]

    def record_lookups(self, member: Member, lookups: Iterable[Lookup]) -> None:
        old, member.looked_up = member.looked_up, set(lookups)
        self.unchecked.discard(member)
        for lookup in old - member.looked_up:
            _discard(self._readers, lookup, member)
        for lookup in member.looked_up - old:
            self._readers.setdefault(lookup, set()).add(member)


def _merged(exports: list[Export]) -> dict[str, list[Any]]:
    if len(exports) == 1:
        return exports[0].facts
    merged: dict[str, list[Any]] = {}
    for export in exports:
        for key, facts in export.facts.items():
            merged.setdefault(key, []).extend(facts)
    return merged


def _discard(table: dict[Any, set[Member]], key: Hashable, member: Member) -> None:
    table[key].discard(member)
    if not table[key]:
        del table[key]
