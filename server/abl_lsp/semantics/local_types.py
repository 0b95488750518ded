"""The names that hide the agent's variables in some place, such as a tool's `result`, each with its term."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from abl_lsp.document.binding import FREE, locals_of
from abl_lsp.document.entry import Occurrence
from abl_lsp.schema.parallel import DEFAULT_ITEM
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.terms import (
    ANYTHING,
    ITEM,
    Locals,
    Op,
    Term,
    element_of,
    member_of,
    path_term,
    record_term,
    term_of,
    union_term,
)
from abl_lsp.syntax.expressions import Parsed
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.templates import Block, Part, TemplateTag
from abl_lsp.syntax.tree import Node

_AFTER_A_CALL = ("ON_SUCCESS", "ON_RESULT")
_BINDERS = frozenset({Tag.TOOL, Tag.TRANSFORM, Tag.PARALLEL_CALL})
_BINDING_KEYS = frozenset({*_AFTER_A_CALL, "template"})


def locals_at(node: Node) -> Locals:
    """Those that the expressions of a node can read."""
    names: Locals = {}
    inner: Node | None = node
    while inner is not None:
        holder, row = inner.parent, inner.spec or FREE
        # Few nodes bind a name, and this runs for every expression.
        if holder is not None and (row.name in _BINDING_KEYS or (holder.spec and holder.spec.tag in _BINDERS)):
            names = {**_bound_by(holder, inner), **names}
        if row.locals or row.tag in _BINDERS:
            names = {**dict.fromkeys(locals_of(inner), ANYTHING), **_bound_on_its_own_line(inner), **names}
        inner = holder
    return names


def _bound_on_its_own_line(node: Node) -> dict[str, Term]:
    guarded_tool = node.part("tool") if node.tag is Tag.CONSTRAINT else None
    return {"tool_args": Term(Op.PARAMETERS, guarded_tool.text)} if guarded_tool else {}


def _bound_by(holder: Node, child: Node) -> dict[str, Term]:
    """The names whose type a node gives, for what stands below one of its children."""
    tag = holder.tag
    if tag is Tag.TOOL and holder.signature:
        tool = holder.signature.name.text
        parameters = Term(Op.PARAMETERS, tool)
        bound = {slot.name.text: member_of(parameters, slot.name.text) for slot in holder.signature.parameters}
        if child.name == "process":
            # Its `result` is whatever the service sent, and not yet what the signature describes.
            computed = (node.key for block in child.walk() if block.name == "params" for node in block.children)
            added = record_term(((name, ANYTHING) for name in computed), is_open=True)
            return {"params": union_term((parameters, added))} | bound
        return bound if child.name == "on_error" else bound | {"result": Term(Op.RESULT, tool)}
    if tag is Tag.TRANSFORM:
        item = _transform_part(holder, "local")
        return {item.text: transformed_item(holder)} if item and child.name in ("FILTER", "MAP") else {}
    if tag is Tag.STEP:
        result = result_of_call(holder) if child.name in _AFTER_A_CALL else None
        return {name: Term(Op.VARIABLE, name, (result,)) for name in ("result", "call_result")} if result else {}
    if child.name == "template" and (source := holder.child("from")):
        return {ITEM: element_of(_bound_list(source))}
    return _bound_by_parallel_call(holder, child) if tag is Tag.PARALLEL_CALL else {}


def _bound_by_parallel_call(call: Node, child: Node) -> dict[str, Term]:
    if not call.child("FOR_EACH"):
        return {"result": result_of_call(call) or ANYTHING} if child.name == "SET" else {}
    return {call.get("ITEM_AS") or DEFAULT_ITEM: element_of(path_term(call.get("FOR_EACH"), {}))}


def result_of_call(holder: Node) -> Term | None:
    """The result of a CALL, or of the one CALL that stands directly below a node. None if there is no such call."""
    calls = [holder] if holder.name == "CALL" else holder.all("CALL")
    tool = calls[0].part("tool") if len(calls) == 1 else None
    return Term(Op.RESULT, tool.text) if tool else None


def _bound_list(source: Node) -> Term:
    """The list that `from` names, bare or in a placeholder."""
    in_tags = [parsed for template in source.templates for parsed in template.expressions()]
    return next((term_of(parsed.tree, {}) for parsed in (*in_tags, *source.expressions)), ANYTHING)


def _transform_part(transform: Node, rule: str) -> Source | None:
    holders = (transform, *transform.all("SOURCE", "AS"))
    return next((part for holder in holders if (part := holder.part(rule))), None)


def transformed_item(transform: Node) -> Term:
    """One item of the list that a TRANSFORM reads."""
    source = _transform_part(transform, "variable")
    return element_of(path_term(source.text, {})) if source and "[" not in source.text else ANYTHING


def inside_block(opener: TemplateTag, names: Locals) -> Locals:
    """The names that the body of a template's block can read."""
    if opener.block_name not in ("each", "with"):
        return names
    subject = term_of(opener.expression.tree, names) if opener.expression and not opener.filters else ANYTHING
    item = element_of(subject) if opener.block_name == "each" else subject
    return {**names, "this": item, ITEM: item}


def expressions_of(node: Node) -> Iterator[tuple[Parsed, Locals]]:
    """Each expression of a node, those in its templates too, with the local names that it can read."""
    names = locals_at(node)
    for parsed in node.expressions:
        yield parsed, names
    for template in node.templates:
        # Past a fault it is not known which block a tag stands in.
        yield from _in_parts(template.parts, {**names, ITEM: ANYTHING} if template.faults else names)


def item_at(use: Occurrence) -> Term:
    """The item whose field a bare name in a template may be. Anything, if there is none."""
    for parsed, names in expressions_of(use.node):
        if parsed.source.place.start <= use.place.start < parsed.source.place.end:
            return names.get(ITEM, ANYTHING)
    return ANYTHING


def _in_parts(parts: Iterable[Part], names: Locals) -> Iterator[tuple[Parsed, Locals]]:
    for part in parts:
        if isinstance(part, TemplateTag):
            for parsed in part.expressions():
                yield parsed, names
        elif isinstance(part, Block):
            yield from _in_parts((part.head,), names)
            yield from _in_parts(part.body, inside_block(part.head, names))
            for branch in part.alternatives:
                yield from _in_parts((branch.head, *branch.body), names)
