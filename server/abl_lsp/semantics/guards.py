"""Whether an agent makes sure that a value is there before it counts on it.

Which way a test points is not looked at: an author who tests a name at all has thought of its absence.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, cast

from abl_lsp.document.entry import Entry, Occurrence, nodes_of, per_entry
from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.flow import flow_graph
from abl_lsp.semantics.terms import variable_name
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.templates import Block, Part, TemplateTag
from abl_lsp.syntax.tree import Node

# As they are read, so that of a grant starts with `granted_memory.`. No name has the prefix `execution_tree.`.
Names = frozenset[str]

_COPING_FUNCTIONS = frozenset({"COALESCE", "FIRST_NON_EMPTY", "HAS", "IS_ARRAY", "IS_NUMBER", "IS_STRING"})
# An absent value makes these false.
_MATCHES = frozenset({"==", "IN", "CONTAINS", "MATCHES", "STARTSWITH", "ENDSWITH"})
_JOINTS = frozenset({"AND", "OR", "IMPLIES"})
_NOTHING: Names = frozenset()


class _Read(NamedTuple):
    place: Place
    # Tested within the same value, before it is reached. A read that copes with absence is its own guard.
    guards: Names
    is_matched: bool


def _names(exprs: Iterable[Expr]) -> Names:
    return frozenset(variable_name(inner.text) for expr in exprs for inner in expr.walk() if inner.kind == "path")


def _all_names(expressions: Iterable[Parsed]) -> Names:
    return frozenset(variable_name(path.text) for parsed in expressions for path in parsed.free_paths())


def _expression_reads(parsed: Parsed, guards: Names, *, is_test: bool) -> Iterator[_Read]:
    pending = [(parsed.tree, guards, is_test)] if parsed.tree else []
    matched = {side.start for expr in parsed.walk() if _is_match(expr) for side in expr.operands if side.kind == "path"}
    while pending:
        expr, known, copes = pending.pop()
        if expr.kind == "path":
            yield _Read(
                parsed.place(expr), known | {variable_name(expr.text)} if copes else known, expr.start in matched
            )
        elif expr.kind == "choice" or _is_call(expr, {"IF"}):
            test, known = expr.operands[:1], known | _names(expr.operands[:1])
            pending += [(operand, known, copes or operand in test) for operand in expr.operands]
        elif expr.kind == "binary" and expr.text in _JOINTS:
            left, right = expr.operands
            pending += [(left, known, True), (right, known | _names([left]), True)]
        else:
            copes = _copes_with_absence(expr) or (copes and expr.kind in ("member", "index", "prefix"))
            pending += [(operand, known, copes) for operand in expr.operands]


def _is_call(expr: Expr, functions: frozenset[str] | set[str]) -> bool:
    return expr.kind == "call" and expr.text.removeprefix("abl.").upper() in functions


def _is_match(expr: Expr) -> bool:
    is_not_true = expr.is_a("binary", "!=") and any(side.kind == "constant" for side in expr.operands)
    return is_not_true or (expr.kind == "binary" and expr.text in _MATCHES)


def _is_empty(expr: Expr) -> bool:
    return expr.is_a("string", "") or (expr.kind == "constant" and expr.text.lower() in ("null", "undefined"))


def _copes_with_absence(expr: Expr) -> bool:
    if expr.kind == "binary":
        return expr.text in ("==", "!=") and any(map(_is_empty, expr.operands))
    return expr.kind == "test" or expr.is_optional or expr.is_a("prefix", "NOT") or _is_call(expr, _COPING_FUNCTIONS)


def _template_reads(parts: Iterable[Part], guards: Names) -> Iterator[_Read]:
    for part in parts:
        if isinstance(part, TemplateTag):
            has_fallback = any(each.name.text == "default" for each in part.filters)
            for parsed in part.expressions():
                yield from _expression_reads(parsed, guards, is_test=has_fallback)
        elif isinstance(part, Block):
            known = guards
            for head, body in ((part.head, part.body), *part.alternatives):
                known |= _all_names(head.expressions())
                yield from _template_reads((head, *body), known)


def _reads(node: Node) -> Iterator[_Read]:
    for parsed in node.expressions:
        yield from _expression_reads(parsed, _NOTHING, is_test=parsed.is_condition)
    for template in node.templates:
        # A text inside an expression, such as one side of `? :`, is guarded by whatever that expression reads.
        yield from _template_reads(template.parts, _all_names(node.expressions))


@per_entry
def _reads_in(entry: Entry) -> dict[tuple[int, int], _Read]:
    """By position."""
    return {read.place.start: read for node in nodes_of(entry) for read in _reads(node)}


def _tested_by(nodes: Iterable[Node]) -> Names:
    return _all_names(parsed for node in nodes for parsed in node.expressions if parsed.is_condition)


@per_entry
def _guards_around(entry: Entry) -> dict[Node, Names]:
    """For each node: what the conditions beside it and above it test, and those of the branches before them."""
    found = {entry.root: _NOTHING}
    for holder in (entry.root, *nodes_of(entry)):
        conditions = {child: _tested_by([child]) for child in holder.children if not child.is_item}
        around, earlier = found[holder] | _tested_by([holder]), _NOTHING
        beside = _NOTHING.union(*conditions.values())
        for child in holder.children:
            found[child] = around | earlier | (_NOTHING if conditions.get(child) else beside)
            if child.is_item:
                earlier |= _tested_by(child.all("IF"))
    return found


def guards_of(use: Occurrence) -> Names:
    """The names that its own entry tests on the way to a read or a write."""
    entry = cast("Entry", use.place.chunk)
    read = _reads_in(entry).get(use.place.start)
    return _guards_around(entry).get(use.node, _NOTHING) | (read.guards if read else _NOTHING)


def is_matched(use: Occurrence) -> bool:
    """It is one side of a comparison such as `==`, which gives an answer for an absent value too."""
    read = _reads_in(cast("Entry", use.place.chunk)).get(use.place.start)
    return read is not None and read.is_matched


@per_entry
def _tested_in(entry: Entry) -> Names:
    return _tested_by(entry.tagged.get(Tag.EXPRESSION, ()))


@derived
def required_names(unit: Unit) -> Names:
    """What the agent's constraints test, which holds wherever the conversation is."""
    return _NOTHING.union(*map(_tested_in, unit.entries_with(Tag.CONSTRAINT)))


@per_entry
def _guarded_in(entry: Entry) -> Names:
    return _tested_in(entry).union(*(read.guards for read in _reads_in(entry).values()))


@derived
def guarded_names(unit: Unit) -> Names:
    """Every name that the agent tests somewhere, or reads with a fallback."""
    return _NOTHING.union(*map(_guarded_in, _entries_that_read(unit)))


def _entries_that_read(unit: Unit) -> list[Entry]:
    return cast("list[Entry]", list(dict.fromkeys(use.place.chunk for use in unit.occurrences(Kind.VARIABLE))))


def steps_behind(unit: Unit, is_guard: Callable[[Names], bool]) -> set[str]:
    """The steps to which every way leads through a test that `is_guard` accepts."""
    graph = flow_graph(unit)
    entrances = (edge for edge in graph.entrances() if not is_guard(_around(edge.node)))
    pending, unguarded = [edge.target for edge in entrances], set()
    while pending:
        name = pending.pop()
        if name in graph.steps and name not in unguarded:
            unguarded.add(name)
            if not is_guard(_tested_in(cast("Entry", graph.steps[name].node.chunk))):
                pending += [edge.target for edge in graph.exits(name)]
    return graph.steps.keys() - unguarded


def _around(node: Node) -> Names:
    return _NOTHING if node.tag is Tag.STEP else _guards_around(cast("Entry", node.chunk)).get(node, _NOTHING)
