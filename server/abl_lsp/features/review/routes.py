"""How the routes of one agent have changed."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from abl_lsp.document.entry import ancestry
from abl_lsp.features.review.agents import Agent, Cast, Pair, paired
from abl_lsp.features.review.changes import NARROWER, REVIEW, SAME, WIDER, Change, Spot, Topic, Verdict
from abl_lsp.features.review.scales import access_rank, endpoint_verdict, history_verdict
from abl_lsp.index.facts import Anchor
from abl_lsp.rules.wording import quote, series
from abl_lsp.semantics.canonical import canonical_expression, canonical_value
from abl_lsp.semantics.crossing import Carried, Crossing, Granted
from abl_lsp.semantics.grants import Defect
from abl_lsp.semantics.links import Link
from abl_lsp.semantics.payload import Way, endpoint, paths_read, return_assignments
from abl_lsp.semantics.repeats import UNKNOWN
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

_CHOOSING_KEYS = ("WHEN", "ENABLED_WHEN", "PRIORITY")


class _Sent(NamedTuple):
    carried: Carried
    # Equal for two spellings of one expression.
    formula: Hashable


class _Route:
    """A link, with what crosses it arranged for comparing."""

    def __init__(self, cast: Cast, link: Link) -> None:
        self.cast, self.link = cast, link
        self.transfer = cast.trees.source(link.anchor)
        self.crossing = Crossing(cast.view, link)
        self.grants = {each.grant.path: each for each in sorted(self.crossing.granted, key=access_rank)}
        named = (carried for carried in self.crossing.outward if carried.way in (Way.PASS, Way.INPUT, Way.SET))
        self.sent = {carried.name: _Sent(carried, self._formula(carried)) for carried in named}
        back = (carried for carried in self.crossing.back if carried.way is not Way.WRITE)
        self.returned = {path: carried for carried in back for path in carried.reads}
        self.returned = dict(self._taken_from_result()) | self.returned
        self.summary = cast.trees.source(link.summary_anchor) if link.summary_anchor else None

    def _formula(self, carried: Carried) -> Hashable:
        """A plain path is the same whether it is an item of PASS or the value of a pair."""
        sent = self.cast.trees.source(carried.anchor)
        return canonical_expression(sent.source) if sent.source else canonical_value(sent.node)

    def _taken_from_result(self) -> Iterator[tuple[str, Carried]]:
        """The target's variables that ON_RETURN's `set` reads."""
        for assignment in return_assignments(self.transfer.node) if self.link.returns else ():
            for read in paths_read(assignment.node):
                root, _, path = read.partition(".")
                if root == "result":
                    yield path or root, Carried(Way.RESULT, assignment.name, (read,), self.link.anchor)

    def key(self, name: str) -> Node | None:
        return self.transfer.node.child(name) if self.transfer.route else None

    def place_of(self, anchor: Anchor[Any]) -> Place:
        return self.cast.trees.place(anchor)

    @cached_property
    def conditions(self) -> dict[str, Hashable]:
        nodes = self.transfer.node.all(*_CHOOSING_KEYS) if self.transfer.route else []
        return {
            name: frozenset(canonical_value(node) for node in nodes if node.name == name) for name in _CHOOSING_KEYS
        }

    @cached_property
    def payload(self) -> Hashable:
        link = self.link
        grants = frozenset((path, _access(granted)) for path, granted in self.grants.items())
        sent = frozenset((name, sent.formula) for name, sent in self.sent.items())
        return (
            grants,
            sent,
            frozenset(link.summary_reads),
            frozenset(self.returned),
            link.history,
            link.endpoint,
            link.returns,
        )


class _Difference(NamedTuple):
    verdict: Verdict
    topic: Topic
    # Follows "The handoff from A to B".
    said: str
    # In the new state. Without one it is the route's.
    place: Place | None = None
    name: str = ""


def route_changes(agents: Pair[Agent], renames: Mapping[str, str]) -> Iterator[Change]:
    """Several routes to one target are paired by what they say, so their order does not count."""

    def target(route: _Route) -> str:
        return renames.get(route.link.target, route.link.target)

    if agents.old and agents.new and _basis(agents.old) == _basis(agents.new):
        return
    old, new = (
        [_Route(agent.cast, link) for link in agent.cast.links.get(agent.name, ())] if agent else [] for agent in agents
    )
    keys = [
        lambda route: (target(route), route.link.kind, *route.conditions.values(), route.payload),
        lambda route: (target(route), route.link.kind, *route.conditions.values()),
        lambda route: (target(route), route.link.kind, route.payload),
        lambda route: (target(route), route.link.kind),
        target,
    ]
    for before, after in paired(old, new, keys):
        routes = [route for route in (before, after) if route]
        if before and after:
            differences = [
                found for compare in _ASPECTS for found in compare(before, after) if found.verdict is not SAME
            ]
        elif after:
            differences = [_Difference(WIDER, Topic.ROUTE, f"is new, with {_carrying(after)}.")]
        else:
            differences = [_Difference(NARROWER, Topic.ROUTE, "is gone.")]
        link, place = routes[-1].link, routes[-1].transfer.place
        files = tuple(file for route in routes for file in route.cast.files_of(route.link.caller, route.link.target))
        for verdict, topic, said, own_place, name in differences:
            message = f"The {link.kind} from {link.caller} to {link.target} {said}"
            spot = Spot.of(own_place or place, is_old=after is None)
            yield Change(verdict, topic, message, spot, link.caller, link.target, name, files)


def _basis(agent: Agent) -> object:
    """All that the comparison of its routes rests on. Where it is the same, no tree is needed."""
    crossings = (Crossing(agent.cast.view, link) for link in agent.cast.links.get(agent.name, ()))
    return agent.seats, [(each.link, each.granted, each.outward, each.back) for each in crossings]


def _carrying(route: _Route) -> str:
    link = route.link
    parts = [
        *([f"the remote endpoint {quote(link.endpoint)}"] if link.is_remote else []),
        *(f"a {_access(granted)} grant of {quote(path)}" for path, granted in route.grants.items()),
        *(f"the value {quote(name)}" for name in route.sent),
        *(f"{quote(path)} in its summary" for path in link.summary_reads),
        f"history {link.history}",
    ]
    return series(parts, "and")


def _manner(old: _Route, new: _Route) -> Iterator[_Difference]:
    if old.link.kind != new.link.kind:
        yield _Difference(REVIEW if new.crossing.is_delegation else WIDER, Topic.ROUTE, f"was a {old.link.kind}.")
    elif bool(old.link.returns) != bool(new.link.returns):
        node = new.key("RETURN")
        said = "now comes back." if new.link.returns else "no longer comes back."
        yield _Difference(REVIEW, Topic.ROUTE, said, node.key_place if node else None)


def _conditions(old: _Route, new: _Route) -> Iterator[_Difference]:
    for name in _CHOOSING_KEYS:
        if old.conditions[name] != new.conditions[name]:
            before, after = old.key(name), new.key(name)
            was, now = (quote(" ".join(node.value.split())) if node else "none" for node in (before, after))
            yield _Difference(
                REVIEW,
                Topic.CONDITION,
                f"has another {name}: {now}, was {was}.",
                after.key_place if after else None,
                name,
            )


def _access(granted: Granted) -> str:
    return "readwrite (not allowed)" if granted.gift.defect is Defect.WRITE_NOT_ALLOWED else granted.gift.access


def _grants(old: _Route, new: _Route) -> Iterator[_Difference]:
    """The grant of an object covers its members."""
    for path in {**old.grants, **new.grants}:
        before, after = (
            max((route.grants[name] for name in ancestry(path) if name in route.grants), key=access_rank, default=None)
            for route in (old, new)
        )
        place = new.place_of(after.carried.anchor) if after else None
        if after is None:
            yield _Difference(NARROWER, Topic.GRANT, f"no longer grants {quote(path)}.", place, path)
        elif before is None:
            yield _Difference(WIDER, Topic.GRANT, f"now grants {quote(path)} as {_access(after)}.", place, path)
        elif _access(before) != _access(after):
            verdict = WIDER if access_rank(after) > access_rank(before) else NARROWER
            said = f"grants {quote(path)} as {_access(after)}, was {_access(before)}."
            yield _Difference(
                REVIEW if UNKNOWN in (_access(before), _access(after)) else verdict, Topic.GRANT, said, place, path
            )
        elif before.grant.path == after.grant.path and _store(before) != _store(after):
            said = f"grants {quote(path)} from {_store(after)}, was from {_store(before)}."
            yield _Difference(REVIEW, Topic.GRANT, said, place, path)


def _store(granted: Granted) -> str:
    grant = granted.grant
    return "its own grant" if grant.is_onward else f"{grant.scope or 'undeclared'} memory"


def _is_among(path: str, paths: Container[str]) -> bool:
    return any(name in paths for name in ancestry(path))


def _passed(old: _Route, new: _Route) -> Iterator[_Difference]:
    was_read = {path for sent in old.sent.values() for path in sent.carried.reads}
    keys = [lambda sent: sent.carried.name, lambda sent: sent.formula]
    for before, after in paired(old.sent.values(), new.sent.values(), keys):
        if before and not after:
            name = before.carried.name
            yield _Difference(NARROWER, Topic.PASSED, f"no longer passes {quote(name)}.", name=name)
        elif after and (not before or (before.carried.name, before.formula) != (after.carried.name, after.formula)):
            name, place = after.carried.name, new.place_of(after.carried.anchor)
            is_known = all(_is_among(path, was_read) for path in after.carried.reads)
            said = f"now passes {_passing(after.carried)}" + (f", was {_passing(before.carried)}." if before else ".")
            is_no_more = is_known and (before is not None or bool(after.carried.reads))
            yield _Difference(REVIEW if is_no_more else WIDER, Topic.PASSED, said, place, name)


def _passing(carried: Carried) -> str:
    source = " ".join(carried.source.split())
    return quote(carried.name) if source in ("", carried.name) else f"{quote(source)} as {quote(carried.name)}"


def _summary(old: _Route, new: _Route) -> Iterator[_Difference]:
    """Its wording does not count."""
    before, after = set(old.link.summary_reads), set(new.link.summary_reads)
    place = new.summary.key_place if new.summary else None
    for path in sorted(before ^ after):
        if not _is_among(path, before):
            yield _Difference(WIDER, Topic.SUMMARY, f"now has {quote(path)} in its summary.", place, path)
        elif not _is_among(path, after):
            yield _Difference(NARROWER, Topic.SUMMARY, f"no longer has {quote(path)} in its summary.", place, path)
    if before == after and _tags(old.summary) != _tags(new.summary):
        yield _Difference(REVIEW, Topic.SUMMARY, "shows the values of its summary in another form.", place)


def _tags(summary: Node | None) -> set[Hashable]:
    templates = summary.templates if summary else ()
    return {canonical_expression(parsed) for template in templates for parsed in template.expressions()}


def _history(old: _Route, new: _Route) -> Iterator[_Difference]:
    route = new.transfer.route
    node = route.setting("history") if route else None
    if old.link.history == new.link.history:
        said = f"has history auto, now {'with' if new.summary else 'without'} a summary to send in its place."
    else:
        default = " (the default)" if node is None else ""
        said = f"has history {new.link.history}{default}, was {old.link.history}."
    yield _Difference(history_verdict(old.link, new.link), Topic.HISTORY, said, node.key_place if node else None)


def _returned(old: _Route, new: _Route) -> Iterator[_Difference]:
    for path in old.returned:
        if not _is_among(path, new.returned):
            yield _Difference(NARROWER, Topic.RETURNED, f"no longer brings {quote(path)} back.", name=path)
    for path, carried in new.returned.items():
        said, place = f"now brings {quote(path)} back as {quote(carried.name)}.", new.place_of(carried.anchor)
        if not _is_among(path, old.returned):
            yield _Difference(WIDER, Topic.RETURNED, said, place, path)
        elif path in old.returned and old.returned[path].name != carried.name:
            yield _Difference(REVIEW, Topic.RETURNED, said, place, path)


def _endpoint(old: _Route, new: _Route) -> Iterator[_Difference]:
    was, now = (quote(route.link.endpoint) if route.link.is_remote else "the project" for route in (old, new))
    node = endpoint(new.transfer.route) if new.transfer.route else None
    place = node.key_place if node else None
    yield _Difference(endpoint_verdict(old.link, new.link), Topic.ENDPOINT, f"goes to {now}, was {was}.", place)
    if old.link.is_remote and new.link.is_remote and _sign_in(old) != _sign_in(new):
        yield _Difference(REVIEW, Topic.ENDPOINT, "signs in to its endpoint in another way.", place)


def _sign_in(route: _Route) -> Hashable:
    remote = route.key("REMOTE")
    return tuple(map(canonical_value, remote.all("auth"))) if remote else ()


_ASPECTS = (_manner, _conditions, _endpoint, _grants, _passed, _summary, _history, _returned)
