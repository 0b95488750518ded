"""Definitions: each place where a name is given a type or a value, as a term."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from operator import attrgetter
from typing import NamedTuple, TypeAlias, cast

from abl_lsp.document.entry import Entry, Occurrence
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.actions import setting_of
from abl_lsp.semantics.certainty import is_half_typed, is_whole
from abl_lsp.semantics.fields import Field
from abl_lsp.semantics.local_types import locals_at, result_of_call, transformed_item
from abl_lsp.semantics.memory import Declaration, declarations
from abl_lsp.semantics.options import is_on, listed_values
from abl_lsp.semantics.payload import sent_values
from abl_lsp.semantics.reads import uses_of
from abl_lsp.semantics.routes import aliases_in, lone_route
from abl_lsp.semantics.terms import (
    ANYTHING,
    SOME_TEXT,
    Op,
    Term,
    in_agent,
    known,
    list_term,
    member_of,
    record_term,
    term_of,
    union_term,
    variable_name,
)
from abl_lsp.semantics.toolbox import Toolbox, toolbox
from abl_lsp.semantics.tools import tools
from abl_lsp.semantics.transfers import written_target_of
from abl_lsp.semantics.types import enum_of, type_named
from abl_lsp.syntax import peg
from abl_lsp.syntax.expressions import Parsed, parse_expression
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.tree import Node

# Ahead of an alias, it keeps that apart from a variable of the same name.
ALIAS_MARK = "@"
_SETS = (Tag.SET, Tag.START_SET)
_NARROWING_KEYS = frozenset({"options", "validate", "semantics", "entity_ref", "preferences", "range", "list"})
_ATTACHMENT = record_term(((name, ANYTHING) for name in ("extracted_text", "transcript", "keyframes")), is_open=True)
_PREFERENCES = ("accept", "desire", "avoid", "refuse")


class Sort(StrEnum):
    """What a definition says of its name."""

    # The variable's TYPE in MEMORY or STATE, or where it is granted from.
    DECLARED = auto()
    # Other agents may write the variable.
    SHARED = auto()
    # It is gathered, which both declares it and gives it a value.
    FIELD = auto()
    TOP_FIELD = auto()
    ASSIGNED = auto()
    # It counts only if nothing else gives the variable a value.
    IMPLIED = auto()
    ENTITY = auto()
    SENT = auto()
    RESULT = auto()
    PARAMETERS = auto()
    # It has no name: its term names an agent whose variables can be read here too.
    LENDER = auto()
    # The name is an alias on the roster, and its term names the agent.
    ALIAS = auto()

    # Enum's own hash runs in Python.
    __hash__ = str.__hash__


class Definition(NamedTuple):
    name: str
    sort: Sort
    term: Term


# Sorted by name. Unlike a dict that is a plain value, and it keeps a path's members next to it.
Definitions: TypeAlias = tuple[Definition, ...]
_NAME = attrgetter("name")


def by_name(listed: Iterable[Definition]) -> Definitions:
    return tuple(sorted(listed, key=_NAME))


def definitions_of(listed: Definitions, name: str) -> Definitions:
    return listed[bisect_left(listed, name, key=_NAME) : bisect_right(listed, name, key=_NAME)]


def definitions_below(listed: Definitions, path: str) -> Definitions:
    """Those of `a.b` and `a.b.c`, for `a`."""
    after_the_dot = chr(ord(".") + 1)
    return listed[bisect_left(listed, f"{path}.", key=_NAME) : bisect_left(listed, path + after_the_dot, key=_NAME)]


def _of_entry(entry: Entry) -> Iterator[Definition]:
    tagged = entry.tagged
    for use in entry.selections.get("writes", ()):
        if use.node.tag is Tag.FIELD:
            yield from _of_field(Field(use.node))
        elif use.kind is Kind.VARIABLE and use.node.tag is not Tag.CLEARED:
            yield Definition(variable_name(use.written), Sort.ASSIGNED, _assigned(use))
    for node in tagged.get(Tag.STATE_VARIABLE, ()):
        if node.parent:
            yield Definition(f"{node.parent.key}.{node.key}", Sort.DECLARED, known(type_named(node.get("type"))))
    for use in entry.selections.get(Kind.ENTITY, ()):
        yield Definition(use.name, Sort.ENTITY, _of_entity(use.node.enclosing(Tag.ENTITY, Tag.NLU_ENTITY)))
    for alias, agent in aliases_in(tagged.get(Tag.ROSTER, ())).items():
        yield Definition(ALIAS_MARK + alias, Sort.ALIAS, in_agent(agent, ANYTHING))
    for route in (*tagged.get(Tag.HANDOFF, ()), *tagged.get(Tag.DELEGATE, ())):
        sources = (sent.source for sent in sent_values(lone_route(route)))
        yield from (Definition(sent.source.text, Sort.SENT, term_of(sent.tree, {})) for sent in sources if sent)


_in_entries = digest(_of_entry)


@derived
def definitions(unit: Unit) -> Definitions:
    """What the unit's own text defines, but for MEMORY's declarations."""
    return by_name(_in_entries(unit))


@derived
def memory_definitions(unit: Unit) -> Definitions:
    """Apart from the others, so that an edit of MEMORY sorts no long flow's again."""
    return by_name(_of_declarations(declarations(unit)))


def _of_declarations(listed: list[Declaration]) -> Iterator[Definition]:
    for declared in listed:
        yield Definition(declared.path, Sort.DECLARED, known(type_named(declared.type)))
        if declared.is_persistent:
            yield Definition(declared.path, Sort.SHARED, ANYTHING)
        if first_value := declared.node.child("INITIAL", "DEFAULT_VALUE"):
            yield Definition(declared.path, Sort.ASSIGNED, _value_of(first_value))


def _of_field(field: Field) -> Iterator[Definition]:
    term = _field_term(field)
    yield Definition(field.name, Sort.FIELD, term)
    if field.is_top_level:
        yield Definition(field.name, Sort.TOP_FIELD, term)


def _field_term(field: Field) -> Term:
    node = field.node
    if not is_whole(node):
        return ANYTHING
    if _NARROWING_KEYS.isdisjoint(child.name for child in node.children):
        one = _plain_field_term(field)
        return Term(Op.TOP_FIELD, field.name, (one,)) if _may_inherit(field) else one
    if any(semantics.child("components") for semantics in node.all("semantics")):
        return ANYTHING
    if (values := field.allowed_values) and field.type != "boolean":
        one = known(enum_of(values))
    elif entity := node.get("entity_ref"):
        one = Term(Op.ENTITY, entity)
    else:
        one = _plain_field_term(field)
        if _may_inherit(field):
            return Term(Op.TOP_FIELD, field.name, (_shaped(node, one),))
    return _shaped(node, one)


def _plain_field_term(field: Field) -> Term:
    # With no type it is text, but the author may well mean another.
    return known(type_named(written) if (written := field.type) else SOME_TEXT)


def _may_inherit(field: Field) -> bool:
    """A step's field that says no more than "text" has the type of the top-level field of its name."""
    return field.type in ("", "string", "enum") and not field.is_top_level


def _shaped(field: Node, one: Term) -> Term:
    """The whole value of a field, of which each answer has this term."""
    if is_on(field, "preferences"):
        return record_term(((name, list_term(one)) for name in _PREFERENCES), is_open=False)
    if is_on(field, "range"):
        return record_term((("low", one), ("high", one)), is_open=False)
    return list_term(one) if is_on(field, "list") else one


def _of_entity(entity: Node | None) -> Term:
    if entity is None or not is_whole(entity):
        return ANYTHING
    values = listed_values(entity.child("VALUES")) if entity.get("TYPE").lower() in ("", "enum") else []
    return known(enum_of(values) if values else type_named(entity.get("TYPE")))


def is_indexed(write: Occurrence) -> bool:
    """It writes `a[0]`, and so only a part of the variable that it names."""
    return write.place.chunk.lines[write.place.end_row].startswith("[", write.place.end_column)


def value_node(write: Occurrence) -> Node | None:
    """The node whose expression a write stores: that of a SET or a STORE. None for any other write."""
    node = write.node
    if write.role is not Role.WRITE or is_indexed(write):
        return None
    if node.name == "target" and node.parent and node.parent.get("operation") != "append":
        return node.parent.child("value")
    return node if node.tag in (*_SETS, Tag.ASSIGNMENT) or node.name == "STORE" else None


def literals_assigned(unit: Unit, path: str, text: str) -> Iterator[Source]:
    """Each place where the unit sets a variable to this string."""
    for use in uses_of(unit, (path,)):
        holder = value_node(use)
        for parsed in holder.expressions if holder else ():
            if parsed.tree and parsed.tree.kind == "string" and parsed.tree.value == text:
                yield parsed.text_source(parsed.tree)


def may_lose_its_quotes(node: Node) -> bool:
    """Outside a step's own SET, a quoted word may be read as the variable, number or constant that it spells."""
    holder = node.enclosing(*_SETS)
    return holder is not None and holder.parent is not None and holder.parent.tag is not Tag.STEP


def _value_of(node: Node) -> Term:
    tree = node.expressions[0].tree if len(node.expressions) == 1 and not is_half_typed(node) else None
    term = term_of(tree, locals_at(node))
    if tree is not None and tree.kind == "string" and may_lose_its_quotes(node):
        is_path = "." in tree.value and " " not in tree.value
        if is_path or tree.value in ("true", "false") or tree.value.isdecimal():
            return ANYTHING
        return Term(Op.VARIABLE, tree.value, (term,)) if tree.value.isidentifier() else term
    return term


def _assigned(write: Occurrence) -> Term:
    node = write.node
    if holder := value_node(write):
        return _value_of(holder)
    if node.parent is None or is_indexed(write):
        return ANYTHING
    if node.name == "CALL":
        return result_of_call(node) or ANYTHING
    if secure := node.enclosing(Tag.SECURE_INPUT):
        return _kept_of_secure_call(secure) if node.name == "AS" or node.tag is Tag.SECURE_CALL else ANYTHING
    if node.parent.name in ("ATTACHMENTS", "AWAIT_ATTACHMENT"):
        return _ATTACHMENT
    if node.name == "AS":
        return _result_taken(node.parent)
    if node.tag is Tag.TRANSFORM or node.name == "INTO":
        return _transformed(node if node.tag is Tag.TRANSFORM else node.parent)
    if node.spec and node.spec.names and node.spec.names.kind is Kind.TARGET_VARIABLE:
        return in_target(node, Term(Op.VARIABLE, variable_name(node.key)))
    return ANYTHING


def in_target(node: Node, term: Term) -> Term:
    """A term as the target of the route or action around a node sees it."""
    route = node.enclosing(Tag.HANDOFF, Tag.DELEGATE)
    is_local = route is None or lone_route(route).is_local
    return Term(Op.IN_TARGET, written_target_of(node), (term,)) if is_local else ANYTHING


def secure_result(secure: Node) -> tuple[Term, Node | None]:
    """The result of the call that ends a SECURE_INPUT, and the RESULT_FIELDS that say what is kept of it."""
    call = next((node for node in secure.children if node.tag is Tag.SECURE_CALL), None)
    tool = call.part("tool") if call else None
    return (Term(Op.RESULT, tool.text), setting_of(call, "RESULT_FIELDS")) if call and tool else (ANYTHING, None)


def _kept_of_secure_call(secure: Node) -> Term:
    result, listed = secure_result(secure)
    names = [path.partition(".")[0] for path in listed_values(listed)]
    return record_term(((name, member_of(result, name)) for name in names), is_open=True) if names else ANYTHING


def _result_taken(holder: Node) -> Term:
    """What AS takes, below a CALL or beside it."""
    result = result_of_call(holder) or ANYTHING
    if holder.child("KEY_BY"):
        return ANYTHING
    if fallback := holder.get("FALLBACK"):
        result = union_term((result, Term(Op.RESULT, fallback)))
    if holder.child("FOR_EACH"):
        result = list_term(result)
    default = holder.child("DEFAULT")
    return union_term((result, term_of(read_default(default.source).tree, {}))) if default else result


def read_default(written: Source) -> Parsed:
    """A default as an expression, which binding leaves as text."""
    try:
        return parse_expression(written)
    except peg.LimitError:
        return Parsed(written, None)


def _transformed(transform: Node) -> Term:
    shape = transform.child("MAP")
    if not is_whole(transform) or (shape and not (is_whole(shape) and shape.children)):
        return ANYTHING
    if shape is None:
        return list_term(transformed_item(transform))
    return list_term(record_term(((field.key, _value_of(field)) for field in shape.children), is_open=False))


class AgentDefinitions(NamedTuple):
    memory: Definitions
    others: Definitions
    toolbox: Toolbox


def agent_definitions(unit: Unit) -> AgentDefinitions:
    return AgentDefinitions(memory_definitions(unit), definitions(unit), toolbox(unit))


@Table
def definitions_by_agent(unit: Unit, _: Anchors) -> Iterator[tuple[str, AgentDefinitions]]:
    if unit.owner is Owner.AGENT and not unit.is_opaque:
        yield unit.name, agent_definitions(unit)


@Table
def definitions_by_tool(unit: Unit, _: Anchors) -> Iterator[tuple[str, Definitions]]:
    """What the reactions of a library's tool assign, in whichever agent calls it."""
    if unit.owner is Owner.TOOLS:
        for name, tool in tools(unit).items():
            yield name, by_name(_of_entry(cast("Entry", tool.node.chunk)))
