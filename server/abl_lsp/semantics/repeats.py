"""What is said twice: in one block, or among the entries of one unit."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from abl_lsp.document.binding import FREE
from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.schema.keys import Key
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Form, Kind
from abl_lsp.semantics.assignments import keeps_only_the_last
from abl_lsp.semantics.certainty import is_half_typed, is_whole
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

# Stands for a setting that is written twice, with two values. The vendor does not say which of them counts.
UNKNOWN = "unknown"

# The keys that give a list item its name, and those that tell two handlers of one name apart.
_NAMING_KEYS = ("NAME", "ALIAS", "INTENT", "ACTION", "TYPE", "id", "key")
_NARROWING_KEYS = ("CONDITION", "SUBTYPE", "SUBTYPES", "when")
# These are one name wherever in the unit they stand.
_UNIT_WIDE = (Tag.STEP, Tag.TOOL, Tag.DECLARATION)
# What a repeat of these means is their own matter: they add up, or the vendor has a code for it.
_EXEMPT = (
    Tag.ASSIGNMENT, Tag.CONSTRAINT_LABEL, Tag.DIGRESSION, Tag.GRANT, Tag.INTENT, Tag.DASHLESS_ACTION, Tag.FORM_SUBMIT,
    Tag.PROJECT_TOOL, Tag.MODEL_WRITERS,
)  # fmt: skip
# Items with no name. Two are one only if they are the same throughout.
_UNNAMED = (Tag.CONSTRAINT, Tag.TRIGGER, Tag.HUMAN_OUTCOME, Tag.DELEGATE)
_EXEMPT_HOLDERS = (Tag.SECURE_ONE_LINER,)
_HEADER_MAPS = (Tag.HTTP_HEADERS, Tag.SIP_HEADERS)
_ONE_CALL = ("CALL", "WITH", "AS")


class Said(NamedTuple):
    """A key, a name or a list's value, which should stand only once."""

    # Empty for an item that has none.
    name: str
    place: Place
    node: Node
    # Equal for two that say the same thing.
    identity: Hashable


class Repeat(NamedTuple):
    first: Said
    again: Said
    # Several keys start over from here, or an item has a second head: a header or a dash is missing.
    starts_over: bool = False


def is_disputed(holder: Node, *keys: str) -> bool:
    """Whether the holder has this key more than once, with values that differ."""
    found = holder.all(*keys)
    return len(found) > 1 and len({_content(node).lower() for node in found if node.value or node.children}) > 1


def is_copy(one: Node, other: Node) -> bool:
    """Whether two nodes hold the same, however they are indented and quoted."""
    return _content(one) == _content(other)


def _content(node: Node) -> str:
    parts = (f"{inner.name or inner.key}:{'' if inner.expanded else inner.value}" for inner in node.walk())
    return " ".join(" ".join(parts).split())


def _repeats_among(sayings: Iterable[Said]) -> Iterator[Repeat]:
    seen: dict[Hashable, Said] = {}
    for said in sayings:
        if (first := seen.setdefault(said.identity, said)) is not said:
            yield Repeat(first, said)


def repeats_below(holder: Node) -> Iterator[Repeat]:
    """The repeats among a node's children. Where a block starts over, only the first of its keys is one."""
    if not _may_repeat(holder):
        return
    for stretch in _stretches(holder):
        yield from _with_fresh_starts([said for node in stretch if (said := _said(node, holder))], holder)


def _may_repeat(holder: Node) -> bool:
    """A quick test that nearly every block fails."""
    names = [(node.spec.name or node.key.lower()) if node.spec else "" for node in holder.children]
    if len(set(names)) == len(names):
        return "ELSE" in names and "IF" in names
    return any(node.spec and node.spec.tag not in _UNIT_WIDE for node in holder.children)


def _stretches(holder: Node) -> Iterator[list[Node]]:
    """Its children, cut at each line that was not understood, since that may be meant to open another block."""
    stretch: list[Node] = []
    for node in holder.children:
        if node.spec is None and holder.tag is not Tag.STEP:
            yield stretch
            stretch = []
        elif row := node.child("ROW"):
            stretch += row.children
        else:
            stretch.append(node)
    yield stretch


def _with_fresh_starts(sayings: list[Said], holder: Node) -> Iterator[Repeat]:
    seen: dict[Hashable, Said] = {}
    for at, said in enumerate(sayings):
        first = seen.setdefault(said.identity, said)
        if _is_second_head(said, sayings[0], holder) or (first is not said and _starts_over(sayings, at, seen, holder)):
            yield Repeat(sayings[0] if first is said else first, said, starts_over=True)
            seen = {said.identity: said}
        elif first is not said:
            yield Repeat(first, said)


def _is_second_head(said: Said, head: Said, holder: Node) -> bool:
    """An ELSE in the item of an IF, or the reverse."""
    return holder.tag in (Tag.BRANCH, Tag.START_BRANCH) and {said.node.name, head.node.name} == {"IF", "ELSE"}


def _starts_over(sayings: list[Said], at: int, seen: dict[Hashable, Said], holder: Node) -> bool:
    said, head = sayings[at], sayings[0]
    if said.node.is_item or said.node.inline:
        return False
    if holder.tag is Tag.STEP:
        return said.node.name == "REASONING"
    following = {other.identity for other in sayings[at : at + len(seen)]}
    is_a_run = head.identity in following and len(following & seen.keys()) > 1
    if not holder.is_item or head.node.row != holder.row:
        return is_a_run and said.identity == head.identity and holder.spec is not FREE and not holder.name
    if is_copy(seen[said.identity].node, said.node):
        return is_a_run and said.identity == head.identity and at > 1
    return is_a_run or said.identity == head.identity


def _said(node: Node, holder: Node) -> Said | None:
    row = node.spec
    if row is None or row.flag or row.tag in _UNIT_WIDE or holder.tag in _EXEMPT_HOLDERS or is_half_typed(node):
        return None
    if row.tag is Tag.ASSIGNMENT and node.key and _has_no_stated_order(holder):
        return Said(node.key, node.key_place, node, node.key)
    if row.tag in _EXEMPT or _adds_up(row, holder):
        return None
    if row.name:
        # In a hook, calls are a list of actions.
        is_listed = holder.spec is not None and holder.spec.bulleted and (node.dash >= 0 or row.name in _ONE_CALL)
        return None if is_listed else Said(row.name, node.key_place, node, row)
    if node.key:
        name = node.key.lower() if holder.tag in _HEADER_MAPS else node.key
        return Said(node.key, node.key_place, node, (name, _narrowing(node)))
    return _said_by_item(node, row) if node.is_item else None


def _has_no_stated_order(block: Node) -> bool:
    """The vendor says neither that each line of this SET runs, nor that only the last does."""
    return not keeps_only_the_last(block) and (block.parent is None or block.parent.tag is not Tag.STEP)


def _adds_up(row: Key, holder: Node) -> bool:
    if row.name == "ON_FAIL" and holder.tag is Tag.STEP:
        # Once for CHECK, and once for CALL.
        return len(holder.all("CHECK", "CALL")) != 1
    return row.repeats


def _said_by_item(item: Node, row: Key) -> Said | None:
    if row.tag in _UNNAMED or (row.tag is None and row.required_keys and not item.child(*_NAMING_KEYS)):
        is_finished = is_whole(item) and (len(item.children) > 1 or bool(item.parts))
        return Said("", item.key_place, item, _content(item)) if is_finished else None
    if row.value is not None and row.value.form is not Form.PHRASE and item.value and not item.children:
        return Said(item.value, item.value_place, item, (item.value, ()))
    for child in item.children:
        if control := child.part("action_id"):
            return Said(control.text, control.place, item, (control.text, ()))
        if child.name in _NAMING_KEYS and child.value and _names_its_item(child, item):
            return Said(child.value, child.value_place, item, (child.value, _narrowing(item)))
    return None


def _names_its_item(key: Node, item: Node) -> bool:
    owners = {"ACTION": Tag.ACTION_HANDLER, "TYPE": Tag.ERROR_HANDLER}
    return owners.get(key.name, item.tag) is item.tag and not is_half_typed(key)


def _narrowing(handler: Node) -> tuple[str, ...]:
    if handler.tag not in (Tag.ACTION_HANDLER, Tag.ERROR_HANDLER):
        return ()
    return tuple(map(_content, handler.all(*_NARROWING_KEYS)))


def _sections_and_tools(entry: Entry) -> Iterator[Said]:
    """A section, the members of one, and tools."""
    root = entry.root
    for node in root.children:
        # A misspelt section is read as the one that was meant, and has a finding of its own.
        is_spelt_right = entry.is_child or (root.spec is not None and root.spec.spells(node.key))
        if is_spelt_right and (said := _said(node, root)):
            yield said._replace(identity=(root.spec, said.identity))
    for tool in entry.selections.get(Kind.TOOL, ()):
        if not is_half_typed(tool.node) if tool.node.key else tool.node.parts:
            yield Said(tool.name, tool.place, tool.node, tool.name)


def _steps(unit: Unit) -> Iterator[Said]:
    return (Said(step.key, step.key_place, step, step.key) for step in unit.nodes(Tag.STEP) if not is_half_typed(step))


def _variables(unit: Unit) -> Iterator[Said]:
    for use in unit.selection(Kind.VARIABLE):
        node = use.node.enclosing(Tag.DECLARATION)
        # A second name in one item is that item's repeat.
        if node is not None and use.node in (node, node.child("NAME", "PATH")) and not is_half_typed(node):
            # READS and WRITES add up.
            group = node.parent.name if node.parent and node.parent.name in ("READS", "WRITES") else ""
            yield Said(use.written, use.place, node, (group, use.name))


# The sayings hold nodes and change with each edit, so they are asked for only once their names show a repeat.
_sayings = digest(_sections_and_tools)
_identities = digest(lambda entry: map(attrgetter("identity"), _sections_and_tools(entry)))
_step_names = digest(lambda entry: map(attrgetter("key"), entry.tagged.get(Tag.STEP, ())))


def _has_repeats(names: Sequence[Hashable]) -> bool:
    return len(set(names)) < len(names)


@derived
def _repeated_steps(unit: Unit) -> list[Repeat]:
    return list(_repeats_among(_steps(unit))) if _has_repeats(_step_names(unit)) else []


@derived
def _repeated_sections(unit: Unit) -> list[Repeat]:
    return list(_repeats_among(_sayings(unit))) if _has_repeats(_identities(unit)) else []


def repeats_in(unit: Unit) -> Iterator[Repeat]:
    """The repeats among a unit's sections, the members of each section, and its steps, tools and variables."""
    yield from (*_repeated_sections(unit), *_repeated_steps(unit))
    if _has_repeats(list(map(attrgetter("name"), unit.selection(Kind.VARIABLE)))):
        yield from _repeats_among(_variables(unit))
