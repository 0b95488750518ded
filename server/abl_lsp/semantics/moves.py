"""The moves of a sensitive value: into other variables, into other agents, and out.

The order of an agent's steps is not looked at. Where it would matter, as when a variable is also given another value,
the way is doubtful.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from abl_lsp.document.entry import ancestry
from abl_lsp.index.facts import Anchor
from abl_lsp.index.view import View
from abl_lsp.schema.builtins import SESSION_ROOTS, UNASKED_NAMES
from abl_lsp.semantics.contents import Content, Shape
from abl_lsp.semantics.crossing import Carried, Crossing
from abl_lsp.semantics.holders import Holder, Passage, declarers, holder, holders_named, recalls
from abl_lsp.semantics.links import Link
from abl_lsp.semantics.outlets import Ban, ExitKind, Outlet
from abl_lsp.semantics.payload import Way
from abl_lsp.semantics.sensitivity import Display, SourceFact
from abl_lsp.semantics.terms import variable_name
from abl_lsp.semantics.value_flow import (
    EVERYTHING,
    MODEL_ARGUMENT,
    Copy,
    Outflow,
    result_from,
)

_TREE = "execution_tree"
_CERTAIN_ROOTS = SESSION_ROOTS.union(UNASKED_NAMES)
# `x = {inner: x}` would make new members for ever.
_MOST_MEMBERS = 32

_AS_TEXT = "no page says how an object is turned into text"
_DEEP = "it is nested in itself"
_DELEGATES_REPLY = "only delegations lead to this agent, and the customer does not see a delegate's reply"
_ERASED = "the variable may have been cleared by then"
_IN_RESULT = "a delegate's whole result holds its reply and its fields, in a layout that no page gives"
_MEMBER_OF_UNASKED = "no page says whether a path below this name travels with it"
_NAMESAKES = "several agents have this name"
_ODD_DISPLAY = "its display mode is not understood"
_OTHER_CALLER = "the value came from another caller"
_OVERWRITTEN = "the variable is also given another value, which may replace this one"
_SHARED = "the pages disagree on whether agents that declare one path share its value"
_YAML = "little of the YAML form is documented"

_MEANS = {
    Way.COPY: "the automatic copy",
    Way.UNASKED: "a name that travels unasked",
    Way.PASS: "PASS",
    Way.INPUT: "INPUT",
    Way.SET: "the route's set",
    Way.SUMMARY: "the summary",
    Way.GRANT: "a grant",
    Way.GATHERED: "a return with no map",
    Way.TREE: "execution-tree memory",
    Way.WRITE: "a readwrite grant",
    Way.RESULT: "the result",
    Way.MAP: "the return map",
    Way.RETURNS: "RETURNS",
}
_BANS = {Way.SUMMARY: Ban.SUMMARY, Way.UNASKED: Ban.UNASKED}
_UNNAMED_WAYS = (Way.COPY, Way.GATHERED, Way.TREE, Way.RESULT)


class Step(NamedTuple):
    # What the value is called after the step, and in which agent. At an exit, the variable that is read.
    name: str
    agent: str
    # The key or the means. At the start, the kind of the mark.
    by: str
    anchor: Anchor[Any]


def first_step(view: View, source: SourceFact) -> Step:
    return Step(source.name, holder(view, source.anchor.unit_key).name, source.kind, source.anchor)


class Exit(NamedTuple):
    outlet: Outlet
    is_masked: bool
    # Why the value may not get there. Empty if it does.
    doubt: str
    # From the mark to the exit.
    path: tuple[Step, ...]

    @property
    def is_forbidden(self) -> bool:
        """An unmasked value certainly goes where the vendor's checklist allows none."""
        return self.outlet.ban is not None and not self.is_masked and not self.doubt


class Held(NamedTuple):
    """A value in one variable of one agent."""

    holder: Holder
    # All that is at or below this path is sensitive.
    path: str
    # The name that it was given under: the path, or an object that holds it.
    variable: str
    steps: tuple[Step, ...]
    display: Display
    shape: Shape = Shape.EXACT
    doubt: str = ""
    # The keys of the agents that wait for it to come back, the latest last.
    callers: tuple[str, ...] = ()

    def doubted(self, *doubts: str) -> Held:
        return self if self.doubt or not any(doubts) else self._replace(doubt=next(filter(None, doubts)))

    def exit(self, outlet: Outlet, step: Step, is_masked: bool = False) -> Exit:
        is_masked = is_masked or outlet.masks or self.shape is Shape.MASKED
        return Exit(outlet, is_masked, self.doubt or outlet.doubt, (*self.steps, step))


class Unnamed(NamedTuple):
    """Stands for the ways that no line names. They are many and doubtful, so they wait for their turn."""

    held: Held


Move = Held | Exit | Unnamed


class Moves:
    """Those of one value. It remembers where the value has been, so that a cycle comes to an end."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._seen: set[Hashable] = set()
        self._members: Counter[tuple[Holder, str]] = Counter()

    def is_new(self, *what: Hashable) -> bool:
        """True the first time that it is asked about these."""
        known = len(self._seen)
        self._seen.add(what)
        return len(self._seen) > known

    def after(self, move: Held | Unnamed) -> Iterator[Move]:
        return self._unnamed(move.held) if isinstance(move, Unnamed) else self._named(move)

    def start(self, source: SourceFact) -> Iterator[Move]:
        owner = holder(self._view, source.anchor.unit_key)
        first = first_step(self._view, source)
        held = Held(
            owner, source.name, source.name, (first,), source.display, doubt=_YAML if owner.carrier.is_opaque else ""
        )
        writes = list(owner.writes(source.name))
        # Whatever a marked variable is given is sensitive, unless that is its own mask.
        is_veiled = any(part.is_veiled and part.overlaps(source.name) for write, _ in writes for part in write.contents)
        yield held.doubted(_OVERWRITTEN if is_veiled else "")
        store = owner.store(source.name)
        if store and store.scope == "project":
            for write, fact in writes:
                if not write.contents or not all(part.is_veiled for part in write.contents):
                    yield from _stored(_Taken(held, ""), owner, Step(write.target, owner.name, write.by, fact.anchor))

    def _named(self, held: Held) -> Iterator[Move]:
        state = held.holder, held.path, held.variable, held.shape is Shape.REWRITTEN, held.display
        caller = held.callers[-1] if held.callers else ""
        if not self.is_new("held", state, caller):
            return
        # Only the way back depends on who called, so the rest is done for the first caller alone.
        is_first = self.is_new("held", state)
        for fact in held.holder.movements(held.path):
            if isinstance(fact.movement, Copy):
                yield from self._copied(held, fact.movement, fact.anchor)
            elif isinstance(fact.movement, Outflow) and is_first:
                yield from self._let_out(held, fact.movement, fact.anchor)
        by_caller = held.holder.passages_back(held.path)
        for key in by_caller if is_first else by_caller.keys() & {caller}:
            for passage in by_caller[key]:
                yield from self._returned(held, passage)
        if not is_first:
            return
        for passage in held.holder.passages_out(held.path):
            yield from self._sent(held, passage)
        for fact in held.holder.movements(EVERYTHING):
            if isinstance(fact.movement, Outflow):
                outlet = fact.movement.outlet
                yield _unless_erased(held).exit(outlet, Step(held.path, held.holder.name, outlet.by, fact.anchor))
        # These two alone can cross for certain without being named, so they do not wait.
        store = held.holder.store(held.path)
        if store is None and held.path.partition(".")[0] in _CERTAIN_ROOTS:
            yield from self._unnamed_out(held)
        elif store and store.scope == _TREE:
            yield from self._unnamed_back(held)
        yield Unnamed(held)

    def _unnamed(self, held: Held) -> Iterator[Move]:
        yield from self._unnamed_out(held)
        yield from self._unnamed_back(held)
        yield from self._shared(held.doubted(_SHARED)._replace(callers=()))

    def _unnamed_out(self, held: Held) -> Iterator[Move]:
        for route in held.holder.routes_out:
            if carried := route.unnamed_outward(held.path):
                yield from self._sent(held, Passage(route, carried, Content(held.path)))

    def _unnamed_back(self, held: Held) -> Iterator[Move]:
        in_result = f"{result_from(held.holder.name)}.{held.path}"
        for route in held.holder.routes_in:
            if carried := route.unnamed_back(held.path):
                yield from self._returned(held, Passage(route, carried, Content(held.path)))
            carried = route.in_result(held.path)
            if carried and holder(self._view, route.link.anchor.unit_key).reads(in_result):
                yield from self._back(_Taken(held, ""), route, carried._replace(name=in_result))

    def _copied(self, held: Held, copy: Copy, anchor: Anchor[Any]) -> Iterator[Move]:
        toolbox = held.holder.carrier.toolbox
        if copy.echoing_tool and copy.parameter not in (toolbox.results(self._view, copy.echoing_tool) or ()):
            return
        if taken := _taken(held, copy.content):
            step = Step(copy.target, held.holder.name, copy.by, anchor)
            yield from _stored(taken, held.holder, step)
            yield from self._put(taken, held.holder, step, held.path)

    def _put(self, taken: _Taken, receiver: Holder, step: Step, source: str = "") -> Iterator[Move]:
        """The value arrives in the step's variable. `source` is the receiver's own path that it comes from, if any."""
        held, path = taken.held._replace(holder=receiver), step.name + taken.member
        if taken.member and self.is_new("member", receiver, path):
            variable = receiver, step.name
            self._members[variable] += 1
            if self._members[variable] > _MOST_MEMBERS and any(earlier.anchor == step.anchor for earlier in held.steps):
                held, path = held.doubted(_DEEP), step.name
        held = held._replace(path=path, variable=step.name)
        is_overwritten = held.shape is not Shape.MASKED and receiver.may_replace(path, source)
        held = held.doubted(_OVERWRITTEN if is_overwritten else "", _YAML if receiver.carrier.is_opaque else "")
        mark = receiver.mark(path)
        if mark and mark.display is not Display.RAW:
            # From here on a reply is compared with what this variable holds.
            shape = Shape.EXACT if held.shape is Shape.REWRITTEN else held.shape
            held = held._replace(display=mark.display, shape=shape)
        yield held._replace(steps=(*held.steps, step._replace(name=path)))

    def _let_out(self, held: Held, outflow: Outflow, anchor: Anchor[Any]) -> Iterator[Move]:
        content, outlet = outflow
        taken = _taken(held, content)
        if taken is None or (outlet.doubt == MODEL_ARGUMENT and not held.holder.carrier.reasons):
            return
        held, step = taken.held, Step(content.path, held.holder.name, outlet.by, anchor)
        if outlet.kind is not ExitKind.REPLY:
            yield held.exit(outlet, step)
            return
        # A reply is scrubbed by exact match with the stored value.
        display = held.display if held.shape is Shape.EXACT else Display.RAW
        doubts = (
            _DELEGATES_REPLY if held.holder.is_only_delegated_to else "",
            _ODD_DISPLAY if display is Display.UNKNOWN else "",
        )
        yield held.doubted(*doubts).exit(outlet, step, is_masked=display is Display.MASKED)
        if self.is_new("replied", held.holder, held.shape is Shape.MASKED):
            replied = held._replace(steps=(*held.steps, step))
            for route in held.holder.routes_in:
                yield from self._in_result(replied, route, "")

    def _in_result(self, held: Held, route: Crossing, member: str) -> Iterator[Move]:
        for carried in route.back:
            if carried.way is Way.RESULT:
                yield from self._back(_Taken(held.doubted(_IN_RESULT), member), route, carried)

    def _sent(self, held: Held, passage: Passage) -> Iterator[Move]:
        route, carried, content = passage
        taken = _taken(held, content)
        if taken is None:
            return
        link, way = route.link, carried.way
        held = taken.held.doubted(route.doubt, carried.doubt)
        if way in (Way.UNASKED, Way.COPY):
            held = _unless_erased(held).doubted(
                _MEMBER_OF_UNASKED if way is Way.UNASKED and "." in held.variable else ""
            )
        outlet = _outlet(link, carried, held)
        if outlet.ban or link.is_remote or link.target != held.steps[0].agent:
            yield held.exit(outlet, Step(content.path, link.caller, _MEANS[way], carried.anchor))
        if link.is_remote:
            return
        targets = holders_named(self._view, link.target)
        held = held.doubted(_NAMESAKES if len(targets) > 1 else "")._replace(callers=(*held.callers, held.holder.key))
        for target in targets:
            step = Step(carried.name, target.name, _MEANS[way], carried.anchor)
            yield from self._put(_Taken(held, taken.member), target, step)

    def _returned(self, held: Held, passage: Passage) -> Iterator[Move]:
        route, carried, content = passage
        if taken := _taken(held, content):
            yield from self._back(taken, route, carried)
            if carried.way is Way.RETURNS:
                yield from self._in_result(taken.held, route, f".{content.path}{taken.member}")

    def _back(self, taken: _Taken, route: Crossing, carried: Carried) -> Iterator[Move]:
        held, key = taken.held, route.link.anchor.unit_key
        is_elsewhere = bool(held.callers) and held.callers[-1] != key
        has_namesakes = len(holders_named(self._view, held.holder.name)) > 1
        held = held.doubted(
            route.doubt, carried.doubt, _OTHER_CALLER if is_elsewhere else "", _NAMESAKES if has_namesakes else ""
        )
        caller, by = holder(self._view, key), _MEANS[carried.way]
        if caller.name != held.steps[0].agent:
            outlet = Outlet(ExitKind.AGENT, caller.name, by, is_implied=carried.way in _UNNAMED_WAYS)
            yield held.exit(outlet, Step(held.path, held.holder.name, by, carried.anchor))
        taken = taken._replace(held=held._replace(callers=() if is_elsewhere else held.callers[:-1]))
        step = Step(variable_name(carried.name), caller.name, by, carried.anchor)
        if carried.way in (Way.MAP, Way.RETURNS):
            yield from _stored(taken, caller, step)
        yield from self._put(taken, caller, step)

    def _shared(self, held: Held) -> Iterator[Move]:
        """To the other agents that declare or recall the stored path."""
        store = held.holder.store(held.path)
        if store is None or not self.is_new("shared", store.scope, held.path, held.shape):
            return
        readers: dict[str, tuple[str, Anchor[Any]]] = {}
        for name in ancestry(held.path):
            for key, fact in declarers(self._view, name).items():
                if fact.scope == store.scope and fact.access != "write":
                    readers[key] = f"the {store.scope} store", fact.anchor
        for recall in recalls(self._view, held.path):
            key = recall.anchor.unit_key
            if key in readers or holder(self._view, key).store(held.path) is None:
                readers[key] = "recall", recall.anchor
        readers.pop(held.holder.key, None)
        for key, (by, anchor) in readers.items():
            reader = holder(self._view, key)
            step = Step(held.path, reader.name, by, anchor)
            if reader.name != held.steps[0].agent:
                yield held.exit(Outlet(ExitKind.AGENT, reader.name, by, is_implied=True), step)
            yield from self._put(_Taken(held, ""), reader, step)


class _Taken(NamedTuple):
    """A value as a part of some result, and where it stands in that, as in `.card`."""

    held: Held
    member: str


def _taken(held: Held, content: Content) -> _Taken | None:
    """None unless the content is the value, a member of it, or an object that holds it."""
    if not content.overlaps(held.path):
        return None
    inside = held.path[len(content.path) :]
    if content.shape > held.shape:
        held = held._replace(shape=content.shape)
    held = held.doubted(content.doubt, _AS_TEXT if inside and content.is_text else "")
    return _Taken(held, content.member if content.is_text else content.member + inside)


def _unless_erased(held: Held) -> Held:
    return held.doubted(_ERASED) if held.holder.erases(held.path) else held


def _stored(taken: _Taken, writer: Holder, step: Step) -> Iterator[Exit]:
    """The exit that a write is, if any. Tree memory lasts for one chain of agents, and is no storage."""
    store = writer.store(step.name + taken.member)
    if store and store.scope != _TREE:
        ban = Ban.PROJECT_STORE if store.scope == "project" else None
        yield taken.held.exit(Outlet(ExitKind.STORAGE, f"{store.scope} store", step.by, ban), step)


def _outlet(link: Link, carried: Carried, held: Held) -> Outlet:
    way, ban = carried.way, _BANS.get(carried.way)
    if link.is_remote and ban is None and link.endpoint.lower().startswith("http:"):
        ban = Ban.PLAIN_HTTP
    kind = ExitKind.REMOTE if link.is_remote else ExitKind.AGENT
    is_implied = way is Way.COPY or (way is Way.UNASKED and bool(held.doubt))
    return Outlet(kind, link.target, _MEANS[way], ban, is_implied=is_implied)
