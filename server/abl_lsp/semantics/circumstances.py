"""When a way on is taken: all the triggers and conditions that it stands under, as they are written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.edges import Edge, EdgeKind
from abl_lsp.semantics.flow import Step
from abl_lsp.syntax.tree import Node

_CONDITIONS = ("IF", "CONDITION", "WHEN", "ENABLED_WHEN")
# What must hold before a step goes on in the ordinary way.
_GATES = ("CHECK", "COMPLETE_WHEN", "EXIT_WHEN")
# A handler says the first two itself, and ON_RESULT waits for nothing.
_NO_EVENTS = ("ON_ERROR", "ON_ACTION", "ON_RESULT")


class Circumstance(NamedTuple):
    """Such as `ON_INPUT`, or `IF` with its condition."""

    key: str
    text: str = ""

    def __str__(self) -> str:
        """On one line."""
        return " ".join(f"{self.key} {self.text}".split())


def circumstances(node: Node) -> list[Circumstance]:
    """Those of a route, an action or a jump, from the outside in, as far out as its step."""
    found: list[Circumstance] = []
    above: Node | None = node
    while above is not None and above.tag is not Tag.STEP:
        found[:0] = (*_trigger(above), *_conditions(above))
        above = above.parent
    return found


def of_edge(edge: Edge, source: Step | None) -> list[Circumstance]:
    """Those that the edge stands under, and those that the step which it leaves puts on it."""
    written = [] if edge.kind in (EdgeKind.ARROW, EdgeKind.IMPLIED) else circumstances(edge.node)
    if source is None:
        return written
    step = source.node
    # A DO list runs before anything is checked or gathered.
    if edge.kind in (EdgeKind.ARROW, EdgeKind.IMPLIED) or (edge.kind is EdgeKind.THEN and edge.node.parent is step):
        return [Circumstance(gate.name, gate.value) for gate in step.all(*_GATES)]
    if edge.trigger == "ON_FAIL" and (check := step.child("CHECK")):
        what = "of the call, or of CHECK" if step.child("CALL", "PARALLEL") else "of CHECK"
        written.insert(1, Circumstance(what, check.value))
    return written


def _trigger(node: Node) -> Iterator[Circumstance]:
    if node.tag is Tag.DIGRESSION:
        yield Circumstance("INTENT", node.get("INTENT"))
    elif node.tag is Tag.ACTION_HANDLER:
        yield Circumstance("ACTION", node.key or node.get("ACTION"))
    elif node.tag is Tag.ERROR_HANDLER:
        causes = [node.get("SUBTYPE"), *(cause.value for held in node.all("SUBTYPES") for cause in held.children)]
        yield Circumstance("ON_ERROR", f"{node.key or node.get('TYPE')} {', '.join(filter(None, causes))}")
    elif node.tag is Tag.CONSTRAINT:
        yield Circumstance("", node.value or "".join(child.value for child in node.children if not child.key))
    elif node.tag is Tag.TOOL_REACTION and node.parent and node.parent.signature:
        yield Circumstance(node.name, f"of {node.parent.signature.name.text}")
    elif node.tag is Tag.HOOK or (node.name.upper().startswith("ON_") and node.name not in _NO_EVENTS):
        yield Circumstance(node.name)


def _conditions(holder: Node) -> Iterator[Circumstance]:
    if not holder.is_item and holder.tag is not Tag.ACTION_HANDLER:
        return
    # A hook's WHEN governs only what stands below it.
    conditions = [child for child in holder.all(*_CONDITIONS) if child.tag is not Tag.HOOK_BRANCH]
    yield from (Circumstance(condition.name, condition.value) for condition in conditions)
    if not conditions and (holder.tag is Tag.BRANCH or holder.child("ELSE")):
        yield Circumstance("ELSE")
