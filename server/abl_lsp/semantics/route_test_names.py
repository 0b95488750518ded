"""Which names a route test may use. Its world is closed, so a name that nothing could set would prove nothing."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple, cast

from abl_lsp.document.entry import GRANTED, Entry, Occurrence, ancestry, split_prefix
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.facts import Anchors, OnDemandTable
from abl_lsp.index.view import View, per_view
from abl_lsp.schema.builtins import OPEN_ROOTS, SESSION_ALIASES, UNASKED_NAMES
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.crossing import SUMMARY_NAME
from abl_lsp.semantics.links import named_fields
from abl_lsp.semantics.namespaces import PLATFORM, Namespace, namespace
from abl_lsp.semantics.profiles import attachment
from abl_lsp.semantics.reads import read_counts
from abl_lsp.semantics.route_tests import Pair, RouteTest, links_between, route_test
from abl_lsp.semantics.scope import Origin, scope_of_agent
from abl_lsp.spelling import nearest, slips_for
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place

_OF_THE_PLATFORM = PLATFORM.paths.union(UNASKED_NAMES, [SUMMARY_NAME])
# Members that the platform adds to a list, a text or a failed call.
_COMMON_MEMBERS = ("length", "success", "error")


class Testable(NamedTuple):
    """What a test can name of an agent, besides its variables and tools."""

    reads: frozenset[str]
    # None if some may not have been read.
    steps: frozenset[str] | None
    intents: frozenset[str]


@OnDemandTable
def testable(unit: Unit, _: Anchors) -> Iterator[tuple[str, Testable]]:
    if unit.owner is Owner.AGENT and not unit.is_opaque:
        yield unit.name, Testable(_paths_read(unit), attachment(unit).steps, _intents(unit))


@derived
def _paths_read(unit: Unit) -> frozenset[str]:
    return frozenset(read_counts(unit))


@derived
def _intents(unit: Unit) -> frozenset[str]:
    return frozenset(use.name for use in unit.occurrences(Kind.INTENT))


@per_view
def names_of(view: View, agent: str) -> frozenset[str]:
    """What an agent declares, assigns, is sent, is granted or reads, without prefixes."""
    scope = scope_of_agent(view, agent)
    if scope is None:
        return frozenset()
    variables = (variable for variable in scope.variables() if variable.origin is not Origin.PLATFORM)
    own = frozenset(variable.name.removeprefix(GRANTED) for variable in variables)
    return own.union(*(found.reads for found in view.lookup(testable, agent)))


def as_its_agent_has_it(view: View, test: RouteTest, use: Occurrence) -> tuple[str, Occurrence]:
    """The agent of the route that a name in a test belongs to, if the route can be read, and the name there.

    That is the one in which its key stands, unless only the other has such a variable. A granted path is the caller's.
    """
    pair = test.pair
    if pair is None:
        return "", use
    key = cast("Entry", use.place.chunk).section_name
    if key in ("GIVEN", "STORED", "AFTER") or use.kind is Kind.INTENT:
        here, there = pair
    elif use.is_granted or key == "REFUSED":
        grants = (grant for link in links_between(view, pair) for grant in link.grants)
        is_onward = any(grant.is_onward and grant.path in ancestry(use.name) for grant in grants)
        return pair.caller, use._replace(prefix=GRANTED if is_onward else "")
    else:
        there, here = pair
    is_movable = use.kind is Kind.VARIABLE and not use.is_granted
    if is_movable and _has_own(view, there, use.name) and not _has_own(view, here, use.name):
        return there, use
    return here, use


def _has_own(view: View, agent: str, path: str) -> bool:
    """The agent's own file names it, or a caller's `set` or INPUT does so for the agent."""
    scope = scope_of_agent(view, agent)
    if scope is None:
        return False
    names = (scope.own.names, *(found.reads for found in view.lookup(testable, agent)))
    is_a_result = any(variable.origin is Origin.TOOL for variable in scope.lookup(path).variables)
    is_sent = agent in view.lookup(named_fields, path.partition(".")[0])
    return is_a_result or is_sent or any(namespace(each).has(path) for each in names)


class Standing(Enum):
    # Nothing can give it a value, or it is a slip for a name that is known.
    WRONG = auto()
    # It may be a member that no file names. Only a value under it shows that it is spelt right.
    UNCONFIRMED = auto()


class Stranger(NamedTuple):
    """A variable of a test that neither agent is known to have."""

    written: str
    place: Place
    standing: Standing
    guess: str | None
    # GIVEN, STORED, ANSWERS, EXPECT or AFTER.
    key: str


class _Use(NamedTuple):
    written: str
    # Without a prefix or an index.
    name: str
    place: Place
    key: str


class _Uses(NamedTuple):
    """The variables of one test."""

    settings: list[_Use]
    reads: list[_Use]
    # What it gives a value, and what its conditions read.
    given: Namespace
    tested: Namespace


@derived
def _uses(unit: Unit) -> _Uses:
    test = route_test(unit)
    settings = [
        _Use(setting.name, _bare(setting.name), setting.place, key)
        for key, listed in {"GIVEN": test.given, "STORED": test.stored, "ANSWERS": test.answers}.items()
        for setting in listed
    ]
    reads = [
        _Use(path.text, _bare(path.text), parsed.place(path), key)
        for key, conditions in {"EXPECT": test.expect, "AFTER": test.after}.items()
        for parsed in conditions
        for path in parsed.free_paths()
    ]
    given, tested = frozenset(_names_set_by(test)), frozenset(use.name for use in reads)
    return _Uses(settings, reads, namespace(given), namespace(tested))


def strangers(view: View, unit: Unit, pair: Pair) -> list[Stranger]:
    vocabulary, uses = _vocabulary(view, pair), _uses(unit)
    of_settings = [vocabulary.of_setting(use, uses.tested) for use in uses.settings]
    return list(filter(None, of_settings + [vocabulary.of_read(use, uses.given) for use in uses.reads]))


def _bare(written: str) -> str:
    return split_prefix(written)[1].partition("[")[0]


class _Vocabulary:
    """The names of the two agents of a route."""

    def __init__(self, view: View, pair: Pair) -> None:
        self._view, self._pair = view, pair
        links = links_between(view, pair)
        sent = (sent.name for link in links for sent in link.sent)
        self._granted = [grant.path for link in links for grant in link.grants]
        self._of_agents = namespace(names_of(view, pair.caller).union(names_of(view, pair.target), sent, self._granted))
        self._scopes = [scope_of_agent(view, agent) for agent in pair]

    def of_setting(self, use: _Use, tested: Namespace) -> Stranger | None:
        name, key, known = use.name, use.key, self._of_agents
        if key == "ANSWERS":
            if self._scopes[1] is None or self._pair.target in self._view.lookup(named_fields, name):
                return None
            known = namespace(names_of(self._view, self._pair.target))
        if _is_listed(name, known):
            return None
        # A test's own `customer_id` is no slip for the platform's `customerId`.
        guess = _slip_among(name, known.paths | _OF_THE_PLATFORM if "." in name else known.paths)
        # The host may supply any name, and a test may bring its own to see where it goes.
        is_supplied = name.partition(".")[0] in OPEN_ROOTS or name.startswith("_") or tested.has(name)
        if guess is None and (known.has(name) or self._may_be_unseen(name) or (is_supplied and key != "ANSWERS")):
            return None
        return _wrong(use, guess or _likeliest(name, sorted(known.names)))

    def of_read(self, use: _Use, given: Namespace) -> Stranger | None:
        name = use.name
        if _is_listed(name, self._of_agents) or _is_listed(name, given):
            return None
        known = self._of_agents.paths | given.paths | _OF_THE_PLATFORM
        guess = _slip_among(name, known if "." in name else self._of_agents.paths | given.paths)
        is_member = self._of_agents.has(name) or given.has(name) or PLATFORM.has(name)
        if guess is None and is_member and name.rpartition(".")[2] in self._members():
            return None
        if guess is None and (is_member or self._may_be_unseen(name)):
            return Stranger(use.written, use.place, Standing.UNCONFIRMED, None, use.key)
        # The slip may be in the prefix.
        granted = [GRANTED + path for path in self._granted] if use.key == "EXPECT" else []
        return _wrong(use, guess or _likeliest(name, [*granted, *sorted(known)]))

    def _members(self) -> set[str]:
        """The fields of the agents' tools' results, under whatever name a call keeps them."""
        boxes = (scope.own.toolbox for scope in self._scopes if scope)
        results = (box.results(self._view, tool) or () for box in boxes for tool in box.mentioned)
        return set(_COMMON_MEMBERS).union(*results)

    def _may_be_unseen(self, name: str) -> bool:
        """The caller's file, or a line of either agent that may name it, could not be understood."""
        return self._scopes[0] is None or any(scope.own.unread.may_name(name) for scope in self._scopes if scope)


_vocabulary = per_view(_Vocabulary)


def _names_set_by(test: RouteTest) -> Iterator[str]:
    """With the members of the objects that it gives. A call without AS assigns each field of its result."""
    for setting in test.settings:
        name = _bare(setting.name)
        yield name
        pending = [(name, setting.value.tree)] if setting.value and setting.value.tree else []
        while pending:
            holder, value = pending.pop()
            for key, member in zip(value.keys, value.operands, strict=False):
                yield f"{holder}.{key.text}"
                pending.append((f"{holder}.{key.text}", member))
    for setting in test.tools:
        if setting.value and setting.value.tree:
            yield from (key.text for key in setting.value.tree.keys)


def _is_listed(name: str, known: Namespace) -> bool:
    """It is a known name or holds one. Being a member of one is not enough."""
    root, _, rest = name.partition(".")
    return name in known.paths or name in _OF_THE_PLATFORM or (root in SESSION_ALIASES and rest in known.paths)


def _slip_among(name: str, known: frozenset[str]) -> str | None:
    """The path that was meant, if one of its segments is a slip."""
    for start in ancestry(name):
        if start in known:
            return None
        if misses := slips_for(start, known):
            return misses[0].name + name[len(start) :]
    return None


def _likeliest(name: str, known: list[str]) -> str | None:
    """A path that ends in the name, or else the nearest."""
    return next((path for path in known if path.endswith(f".{name}")), None) or nearest(name, known)


def _wrong(use: _Use, guess: str | None) -> Stranger:
    prefix = "" if guess and guess.startswith(GRANTED) else split_prefix(use.written)[0]
    return Stranger(use.written, use.place, Standing.WRONG, guess and prefix + guess, use.key)
