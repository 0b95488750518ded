"""How values move inside one agent: what each entry copies, overwrites and lets out, as facts.

The tables are on demand, so a project with no sensitive value never fills them.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from abl_lsp.document.binding import locals_of
from abl_lsp.document.entry import Entry, Occurrence, per_entry
from abl_lsp.document.unit import Unit, digest
from abl_lsp.index.facts import Anchor, Anchors, OnDemandTable, unit_key
from abl_lsp.schema.builtins import SESSION_ALIASES
from abl_lsp.schema.parallel import DEFAULT_ITEM
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.actions import setting_of
from abl_lsp.semantics.calls import read_call
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.contents import Content, Found, Names, contents_of, in_expression, with_item, without_prose
from abl_lsp.semantics.definitions import is_indexed
from abl_lsp.semantics.flow import model_has_a_say
from abl_lsp.semantics.links import Link, links_of
from abl_lsp.semantics.occurrences import occurrences_in
from abl_lsp.semantics.options import is_on
from abl_lsp.semantics.outlets import CONTACT_CARD, CONTACT_NAMES, ExitKind, Outlet, outlet_at
from abl_lsp.semantics.reads import local_names
from abl_lsp.semantics.terms import variable_name
from abl_lsp.semantics.toolbox import Toolbox, toolbox
from abl_lsp.semantics.transfers import written_target_of
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

# In the place of a path: each variable of the agent.
EVERYTHING = "*"
MODEL_ARGUMENT = "a model may give it to the parameter of the same name"
_BLANKS = ('""', "''", "null", "[]", "{}")
_HALF_TYPED = "the line is unfinished"
_ALIAS = "outside a tool's binding, no page says that this prefix reads the agent's own variable"
_SETS = (Tag.SET, Tag.START_SET, Tag.ASSIGNMENT)


class Copy(NamedTuple):
    content: Content
    target: str
    by: str
    # If not empty, there is no copy unless this tool's signature has the parameter among its results too.
    echoing_tool: str = ""
    parameter: str = ""


class Outflow(NamedTuple):
    content: Content
    outlet: Outlet


class Write(NamedTuple):
    """A SET, STORE or TRANSFORM that gives a variable a value."""

    target: str
    by: str
    contents: tuple[Content, ...]
    # It reads nothing and stands in ON_START, so it replaces no other value.
    is_initial: bool


class Erasure(NamedTuple):
    """A CLEAR, a SET to nothing, or a field's `transient`."""

    target: str


class Recall(NamedTuple):
    target: str


Movement: TypeAlias = Copy | Outflow | Write | Erasure | Recall
_Movements: TypeAlias = Iterator[tuple[Movement, Place]]


def subject_of(movement: Movement) -> str:
    """The path that it reads, or else the one that it changes."""
    return movement.content.path if isinstance(movement, Copy | Outflow) else movement.target


def _movements(entry: Entry) -> _Movements:
    uses = entry.occurrences.get(Kind.VARIABLE, ())
    storing: set[Node] = set()
    for use in uses:
        if use.role is Role.WRITE:
            yield from _of_write(use, storing)
        elif use.via == "name":
            yield from _of_name(use)
    for node in dict.fromkeys(chain(entry.tagged.get(Tag.EXPRESSION, ()), entry.tagged.get(Tag.TEMPLATED, ()))):
        if node not in storing and (outlet := outlet_at(node)):
            yield from ((Outflow(content, outlet), place) for content, place in _contents(node))
    for node in entry.tagged.get(Tag.CALL, ()):
        yield from _echoes(node)
    yield from _unnamed(entry)


def _of_write(write: Occurrence, storing: set[Node]) -> _Movements:
    """Adds the nodes whose values it stores to `storing`."""
    node, target = write.node, variable_name(write.written)
    holder = node.parent or node
    if node.tag is Tag.CLEARED or (node.tag is Tag.FIELD and is_on(node, "transient")):
        yield Erasure(target), write.place
        return
    if node.tag is Tag.TRANSFORM or node.name == "INTO":
        by, contents = "TRANSFORM", _transformed(node if node.tag is Tag.TRANSFORM else holder)
    elif node.tag in _SETS or node.name in ("STORE", "target"):
        by, value = "SET" if node.tag in _SETS else "STORE", holder.child("value") if node.name == "target" else node
        if value is None or _is_dropped(value):
            return
        storing.update(value.walk())
        if any(parsed.source.text in _BLANKS for parsed in value.expressions):
            yield Erasure(target), write.place
            return
        contents = tuple(_stored(value))
    else:
        return
    yield from ((Copy(content, target, by), write.place) for content in contents)
    if not is_indexed(write):
        yield Write(target, by, contents, not contents and node.enclosing(Tag.ON_START) is not None), write.place


def _stored(value: Node) -> Iterator[Content]:
    """With what stands below it, which makes its members."""
    yield from (content for content, _ in _contents(value))
    for child in value.children if value.key and not value.name else ():
        prefix = f".{child.key}" if child.key else ""
        yield from (content._replace(member=prefix + content.member) for content in _stored(child))


def _transformed(transform: Node) -> tuple[Content, ...]:
    shape = transform.child("MAP")
    if shape is None:
        source = _source_of(transform)
        return (Content(source),) if source else ()
    return tuple(
        content._replace(member=f".{field.key}{content.member}")
        for field in shape.children
        for content, _ in _contents(field)
    )


def _source_of(transform: Node) -> str:
    reads = (use for use in occurrences_in(transform, Kind.VARIABLE) if use.role is Role.READ and use.via == "name")
    return next((variable_name(use.written) for use in reads), "")


def _of_name(use: Occurrence) -> _Movements:
    node, path = use.node, variable_name(use.written)
    if node.parent is not None and node.parent.name == "PATHS":
        yield Recall(path), use.place
    elif node.enclosing(Tag.CONTEXT_READ, Tag.HUMAN_CONTEXT) and (outlet := outlet_at(node)):
        yield from ((Outflow(content, outlet), use.place) for content in _with_aliases(Content(path), node))


def _contents(node: Node) -> Found:
    if _is_dropped(node):
        return
    for content, place in contents_of(node, _names_at(node)):
        doubt = content.doubt or (_HALF_TYPED if is_half_typed(node) else "")
        yield from ((reading, place) for reading in _with_aliases(content._replace(doubt=doubt), node))


def _with_aliases(content: Content, node: Node) -> Iterator[Content]:
    """`session.x` may be a variable of that name, or the agent's `x`."""
    yield content
    root, _, rest = content.path.partition(".")
    if root in SESSION_ALIASES and rest:
        is_binding = node.enclosing(Tag.TOOL) is not None and node.enclosing(Tag.TOOL_REACTION) is None
        yield content._replace(path=rest, doubt=content.doubt or ("" if is_binding else _ALIAS))


def _lineage(node: Node | None) -> Iterator[Node]:
    while node is not None:
        yield node
        node = node.parent


def _is_dropped(node: Node) -> bool:
    """It stands under a key that has no effect, and a finding of its own."""
    return any(above.spec is not None and above.spec.flag is not None for above in _lineage(node))


def _names_at(node: Node) -> Names:
    names: Names = dict.fromkeys(local_names(node), "")
    for above in _lineage(node):
        if above.tag is Tag.TRANSFORM:
            names = {**names, **dict.fromkeys(locals_of(above), _source_of(above))}
        elif above.tag is Tag.PARALLEL_CALL and (listed := above.get("FOR_EACH")):
            names = {**names, above.get("ITEM_AS") or DEFAULT_ITEM: variable_name(listed)}
        elif above.tag is Tag.ON_RETURN:
            names = {**names, "result": result_from(written_target_of(above))}
        elif above.name == "template" and above.parent and (source := above.parent.child("from")):
            names = with_item(names, next((content.path for content, _ in contents_of(source, {})), ""))
    return names


def result_from(target: str) -> str:
    """Stands for `result` in the ON_RETURN of a transfer to this agent. No variable can have such a name."""
    # No handoff copies a name that starts with an underscore.
    return f"_result({target})"


def _echoes(node: Node) -> _Movements:
    """A field of the result may repeat the argument of its name."""
    call = read_call(node)
    if call is None:
        return
    for parameter, found in _arguments(node):
        target = variable_name(f"{call.result_name}.{parameter}" if call.result_name else parameter)
        for content, place in found:
            unsure = content._replace(doubt=content.doubt or "no page says whether a tool's result repeats an argument")
            yield Copy(unsure, target, f"the result of {call.tool}", call.tool, parameter), place


def _arguments(call: Node) -> Iterator[tuple[str, Found]]:
    for parsed in call.expressions:
        for argument in parsed.tree.operands if parsed.tree else ():
            if argument.kind == "argument":
                yield argument.text, in_expression(parsed._replace(tree=argument), _names_at(call))
    holder = setting_of(call, "WITH")
    for pair in holder.children if holder else ():
        yield pair.key, _contents(pair)


def _unnamed(entry: Entry) -> _Movements:
    """What leaves though no line names it."""
    for completion in entry.tagged.get(Tag.COMPLETION, ()):
        if store := completion.child("STORE"):
            yield (
                Outflow(Content(EVERYTHING), Outlet(ExitKind.STORAGE, store.value, "COMPLETE's STORE")),
                store.key_place,
            )
    for section in entry.tagged.get(Tag.ESCALATE, ()):
        yield from ((Outflow(Content(name), CONTACT_CARD), section.key_place) for name in CONTACT_NAMES)
    for signature in filter(None, (tool.signature for tool in entry.tagged.get(Tag.TOOL, ()))):
        outlet = Outlet(ExitKind.TOOL, signature.name.text, "the model", doubt=MODEL_ARGUMENT, is_implied=True)
        yield from ((Outflow(Content(slot.name.text), outlet), slot.name.place) for slot in signature.parameters)


class _Placed(NamedTuple):
    movement: Movement
    # The tool that its entry defines, if any.
    tool: str
    place: Place


@per_entry
def _placed(entry: Entry) -> list[_Placed]:
    tool = next((use.name for use in entry.selections.get(Kind.TOOL, ())), "")
    return [_Placed(movement, tool, place) for movement, place in _movements(entry)]


@digest
def _plain(entry: Entry) -> Iterator[tuple[Movement, str]]:
    return ((placed.movement, placed.tool) for placed in _placed(entry))


@digest
def _places(entry: Entry) -> Iterator[Place]:
    return (placed.place for placed in _placed(entry))


class _Spot(NamedTuple):
    """Finds its place when asked, so that the facts outlast an edit that moves no value."""

    unit: Unit
    position: int

    @property
    def place(self) -> Place:
        return _places(self.unit)[self.position]


class MovementFact(NamedTuple):
    movement: Movement
    # In a library the tool, and in a profile its name: the agents that have it get this too.
    lender: str
    anchor: Anchor[Any]


LENT, RECALLED = "lent", "recalled"


@OnDemandTable
def movements(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, MovementFact]]:
    """By `ROOT OWNER`: the first name of the path that it reads or changes, then the unit's key, LENT or RECALLED."""
    own = unit_key(unit) if unit.owner is Owner.AGENT else LENT
    for position, (movement, tool) in enumerate(_plain(unit)):
        root = subject_of(movement).partition(".")[0]
        key = f"{root} {RECALLED if isinstance(movement, Recall) and own != LENT else own}"
        lender = tool if unit.owner is Owner.TOOLS else unit.name
        yield key, MovementFact(movement, lender, anchors.to(_Spot(unit, position), key))


class Carrier(NamedTuple):
    """What following a value needs to know of an agent."""

    name: str
    is_opaque: bool
    reasons: bool
    toolbox: Toolbox
    profiles: frozenset[str]


@OnDemandTable
def carriers(unit: Unit, _: Anchors) -> Iterator[tuple[str, Carrier]]:
    """By the unit's key."""
    if unit.owner is Owner.AGENT:
        profiles = frozenset(use.name for use in unit.occurrences(Kind.PROFILE))
        yield (
            unit_key(unit),
            Carrier(unit.name, unit.is_opaque, model_has_a_say(unit), toolbox(unit), profiles),
        )


@OnDemandTable
def bare_links(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, Link]]:
    """By `from UNIT_KEY`, and the local ones by `to AGENT`. They lack their words, so typing those changes none."""
    if unit.owner is not Owner.AGENT:
        return
    for link in links_of(unit, anchors):
        bare = link._replace(summary=link.summary and without_prose(link.summary), history="")
        yield f"from {unit_key(unit)}", bare
        if not link.is_remote:
            yield f"to {link.target}", bare
