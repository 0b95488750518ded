"""One transfer with values: what `semantics/crossing.py` says crosses, each with its value and its origin."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.runtime import effects
from abl_lsp.runtime.gates import gates
from abl_lsp.runtime.history import history
from abl_lsp.runtime.operators import all_of
from abl_lsp.runtime.state import Agent, constant
from abl_lsp.runtime.values import ABSENT, Held, Truth, Unknown, because, wanted
from abl_lsp.schema.builtins import MESSAGE_NAMES
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.crossing import Carried, Crossing, Granted
from abl_lsp.semantics.links import Link
from abl_lsp.semantics.memory import memory
from abl_lsp.semantics.options import chosen
from abl_lsp.semantics.payload import Way
from abl_lsp.semantics.units import known_agent

_START_CONFLICT = because("the pages disagree on whether a target runs its ON_START")
_MODEL_FILLS = "the routing model supplies nothing for a PASS name that has no value"


class Source(StrEnum):
    """Where a granted value is found. The first that has one wins."""

    TREE = auto()
    CURRENT = auto()
    STORED = auto()
    DEFAULT = auto()


class Attached(NamedTuple):
    granted: Granted
    held: Held
    # None if it is absent, or if it is unknown where it would be found.
    source: Source | None


class Delivered(NamedTuple):
    carried: Carried
    held: Held


class Passage:
    """A transfer that is taken. `target` is the other agent as it arrives."""

    def __init__(self, caller: Agent, link: Link) -> None:
        assert caller.unit is not None
        world = caller.world
        self.caller = caller
        self.crossing = Crossing(world.view, link)
        self.transfer = world.trees.source(link.anchor)
        self.gates = gates(caller, self.transfer.node) if self.transfer.route else []
        self.granted = [self._attached(granted) for granted in self.crossing.granted]
        # Of a delegate, its PURPOSE.
        self.summary = (
            caller.fill(world.trees.source(anchor), "the summary") if (anchor := link.summary_anchor) else None
        )
        self.delivered = [self._delivered(carried) for carried in self.crossing.outward if carried.way is not Way.GRANT]
        named = None if link.is_remote else known_agent(world.view, link.target)
        unit = world.trees.source(named.anchor) if named else None
        self.history = history(link, self.transfer.route, caller.unit, unit)
        self.target = self._arrived(unit)

    @property
    def allowed(self) -> Truth:
        return all_of(gate.verdict.holds for gate in self.gates)

    def by_way(self, *ways: Way) -> list[Delivered]:
        return [found for found in self.delivered if found.carried.way in ways]

    def unnamed(self, path: str) -> Held:
        """What the target reads under a name that the route does not mention."""
        if from_host := self.caller.values.get(f"session.{path}"):
            return self.unnamed(f"session.{path}") if from_host.data is not None else ABSENT
        carried = self.crossing.unnamed_outward(path)
        held = self.caller.current(path) if carried else ABSENT
        return self._crossed(carried, held) if carried and held.data not in (None, "") else ABSENT

    def _crossed(self, carried: Carried, held: Held) -> Held:
        """With the doubts of its way. A value that is not there does not cross by any reading."""
        return held if held.data is None else held.doubted(carried.doubt or self.crossing.doubt)

    def _attached(self, granted: Granted) -> Attached:
        caller, path = self.caller, granted.carried.source
        declared = caller.declaration(path)
        places = {
            Source.TREE if granted.grant.scope == "execution_tree" else Source.CURRENT: caller.current(path),
            Source.STORED: caller.world.stored(declared, path),
            Source.DEFAULT: (declared and caller.default(declared, path)) or ABSENT,
        }
        for source, held in places.items():
            if held.data is not None:
                found = held.doubted("no page says whether an empty text is attached" if held.data == "" else "")
                is_placed = not isinstance(held.data, Unknown) or held.place is not None
                return Attached(granted, self._crossed(granted.carried, found), source if is_placed else None)
        return Attached(granted, Held(None, "it has no value and no default, so nothing is attached"), None)

    def _delivered(self, carried: Carried) -> Delivered:
        caller = self.caller
        if carried.way is Way.CALLER_NAME:
            held = Held(self.crossing.link.caller, "the caller's name")
        elif carried.way is Way.UNASKED:
            held = self._unasked(carried.name)
        elif carried.way is Way.SUMMARY:
            held = self.summary or ABSENT
        elif (node := caller.world.trees.source(carried.anchor).node).key:
            held = caller.read(carried.source) if carried.reads == (carried.source,) else caller.evaluate(node, "set")
            held = held if held.data is not None else Held(None, f"{carried.source} has no value, so it is skipped")
        else:
            held = self._passed(carried)
        return Delivered(carried, self._crossed(carried, held))

    def _unasked(self, name: str) -> Held:
        held = self.caller.current(name)
        members = (self.crossing.unnamed_outward(path) for path in self.caller.values.paths() if path.startswith(name))
        doubts = (found.doubt for found in members if found and found.way is Way.UNASKED)
        return ABSENT if held.data in (None, "") else held.doubted(next(filter(None, doubts), ""))

    def _passed(self, carried: Carried) -> Held:
        held = self.caller.read(carried.source)
        if held.data is None and carried.name in MESSAGE_NAMES and carried.way is Way.PASS:
            message = self.caller.read("input")
            return Held(message.data or wanted("input"), "the current message", message.place)
        if held.data is None or (held.data == "" and carried.way is Way.PASS):
            skipped = Held(None, "it has no value, so it is skipped")
            return skipped.assuming(_MODEL_FILLS) if carried.way is Way.PASS else skipped
        return held

    def _arrived(self, unit: Unit | None) -> Agent:
        target = Agent(self.caller.world, unit, self.unnamed)
        for carried, held in self.delivered:
            # An absent value is kept too if it replaces nothing, for the sake of its reason.
            is_kept = held.data is not None or target.current(carried.name).data is None
            if is_kept and carried.way is not Way.UNASKED:
                target.values.put(carried.name, held)
        for granted, held, _ in self.granted:
            target.values.put(granted.carried.name, held)
            target.gifts.setdefault(granted.gift.path, granted.gift)
        if unit is not None:
            _activate(target, unit)
        return target


def _activate(target: Agent, unit: Unit) -> None:
    for path, declared in memory(unit).items():
        held, initial = target.current(path), declared.node.child("INITIAL")
        if held.data is None and initial is not None:
            target.values.put(path, constant(target.world, initial, "its INITIAL value"))
        elif held.data is not None and chosen(declared.node, "RESET") == "per_activation":
            target.values.put(path, held.doubted("no page says whether `per_activation` resets what was sent"))
    target.blur(effects.written_under(unit.nodes(Tag.ON_START)), _START_CONFLICT)
