"""A project: documents that see each other, through an index of facts that knows who looked at what."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from operator import is_
from typing import Any, NamedTuple, TypeAlias

from abl_lsp.config import Config
from abl_lsp.crashes import Crash
from abl_lsp.document.document import Document, Name
from abl_lsp.index.extent import Extent
from abl_lsp.index.facts import Export, Fact, OnDemandTable, Table
from abl_lsp.index.surroundings import Surroundings
from abl_lsp.syntax.layout import Owner

# Something that a member can look at: a table's name or one of those below, and a key in it.
Lookup = tuple[str, str]
SURROUNDINGS: Lookup = ("surroundings", "")
# The positions in one file, by its path; the list of a table's keys, by its name; the project's extent.
POSITIONS, KEYS, EXTENT = "positions", "keys", "extent"


class Concluded(NamedTuple):
    """The facts of a conclusion by key, and what they were drawn from."""

    facts: dict[str, list[Any]]
    looked_up: set[Lookup]
    tables: frozenset[str]
    crash: Crash | None


Draw: TypeAlias = "Callable[[Project], Concluded]"


class Member:
    """A document in its project."""

    def __init__(self, project: Project, identity: str, document: Document, config: Config) -> None:
        self.project = project
        # The real path, so that a file counts once however it is reached.
        self.identity = identity
        self.document = document
        self.config = config
        self.is_open = False
        # It gets no findings: it is excluded, or all that is left of a deleted file.
        self.is_muted = False
        # The agents and profiles that it declares, and the numbers of those units that are copies (see `Project`).
        self.names: frozenset[Name] = frozenset()
        self.copies: frozenset[int] = frozenset()
        # The state on disk that the text was read from.
        self.stamp: Hashable = None
        # The first line with bytes that are not UTF-8. Such a file is never rewritten.
        self.undecodable_line: int | None = None
        # By table: what each of its units exports, and all of that together.
        self.exports: dict[str, list[Export]] = {}
        self.facts: dict[str, dict[str, list[Any]]] = {}
        self.looked_up: set[Lookup] = set()

    def repeats(self, other: Member) -> bool:
        """Whether it declares a name that another member does too, or has the same text."""
        is_alike = not self.names.isdisjoint(other.names) or self.document.text.lines == other.document.text.lines
        return is_alike and other is not self

    def may_provide(self, table: Table[Any], key: str) -> bool:
        """Whether it had facts under this key when it last exported them, or may have some now."""
        if key in self.facts.get(table.name, ()) or self.document.recall(table):
            return True
        return any(table.may_have_key(unit, key) for unit in self.document.units)

    @property
    def crashes(self) -> list[Crash]:
        """Our own faults in reading it."""
        exported = (export.crash for exports in self.exports.values() for export in exports)
        return [crash for crash in (self.document.crash, *exported) if crash]


class Project:
    """Where the manifest lists the file of an agent or a profile, one of that name in an unlisted file is a copy.

    An export keeps old versions of its agents, so a copy is no proof of a mistake. It adds no facts to the index.
    """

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
        self._stale: set[Member] = set()
        # The stale members that have not been checked since, so that what they look at is not known.
        self.unchecked: set[Member] = set()
        # The members whose facts in a table are not worked out yet. A keystroke's answer waits only for those it needs.
        self._behind: dict[Table[Any], set[Member]] = defaultdict(set)
        self._providers: dict[str, dict[str, set[Member]]] = {table.name: {} for table in tables}
        self._declarers: dict[Name, set[Member]] = {}
        self._sorted: dict[Lookup, list[Any]] = {}
        self._readers: dict[Lookup, set[Member]] = {}
        # By name: the conclusions that have been asked for, and those of them whose grounds have changed since.
        self._conclusions: dict[str, tuple[Draw, Concluded]] = {}
        self._outdated: set[str] = set()

    @property
    def stale(self) -> set[Member]:
        """Members whose findings may have changed since they were published. Whoever publishes takes them out."""
        self._catch_up()
        while self._outdated and self.members:
            name = next(iter(self._outdated))
            self._conclude(name, self._conclusions[name][0])
        return self._stale

    @stale.setter
    def stale(self, members: set[Member]) -> None:
        self._stale = members

    @property
    def viewer(self) -> Member:
        """A member from which to look at the project as a whole. A copy sees less of it than the others do."""
        return min(self.members.values(), key=lambda member: len(member.copies))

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
        self.typed_in(member)
        # Facts from the cache wait until their table is looked at, which most never are.
        concerned = {member, *(self.namesakes_of(member) if member.identity in self.extent.listed else ())}
        if parsed := {each for each in concerned if not each.document.is_recalled}:
            for table in list(self._behind):
                self._export(table, parsed)

    def changed(self, member: Member) -> None:
        """Bring the index up to date with the member's text, and mark whoever must be checked again."""
        self.typed_in(member)
        self._catch_up()

    def typed_in(self, member: Member) -> None:
        """As `changed`, but each table is brought up to date when it is next looked at, or `stale` is."""
        self._declare(member, frozenset(each for each in member.document.outline if each.name))
        self._fall_behind(member)
        self._invalidate((POSITIONS, member.document.path))
        self.mark_stale([member])

    def namesakes_of(self, member: Member) -> set[Member]:
        """The other members that declare one of its agents or profiles."""
        return {other for name in member.names for other in self._declarers[name]} - {member}

    def _declare(self, member: Member, names: frozenset[Name]) -> None:
        old, member.names = member.names, names
        for name in old - names:
            _discard(self._declarers, name, member)
        for name in names - old:
            self._declarers.setdefault(name, set()).add(member)
        if member.identity in self.extent.listed:
            for namesake in {other for name in old ^ names for other in self._declarers.get(name, ())} - {member}:
                self._fall_behind(namesake)

    def _fall_behind(self, member: Member) -> None:
        outline = member.document.outline
        if outline[0].owner is Owner.TEST:
            # It exports nothing, so no lookup need wait for it.
            return
        copies = frozenset(number for number, name in enumerate(outline) if self._is_copy(member, name))
        if copies != member.copies:
            member.copies, member.exports = copies, {}
            self.mark_stale([member])
        blank = () if member.facts or member.exports else member.document.blank_tables
        for table in self.tables:
            if table.name not in blank:
                self._behind[table].add(member)

    def _catch_up(self) -> None:
        for table in list(self._behind):
            self._export(table)

    def _export(self, table: Table[Any], only: set[Member] | None = None) -> None:
        due = self._behind.pop(table, None)
        if due and only and not due <= only:
            self._behind[table], due = due, due & only
            self._behind[table] -= only
        for member in due or ():
            document, old = member.document, member.exports.get(table.name, ())
            exports: list[Export] = document.recall(table) or list(map(table.export, document.units))
            if len(exports) != len(old) or not all(map(is_, exports, old)):
                member.exports[table.name] = exports
                # Most files have nothing for most tables.
                if (facts := _merged(exports, member.copies)) or table.name in member.facts:
                    self._replace_facts(member, table.name, facts)

    def _is_copy(self, member: Member, name: Name) -> bool:
        listed = self.extent.listed
        if not listed or member.identity in listed:
            return False
        return any(other.identity in listed for other in self._declarers.get(name, ()))

    def mark_stale(self, members: Collection[Member]) -> None:
        self._stale.update(members)
        self.unchecked.update(members)

    def remove(self, member: Member) -> None:
        self._declare(member, frozenset())
        self._catch_up()
        for table in self.tables:
            self._replace_facts(member, table.name, {})
        self._invalidate((POSITIONS, member.document.path))
        self.record_lookups(member, ())
        self._stale.discard(member)
        self.unchecked.discard(member)
        del self.members[member.identity]
        if self.by_path.get(member.document.path) is member:
            del self.by_path[member.document.path]

    def set_extent(self, extent: Extent) -> None:
        if extent == self.extent:
            return
        old, self.extent = self.extent, extent
        self._invalidate((EXTENT, ""))
        if extent.listed != old.listed:
            for member in self.members.values():
                self._fall_behind(member)
                self._catch_up()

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
        if lookup in self._readers:
            self.mark_stale(self._readers[lookup])
        for name, (_, concluded) in self._conclusions.items():
            if lookup in concluded.looked_up:
                self._outdated.add(name)

    def concluded(self, name: str, draw: Draw, key: str) -> Sequence[Any]:
        """The facts of a conclusion. If drawing it crashed, that is raised for each who asks."""
        if name in self._conclusions:
            grounds = self._conclusions[name][1].tables
            for table in [table for table in self._behind if table.name in grounds]:
                self._export(table)
        if name in self._outdated or name not in self._conclusions:
            self._conclude(name, draw)
        _, concluded = self._conclusions[name]
        if concluded.crash:
            raise concluded.crash.error
        return concluded.facts.get(key, ())

    def _conclude(self, name: str, draw: Draw) -> None:
        new = draw(self)
        _, old = self._conclusions.get(name, (draw, new))
        self._conclusions[name] = draw, new
        self._outdated.discard(name)
        if old.crash != new.crash:
            self.mark_stale(self.members.values())
        for key in old.facts.keys() | new.facts.keys():
            if old.facts.get(key) != new.facts.get(key):
                self._invalidate((name, key))

    def facts(self, table: Table[Fact], key: str) -> Sequence[Fact]:
        """In the order of the files' paths, so that the order of loading never shows."""
        providers, lookup = self.providers_of(table, key), (table.name, key)
        if providers is None:
            return ()
        if lookup not in self._sorted:
            in_order = sorted(providers, key=lambda member: member.identity)
            self._sorted[lookup] = [fact for member in in_order for fact in member.facts[table.name][key]]
        return self._sorted[lookup]

    def has_facts(self, table: Table[Fact], key: str) -> bool:
        return self.providers_of(table, key) is not None

    def keys(self, table: Table[Fact]) -> Sequence[str]:
        """The keys that have facts, sorted."""
        self._export(table)
        if (KEYS, table.name) not in self._sorted:
            self._sorted[KEYS, table.name] = sorted(self._providers[table.name])
        return self._sorted[KEYS, table.name]

    def providers_of(self, table: Table[Any], key: str) -> set[Member] | None:
        """The members that have facts under this key; None if none has."""
        if table.name not in self._providers and isinstance(table, OnDemandTable):
            self.tables, self._providers[table.name] = (*self.tables, table), {}
            self._behind[table] = set(self.members.values())
        if table in self._behind and any(member.may_provide(table, key) for member in self._behind[table]):
            self._export(table)
        return self._providers[table.name].get(key)

    def record_lookups(self, member: Member, lookups: Iterable[Lookup]) -> None:
        old, member.looked_up = member.looked_up, set(lookups)
        self.unchecked.discard(member)
        for lookup in old - member.looked_up:
            _discard(self._readers, lookup, member)
        for lookup in member.looked_up - old:
            self._readers.setdefault(lookup, set()).add(member)


def _merged(exports: list[Export], copies: frozenset[int]) -> dict[str, list[Any]]:
    if len(exports) == 1 and not copies:
        return exports[0].facts
    merged: dict[str, list[Any]] = {}
    for number, export in enumerate(exports):
        if number not in copies:
            for key, facts in export.facts.items():
                merged.setdefault(key, []).extend(facts)
    return merged


def _discard(table: dict[Any, set[Member]], key: Hashable, member: Member) -> None:
    table[key].discard(member)
    if not table[key]:
        del table[key]
