"""An agent as a holder of values: its movements, routes and stores, by the name that a value has in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from abl_lsp.document.entry import ancestry
from abl_lsp.index.view import View, per_view
from abl_lsp.semantics.contents import PARTIAL, Content, contents_of_text
from abl_lsp.semantics.crossing import Carried, Crossing
from abl_lsp.semantics.memory import MemoryFact, declared_paths
from abl_lsp.semantics.payload import Way
from abl_lsp.semantics.profiles import universal_profiles
from abl_lsp.semantics.sensitivity import SourceFact, sensitive_sources
from abl_lsp.semantics.units import agents
from abl_lsp.semantics.value_flow import (
    LENT,
    RECALLED,
    Copy,
    Erasure,
    MovementFact,
    Outflow,
    Recall,
    Write,
    bare_links,
    carriers,
    movements,
    subject_of,
)

_ByPath = dict[str, list[MovementFact]]


class Passage(NamedTuple):
    """One of the variables that something which crosses a route is made from."""

    crossing: Crossing
    carried: Carried
    content: Content


class Holder:
    """There is one for each agent and view, so holders are compared by identity."""

    def __init__(self, view: View, key: str) -> None:
        self._view = view
        self.key = key
        (self.carrier,) = view.lookup(carriers, key)
        self.name = self.carrier.name
        self._below = cache(self._movements_below)
        self.may_replace = cache(self._may_replace)

    def movements(self, path: str) -> list[MovementFact]:
        """Its own and those of its tools and profiles: of the path, of its members, and of objects that hold it."""
        exactly, inside = self._below(_root(path))
        return [*(fact for name in ancestry(path) for fact in exactly.get(name, ())), *inside.get(path, ())]

    def _movements_below(self, root: str) -> tuple[_ByPath, _ByPath]:
        """By their paths, and by the objects that hold those."""
        exactly: _ByPath = {}
        inside: _ByPath = {}
        lent = (fact for fact in self._view.lookup(movements, f"{root} {LENT}") if fact.lender in self._lenders)
        for fact in (*self._view.lookup(movements, f"{root} {self.key}"), *lent):
            path, *holders = ancestry(subject_of(fact.movement))
            exactly.setdefault(path, []).append(fact)
            for name in holders:
                inside.setdefault(name, []).append(fact)
        return exactly, inside

    @cached_property
    def _lenders(self) -> set[str]:
        box, view = self.carrier.toolbox, self._view
        return {*box.names(view), *box.mentioned, *self.carrier.profiles, *view.lookup(universal_profiles)}

    def writes(self, path: str) -> Iterator[tuple[Write, MovementFact]]:
        """Those of the path, and of an object that holds it."""
        for fact in self.movements(path):
            if isinstance(fact.movement, Write) and fact.movement.target in ancestry(path):
                yield fact.movement, fact

    def _may_replace(self, path: str, source: str) -> bool:
        """Whether some write may take from a path the value that it got from `source`, or from another agent."""
        kept = (
            write.is_initial
            or any(not part.is_veiled and (part.overlaps(path) or part.overlaps(source)) for part in write.contents)
            for write, _ in self.writes(path)
        )
        return not all(kept)

    def reads(self, path: str) -> bool:
        return any(isinstance(fact.movement, Copy | Outflow) for fact in self.movements(path))

    def erases(self, path: str) -> bool:
        return any(
            isinstance(fact.movement, Erasure) and fact.movement.target in ancestry(path)
            for fact in self.movements(path)
        )

    def mark(self, path: str) -> SourceFact | None:
        """On the path, or on an object that holds it."""
        marked = _marks(self._view, None)
        return next(filter(None, (marked.get((self.key, name)) for name in ancestry(path))), None)

    def store(self, path: str) -> MemoryFact | None:
        """The persistent declaration of the path, or of an object that holds it."""
        found = (declarers(self._view, name).get(self.key) for name in ancestry(path))
        return next((fact for fact in found if fact and fact.is_persistent), None)

    @cached_property
    def routes_out(self) -> list[Crossing]:
        return [Crossing(self._view, link) for link in self._view.lookup(bare_links, f"from {self.key}")]

    @cached_property
    def routes_in(self) -> list[Crossing]:
        return [Crossing(self._view, link) for link in self._view.lookup(bare_links, f"to {self.name}")]

    def passages_out(self, path: str) -> list[Passage]:
        """Those that a route names."""
        return self._passages_out.get(_root(path), [])

    def passages_back(self, path: str) -> dict[str, list[Passage]]:
        """By the key of the caller."""
        return self._passages_back.get(_root(path), {})

    @cached_property
    def _passages_out(self) -> dict[str, list[Passage]]:
        found: dict[str, list[Passage]] = {}
        for route in self.routes_out:
            # Of two with one name, the later wins.
            named = {carried.name: carried for carried in route.outward if carried.way is not Way.UNASKED}
            for passage in _passages(route, named.values()):
                found.setdefault(_root(passage.content.path), []).append(passage)
        return found

    @cached_property
    def _passages_back(self) -> dict[str, dict[str, list[Passage]]]:
        found: dict[str, dict[str, list[Passage]]] = {}
        for route in self.routes_in:
            for passage in _passages(route, route.back):
                by_caller = found.setdefault(_root(passage.content.path), {})
                by_caller.setdefault(route.link.anchor.unit_key, []).append(passage)
        return found

    @cached_property
    def is_only_delegated_to(self) -> bool:
        return bool(self.routes_in) and all(route.is_delegation for route in self.routes_in)


def _root(path: str) -> str:
    return path.partition(".")[0]


def _passages(route: Crossing, listed: Iterable[Carried]) -> Iterator[Passage]:
    for carried in listed:
        if carried.way not in (Way.SET, Way.INPUT, Way.SUMMARY) or not carried.reads:
            contents = tuple(map(Content, carried.reads))
        elif carried.source:
            contents = contents_of_text(carried.source, is_template=carried.way is Way.SUMMARY)
        else:
            contents = tuple(Content(path).changed(doubt=PARTIAL) for path in carried.reads)
        yield from (Passage(route, carried, content) for content in contents)


@per_view
def holder(view: View, key: str) -> Holder:
    """That of the agent with this unit key."""
    return Holder(view, key)


def holders_named(view: View, name: str) -> list[Holder]:
    return [holder(view, agent.anchor.unit_key) for agent in view.lookup(agents, name)]


@per_view
def declarers(view: View, path: str) -> dict[str, MemoryFact]:
    """By unit key."""
    return {fact.anchor.unit_key: fact for fact in view.lookup(declared_paths, path)}


def recalls(view: View, path: str) -> Iterator[MovementFact]:
    """The items of any agent's `recall` that load the path."""
    for fact in view.lookup(movements, f"{_root(path)} {RECALLED}"):
        if isinstance(fact.movement, Recall) and fact.movement.target in ancestry(path):
            yield fact


@per_view
def _marks(view: View, _: None) -> dict[tuple[str, str], SourceFact]:
    return {(fact.anchor.unit_key, fact.name): fact for fact in view.lookup(sensitive_sources)}
