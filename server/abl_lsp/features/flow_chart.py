"""The graph of one agent's flow: its steps, the conditions between them, and its exits to other agents."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.features.graph import Edge, Graph, Vertices, edge_grants
from abl_lsp.index.project import Member, Project
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules.wording import did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics import edges as ways
from abl_lsp.semantics.circumstances import circumstances, of_edge
from abl_lsp.semantics.edges import Destination, EdgeKind
from abl_lsp.semantics.flow import Step, flow_graph, may_hide_an_edge
from abl_lsp.semantics.hand_back import hand_back
from abl_lsp.semantics.links import Link, links_from
from abl_lsp.semantics.progress import may_be_taken
from abl_lsp.semantics.routes import RETURN_TO_PARENT, routes
from abl_lsp.semantics.transfers import Transfer, transfers
from abl_lsp.spelling import nearest
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.tree import Node

_WORK = ("GATHER", "SECURE_INPUT", "AWAIT_ATTACHMENT", "HUMAN_APPROVAL", "PARALLEL", "CALL")
_ENDINGS = {Destination.COMPLETE: "COMPLETE", Destination.ESCALATE: "ESCALATE", Destination.SAME_STEP: "same step"}
_CALLER = "back to the caller"


class NoFlowError(Exception):
    """Its message says why there is nothing to draw."""


class _Seat(NamedTuple):
    """Where an agent stands. Only asking for its unit parses a file that the cache knows."""

    name: str
    member: Member
    number: int

    @property
    def unit(self) -> Unit:
        return self.member.document.units[self.number]


def has_flow(unit: Unit) -> bool:
    """It has steps that can be drawn."""
    return not unit.is_opaque and bool(unit.nodes(Tag.STEP))


def agent_with_flow(name: str, near: Sequence[Member]) -> tuple[Project, Unit]:
    """The agent of this name in the files that were asked about, or else in their projects."""
    seats = _agent_seats(near)
    namesakes = [seat for seat in seats if seat.name == name]
    found = [seat for seat in namesakes if seat.member in near] or namesakes
    # An old copy of an agent gives way to the agent.
    found = [seat for seat in found if seat.number not in seat.member.copies] or found
    if not found:
        guess = did_you_mean(nearest(name, [seat.name for seat in seats]))
        raise NoFlowError(f"No agent is named {quote(name)}.{guess or _choice(seats)}")
    if len(found) > 1:
        raise NoFlowError(f"{len(found)} agents are named {quote(name)}. Give a file that has only the one to draw.")
    unit = found[0].unit
    if unit.is_opaque:
        raise NoFlowError(f"The flow of {quote(name)} cannot be drawn: its file is YAML, or could not be read.")
    if not has_flow(unit):
        lack = "a FLOW with no steps" if unit.has_section("FLOW") else "no FLOW"
        raise NoFlowError(f"{quote(name)} has {lack}.{_choice(seats)}")
    return found[0].member.project, unit


def _agent_seats(near: Sequence[Member]) -> list[_Seat]:
    """Those of these files, and then those of their projects, less the copies."""
    further = (
        member
        for project in dict.fromkeys(each.project for each in near)
        for _, member in sorted(project.members.items())
    )
    asked_about = set(near)
    return [
        _Seat(name, member, number)
        for member in dict.fromkeys([*near, *further])
        for number, (owner, name) in enumerate(member.document.outline)
        if owner is Owner.AGENT and name and (member in asked_about or number not in member.copies)
    ]


def _choice(seats: list[_Seat]) -> str:
    drawable = sorted({seat.name for seat in seats if has_flow(seat.unit)})
    return f" These have a FLOW: {series(map(quote, drawable), 'and', 8)}." if drawable else " No agent has a FLOW."


def flow_warnings(unit: Unit) -> list[str]:
    if may_hide_an_edge(unit):
        return ["This flow may be incomplete: some of its lines were not understood."]
    return []


def flow_chart(project: Project, unit: Unit) -> Graph:
    return _Chart(project, unit).graph()


class _Chart:
    def __init__(self, project: Project, unit: Unit) -> None:
        trees = Trees(project)
        self._unit = unit
        self._view = View(project.by_path[unit.file.path])
        self._flow = flow_graph(unit)
        self._vertices = Vertices("s")
        self._transfers = {transfer.node: transfer for transfer in transfers(unit)}
        self._links: dict[tuple[str, str], dict[Node, Link]] = {}
        for link in links_from(self._view, unit):
            self._links.setdefault((link.kind, link.target), {})[trees.source(link.anchor).node] = link

    def graph(self) -> Graph:
        self._start()
        for step in self._flow.steps.values():
            self._step(step)
        shown = [way for way in self._flow.edges() if may_be_taken(self._flow, way)]
        edges = [*map(self._edge, shown), *self._exits_beside({way.node for way in shown})]
        return Graph(list(self._vertices.by_key.values()), edges, is_flow=True)

    def _step_left_by(self, way: ways.Edge) -> Step | None:
        return None if way.source is None else self._flow.steps.get(way.source)

    def _edge(self, way: ways.Edge) -> Edge:
        step = self._step_left_by(way)
        if step is not None:
            source = self._step(step)
        else:
            source = self._start() if way.kind is EdgeKind.START else self._outside(way.node)
        caption = [str(each) for each in of_edge(way, step)]
        if transfer := self._transfers.get(way.node):
            return self._exit(source, transfer, caption)
        if way.kind is EdgeKind.IMPLIED:
            return Edge(
                source, self._target(way, source), "implied", [], way.place, caption=[*caption, "next in order"]
            )
        return Edge(source, self._target(way, source), "jump", [], way.place, caption=caption)

    def _exits_beside(self, drawn: set[Node]) -> Iterator[Edge]:
        """The transfers that no step makes. An entry that a step takes is one too, if it has a WHEN of its own."""
        actions = (transfer for transfer in self._transfers.values() if transfer.is_action)
        taken = {route.node for action in actions for route in action.routes}
        for node, transfer in self._transfers.items():
            if node not in drawn and (node not in taken or node.get("WHEN") not in ("", "false")):
                yield self._exit(self._outside(node), transfer, [str(each) for each in circumstances(node)])
        for route in routes(self._unit):
            if route.target == RETURN_TO_PARENT:
                source, caption = self._outside(route.node), [str(each) for each in circumstances(route.node)]
                yield Edge(source, self._ending(_CALLER, source), "jump", [], route.place, caption=caption)

    def _exit(self, source: str, transfer: Transfer, caption: list[str]) -> Edge:
        by_node = self._links.get((transfer.kind, transfer.target), {})
        links = [by_node[transfer.node]] if transfer.node in by_node else list(by_node.values())
        if links:
            target = self._vertices.target(self._view, links[0])
        else:
            # A copy of an agent has no links.
            target = self._vertices.add(("agent", transfer.target), transfer.target, "agent")
        caption = [*caption, f"{transfer.kind.upper()}, and back" if transfer.returns else transfer.kind.upper()]
        modes = dict.fromkeys(hand_back(self._view, route) for route in transfer.routes)
        caption += (f"HAND_BACK {mode}" for mode in modes if mode)
        grants = list(dict.fromkeys(edge_grants(self._view, links)))
        return Edge(source, target, transfer.kind, grants, transfer.place, links, caption, bool(transfer.returns))

    def _target(self, way: ways.Edge, source: str) -> str:
        if way.destination is Destination.STEP:
            return self._step(self._flow.steps[way.target])
        if way.destination is Destination.SAME_STEP and way.source is not None:
            return source
        if way.destination is Destination.UNKNOWN:
            name = way.target or way.node.value or "?"
            return self._vertices.add(("unknown", name), name, "unknown")
        if way.destination is Destination.AGENT:
            return self._ending(_CALLER if way.target == RETURN_TO_PARENT else "another agent", source)
        return self._ending(_ENDINGS.get(way.destination, way.target), source)

    def _start(self) -> str:
        return self._vertices.add("start", "start", "start", self._unit.place)

    def _outside(self, node: Node) -> str:
        """Where a way starts that is written outside the steps."""
        return self._start() if node.enclosing(Tag.ON_START) else self._vertices.add("any", "any step", "start")

    def _step(self, step: Step) -> str:
        return self._vertices.add(("step", step.name), step.name, "step", step.place, note=_note(step))

    def _ending(self, name: str, source: str) -> str:
        """One for each step that ends so: a shared one would draw long lines through the whole picture."""
        return self._vertices.add(("end", name, source), name, "end")


def _note(step: Step) -> str:
    work = ["REASONING"] if step.reasons else []
    for node in step.node.all(*_WORK):
        tool = node.part("tool")
        work.append(f"{node.name} {tool.text}" if tool else node.name)
    return ", ".join(work)
