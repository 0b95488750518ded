"""Which occurrences, across a project, are the same thing. Navigation and rename both rest on this."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from abl_lsp.document.entry import TREE, Occurrence, ancestry
from abl_lsp.document.unit import Unit
from abl_lsp.index.project import Member
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.calls import called_tool, default_result_name
from abl_lsp.semantics.grants import received
from abl_lsp.semantics.memory import declared_paths, memory
from abl_lsp.semantics.profiles import universal_profiles
from abl_lsp.semantics.route_test_names import as_its_agent_has_it
from abl_lsp.semantics.route_tests import links_between, route_test
from abl_lsp.semantics.scope import Origin, Variable, scope_of
from abl_lsp.semantics.secrets import same_secret
from abl_lsp.semantics.toolbox import shared_tools, toolbox
from abl_lsp.semantics.tools import Tool, tools
from abl_lsp.semantics.transfers import target_of, transfers
from abl_lsp.semantics.units import agents, profiles
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.peg import is_token
from abl_lsp.syntax.source import Place

T = TypeVar("T")
_PROJECT_WIDE = (Kind.AGENT, Kind.TOOL, Kind.PROFILE)
_MAKING_ORIGINS = (Origin.FIELD, Origin.ASSIGNMENT, Origin.CALLER)


class Side(NamedTuple):
    """A unit has two variables of one name: its own, and the one behind `granted_memory.`."""

    unit: Unit
    is_granted: bool


class Hit(NamedTuple):
    """`place` is the symbol's name alone, without prefix or members."""

    unit: Unit
    place: Place
    use: Occurrence

    @property
    def is_declaration(self) -> bool:
        return self.use.role is Role.DECLARE or self.use.node.tag is Tag.FIELD


class Symbol(NamedTuple):
    kind: Kind
    name: str
    hits: list[Hit]
    # Where a new name could clash with it, or an unreadable line could hide it.
    scope: list[Unit]

    def rivals_of(self, declaration: Hit) -> list[Hit]:
        """Other declarations of the name that cannot stand beside this one: one of them is a copy or a slip."""
        if not declaration.is_declaration:
            return []
        others = (hit for hit in self.hits if hit.is_declaration and hit.use is not declaration.use)
        return [other for other in others if _namespace(self.kind, other) == _namespace(self.kind, declaration)]

    def has_rivals(self) -> bool:
        namespaces = [_namespace(self.kind, hit) for hit in self.hits if hit.is_declaration]
        return len(set(namespaces)) < len(namespaces)

    def hit_of(self, use: Occurrence) -> Hit | None:
        return next((hit for hit in self.hits if hit.use is use), None)


def _namespace(kind: Kind, declaration: Hit) -> Hashable:
    """Where a declaration's name has to be unique."""
    unit, node = declaration.unit, declaration.use.node
    if kind is Kind.AGENT or (kind is Kind.PROFILE and unit.owner is Owner.PROFILE):
        return None
    if kind is Kind.VARIABLE and node.parent is not None:
        # A path may stand in both READS and WRITES, and a field both at the top level and in steps.
        group = node.enclosing(Tag.MEMORY_GROUP, Tag.STEP)
        return unit, node.tag is Tag.FIELD, group if group is None or group.tag is Tag.STEP else group.name
    return unit


def agent_named(member: Member, name: str) -> Unit | None:
    """The first agent of this name."""
    found = member.project.facts(agents, name)
    return Trees(member.project).unit(found[0].anchor) if found else None


def tool_named(member: Member, unit: Unit, name: str) -> Tool | None:
    """The unit's own, or else the project's."""
    shared = (Trees(member.project).source(fact.anchor) for fact in member.project.facts(shared_tools, name))
    return tools(unit).get(name) or next(shared, None)


def symbol_of(member: Member, unit: Unit, use: Occurrence) -> Symbol:
    """What an occurrence names, with all its other occurrences. `member` is any one of the project."""
    return _Resolver(member).symbol_of(unit, use)


def in_its_agent(member: Member, view: View, unit: Unit, use: Occurrence) -> tuple[Unit, Occurrence]:
    """A name in a route test, as the agent that it belongs to has it. Any other name stays as it is."""
    if unit.owner is not Owner.TEST:
        return unit, use
    name, own = as_its_agent_has_it(view, route_test(unit), use)
    return agent_named(member, name) or unit, own


def _is_alias(unit: Unit, use: Occurrence) -> bool:
    return use.name in unit.declared(Kind.ALIAS) and use.role is Role.READ and not use.node.enclosing(Tag.ROSTER)


class _Resolver:
    def __init__(self, member: Member) -> None:
        self.member = member
        self.view = View(member)
        self.trees = Trees(member.project)
        # The project does not see an unlisted copy, but a request made in one is about that copy too.
        self.units = [*self.trees.units(), *(member.document.units[number] for number in sorted(member.copies))]
        # Those that the symbol has, if it is a variable.
        self._sides: set[Side] = set()

    def symbol_of(self, unit: Unit, use: Occurrence) -> Symbol:
        """Tests are added last, so that they never join two things that the agents keep apart."""
        symbol = self._among_agents(*in_its_agent(self.member, self.view, unit, use))
        concerned = {agent.name for agent in symbol.scope}
        tests = [test for test in self.trees.tests() if _may_be_about(test, concerned)]
        hits = [hit for test in tests for hit in self._test_hits(test, symbol)]
        return symbol._replace(hits=symbol.hits + hits, scope=list(dict.fromkeys(symbol.scope + tests)))

    def _test_hits(self, test: Unit, symbol: Symbol) -> Iterator[Hit]:
        kind, name = symbol.kind, symbol.name
        for use in test.occurrences(Kind.VARIABLE):
            if kind in (Kind.VARIABLE, Kind.TOOL) and name in use.name:
                agent, own = in_its_agent(self.member, self.view, test, use)
                tool = self._tool_behind(agent, own)
                if kind is Kind.TOOL and tool == name:
                    yield Hit(test, _tool_in(use, name), use)
                elif (
                    Side(agent, own.is_granted) in self._sides and not tool and self._variable_name(agent, own) == name
                ):
                    yield Hit(test, use.place.part(len(use.prefix), len(name)), use)
        if kind is not Kind.VARIABLE:
            for use in test.occurrences(kind):
                if use.name == name and self._is_same_named(test, use, symbol):
                    yield Hit(test, use.place, use)

    def _is_same_named(self, test: Unit, use: Occurrence, symbol: Symbol) -> bool:
        if use.kind is Kind.AGENT and (pair := route_test(test).pair) and use.name != pair.caller:
            # A remote agent is another one than the project's of that name.
            links = links_between(self.view, pair)
            return not (links and all(link.is_remote for link in links) and self.view.has(agents, use.name))
        agent, _ = in_its_agent(self.member, self.view, test, use)
        return use.kind in _PROJECT_WIDE or agent in symbol.scope

    def _among_agents(self, unit: Unit, use: Occurrence) -> Symbol:
        kind, name = use.kind, use.name
        if kind is Kind.TARGET_VARIABLE:
            if target := agent_named(self.member, target_of(unit, use.node)):
                return self._variable(Side(target, is_granted=False), name)
            return Symbol(kind, name, [Hit(unit, use.place, use)], [unit])
        if kind is Kind.VARIABLE:
            if tool := self._tool_behind(unit, use):
                return self._named(unit, Kind.TOOL, tool)
            return self._variable(Side(unit, use.is_granted), self._variable_name(unit, use))
        if kind is Kind.ALIAS or (kind is Kind.AGENT and _is_alias(unit, use)):
            uses = [
                *unit.occurrences(Kind.ALIAS),
                *(use for use in unit.occurrences(Kind.AGENT) if _is_alias(unit, use)),
            ]
            return Symbol(Kind.ALIAS, name, [Hit(unit, use.place, use) for use in uses if use.name == name], [unit])
        if kind is Kind.SECRET:
            return Symbol(kind, name, [Hit(unit, other.place, other) for other in same_secret(use)], [unit])
        if kind is Kind.PARAMETER:
            tool = called_tool(use.node)
            same = [other for other in unit.occurrences(kind) if other.name == name and called_tool(other.node) == tool]
            return Symbol(kind, name, [Hit(unit, other.place, other) for other in same], [unit])
        return self._named(unit, kind, name)

    def _named(self, unit: Unit, kind: Kind, name: str) -> Symbol:
        if kind in _PROJECT_WIDE:
            scope = self.units
        else:
            having = {other for other in self.units if any(use.name == name for use in other.occurrences(kind))}
            scope = _connected([unit], [pair for pair in self._attachments() if having.issuperset(pair)])
        return Symbol(kind, name, [hit for other in scope for hit in self._named_hits(other, kind, name)], scope)

    def _named_hits(self, unit: Unit, kind: Kind, name: str) -> Iterator[Hit]:
        same = [use for use in unit.occurrences(kind) if use.name == name]
        if kind is Kind.AGENT:
            # A remote agent is another one than the project's of that name.
            remote = {
                transfer.place for transfer in transfers(unit) if transfer.is_remote and self.view.has(agents, name)
            }
            same = [use for use in same if not _is_alias(unit, use) and use.place not in remote]
        yield from (Hit(unit, use.place, use) for use in same)
        # Names that the platform makes from this one.
        if kind is Kind.AGENT:
            for use in unit.occurrences(Kind.TOOL):
                if use.name in (f"handoff_to_{name}", f"delegate_to_{name}"):
                    yield Hit(unit, use.place.part(len(use.name) - len(name), len(name)), use)
        elif kind is Kind.TOOL:
            for use in unit.occurrences(Kind.VARIABLE):
                if name in use.name and self._tool_behind(unit, use) == name:
                    yield Hit(unit, _tool_in(use, name), use)

    def _sources(self, unit: Unit, path: str) -> list[Variable]:
        """The variables that the path names or is a member of, the longest name first."""
        return [found for found in scope_of(self.view, unit).lookup(path).variables if len(found.name) <= len(path)]

    def _tool_behind(self, unit: Unit, use: Occurrence) -> str:
        """`find.total` and `last_find_result` read a tool's result, unless the agent has a variable of that name."""
        sources = [] if use.prefix else self._sources(unit, use.name)
        if not sources or any(source.origin is not Origin.TOOL for source in sources):
            return ""
        return next(
            (tool for name, _, _, tool in sources if name in (tool, f"last_{tool}_result", default_result_name(tool))),
            "",
        )

    def _variable_name(self, unit: Unit, use: Occurrence) -> str:
        """The variable that a path names or is a member of: `hit` in `hit.total`, and all of `user.seat`."""
        if "." not in use.name or use.role is Role.DECLARE:
            return use.name
        sources, granted = self._sources(unit, use.name), received(self.view, unit.name).nearest_grant(use.name)
        own = [source.name for source in sources if source.origin is Origin.MEMORY and not use.is_granted]
        shared = [name for name in ancestry(use.name) if "." in name and self.view.has(declared_paths, name)]
        made = [source.name for source in reversed(sources) if source.origin in _MAKING_ORIGINS]
        if granted and not own and (use.is_granted or len(granted) >= len(next(iter(shared), ""))):
            return granted
        return next(iter(own or shared or made), use.name)

    def _variable(self, start: Side, name: str) -> Symbol:
        hits: dict[Side, list[Hit]] = {}
        for unit in self.units:
            for use in unit.occurrences(Kind.VARIABLE):
                if use.name.startswith(name) and self._variable_name(unit, use) == name:
                    hit = Hit(unit, use.place.part(len(use.prefix), len(name)), use)
                    hits.setdefault(Side(unit, use.is_granted), []).append(hit)
            for hit in _split_uses(unit, name):
                hits.setdefault(Side(unit, hit.use.is_granted), []).append(hit)
        links = [*self._links_by_transfer(name, hits), *self._links_by_attachment(hits), *_links_by_store(name, hits)]
        for unit in self.units:
            for use in unit.occurrences(Kind.TARGET_VARIABLE):
                if use.name == name and (target := agent_named(self.member, target_of(unit, use.node))):
                    hits.setdefault(Side(target, is_granted=False), []).append(Hit(unit, use.place, use))
        sides = _connected([start], links)
        self._sides = set(sides)
        found = [hit for side in sides for hit in hits.get(side, ())]
        if any(_is_stored(side, name) for side in sides):
            scope = self.units
        else:
            scope = list(dict.fromkeys([*(side.unit for side in sides), *(hit.unit for hit in found)]))
        return Symbol(Kind.VARIABLE, name, sorted(found, key=lambda hit: (hit.unit.file.path, hit.place.span)), scope)

    def _links_by_transfer(self, name: str, hits: dict[Side, list[Hit]]) -> Iterator[tuple[Side, Side]]:
        for side, own in hits.items():
            for hit in own:
                node = hit.use.node
                route = node.enclosing(Tag.HANDOFF, Tag.DELEGATE)
                target = agent_named(self.member, target_of(side.unit, route)) if route else None
                if target is None:
                    continue
                bare = Side(target, is_granted=False)
                if node.enclosing(Tag.GRANT):
                    yield side, Side(target, is_granted=True)
                    # A bare use with no source of its own is the granted value, short of its prefix.
                    if bare in hits and not self._sources(target, name):
                        yield side, bare
                elif node.tag is Tag.PASSED and not hit.use.prefix and bare in hits:
                    yield side, bare

    def _links_by_attachment(self, hits: dict[Side, list[Hit]]) -> Iterator[tuple[Side, Side]]:
        for agent, attached in self._attachments():
            for is_granted in (False, True):
                one, other = Side(agent, is_granted), Side(attached, is_granted)
                if one in hits and other in hits:
                    yield one, other

    def _attachments(self) -> Iterator[tuple[Unit, Unit]]:
        """An agent with each profile and tool library whose names are the agent's names."""
        for unit in self.units:
            if unit.owner is Owner.AGENT:
                for name in [
                    *(use.name for use in unit.occurrences(Kind.PROFILE)),
                    *self.view.lookup(universal_profiles),
                ]:
                    yield from ((unit, self.trees.unit(fact.anchor)) for fact in self.view.lookup(profiles, name))
                facts = (
                    fact for tool in sorted(toolbox(unit).mentioned) for fact in self.view.lookup(shared_tools, tool)
                )
                yield from ((unit, owner) for owner in dict.fromkeys(self.trees.unit(fact.anchor) for fact in facts))


def _tool_in(use: Occurrence, tool: str) -> Place:
    """Where a variable such as `last_find_result` has the name of its tool."""
    root = use.name.partition(".")[0]
    return use.place.part(0 if root == tool else len(root) - len(f"{tool}_result"), len(tool))


def _may_be_about(test: Unit, agents: set[str]) -> bool:
    pair = route_test(test).pair
    return pair is None or not agents.isdisjoint(pair)


def _split_uses(unit: Unit, name: str) -> Iterator[Hit]:
    """Uses of a name that is no path, such as `order-id`. An expression reads only its first part."""
    if is_token("expressions", "path", name):
        return
    for use in unit.occurrences(Kind.VARIABLE):
        if use.name != name and name.startswith(use.name):
            place = use.place.part(len(use.prefix), len(name))
            written = place.chunk.lines[place.row][place.column : place.end_column + 1]
            if written.startswith(name) and not f"_{written[len(name) :] or ' '}".isidentifier():
                yield Hit(unit, place, use)


def _is_stored(side: Side, name: str) -> bool:
    declared = memory(side.unit).get(name)
    return not side.is_granted and declared is not None and declared.is_persistent


def _links_by_store(name: str, hits: dict[Side, list[Hit]]) -> Iterator[tuple[Side, Side]]:
    """A persistent path is one variable for all who declare it, and for those who use it without declaring it."""
    store = next((side for side in hits if _is_stored(side, name)), None)
    if store is None:
        return
    for side, own in hits.items():
        is_undeclared = side.is_granted or name not in memory(side.unit)
        looks_stored = "." in name or any(TREE in hit.use.prefix for hit in own)
        if _is_stored(side, name) or (is_undeclared and looks_stored):
            yield store, side


def _connected(reached: list[T], links: Iterable[tuple[T, T]]) -> list[T]:
    neighbours: dict[T, list[T]] = {}
    for one, other in links:
        neighbours.setdefault(one, []).append(other)
        neighbours.setdefault(other, []).append(one)
    seen = set(reached)
    for current in reached:
        for neighbour in neighbours.get(current, ()):
            if neighbour not in seen:
                seen.add(neighbour)
                reached.append(neighbour)
    return reached
