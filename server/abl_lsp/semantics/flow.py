"""The step graph: an agent's steps, where it starts, and every way on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain, filterfalse, islice, pairwise
from operator import attrgetter
from typing import NamedTuple, TypeVar, cast

from abl_lsp.document.entry import Entry, Occurrence, nodes_of, per_entry
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import is_whole
from abl_lsp.semantics.edges import Destination, Edge, EdgeKind, as_keyword, read_edge
from abl_lsp.semantics.options import boolean
from abl_lsp.semantics.routes import aliases
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

T = TypeVar("T")

_WAITING_KEYS = ("GATHER", "ON_INPUT", "ON_ACTION", "AWAIT_ATTACHMENT", "SECURE_INPUT", "HUMAN_APPROVAL")
_SHOWING_KEYS = (
    "RESPOND",
    "MESSAGE_KEY",
    "PRESENT",
    "PROMPT",
    "RICH_CONTENT",
    "CAROUSEL",
    "ACTIONS",
    "RENDERABLES",
    "DO",
)
# Outside a step, every way on from one of these interrupts the flow. From anything else only a jump to a step does.
_INTERRUPTIONS = (
    Tag.ENTRY_POINT, Tag.DIGRESSION, Tag.ACTION_HANDLER, Tag.ERROR_HANDLER, Tag.CONSTRAINT, Tag.NO_INPUT_EXIT,
    Tag.TOOL_REACTION, Tag.ON_START,
)  # fmt: skip


def reasons(step: Node) -> bool | None:
    """True if a model leads the step, False if it is scripted, None if it does not say."""
    return boolean(step.child("REASONING"))


@digest
def _steps_are_scripted(entry: Entry) -> Iterator[bool]:
    return (reasons(step) is False for step in entry.tagged.get(Tag.STEP, ()))


@derived
def model_has_a_say(unit: Unit) -> bool:
    """The agent has no flow, or a step that is not scripted."""
    scripted = _steps_are_scripted(unit)
    return not scripted or not all(scripted)


def shows_something(holder: Node) -> bool:
    """A step or branch has a reply or a prompt, or a DO list that may hold one."""
    return holder.child(*_SHOWING_KEYS) is not None


class Step(NamedTuple):
    name: str
    # Its name in the header.
    place: Place
    node: Node
    # As its own text reads. `FlowGraph.exits` knows which of the names are steps.
    written_edges: tuple[Edge, ...]
    # The names that those edges take for steps. Kept apart, as the graph is walked on each keystroke.
    named_steps: tuple[str, ...]
    has_then: bool

    @property
    def reasons(self) -> bool | None:
        return reasons(self.node)

    @property
    def waits(self) -> bool | None:
        """Whether it can stop for the user's next message. None if it is too unfinished to tell."""
        if self.reasons or self.node.child(*_WAITING_KEYS):
            return True
        return False if self.reasons is False and is_whole(self.node) else None


class _Part(NamedTuple):
    """What one entry adds to the graph."""

    steps: tuple[Step, ...]
    # The edges that stand outside any step.
    outside: tuple[Edge, ...]
    # The names in the `steps` list and in lines of arrows.
    order: tuple[Occurrence, ...]
    mentions: tuple[Occurrence, ...]


@per_entry
def _part_in(entry: Entry) -> _Part:
    uses = entry.occurrences.get(Kind.STEP, [])
    edges = {node: edge for node in nodes_of(entry) if (edge := read_edge(node))}
    by_step: dict[Node | None, list[Edge]] = {}
    for node, edge in edges.items():
        by_step.setdefault(node.enclosing(Tag.STEP), []).append(edge)
    others = [use for use in uses if use.role is not Role.DECLARE and use.node not in edges]
    return _Part(
        steps=tuple(_step(use, tuple(by_step.get(use.node, ()))) for use in uses if use.role is Role.DECLARE),
        outside=tuple(filter(_interrupts, by_step.get(None, ()))),
        order=tuple(filter(_is_listed, others)),
        mentions=tuple(filterfalse(_is_listed, others)),
    )


def steps_in(entry: Entry) -> tuple[Step, ...]:
    return _part_in(entry).steps if Tag.STEP in entry.tagged else ()


def _step(header: Occurrence, edges: tuple[Edge, ...]) -> Step:
    named = tuple(edge.target for edge in edges if edge.destination is Destination.STEP)
    return Step(header.name, header.place, header.node, edges, named, header.node.child("THEN") is not None)


def _interrupts(edge: Edge) -> bool:
    return edge.destination is Destination.STEP or edge.node.enclosing(*_INTERRUPTIONS) is not None


def _is_listed(use: Occurrence) -> bool:
    return use.node.enclosing(Tag.STEP_ORDER) is not None and use.node.enclosing(Tag.STEP) is None


class FlowGraph:
    """Built again after each edit of a step, so it only joins what the entries hold, and does the rest on request."""

    def __init__(self, parts: Iterable[_Part], agent_aliases: dict[str, str]) -> None:
        # In the order of the text. Two steps of one name count as the first, with the edges of both.
        self.steps: dict[str, Step] = {}
        # Names of steps that are no way to them: in an event that is waited for, or in an action that is dropped.
        self.mentions: list[Occurrence] = []
        self._outside: list[Edge] = []
        self._order: list[Occurrence] = []
        self._aliases = agent_aliases
        for steps, outside, order, mentions in parts:
            for step in steps:
                first = self.steps.setdefault(step.name, step)
                if first is not step:
                    self.steps[step.name] = first._replace(
                        written_edges=first.written_edges + step.written_edges,
                        named_steps=first.named_steps + step.named_steps,
                    )
            if outside or order or mentions:
                self._outside += outside
                self._order += order
                self.mentions += mentions

    @property
    def start(self) -> Edge | None:
        """The way in: by `entry_point`, or else to the step that is listed or written first. None without any."""
        if written := next((edge for edge in self._outside if edge.kind is EdgeKind.START), None):
            return self._resolved(written)
        first = self._order[0] if self._order else next(iter(self.steps.values()), None)
        return None if first is None else self._resolved(_edge_to(first, None, EdgeKind.START))

    def entrances(self) -> list[Edge]:
        """The edges that leave no particular step: the start, global digressions and the agent's handlers."""
        start = self.start
        written = [self._resolved(edge) for edge in self._outside]
        return written if start is None or start in written else [start, *written]

    def exits(self, name: str) -> list[Edge]:
        """The edges that leave a step: those that it writes, and then those that the order of steps gives it."""
        return [self._resolved(edge) for edge in (*self.steps[name].written_edges, *self._by_order.get(name, ()))]

    def edges(self) -> Iterator[Edge]:
        return chain(self.entrances(), *map(self.exits, self.steps))

    def reach(self, starts: Iterable[str], reached: set[str]) -> None:
        """Add to `reached` these steps and all that they lead to. A step that is already in it is not followed."""
        fresh = self._follow_written(starts, reached)
        # Most flows are whole without the order, and then it is never worked out.
        while fresh and len(reached) < len(self.steps):
            following = [edge.target for name in fresh for edge in self._by_order.get(name, ())]
            fresh = self._follow_written(following, reached)

    def _follow_written(self, starts: Iterable[str], reached: set[str]) -> list[str]:
        """The steps that were added to `reached`."""
        pending, fresh, steps = list(starts), [], self.steps
        while pending:
            name = pending.pop()
            if name not in reached and name in steps:
                reached.add(name)
                fresh.append(name)
                pending += steps[name].named_steps
        return fresh

    def has_unnamed_exit(self) -> bool:
        """Some edge is broken or computed, beyond naming a step that does not exist."""
        written = chain(self._outside, *map(attrgetter("written_edges"), self.steps.values()))
        return Destination.UNKNOWN in map(attrgetter("destination"), written)

    def _resolved(self, edge: Edge) -> Edge:
        if edge.destination is Destination.AGENT:
            return edge._replace(target=self._aliases.get(edge.target, edge.target))
        if edge.destination is Destination.STEP and edge.target not in self.steps:
            return edge._replace(destination=as_keyword(edge.node, edge.target) or Destination.UNKNOWN)
        return edge

    @cached_property
    def _by_order(self) -> dict[str, list[Edge]]:
        """An arrow leads on by itself. A step with no THEN is taken to lead to the next listed and the next written."""
        found: dict[str, dict[str, Edge]] = {}
        is_open = {name for name, step in self.steps.items() if not step.has_then}
        orders: tuple[Iterable[Step | Occurrence], ...] = (self._order, self.steps.values())
        for one, following in chain.from_iterable(map(pairwise, orders)):
            is_arrow = one.node is following.node
            if is_arrow or one.name in is_open:
                edge = _edge_to(following, one.name, EdgeKind.ARROW if is_arrow else EdgeKind.IMPLIED)
                found.setdefault(one.name, {}).setdefault(following.name, edge)
        return {name: list(edges.values()) for name, edges in found.items()}


def _edge_to(step: Step | Occurrence, source: str | None, kind: EdgeKind) -> Edge:
    return Edge(source, kind, Destination.STEP, step.name, step.place, step.node)


@derived
def flow_graph(unit: Unit) -> FlowGraph:
    naming = cast("list[Entry]", [use.place.chunk for use in unit.occurrences(Kind.STEP)])
    entries = dict.fromkeys(chain(naming, *map(unit.entries_with, _INTERRUPTIONS)))
    return FlowGraph(_part_in.of_each(entries), aliases(unit))


class _Outline(NamedTuple):
    """The names in a `_Part`. An edit that moves no edge leaves them as they were."""

    # Each step, with the steps that it names.
    steps: tuple[tuple[str, tuple[str, ...]], ...]
    # The steps that edges outside any step lead to.
    entered: tuple[str, ...]
    has_entry_point: bool
    order: tuple[str, ...]
    # The names that can only mean a step.
    needed: tuple[str, ...]


@digest
def _outlines(entry: Entry) -> Iterator[_Outline]:
    if Kind.STEP in entry.occurrences or not entry.tagged.keys().isdisjoint(_INTERRUPTIONS):
        part = _part_in(entry)
        yield _Outline(
            tuple((step.name, step.named_steps) for step in part.steps),
            tuple(edge.target for edge in part.outside if edge.destination is Destination.STEP),
            any(edge.kind is EdgeKind.START for edge in part.outside),
            tuple(use.name for use in part.order),
            tuple(use.name for use in entry.occurrences.get(Kind.STEP, ()) if _needs_a_step(use)),
        )


def _of_outlines(unit: Unit, field: Callable[[_Outline], tuple[T, ...]]) -> Iterator[T]:
    return chain.from_iterable(map(field, _outlines(unit)))


@derived
def _exits_by_step(unit: Unit) -> dict[str, tuple[str, ...]]:
    return dict(_of_outlines(unit, attrgetter("steps")))


@derived
def _missing_names(unit: Unit) -> set[str]:
    return set(filterfalse(_exits_by_step(unit).__contains__, _of_outlines(unit, attrgetter("needed"))))


def step_names(unit: Unit) -> Collection[str]:
    """As the graph has them, at less cost."""
    return _exits_by_step(unit).keys()


def is_plainly_connected(unit: Unit, also_from: Iterable[str]) -> bool:
    """Written edges lead to every step, from the flow's entrances and from these. It builds no graph."""
    exits = dict(_exits_by_step(unit))
    pending: list[str] = [*also_from, *_of_outlines(unit, attrgetter("entered"))]
    if not any(outline.has_entry_point for outline in _outlines(unit)):
        pending += islice(chain(_of_outlines(unit, attrgetter("order")), exits), 1)
    while pending:
        pending += exits.pop(pending.pop(), ())
    return not exits


@derived
def missing_steps(unit: Unit) -> list[Occurrence]:
    """The names that can only mean a step, and that no step has."""
    names = _missing_names(unit)
    return [use for use in unit.occurrences(Kind.STEP) if use.name in names and _needs_a_step(use)] if names else []


def _needs_a_step(use: Occurrence) -> bool:
    node = use.node
    is_dropped = node.spec is None or node.spec.flag is not None or node.tag is Tag.DASHLESS_ACTION
    return not is_dropped and as_keyword(node, use.name) is None


@derived
def _unread_headers(unit: Unit) -> frozenset[str]:
    unread = [source.text for section, source in unit.unread() if section in ("", "FLOW")]
    return frozenset(line.strip().partition(":")[0] for text in unread for line in text.split("\n"))


def may_be_a_step(unit: Unit, name: str) -> bool:
    """A line that was not understood may be this step's header, or the start of it."""
    headers = _unread_headers(unit)
    return bool(headers) and any(name[:length] in headers for length in range(1, min(len(name), 200) + 1))


def may_hide_an_edge(unit: Unit) -> bool:
    """A line that was not understood may be a way on. A broken expression cannot be one."""
    unread = [source for section, source in unit.unread() if section in ("", "FLOW")]
    if not unread:
        return False
    expressions = {parsed.source for node in unit.nodes(Tag.EXPRESSION) for parsed in node.expressions}
    return not expressions.issuperset(unread)
