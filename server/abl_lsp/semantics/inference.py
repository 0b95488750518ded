"""The type of a term in an agent. It does not follow the flow: a variable has the union of all its sources."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from abl_lsp.document.entry import GRANTED
from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View, per_view
from abl_lsp.schema.builtins import OPEN_ROOTS
from abl_lsp.semantics import types
from abl_lsp.semantics.builtin_types import VARIABLE_TYPES
from abl_lsp.semantics.definitions import (
    ALIAS_MARK,
    AgentDefinitions,
    Definitions,
    Sort,
    agent_definitions,
    definitions_below,
    definitions_by_agent,
    definitions_of,
)
from abl_lsp.semantics.namespaces import PLATFORM
from abl_lsp.semantics.outside_definitions import from_callers, from_tools, from_users
from abl_lsp.semantics.terms import ANYTHING, MOST_DEPTH, SOME_TEXT, TEXT_CHANGES, Op, Term, in_agent, path_term
from abl_lsp.semantics.types import NOTHING, NUMBER, UNKNOWN, Shape, Type, family, union
from abl_lsp.semantics.units import known_agent
from abl_lsp.semantics.variables import writers
from abl_lsp.syntax.layout import Owner

# A question that takes more steps than this has the answer "unknown", so that a file's cost stays linear.
_MOST_STEPS = 200
_VALUE_SORTS = (Sort.FIELD, Sort.ASSIGNED)
_SORT_NAMED = {Op.TOP_FIELD: Sort.TOP_FIELD, Op.ENTITY: Sort.ENTITY, Op.SENT: Sort.SENT}


class Environment(NamedTuple):
    """All the definitions that hold in one agent."""

    memory: Definitions
    others: Definitions
    of_tools: Definitions
    of_callers: Definitions


def _environment(view: View, agent: str, own: AgentDefinitions) -> Environment:
    return Environment(own.memory, own.others, from_tools(view, own.toolbox), from_callers(view, agent))


@per_view
def environment_of_agent(view: View, agent: str) -> Environment | None:
    """None unless exactly one agent has the name, and its contents are known."""
    found = view.lookup(definitions_by_agent, agent)
    return _environment(view, agent, found[0]) if found and known_agent(view, agent) else None


class Inputs(NamedTuple):
    """What an answer rests on. It stands for as long as none of these changes."""

    # The agent's own definitions of a name; for `a.`, those of the members of `a`.
    names: set[str]
    # The environments of other agents.
    agents: set[str]
    # Who writes a shared path.
    shared_paths: set[str]

    def add(self, other: Inputs) -> None:
        for ours, theirs in zip(self, other, strict=True):
            ours.update(theirs)


def no_inputs() -> Inputs:
    return Inputs(set(), set(), set())


class Types:
    """Answers for one unit, for as long as the view lasts."""

    def __init__(self, view: View, unit: Unit) -> None:
        self.view = view
        # Empty for a profile or a library.
        self.agent = unit.name if unit.owner is Owner.AGENT else ""
        self.environment = _environment(view, self.agent, agent_definitions(unit))
        if unit.owner is Owner.PROFILE:
            self.environment = self.environment._replace(of_callers=from_users(view, unit.name))
        self._answers: dict[Term, tuple[Type, Inputs]] = {}
        self._terms: dict[tuple[str, str], dict[Sort, list[Term]]] = {}

    def of(self, term: Term, inputs: Inputs | None = None) -> Type:
        """The term's type. What that rests on is added to `inputs`."""
        if term.op is Op.KNOWN:
            return term.type
        if term not in self._answers:
            question = _Question(self)
            self._answers[term] = question.type_of(term, self.agent), question.inputs
        answer, used = self._answers[term]
        if inputs is not None:
            inputs.add(used)
        return answer

    def of_path(self, path: str) -> Type:
        return self.of(path_term(path, {}))

    def environment_of(self, agent: str) -> Environment | None:
        return self.environment if agent == self.agent else environment_of_agent(self.view, agent)

    def terms(self, agent: str, name: str) -> dict[Sort, list[Term]]:
        """The distinct terms that define a name."""
        if (agent, name) not in self._terms:
            found = self._terms[agent, name] = {}
            for listed in self.environment_of(agent) or ():
                for definition in dict.fromkeys(definitions_of(listed, name)):
                    found.setdefault(definition.sort, []).append(definition.term)
        return self._terms[agent, name]


@per_view
def types_in(view: View, unit: Unit) -> Types:
    return Types(view, unit)


class _Question:
    """Works out one term. It reuses no answer to another, so the order of the questions never shows."""

    def __init__(self, context: Types) -> None:
        self._context = context
        self.inputs = no_inputs()
        self._steps = 0
        # The terms that are being worked out, each with its agent.
        self._open: set[tuple[Term, str]] = set()

    def type_of(self, term: Term, agent: str) -> Type:
        self._steps += 1
        if self._steps > _MOST_STEPS or len(self._open) > 2 * MOST_DEPTH:
            return UNKNOWN
        if term.op is Op.KNOWN:
            return term.type
        if (term, agent) in self._open:
            # A value that comes round to itself brings nothing new.
            return NOTHING
        self._open.add((term, agent))
        found = self._worked_out(term, agent)
        self._open.remove((term, agent))
        return found

    def _union(self, terms: Iterable[Term], agent: str) -> Type:
        return union(self.type_of(term, agent) for term in terms)

    def _terms(self, agent: str, name: str) -> dict[Sort, list[Term]]:
        if agent == self._context.agent:
            self.inputs.names.add(name)
        else:
            self.inputs.agents.add(agent)
        return self._context.terms(agent, name)

    def _worked_out(self, term: Term, agent: str) -> Type:
        name, operands = term.name, term.operands
        match term.op:
            case Op.VARIABLE:
                return self._variable(name, operands, agent)
            case Op.DECLARED:
                return self._declared(name, agent)
            case Op.ASSIGNED:
                terms = self._terms(agent, name)
                if self._context.environment_of(agent) is None:
                    return UNKNOWN
                own = self._union((each for sort in _VALUE_SORTS for each in terms.get(sort, ())), agent)
                return self._with_written_members(own, name, agent)
            case Op.TOP_FIELD | Op.ENTITY | Op.SENT:
                return self._union(self._terms(agent, name).get(_SORT_NAMED[term.op]) or operands or [ANYTHING], agent)
            case Op.RESULT:
                return self._result(name, agent)
            case Op.PARAMETERS:
                return self._union(self._terms(agent, name).get(Sort.PARAMETERS, [ANYTHING]), agent)
            case Op.IN_AGENT:
                return self.type_of(operands[0], name)
            case Op.IN_TARGET:
                aliased = self._terms(agent, ALIAS_MARK + name).get(Sort.ALIAS)
                return self.type_of(operands[0], aliased[-1].name if aliased else name)
            case Op.FIELD_OR:
                item = self.type_of(operands[0], agent)
                if _may_have(item, name.partition(".")[0]):
                    return _follow(item, name.split("."))
                return self.type_of(operands[1], agent)
        return _combined(term, [self.type_of(operand, agent) for operand in operands])

    def _result(self, tool: str, agent: str) -> Type:
        """By the declarations that say most: an agent often repeats a project's tool as `-> object`."""
        declared = [term.type for term in self._terms(agent, tool).get(Sort.RESULT, ())]
        detailed = [held for held in declared if held.is_known and held.shape is not Shape.OBJECT]
        return types.as_result(union(detailed or declared or [UNKNOWN]))

    def _declared(self, path: str, agent: str) -> Type:
        terms = self._terms(agent, path)
        if Sort.DECLARED in terms or Sort.FIELD in terms:
            in_memory = self._union(terms.get(Sort.DECLARED, ()), agent)
            gathered = self._union(terms.get(Sort.FIELD, ()), agent)
            return _refined(in_memory, gathered)
        holder, _, name = path.rpartition(".")
        is_member = bool(holder) and holder.count(".") < MOST_DEPTH
        return (types.member(self._declared(holder, agent), name) if is_member else None) or UNKNOWN

    def _variable(self, path: str, fallback: tuple[Term, ...], agent: str) -> Type:
        terms = self._terms(agent, path)
        sources = [term for sort in _VALUE_SORTS for term in terms.get(sort, ())]
        if Sort.SHARED in terms or (sources and "." in path and _is_under_a_shared_root(path)):
            sources += self._writes_of_others(path, agent)
        if sources or Sort.DECLARED in terms:
            held = _held(self._declared(path, agent), self._union(sources, agent))
        elif fallback or Sort.IMPLIED in terms:
            held = self._union(fallback or terms[Sort.IMPLIED], agent)
        elif "." in path:
            holder, _, name = path.rpartition(".")
            if holder == "session" and path not in PLATFORM.names:
                # That is the bare name, though the host may give it more values.
                return VARIABLE_TYPES.get(path) or _near_misses_only(self._variable(name, (), agent))
            return VARIABLE_TYPES.get(path) or _follow(self._variable(holder, (), agent), [name])
        else:
            held = self._lent(path, agent)
        return self._with_written_members(held, path, agent)

    def _lent(self, name: str, agent: str) -> Type:
        """A variable with no source in the agent, as its callers have it."""
        lenders = [] if name in OPEN_ROOTS else self._terms(agent, "").get(Sort.LENDER, [])
        held = self._union((in_agent(lender.name, Term(Op.VARIABLE, name)) for lender in lenders), agent)
        return held if held.is_known else UNKNOWN

    def _writes_of_others(self, path: str, agent: str) -> list[Term]:
        self.inputs.shared_paths.add(path)
        others = [writer for writer in self._context.view.lookup(writers, path) if writer != agent]
        return [in_agent(writer, Term(Op.ASSIGNED, name)) for writer in others for name in (path, GRANTED + path)]

    def _with_written_members(self, held: Type, path: str, agent: str) -> Type:
        """A record also has the members that are written or declared one by one."""
        if held.shape in (Shape.UNKNOWN, Shape.OBJECT):
            return held
        if agent == self._context.agent:
            self.inputs.names.add(f"{path}.")
        environment = self._context.environment_of(agent) or ()
        below = (each for listed in environment for each in definitions_below(listed, path)[:_MOST_STEPS])
        names = [each.name[len(path) + 1 :].partition(".")[0] for each in below if each.sort is not Sort.SENT]
        if len(names) >= _MOST_STEPS:
            return UNKNOWN
        added = [(name, UNKNOWN) for name in names if name not in held.field_names]
        return union((held, types.record_of(added)._replace(is_open=True))) if added else held


def _near_misses_only(held: Type) -> Type:
    return types.opened(held) if held.enum_values else UNKNOWN


def _is_under_a_shared_root(path: str) -> bool:
    return path.partition(".")[0] in OPEN_ROOTS and not path.startswith(GRANTED)


def _may_have(item: Type, name: str) -> bool:
    return (
        not item.is_known or any(each.shape is Shape.OBJECT for each in item.alternatives) or name in item.field_names
    )


def _follow(holder: Type, names: list[str]) -> Type:
    for name in names:
        holder = types.member(holder, name) or UNKNOWN
    return holder


def _refined(wide: Type, narrow: Type) -> Type:
    """`narrow`, and what else `wide` allows. A plain `string` or `object` says less than an enum or a record."""
    if not narrow.is_known:
        return wide if wide.is_known else UNKNOWN
    found = {family(each): each for each in narrow.alternatives}
    others = (each for each in wide.alternatives if wide.is_known and _says_more(each, found.get(family(each))))
    return union((narrow, *others))


def _says_more(wide: Type, narrow: Type | None) -> bool:
    if narrow is None or wide.values or wide.fields:
        return True
    return wide.shape is Shape.LIST and wide.parts[0].is_known


def _held(declared: Type, assigned: Type) -> Type:
    """A variable's type, from its declarations and from all that is assigned to it."""
    if assigned == NOTHING and not declared.is_known:
        return NOTHING
    if assigned.shape is Shape.UNKNOWN:
        # The declared values and fields may then not be all.
        return types.opened(declared)
    held = _refined(declared, assigned)
    return types.opened(declared) if declared.enum_values and not held.enum_values else held


def _combined(term: Term, operands: list[Type]) -> Type:
    match term.op:
        case Op.MEMBER:
            return _follow(operands[0], [term.name])
        case Op.ELEMENT:
            return types.element(operands[0])
        case Op.LIST:
            return types.list_of(operands[0])
        case Op.RECORD:
            fields = zip((field.name for field in term.operands), operands, strict=True)
            return types.record_of(fields)._replace(is_open=term.type.is_open)
        case Op.CHANGED_TEXT:
            if operands[0].shape is not Shape.ENUM:
                return types.STRING
            # Whoever tidies a value expects others than those that are listed.
            return types.opened(types.enum_of(map(TEXT_CHANGES[term.name], operands[0].values)))
        case Op.SUM:
            families = {family(each) for held in operands for each in held.alternatives}
            if families == {Shape.STRING}:
                return SOME_TEXT
            return NUMBER if families == {Shape.NUMBER} else UNKNOWN
    return union(operands)
