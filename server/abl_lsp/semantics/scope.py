"""Which variables an agent has, and where each comes from. The one answer, for its own file and for its callers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from abl_lsp.document.entry import GRANTED, Entry, ancestry, split_prefix
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.index.view import View, per_view
from abl_lsp.schema.builtins import OPEN_ROOTS, VARIABLES
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.calls import default_result_name
from abl_lsp.semantics.certainty import UnreadWords, unread_words
from abl_lsp.semantics.fields import Field
from abl_lsp.semantics.flow import model_has_a_say
from abl_lsp.semantics.grants import received
from abl_lsp.semantics.links import incoming, knows_all_callers
from abl_lsp.semantics.memory import memory
from abl_lsp.semantics.namespaces import PLATFORM, Namespace, namespace
from abl_lsp.semantics.reads import read_counts
from abl_lsp.semantics.toolbox import Toolbox, toolbox
from abl_lsp.semantics.units import known_agent
from abl_lsp.semantics.variables import assigned, writes
from abl_lsp.syntax.layout import Owner


class Origin(Enum):
    MEMORY = auto()
    STATE = auto()
    FIELD = auto()
    # By SET, AS, TRANSFORM, STORE or a return map.
    ASSIGNMENT = auto()
    TOOL = auto()
    CALLER = auto()
    GRANT = auto()
    PLATFORM = auto()


class Variable(NamedTuple):
    # As it is read, so that of a grant starts with `granted_memory.`.
    name: str
    origin: Origin
    # As declared; empty where none is.
    type: str = ""
    # The tool or the caller that it comes from.
    giver: str = ""


class Doubt(Enum):
    """Why a name with no known source may have one all the same."""

    # A line that could not be understood mentions it.
    UNREAD_TEXT = auto()
    # Some route or file could not be read.
    UNKNOWN_CALLER = auto()
    # The platform or the host application supplies names under its root.
    OPEN_ROOT = auto()
    # It is granted, and so arrives under `granted_memory.`.
    LACKS_PREFIX = auto()
    # It may be a field of a tool's result that no signature describes.
    UNKNOWN_RESULT = auto()


class Answer(NamedTuple):
    """The variables that a path names, is a member of, or holds. With none, `doubt` says why that proves nothing."""

    variables: list[Variable]
    doubt: Doubt | None = None

    @property
    def is_absent(self) -> bool:
        return not self.variables and self.doubt is None

    @property
    def may_be_a_slip(self) -> bool:
        """If a known name is nearly the same, that one was meant: an unknown result is the less likely story."""
        return not self.variables and self.doubt in (None, Doubt.UNKNOWN_RESULT)


class OwnVariables(NamedTuple):
    """What an agent's own file says of its variables."""

    agent: str
    declared: tuple[Variable, ...]
    assigned: frozenset[str]
    # Of both.
    names: frozenset[str]
    toolbox: Toolbox
    # Its model may call any of its tools.
    reasons: bool
    unread: UnreadWords


@digest
def _field_variables(entry: Entry) -> Iterator[Variable]:
    return (Variable(node.key, Origin.FIELD, Field(node).type) for node in entry.tagged.get(Tag.FIELD, ()))


@derived
def _fields(unit: Unit) -> list[Variable]:
    """The first field of each name."""
    first: dict[str, Variable] = {}
    for variable in _field_variables(unit):
        first.setdefault(variable.name, variable)
    return list(first.values())


@derived
def _declared(unit: Unit) -> tuple[Variable, ...]:
    state = unit.nodes(Tag.STATE_VARIABLE)
    return (
        *(Variable(path, Origin.MEMORY, declared.type) for path, declared in memory(unit).items()),
        *(Variable(f"{node.parent.key}.{node.key}", Origin.STATE, node.get("type")) for node in state if node.parent),
        *_fields(unit),
    )


@derived
def own_variables(unit: Unit) -> OwnVariables:
    return OwnVariables(
        unit.name,
        _declared(unit),
        assigned(unit),
        own_names(unit),
        toolbox(unit),
        model_has_a_say(unit),
        unread_words(unit),
    )


@derived
def own_names(unit: Unit) -> frozenset[str]:
    """The names that the agent declares or assigns. A rule need ask its scope only about others."""
    return assigned(unit).union(map(attrgetter("name"), _declared(unit)))


@derived
def foreign_reads(unit: Unit) -> dict[str, int]:
    """How often the unit reads each path that is neither its own nor the platform's."""
    paths = sorted(_unassigned_reads(unit) - own_names(unit))
    own = namespace(own_names(unit) if paths else frozenset())
    return {path: read_counts(unit)[path] for path in paths if not own.has(path)}


@derived
def _unassigned_reads(unit: Unit) -> frozenset[str]:
    return frozenset(path for path in read_counts(unit).keys() - assigned(unit) if not PLATFORM.has(path))


@Table
def set_by_tools(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    """By tool of a library or a profile: the variables that it assigns in the agent that calls it."""
    if unit.owner is not Owner.AGENT:
        for use in writes(unit):
            tool = use.node.enclosing(Tag.TOOL)
            if tool and use.node.tag is not Tag.CLEARED and not use.is_granted:
                name = tool.part("tool")
                yield name.text if name else tool.key, use.name


@Table
def variables_by_agent(unit: Unit, _: Anchors) -> Iterator[tuple[str, OwnVariables]]:
    if unit.owner is Owner.AGENT and not unit.is_opaque:
        yield unit.name, own_variables(unit)


class Scope:
    def __init__(self, view: View, own: OwnVariables) -> None:
        self._view = view
        self.own = own

    def lookup(self, path: str) -> Answer:
        """What gives a path a value or declares it. It may have any of the prefixes of memory."""
        prefix, name = split_prefix(path)
        path = GRANTED + name if prefix.startswith(GRANTED) else name
        related = [*ancestry(path), *self._members(path)]
        found = [variable for known in related for variable in self._named(known)]
        return Answer(found) if found else Answer([], self._doubt(path))

    def value_of(self, path: str) -> Answer:
        """As `lookup`, but a declaration in MEMORY alone gives nothing a value."""
        found = [variable for variable in self.lookup(path).variables if variable.origin is not Origin.MEMORY]
        return Answer(found) if found else Answer([], self._doubt(path))

    def variables(self, *origins: Origin) -> Iterator[Variable]:
        """Those of some origins, or of all. A name comes once for each of its sources."""
        for origin in origins or Origin:
            yield from self._variables_of(origin)

    def _variables_of(self, origin: Origin) -> Iterable[Variable]:
        own, view = self.own, self._view
        match origin:
            case Origin.MEMORY | Origin.STATE | Origin.FIELD:
                return (variable for variable in own.declared if variable.origin is origin)
            case Origin.ASSIGNMENT:
                gathered = {variable.name for variable in self._variables_of(Origin.FIELD)}
                return (Variable(name, origin) for name in sorted(own.assigned - gathered))
            case Origin.TOOL:
                return self._tool_variables()
            case Origin.CALLER:
                links = incoming(view, own.agent)
                return (Variable(sent.name, origin, giver=link.caller) for link in links for sent in link.sent)
            case Origin.GRANT:
                grants = ((link, grant) for link in incoming(view, own.agent) for grant in link.grants)
                return (Variable(GRANTED + grant.path, origin, grant.type, link.caller) for link, grant in grants)
            case Origin.PLATFORM:
                return (Variable(name, origin) for name in VARIABLES)

    def names(self) -> list[str]:
        """`all_names`, sorted, for guessing the one that was meant."""
        return sorted(self.all_names)

    @cached_property
    def all_names(self) -> frozenset[str]:
        """Those that the project gives the agent."""
        return self.own.names.union(self.given_names, (variable.name for variable in self.variables(Origin.GRANT)))

    @cached_property
    def given_names(self) -> frozenset[str]:
        """Those that its tools and its callers give it."""
        return frozenset(variable.name for variable in self.variables(Origin.TOOL, Origin.CALLER))

    def defines(self, path: str) -> bool:
        """The agent, one of its tools or a caller is a source of the path. Cheaper than a lookup."""
        return namespace(self.own.names).has(path) or namespace(self.given_names).has(path)

    def _named(self, name: str) -> list[Variable]:
        """The sources of exactly this name, in the order of `Origin`."""
        found = list(self._declared.get(name, ())) if name in self.own.names else []
        if name in self.own.assigned and all(variable.origin is not Origin.FIELD for variable in found):
            found.append(Variable(name, Origin.ASSIGNMENT))
        return found + self._from_outside.get(name, [])

    @cached_property
    def _declared(self) -> dict[str, list[Variable]]:
        return _by_name(self.own.declared)

    @cached_property
    def _from_outside(self) -> dict[str, list[Variable]]:
        return _by_name(self.variables(Origin.TOOL, Origin.CALLER, Origin.GRANT, Origin.PLATFORM))

    def _members(self, path: str) -> list[str]:
        """The names below a path: the agent's own, and then the others."""
        own = namespace(self.own.names).members.get(path, ())
        return list(dict.fromkeys([*own, *self._outside_names.members.get(path, ())]))

    @cached_property
    def _outside_names(self) -> Namespace:
        return namespace(frozenset(self._from_outside))

    @cached_property
    def _tools(self) -> list[str]:
        box = self.own.toolbox
        return list(dict.fromkeys([*box.names(self._view), *sorted(box.mentioned)]))

    def _tool_variables(self) -> Iterator[Variable]:
        """A call binds the tool's name, `last_<tool>_result` and, without AS, each field of the result.

        A shared tool may assign more.
        """
        for tool in self._tools:
            results = self.own.toolbox.results(self._view, tool) or ()
            names = (
                tool,
                f"last_{tool}_result",
                default_result_name(tool),
                *results,
                *self._view.lookup(set_by_tools, tool),
            )
            yield from (Variable(name, Origin.TOOL, giver=tool) for name in names)

    @cached_property
    def _has_unknown_results(self) -> bool:
        box = self.own.toolbox
        if self.own.reasons and not box.is_known_whole(self._view):
            return True
        spread = self._tools if self.own.reasons else box.spread
        return any(box.results(self._view, tool) is None for tool in spread)

    def _doubt(self, path: str) -> Doubt | None:
        agent = self.own.agent
        if self.own.unread.may_name(path):
            return Doubt.UNREAD_TEXT
        if not knows_all_callers(self._view, agent):
            return Doubt.UNKNOWN_CALLER
        if path.startswith(GRANTED):
            # An agent that nothing here leads to may be reached from outside the folder.
            return None if incoming(self._view, agent) else Doubt.UNKNOWN_CALLER
        if received(self._view, agent).touches(path):
            return Doubt.LACKS_PREFIX
        if path.partition(".")[0] in OPEN_ROOTS:
            return Doubt.OPEN_ROOT
        return Doubt.UNKNOWN_RESULT if self._has_unknown_results else None


def _by_name(variables: Iterable[Variable]) -> dict[str, list[Variable]]:
    found: dict[str, list[Variable]] = {}
    for variable in variables:
        found.setdefault(variable.name, []).append(variable)
    return found


@per_view
def scope_of(view: View, unit: Unit) -> Scope:
    return Scope(view, own_variables(unit))


@per_view
def scope_of_agent(view: View, name: str) -> Scope | None:
    """None unless exactly one agent has the name, and its contents are known."""
    found = view.lookup(variables_by_agent, name)
    return Scope(view, found[0]) if known_agent(view, name) and found else None


@per_view
def project_names(view: View, but_for: str | None) -> frozenset[str]:
    """What the project's agents declare or assign, one of them aside. The asker then depends on all of them."""
    others = (agent for agent in view.keys(variables_by_agent) if agent != but_for)
    return frozenset().union(*(own.names for agent in others for own in view.lookup(variables_by_agent, agent)))


def is_defined_elsewhere(view: View, unit: Unit, path: str) -> bool:
    """Another agent has a variable of this name, so the name is no mere slip of the fingers."""
    return path in project_names(view, unit.name)
