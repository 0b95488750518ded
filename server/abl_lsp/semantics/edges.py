"""The ways on that one entry writes: from a step, or from wherever the conversation is. `flow` joins them."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from abl_lsp.schema.flow import ENDING_WORDS
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Value
from abl_lsp.semantics.options import boolean, choices
from abl_lsp.semantics.transfers import action_kind
from abl_lsp.syntax.source import Place, Source
from abl_lsp.syntax.tree import Node


class EdgeKind(Enum):
    """Why the way is taken."""

    START = auto()
    # Directly on a step, or in its DO list.
    THEN = auto()
    BRANCH = auto()
    ELSE = auto()
    # How a call, a check or a wait turned out: ON_FAIL, ON_EXHAUSTED, ON_TIMEOUT and the like.
    OUTCOME = auto()
    DIGRESSION = auto()
    # Of an action or an error, or whatever else outside FLOW names a step, such as a constraint.
    HANDLER = auto()
    # `a -> b`.
    ARROW = auto()
    # From a step with no THEN to the next. The vendor does not say whether this way exists.
    IMPLIED = auto()


class Destination(Enum):
    STEP = auto()
    COMPLETE = auto()
    ESCALATE = auto()
    AGENT = auto()
    # RETRY, RESUME, CONTINUE, or an outcome that is only a message: on with the step at hand.
    SAME_STEP = auto()
    # What a call does about a silent caller, such as `hangup`.
    CALL_CONTROL = auto()
    # Broken or computed, so it may be any of the others.
    UNKNOWN = auto()


class Edge(NamedTuple):
    # The step that it leaves. None for the start, and for a way that is written outside the steps.
    source: str | None
    kind: EdgeKind
    destination: Destination
    # The name of the step or agent, or else the word that is written. Empty if there is none.
    target: str
    # The target, and the line that it stands in.
    place: Place
    node: Node

    @property
    def condition(self) -> Node | None:
        """The IF or CONDITION that must hold, if there is one."""
        holder = self.node.enclosing(Tag.BRANCH, Tag.DIGRESSION, Tag.ACTION_HANDLER)
        return holder.child("IF", "CONDITION") if holder else None

    @property
    def trigger(self) -> str:
        """What sets it off: a key such as ON_INPUT, an intent, an action's id or a type of error. May be empty."""
        holder = self.node.enclosing(Tag.BRANCHES, *_TRIGGERS)
        if holder is None:
            return self.node.name if self.kind is EdgeKind.OUTCOME else ""
        return holder.name or holder.key or holder.get("INTENT", "ACTION", "TYPE")


_TRIGGERS = {
    Tag.OUTCOME: EdgeKind.OUTCOME,
    Tag.DIGRESSION: EdgeKind.DIGRESSION,
    Tag.ACTION_HANDLER: EdgeKind.HANDLER,
    Tag.ERROR_HANDLER: EdgeKind.HANDLER,
}
_KINDS = {
    **_TRIGGERS,
    Tag.BRANCH: EdgeKind.BRANCH,
    Tag.ENTRY_POINT: EdgeKind.START,
    Tag.NO_INPUT_EXIT: EdgeKind.OUTCOME,
}
_PLAIN_JUMPS = ("THEN", "GOTO", "HANDOFF", "DELEGATE", "COMPLETE", "RESUME")
_VERBS = {
    "COMPLETE": Destination.COMPLETE,
    "END": Destination.COMPLETE,
    "ESCALATE": Destination.ESCALATE,
    "HANDOFF": Destination.AGENT,
    "DELEGATE": Destination.AGENT,
    **dict.fromkeys(("CONTINUE", "RETRY", "RETRY_STEP", "RESUME"), Destination.SAME_STEP),
}
# The verbs of an error handler whose target stands in a key of its own.
TARGET_KEYS = {"BACKTRACK": "BACKTRACK_TO", "HANDOFF": "HANDOFF_TARGET"}


class _Target(NamedTuple):
    destination: Destination
    # None where no word names it.
    word: Source | None = None


def read_edge(node: Node) -> Edge | None:
    """The way on that a node writes, if it writes one. Any name is taken for a step's: see `as_keyword`."""
    if node.spec is None or node.spec.value is None or node.spec.flag:
        return None
    target = _target(node, node.spec.value)
    if target is None:
        return None
    step, word = node.enclosing(Tag.STEP), target.word
    name, place = (word.text, word.place) if word else ("", node.value_place)
    return Edge(step.key if step else None, _kind(node, step), target.destination, name, place, node)


def _target(node: Node, value: Value) -> _Target | None:
    if (node.tag or node.parts) and action_kind(node):
        return _Target(Destination.AGENT, node.part("agent") or _written_name(node))
    if node.name in ("COMPLETE", "RESUME"):
        return None if boolean(node) is False else _Target(_VERBS[node.name])
    if value.rule in ("transition", "action"):
        return _phrase_target(node, value)
    if value.kind is Kind.STEP and not node.is_item:
        name = _written_name(node)
        return _Target(Destination.STEP if name else Destination.UNKNOWN, name)
    return None


def _written_name(node: Node) -> Source | None:
    """The value, unless it is missing or computed."""
    return node.source.unquoted() if node.value and "{{" not in node.value else None


def _phrase_target(node: Node, value: Value) -> _Target | None:
    if step := node.part("step"):
        return _Target(Destination.STEP, step)
    if verb := node.part("verb"):
        return _verb_target(node, verb)
    if node.part("text") and value.kind is not Kind.STEP:
        return None
    if node.part("text") and value.prose:
        return _Target(Destination.SAME_STEP)
    is_block = bool(node.children) and not node.source.text
    return None if is_block else _Target(Destination.UNKNOWN)


def _verb_target(node: Node, verb: Source) -> _Target | None:
    if node.tag is Tag.NO_INPUT_EXIT and verb.text in choices(node):
        # A step of this name is meant, if there is one.
        return _Target(Destination.STEP, verb)
    word, handler = verb.text.upper(), node.enclosing(Tag.ERROR_HANDLER)
    if handler and word in TARGET_KEYS and handler.child(TARGET_KEYS[word]):
        return None
    if word in ("RESPOND", "BLOCK", "REDACT"):
        return None
    destination = _VERBS.get(word, Destination.UNKNOWN)
    return _Target(destination, None if destination is Destination.AGENT else verb)


def _kind(node: Node, step: Node | None) -> EdgeKind:
    holder = node.enclosing(*_KINDS)
    if holder is not None and holder.tag is not None:
        return EdgeKind.ELSE if holder.tag is Tag.BRANCH and not holder.child("IF") else _KINDS[holder.tag]
    if step is None:
        return EdgeKind.HANDLER
    if node.name == "RESUME":
        return EdgeKind.DIGRESSION
    return EdgeKind.THEN if node.name in _PLAIN_JUMPS else EdgeKind.OUTCOME


def as_keyword(node: Node, name: str) -> Destination | None:
    """What a name in this node means when no step has it. None if it can only mean a step."""
    word = name.lower()
    if node.tag in (Tag.DIGRESSION_GOTO, Tag.ENTRY_POINT):
        return None
    if word in ENDING_WORDS:
        return _VERBS[word.upper()]
    if node.tag is Tag.NO_INPUT_EXIT:
        if word == "handoff":
            return Destination.AGENT
        return Destination.CALL_CONTROL if word in choices(node) else None
    is_message = node.tag is Tag.OUTCOME and node.source.is_quoted
    if is_message or (word in ("continue", "retry") and node.enclosing(Tag.OUTCOME)):
        return Destination.SAME_STEP
    return None
