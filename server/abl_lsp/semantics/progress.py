"""Where a flow gets stuck: at a step or branch with no way on, or in a loop that nothing ends."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain, pairwise
from operator import attrgetter
from typing import NamedTuple, cast

from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import is_half_typed, is_whole, lacks
from abl_lsp.semantics.cycles import cycles
from abl_lsp.semantics.edges import Destination, Edge, EdgeKind
from abl_lsp.semantics.flow import FlowGraph, Step, flow_graph, steps_in
from abl_lsp.semantics.logic import always_holds, condition_of, missed_bound
from abl_lsp.syntax.tree import Node

_FAILURES = ("ON_FAIL", "ON_FAILURE", "ON_PARTIAL")
# Each of these leads on in a way of its own.
_SELF_CONTAINED = ("SECURE_INPUT", "ON_ACTION", "ACTIONS", "HUMAN_APPROVAL")
_MAY_WAIT = (*_SELF_CONTAINED, "PROMPT", "PRESENT", "RICH_CONTENT", "CAROUSEL", "MAX_ATTEMPTS", "COLLECT")
_CHOICES = ("ACTIONS", "CAROUSEL", "QUICK_REPLIES", "FORM")
# Platform tools that wait for the caller, or take the call away.
_CALL_CONTROL = ("ivr_menu", "ivr_digit_input", "call_transfer", "transfer_to_agent")
_ENDERS = (Tag.COMPLETION, Tag.HANDOFF, Tag.TRIGGER, Tag.CONSTRAINT)
_LONGEST_LOOP = 50


class Lack(Enum):
    # The step says nowhere to go when all is well.
    STEP = auto()
    # One branch or outcome says nowhere, though another does.
    BRANCH = auto()
    # A lone IF has no ELSE.
    ELSE = auto()
    # The branches take the numbers on both sides of one, and not that one.
    BOUND = auto()


class Gap(NamedTuple):
    lack: Lack
    node: Node
    # For BOUND: the case that is left out.
    case: str = ""


def gaps(step: Step) -> list[Gap]:
    """The places where a step's own text gives no way on. The order of steps may still give one."""
    node = step.node
    if step.has_then or step.reasons is None or not is_whole(node) or node.child(*_SELF_CONTAINED):
        return []
    # A delegation comes back, so it is no way on.
    edges = [edge for edge in step.written_edges if edge.node.name != "DELEGATE"]
    if any(edge.kind is EdgeKind.THEN for edge in edges) or _controls_the_call(node):
        return []
    leading = {above for edge in edges for above in _up_to(edge.node, node)}
    holders = [child for child in node.children if child.tag in (Tag.BRANCHES, Tag.OUTCOME)]
    if leading.isdisjoint(holders) or all(holder.name in _FAILURES for holder in holders):
        is_a_menu = _offers_choices(node) or (node.child("DIGRESSIONS") in leading and lacks(node, "GATHER"))
        is_open_ended = is_a_menu or node.child("ON_INPUT") or (step.reasons and lacks(node, "EXIT_WHEN"))
        return [] if is_open_ended else [Gap(Lack.STEP, node)]
    return [gap for holder in holders for gap in _gaps_in(holder, leading, is_alone=len(holders) == 1)]


def _gaps_in(holder: Node, leading: set[Node], *, is_alone: bool) -> Iterator[Gap]:
    waits = holder.name == "ON_INPUT"
    asks = holder.parent is not None and holder.parent.child("CHECK", "GATHER") is not None
    for branch in holder.items or [holder]:
        # To answer and stay is a way to ask again.
        stays = branch.child("RESPOND") and (lacks(branch, "IF") if waits else asks and holder.name in _FAILURES)
        if (
            branch not in leading
            and branch.children
            and not stays
            and lacks(branch, "RETRY", "COLLECT")
            and not _offers_choices(branch)
        ):
            yield Gap(Lack.BRANCH, branch)
    if waits or not holder.items or not (is_alone or holder.tag is Tag.OUTCOME):
        return
    conditions = [condition for branch in holder.items if (condition := condition_of(branch.child("IF"))) is not None]
    if len(conditions) < len(holder.items):
        return
    if len(conditions) == 1 and not always_holds(conditions[0]) and holder.name not in _FAILURES:
        yield Gap(Lack.ELSE, holder)
    elif bound := missed_bound(conditions):
        yield Gap(Lack.BOUND, holder, f"{bound.subject} == {bound.operand:.12g}")


def _offers_choices(holder: Node) -> bool:
    """Its reply has buttons, whose handlers lead on. A named template may hold some too."""
    if holder.child("GATHER"):
        return False
    return any(node.name in _CHOICES or node.part("template") for node in holder.walk())


def _up_to(node: Node | None, top: Node | None) -> Iterator[Node]:
    while node is not None and node is not top:
        yield node
        node = node.parent


def _controls_the_call(step: Node) -> bool:
    tools = (call.part("tool") for call in step.all("CALL"))
    return any(tool is not None and tool.text in _CALL_CONTROL for tool in tools)


class _Stall(NamedTuple):
    """A step with gaps."""

    name: str
    leads_nowhere: bool
    collects: bool
    # It says something, as a last word does.
    replies: bool


@digest
def _stalls(entry: Entry) -> Iterator[_Stall]:
    for step in steps_in(entry):
        if not entry.unread and (found := gaps(step)):
            replies = any(node.name in ("RESPOND", "MESSAGE_KEY", "GOAL") for node in step.node.walk())
            yield _Stall(step.name, found[0].lack is Lack.STEP, step.node.child("GATHER") is not None, replies)


@digest
def _written(entry: Entry) -> Iterator[str]:
    return (step.name for step in steps_in(entry))


@digest
def _led_to(entry: Entry) -> Iterator[str]:
    uses = entry.occurrences.get(Kind.STEP, ())
    return (use.name for use in uses if use.role is Role.READ and not _is_in_the_order(use.node))


def _is_in_the_order(node: Node) -> bool:
    return node.enclosing(Tag.STEP_ORDER) is not None and node.enclosing(Tag.STEP) is None


def dead_ends(unit: Unit) -> Iterator[tuple[str, Gap]]:
    """The gaps that nothing else in the agent explains, each with the name of its step."""
    for name in _stuck_steps(unit):
        for gap in gaps(flow_graph(unit).steps[name]):
            if not _may_complete(unit, gap.node):
                yield name, gap


def _may_complete(unit: Unit, place: Node) -> bool:
    """It assigns a variable that COMPLETE or a route waits for."""
    writes = cast("Entry", place.chunk).selections.get("writes", ())
    own = (use for use in writes if use.node.tag is not Tag.FIELD and place in _up_to(use.node, None))
    return any(use.name.partition(".")[0] in _watched(unit) for use in own)


@derived
def _stuck_steps(unit: Unit) -> list[str]:
    """The steps with gaps, less those that the flow's order leads on from, and those that may be meant as an end."""
    stalls, orders = _stalls(unit), unit.nodes(Tag.STEP_ORDER)
    if not stalls:
        return []
    chained = {source.text for line in orders for rule, source in line.parts[:-1] if rule == "step"}
    listed = [item.value for order in orders for item in order.items]
    ends = {_written(unit)[-1], *listed[-1:], *(line.parts[-1][1].text for line in orders if line.parts)}
    silent = {stall.name for stall in stalls if stall.leads_nowhere} - chained
    # Without a THEN anywhere, or with several left out, the flow goes by its order.
    if silent.issuperset(_written(unit)) or len((silent - ends).intersection(listed)) > 1:
        chained |= silent
    candidates = (stall for stall in stalls if stall.name not in chained)
    return [
        stall.name
        for stall in candidates
        if not stall.leads_nowhere
        or not _may_be_an_end(unit, stall, is_last=stall.name in ends, is_alone=len(silent) == 1)
    ]


def _may_be_an_end(unit: Unit, stall: _Stall, *, is_last: bool, is_alone: bool) -> bool:
    if is_last:
        return not stall.collects or bool(unit.nodes(Tag.COMPLETION) or unit.nodes(Tag.HANDOFF))
    # Where others end without a THEN too, only a next step that nothing leads to shows that this one should go on.
    return stall.replies and not stall.collects and not is_alone and stall.name not in _before_orphans(unit)


@derived
def _before_orphans(unit: Unit) -> set[str]:
    led_to = set(_led_to(unit))
    return {name for name, following in pairwise(_written(unit)) if following not in led_to}


class _Pass(NamedTuple):
    """A scripted step that runs through without waiting."""

    name: str
    targets: tuple[str, ...]
    # It may also end the flow, leave the agent or halt.
    may_stop: bool
    # The first names of the variables that its conditions read. None if something else decides too, as a call does.
    reads: frozenset[str] | None
    # Of those that it writes. None if it may write any.
    writes: frozenset[str] | None

    @property
    def decides(self) -> bool:
        return self.may_stop or len(self.targets) > 1


@digest
def _passes(entry: Entry) -> Iterator[_Pass]:
    for step in steps_in(entry):
        if step.named_steps and not entry.unread and step.waits is False and not _may_wait(step.node):
            yield _pass(step, entry)


def _may_wait(step: Node) -> bool:
    return _controls_the_call(step) or any(node.name in _MAY_WAIT or is_half_typed(node) for node in step.walk())


def _pass(step: Step, entry: Entry) -> _Pass:
    node = step.node
    edges = [edge for edge in step.written_edges if edge.kind is not EdgeKind.DIGRESSION]
    has_a_default = any(edge.kind in (EdgeKind.THEN, EdgeKind.ELSE) or edge.trigger == "ON_SUCCESS" for edge in edges)
    may_halt = not has_a_default or (node.child("CHECK") is not None and lacks(node, "ON_FAIL")) or bool(gaps(step))
    may_stop = may_halt or any(edge.destination is not Destination.STEP for edge in edges)
    targets = tuple(dict.fromkeys(edge.target for edge in edges if edge.destination is Destination.STEP))
    if any(inner.name in ("CALL", "PARALLEL", "DELEGATE", "HANDOFF") for inner in node.walk()):
        return _Pass(step.name, targets, may_stop, None, None)
    uses = entry.occurrences.get(Kind.VARIABLE, ())
    reads = frozenset(use.name.partition(".")[0] for use in uses if use.via == "condition")
    writes = frozenset(use.name.partition(".")[0] for use in uses if use.role is Role.WRITE)
    reads_the_clock = any("now(" in line.lower() for line in entry.lines)
    return _Pass(step.name, targets, may_stop, None if reads_the_clock else reads, writes)


class Loop(NamedTuple):
    # Its first steps, in order. The last leads back to the first, unless the loop is longer than this.
    steps: list[str]
    is_whole: bool
    # If so, no way out is written. Otherwise there is one, and nothing in the loop changes what it tests.
    is_closed: bool


@derived
def endless_loops(unit: Unit) -> list[Loop]:
    """The loops of scripted steps that never wait and, once gone round, never end. No two share a step."""
    listed = _passes(unit)
    passes = dict(zip(map(attrgetter("name"), listed), listed, strict=True))
    # Only a step that another of these leads to can be on a loop.
    entered = passes.keys() & chain.from_iterable(map(attrgetter("targets"), listed))
    edges = {name: passes[name].targets for name in filter(entered.__contains__, passes)}
    found: list[Loop] = []
    closed: set[str] | None = None
    taken: set[str] = set()
    for names, length, _ in cycles(edges, str, most=_LONGEST_LOOP):
        closed = _closed(passes) if closed is None else closed
        steps = [passes[name] for name in names]
        is_closed, is_whole = names[0] in closed, length == len(names)
        is_endless = is_closed or (is_whole and _changes_no_decision(steps))
        if is_endless and taken.isdisjoint(names) and not _may_be_ended_from_outside(unit, steps):
            taken.update(names)
            found.append(Loop(names, is_whole, is_closed))
    return found


def _closed(passes: dict[str, _Pass]) -> set[str]:
    """The steps from which no way leads to a wait or an end."""
    sources: dict[str, list[str]] = {}
    for one in passes.values():
        for target in one.targets:
            sources.setdefault(target, []).append(one.name)
    closed = {name for name, one in passes.items() if not one.may_stop}
    pending = list(sources.keys() - closed)
    while pending:
        opened = closed.intersection(sources.get(pending.pop(), ()))
        closed -= opened
        pending += opened
    return closed


def _changes_no_decision(steps: list[_Pass]) -> bool:
    return not any(one.decides and (not one.reads or _may_write(steps, one.reads)) for one in steps)


def _may_write(steps: list[_Pass], names: frozenset[str]) -> bool:
    return bool(names) and any(one.writes is None or not names.isdisjoint(one.writes) for one in steps)


@digest
def _watched_names(entry: Entry) -> Iterator[str]:
    """The variables on which a completion, a route, an escalation or a constraint can break into the flow."""
    if not entry.tagged.keys().isdisjoint(_ENDERS):
        uses = entry.occurrences.get(Kind.VARIABLE, ())
        yield from (use.name.partition(".")[0] for use in uses if use.via == "condition")


@derived
def _watched(unit: Unit) -> frozenset[str]:
    return frozenset(_watched_names(unit)) - {"intent", "input"}


def _may_be_ended_from_outside(unit: Unit, steps: list[_Pass]) -> bool:
    return _may_write(steps, _watched(unit))


def may_be_taken(graph: FlowGraph, edge: Edge) -> bool:
    """False of the way to the next step in order, if the step's own text leaves no case without a way on."""
    if edge.kind is not EdgeKind.IMPLIED:
        return True
    step = graph.steps.get(edge.source or "")
    return step is not None and (not step.written_edges or bool(gaps(step)))
