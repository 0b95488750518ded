"""Facts: all that one document can know of another. They are plain values, so they can be compared and stored.

A document is checked again when a fact that it looked up changes, and only then. So nothing in a fact may lead a rule
to another file's tree: where a fact came from is an anchor, which only `Trees` can follow.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

from abl_lsp.crashes import Crash, attempt
from abl_lsp.document.unit import Unit
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place

Plain: TypeAlias = "str | int | Enum | tuple[Plain, ...] | frozenset[Plain] | None"


class Placed(Protocol):
    @property
    def place(self) -> Place: ...


Fact = TypeVar("Fact", bound=Plain)
Source = TypeVar("Source", bound=Placed)


class Address(NamedTuple):
    path: str
    unit: int
    table: str
    label: str
    ordinal: int


class Anchor(NamedTuple, Generic[Source]):
    """Stands for something in a file. It has no position, so text can move without any fact changing."""

    address: Address

    @property
    def unit_key(self) -> str:
        return f"{self.address.unit} {self.address.path}"


def unit_key(unit: Unit) -> str:
    """Stands for a unit in a key, where its name would not do, since two agents may share one."""
    return f"{unit.number} {unit.file.path}"


class Anchors:
    """Makes the anchors of one unit's facts in one table, and keeps what they stand for."""

    def __init__(self, unit: Unit, table: str) -> None:
        self._unit = unit
        self._table = table
        self.sources: dict[str, list[Any]] = {}

    def to(self, source: Source, label: str = "") -> Anchor[Source]:
        """Anchors are numbered within their label, so a new one changes no fact that has another label."""
        numbered = self.sources.setdefault(label, [])
        numbered.append(source)
        return Anchor(Address(self._unit.file.path, self._unit.number, self._table, label, len(numbered) - 1))


class Export(NamedTuple):
    """What one unit adds to one table."""

    facts: dict[str, list[Any]]
    sources: dict[str, list[Any]]
    crash: Crash | None


_NOTHING = Export({}, {}, None)


class Table(Generic[Fact]):
    """Facts of one type, by key. Use it as a decorator on the function that yields a unit's keys and facts.

    That function also gets opaque units, and runs again only when something that it asked the unit for changes.
    """

    def __init__(self, facts_of: Callable[[Unit, Anchors], Iterable[tuple[str, Fact]]]) -> None:
        self._facts_of = facts_of
        self.name = f"{facts_of.__module__.rpartition('.')[2]}.{facts_of.__name__}"
        self.may_have_key: Callable[[Unit, str], bool] = lambda unit, key: True

    def key_test(self, may_have_key: Callable[[Unit, str], bool]) -> None:
        """Decorates a quick test, so that a lookup after a keystroke need not wait for costly facts of other keys."""
        self.may_have_key = may_have_key

    def export(self, unit: Unit) -> Export:
        """A route test exports nothing, so it cannot change what is said of an agent."""
        return _NOTHING if unit.owner is Owner.TEST else unit.remember(self, self._export, unit)

    def own_source(self, unit: Unit, anchor: Anchor[Source]) -> Source:
        """What an anchor of this table stands for in the unit that it is from. A rule may look at its own unit."""
        source: Source = self.export(unit).sources[anchor.address.label][anchor.address.ordinal]
        return source

    def _export(self, unit: Unit) -> Export:
        anchors = Anchors(unit, self.name)
        pairs, crash = attempt(self._facts_of, unit, anchors)
        if not pairs and not crash:
            return _NOTHING
        facts: dict[str, list[Fact]] = {}
        for key, fact in pairs:
            facts.setdefault(key, []).append(fact)
        return Export(facts, anchors.sources, crash)

    def __repr__(self) -> str:
        return self.name


class OnDemandTable(Table[Fact]):
    """A table that is not listed with the others. A project fills it only from the first lookup on."""
