"""A project: documents that see each other, through an index of facts that knows who looked at what."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from abl_lsp.config import Config
from abl_lsp.crashes import Crash
from abl_lsp.document.document import Document
from abl_lsp.document.unit import Unit
from abl_lsp.semantics.tables import FactKey, GrantUse, MemoryFact, Named, RouteFact, facts_of
from abl_lsp.workspace import disk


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
        self.facts: dict[FactKey, list[Any]] = {}
        self.looked_up: set[FactKey] = set()

    @property
    def crashes(self) -> list[Crash]:
        """Our own faults in reading it."""
        return [self.document.crash] if self.document.crash else []


class Project:
    def __init__(self, root: str, *, is_marked: bool = False, is_complete: bool = False) -> None:
        self.root = root
        # It has a manifest, so its files are all there is.
        self.is_marked = is_marked
        # Every file has been read. Never true of a buffer that stands alone.
        self.is_complete = is_complete
        self.members: dict[str, Member] = {}
        # Members whose findings may have changed since they were published. Whoever publishes takes them out.
        self.stale: set[Member] = set()
        self._providers: dict[FactKey, set[Member]] = {}
        self._sorted: dict[FactKey, list[Any]] = {}
        self._readers: dict[FactKey, set[Member]] = {}

    def add(self, identity: str, document: Document, config: Config) -> Member:
        member = self.members[identity] = Member(self, identity, document, config)
        self.changed(member)
        return member

    def changed(self, member: Member) -> None:
        self._reindex(member, facts_of(member.document))
        self.stale.add(member)

    def remove(self, member: Member) -> None:
        self._reindex(member, {})
        self.record_lookups(member, ())
        self.stale.discard(member)
        del self.members[member.identity]

    def _reindex(self, member: Member, facts: dict[FactKey, list[Any]]) -> None:
        old, member.facts = member.facts, facts
        for key in old.keys() | facts.keys():
            self._sorted.pop(key, None)
            if old.get(key) == facts.get(key):
                continue
            self.stale.update(self._readers.get(key, ()))
            if key in facts:
                self._providers.setdefault(key, set()).add(member)
            else:
                _discard(self._providers, key, member)
        self.stale.update(self._readers.get(("positions", member.document.path), ()))

    def facts(self, key: FactKey) -> list[Any]:
        """In the order of the files' paths, so that the order of loading never shows."""
        if key not in self._providers:
            return []
        if key not in self._sorted:
            providers = sorted(self._providers[key], key=lambda member: member.identity)
            self._sorted[key] = [fact for member in providers for fact in member.facts[key]]
        return self._sorted[key]

    def has_facts(self, key: FactKey) -> bool:
        return key in self._providers

    def record_lookups(self, member: Member, keys: Iterable[FactKey]) -> None:
        old, member.looked_up = member.looked_up, set(keys)
        for key in old - member.looked_up:
            _discard(self._readers, key, member)
        for key in member.looked_up - old:
            self._readers.setdefault(key, set()).add(member)

    def units(self) -> Iterator[Unit]:
        for identity in sorted(self.members):
            yield from self.members[identity].document.units


def _discard(table: dict[FactKey, set[Member]], key: FactKey, member: Member) -> None:
    table[key].discard(member)
    if not table[key]:
        del table[key]


class View:
    """The project as one member sees it. It notes each lookup, so that the member is checked again if need be."""

    def __init__(self, member: Member) -> None:
        self._project = member.project
        self.config = member.config
        self.is_marked = member.project.is_marked
        self.is_complete = member.project.is_complete
        self.looked_up: set[FactKey] = set()

    def lookup(self, table: str, name: str = "") -> list[Any]:
        self.looked_up.add((table, name))
        return self._project.facts((table, name))

    def has(self, table: str, name: str = "") -> bool:
        """Cheaper than a lookup where there may be a fact from every file."""
        self.looked_up.add((table, name))
        return self._project.has_facts((table, name))

    def agents(self, name: str) -> list[Named]:
        return self.lookup("agent", name)

    def agent(self, name: str) -> Named | None:
        """The agent of this name, if there is exactly one and its contents are known."""
        found = self.agents(name)
        return found[0] if len(found) == 1 and not found[0].is_opaque else None

    def agent_names(self) -> list[str]:
        return self.lookup("agent names")

    def incoming(self, agent: str) -> list[RouteFact]:
        return self.lookup("incoming", agent)

    def declarers(self, path: str) -> list[MemoryFact]:
        return self.lookup("memory", path)

    def imported_path(self, importer: str, written: str) -> str:
        """Where an import leads. A library with two names, through a symlink, is a member under only one."""
        path = os.path.normpath(os.path.join(os.path.dirname(importer), written))
        # An absolute path is never looked at on disk: it may name another machine.
        if self.has("library", path) or os.path.isabs(written) or not disk.is_file(path):
            return path
        linked = self.lookup("library by identity", disk.identity(path))
        return os.path.normpath(linked[0].path) if linked else path

    def grant_use(self, agent: str) -> GrantUse | None:
        found: list[GrantUse] = self.lookup("grant use", agent)
        return found[0] if len(found) == 1 and not found[0].is_unsure else None

    @property
    def has_unreadable_file(self) -> bool:
        """Some file was refused, so any route or declaration may be missing."""
        return bool(self.lookup("unreadable"))
