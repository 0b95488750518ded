"""Who can read and write each memory path, and by which chain of grants."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from abl_lsp.document.entry import ancestry
from abl_lsp.index.facts import Anchor
from abl_lsp.index.view import View
from abl_lsp.semantics.grants import Defect, passed_through
from abl_lsp.semantics.links import GrantFact, Link, all_links
from abl_lsp.semantics.memory import MemoryFact, declared_paths
from abl_lsp.semantics.sensitivity import is_sensitive_in_store


class Holder(NamedTuple):
    agent: str
    access: str
    # `declaration`, `handoff` or `delegate`.
    by: str
    anchor: Anchor[Any]
    # The agents that it came through, from the one that declares it.
    through: tuple[str, ...] = ()
    # The path that the grant names, where that is a member of this one or an object that holds it.
    granted_as: str = ""
    is_remote: bool = False
    defect: Defect | None = None


class PathAccess(NamedTuple):
    path: str
    scope: str
    is_sensitive: bool
    holders: list[Holder]


class Store(NamedTuple):
    """One value. Agents share a persistent path of one scope, and a session variable is one agent's."""

    path: str
    scope: str
    owner: str

    @classmethod
    def of(cls, agent: str, path: str, scope: str) -> Store:
        return cls(path, scope, agent if scope == "session" else "")


class _Edge(NamedTuple):
    number: int
    link: Link
    grant: GrantFact


class AccessTable:
    def __init__(self, view: View) -> None:
        self._view = view
        # By the granting agent and a path: the grants of exactly that path, and those of a path in it.
        self._exact: dict[tuple[str, str], list[_Edge]] = {}
        self._below: dict[tuple[str, str], list[_Edge]] = {}
        # The compiler takes `execution_tree.x` from an agent that does not declare it.
        self._undeclared: dict[str, dict[str, None]] = {}
        grants = ((link, grant) for link in all_links(view) for grant in link.grants)
        for edge in (_Edge(number, link, grant) for number, (link, grant) in enumerate(grants)):
            caller, grant = edge.link.caller, edge.grant
            self._exact.setdefault((caller, grant.path), []).append(edge)
            if not grant.is_declared:
                for parent in ancestry(grant.path)[1:]:
                    self._below.setdefault((caller, parent), []).append(edge)
            if grant.is_undeclared_tree:
                self._undeclared.setdefault(grant.path, {})[caller] = None

    def all_paths(self) -> list[PathAccess]:
        declarers: dict[Store, list[MemoryFact]] = {Store(path, "execution_tree", ""): [] for path in self._undeclared}
        for path in self._view.keys(declared_paths):
            for fact in self._view.lookup(declared_paths, path):
                declarers.setdefault(Store.of(fact.agent, path, fact.scope), []).append(fact)
        return [self._access(store, declarers[store]) for store in sorted(declarers)]

    def of(self, store: Store) -> PathAccess:
        facts = self._view.lookup(declared_paths, store.path)
        return self._access(store, [fact for fact in facts if Store.of(fact.agent, fact.path, fact.scope) == store])

    def _access(self, store: Store, declarers: list[MemoryFact]) -> PathAccess:
        sources = dict.fromkeys(self._undeclared.get(store.path, ()), True) if store.scope == "execution_tree" else {}
        sources |= {fact.agent: fact.allows_write_grant for fact in declarers}
        holders = [Holder(fact.agent, fact.access, "declaration", fact.anchor) for fact in declarers]
        is_marked = any(fact.is_sensitive for fact in declarers)
        is_sensitive = is_marked or is_sensitive_in_store(self._view, store.path, store.scope)
        return PathAccess(store.path, store.scope, is_sensitive, [*holders, *self._grantees(store.path, sources)])

    def _grantees(self, path: str, sources: dict[str, bool]) -> Iterator[Holder]:
        """`sources` says of each agent that has the path whether it may share it for writing."""
        # The list grows as grants are followed. An agent is followed once for each kind of access that it gets.
        pending: list[tuple[tuple[str, ...], bool | None]] = [((agent,), may) for agent, may in sources.items()]
        followed: set[tuple[str, str]] = set()
        listed: set[tuple[int, str]] = set()
        for through, is_writable in pending:
            for number, link, grant in self._grants_of(through[-1], path):
                given = passed_through(grant, is_writable)
                if grant.is_onward != (len(through) > 1) or (number, given.access) in listed:
                    continue
                listed.add((number, given.access))
                granted_as = "" if grant.path == path else grant.path
                yield Holder(
                    link.target,
                    given.access,
                    link.kind,
                    grant.anchor,
                    through,
                    granted_as,
                    link.is_remote,
                    given.defect,
                )
                if (link.target, given.access) not in followed:
                    followed.add((link.target, given.access))
                    pending.append(((*through, link.target), given.is_writable))

    def _grants_of(self, agent: str, path: str) -> list[_Edge]:
        """Of the path itself, of an object that holds it, or of a member that is not declared on its own."""
        above = (edge for name in ancestry(path) for edge in self._exact.get((agent, name), ()))
        return sorted([*above, *self._below.get((agent, path), ())], key=lambda edge: edge.number)
