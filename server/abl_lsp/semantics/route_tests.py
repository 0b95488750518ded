"""What a route test says. Each is a unit of its own, and adds no fact to its project."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View, per_view
from abl_lsp.semantics.links import Link, links_to
from abl_lsp.syntax.expressions import Parsed
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place, Source
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Span


class Pair(NamedTuple):
    caller: str
    target: str

    def __str__(self) -> str:
        return f"{self.caller} -> {self.target}"


class Setting(NamedTuple):
    """A line of GIVEN, STORED, ANSWERS or TOOLS."""

    name: str
    place: Place
    # None while there is none.
    value: Parsed | None
    node: Node


class RouteTest(NamedTuple):
    unit: Unit
    # Each is None where its key is missing.
    header: Node | None
    route: Node | None
    allowed: Node | None
    run: Node | None
    # The caller and the target as ROUTE names them; empty if it cannot be read.
    agents: tuple[Source, ...]
    given: list[Setting]
    stored: list[Setting]
    answers: list[Setting]
    tools: list[Setting]
    expect: list[Parsed]
    refused: list[Node]
    after: list[Parsed]

    @property
    def name(self) -> str:
        return self.header.value.partition("\n")[0] if self.header else ""

    @property
    def pair(self) -> Pair | None:
        return Pair(*(agent.text for agent in self.agents)) if self.agents else None

    @property
    def place(self) -> Place:
        """Its name, or else its first line."""
        if self.header and self.name:
            return self.header.value_place.part(0, len(self.name))
        return next(node for entry in self.unit.entries for node in entry.root.children).key_place

    @property
    def span(self) -> Span:
        """From its first line to its last, without the comments that lead to the next test."""
        last = max(node.end_line for entry in self.unit.entries for node in entry.root.children)
        return Span(self.place.span.line, 0, last, len(self.unit.file.text.lines[last]))

    @property
    def follows_the_route(self) -> bool:
        """It says something of what happens once the route is taken."""
        return bool(self.expect or self.answers or self.run or self.refused or self.after)

    @property
    def settings(self) -> list[Setting]:
        return [*self.given, *self.stored, *self.answers, *self.tools]


@derived
def route_test(unit: Unit) -> RouteTest:
    def first(key: str) -> Node | None:
        return next(_heads(unit, key), None)

    route = first("ROUTE")
    return RouteTest(
        unit,
        first("TEST"),
        route,
        first("ALLOWED"),
        first("RUN"),
        tuple(source for rule, source in route.parts if rule == "agent") if route else (),
        given=list(_settings(unit, "GIVEN")),
        stored=list(_settings(unit, "STORED")),
        answers=list(_settings(unit, "ANSWERS")),
        tools=list(_settings(unit, "TOOLS")),
        expect=_conditions(unit, "EXPECT"),
        refused=[item for head in _heads(unit, "REFUSED") for item in head.items if item.value],
        after=_conditions(unit, "AFTER"),
    )


def is_test(unit: Unit) -> bool:
    """False of the comments that open a file of tests."""
    return unit.owner is Owner.TEST and any(entry.root.children for entry in unit.entries)


def tests_in(units: list[Unit]) -> list[RouteTest]:
    return [route_test(unit) for unit in units if is_test(unit)]


@per_view
def links_between(view: View, pair: Pair) -> list[Link]:
    return [link for link in view.lookup(links_to, pair.target) if link.caller == pair.caller]


@per_view
def targets_of(view: View, caller: str) -> list[str]:
    """The agents that a caller has a route to, sorted."""
    return [target for target in view.keys(links_to) if links_between(view, Pair(caller, target))]


def _heads(unit: Unit, key: str) -> Iterator[Node]:
    return (section.head for section in unit.sections(key))


def _settings(unit: Unit, key: str) -> Iterator[Setting]:
    for head in _heads(unit, key):
        for node in (head, *head.children):
            value = next(iter(node.expressions), None)
            if name := node.part("variable", "tool"):
                yield Setting(name.text, name.place, value, node)
            elif node is not head and node.key and node.spec:
                yield Setting(node.key, node.key_place, value, node)


def _conditions(unit: Unit, key: str) -> list[Parsed]:
    return [parsed for head in _heads(unit, key) for node in (head, *head.items) for parsed in node.expressions]
