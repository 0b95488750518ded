"""A PARALLEL block: its calls, the names that they bind, and whether a tool may run in one."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.assignments import assignments
from abl_lsp.semantics.certainty import is_whole
from abl_lsp.semantics.effects import effect_of, hinted
from abl_lsp.semantics.options import choice, chosen
from abl_lsp.semantics.tools import tools
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

_MILLISECONDS_IN = {"s": 1000, "ms": 1}
_QUIET_ACTIONS = ("SET", "CLEAR", "LOG", "IF", "WHEN", "ELSE", "DO")


def parallel_calls(block: Node) -> list[Node]:
    """The items of a PARALLEL block, in either of its two forms."""
    items = (item for holder in (block, *block.all("CALLS")) for item in holder.items)
    return [item for item in items if item.tag is Tag.PARALLEL_CALL]


def waits_for_all(block: Node) -> bool | None:
    """None if its WAIT is not understood."""
    wait = block.child("WAIT")
    if wait is None or choice(wait) == "all":
        return True
    return False if choice(wait) or successes_awaited(block) else None


def successes_awaited(block: Node) -> int:
    """The number after WAIT; 0 if there is none."""
    written = block.get("WAIT")
    return int(written) if written.isdecimal() and len(written) < 10 else 0


def milliseconds(duration: Node) -> int:
    """0 if it cannot be read."""
    amount, unit = duration.part("amount"), duration.part("unit")
    return int(amount.text) * _MILLISECONDS_IN[unit.text if unit else "ms"] if amount else 0


class Binding(NamedTuple):
    """A variable that a block writes once all of its calls have settled."""

    name: str
    place: Place
    # AS, ERROR_AS, STATUS_AS or SET.
    key: str
    # The call; for STATUS_AS, the block.
    holder: Node


def bindings(block: Node) -> list[Binding]:
    """In the order of the text."""
    found = []
    for holder in (block, *parallel_calls(block)):
        for node in holder.all("AS", "ERROR_AS", "STATUS_AS"):
            if (target := node.part("target")) and node is holder.child(node.name):
                found.append(Binding(target.text, target.place, node.name, holder))
        lines = (line for node in holder.all("SET")[:1] for line in assignments(node))
        found += (Binding(line.name, line.place, "SET", holder) for line in lines)
    return sorted(found, key=lambda binding: binding.place.start)


class Effect(Enum):
    READS = auto()
    WRITES = auto()
    # It says nothing, which counts as writing unless another declaration says more.
    UNSTATED = auto()
    # Half typed, or implied by something that the declaration leaves open.
    UNKNOWN = auto()


class Fitness(NamedTuple):
    """What one declaration of a tool says about running it beside others."""

    effect: Effect
    # Why it may not, even if it only reads. Follows "it", and is empty if it may.
    bar: str
    # The variables that its `on_result` sets.
    mapped: tuple[str, ...]


def _effect(tool: Node) -> Effect:
    if stated := effect_of(tool):
        return Effect.READS if stated == "read_only" else Effect.WRITES
    is_open = (
        tool.child("effect")
        or hinted(tool, "side_effects")
        or tool.child("operations")
        or chosen(tool, "type") == "http"
    )
    return Effect.UNKNOWN if is_open or not is_whole(tool) else Effect.UNSTATED


def _bar(tool: Node) -> str:
    if "always" in (chosen(tool, "confirm"), *(chosen(details, "require") for details in tool.all("confirmation"))):
        return "needs the user's confirmation"
    if chosen(tool, "type") == "searchai":
        return "is a SearchAI tool"
    if secrets := tool.child("RESULT_SECRETS", "SECRET_ACCESS"):
        return f"has {secrets.name}"
    items = (node for reaction in tool.all("on_result", "on_error") for node in reaction.walk() if node.is_item)
    actions = (node.name for item in items for node in item.children if node.name.isupper())
    loud = next((name for name in actions if name not in _QUIET_ACTIONS), "")
    return loud and f"has {loud} among its reactions, which may only SET, CLEAR and LOG"


def _fitness(tool: Node) -> Fitness:
    blocks = (block for reaction in tool.all("on_result") for block in reaction.all("set"))
    return Fitness(_effect(tool), _bar(tool), tuple(line.name for block in blocks for line in assignments(block)))


@derived
def _own_fitness(unit: Unit) -> dict[str, Fitness]:
    return {name: _fitness(tool.node) for name, tool in tools(unit).items()}


@Table
def shared_fitness(unit: Unit, _: Anchors) -> Iterator[tuple[str, Fitness]]:
    """By name: the tools of libraries and profiles."""
    if unit.owner is not Owner.AGENT:
        yield from _own_fitness(unit).items()


def fitness_of(view: View, unit: Unit, tool: str) -> list[Fitness]:
    """By the agent's own declaration, and by those of the project."""
    own = _own_fitness(unit).get(tool)
    return [*([own] if own else []), *view.lookup(shared_fitness, tool)]
