"""What a route sends and takes back, besides its grants: values, a summary, and the history."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.schema.routes import HISTORY_MODES
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.assignments import Assignment, assignments
from abl_lsp.semantics.repeats import UNKNOWN, is_disputed
from abl_lsp.semantics.routes import Route
from abl_lsp.semantics.terms import variable_name
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

_DEFAULT_RESULT = "delegate_result"


class Way(StrEnum):
    """How a value crosses a route."""

    # Outward, in the order in which a later one replaces an earlier one of the same name.
    CALLER_NAME = auto()
    COPY = auto()
    UNASKED = auto()
    PASS = auto()
    INPUT = auto()
    SET = auto()
    SUMMARY = auto()
    GRANT = auto()
    # Back.
    GATHERED = auto()
    TREE = auto()
    WRITE = auto()
    RESULT = auto()
    MAP = auto()
    RETURNS = auto()


_WAYS = {"PASS": Way.PASS, "INPUT": Way.INPUT, "SET": Way.SET}


class Sent(NamedTuple):
    """A copy of a value that the target receives: an item of PASS, or a pair of `set` or INPUT."""

    node: Node
    # It stands under a key that the platform drops, which has a finding of its own.
    is_dropped: bool
    way: Way

    @property
    def name(self) -> str:
        """What the target calls it."""
        return self.node.key or self.node.value

    @property
    def place(self) -> Place:
        return self.node.key_place if self.node.key else self.node.value_place

    @property
    def source(self) -> Parsed | None:
        """The expression that the caller evaluates. None if the pair has no value, or a nested one."""
        if self.node.key:
            return next(iter(self.node.expressions), None)
        path = self.node.source.unquoted()
        return Parsed(path, Expr("path", path.text, 0, len(path.text)))

    @property
    def reads(self) -> tuple[str, ...]:
        """The caller's variables that it is made from."""
        return paths_read(self.node) if self.node.key else (variable_name(self.node.value),)


class Returned(NamedTuple):
    """A pair of MAP or RETURNS: a field of the target, and the caller's variable that takes it."""

    node: Node

    @property
    def field(self) -> str:
        return self.node.key

    @property
    def variable(self) -> str:
        return self.node.value

    @property
    def place(self) -> Place:
        return self.node.key_place


def paths_read(node: Node) -> tuple[str, ...]:
    """The variables that the expressions and templates of a value read, with those of its members."""
    parts = (
        parsed
        for inner in node.walk()
        for parsed in (*inner.expressions, *(part for template in inner.templates for part in template.expressions()))
    )
    return tuple(dict.fromkeys(variable_name(path.text) for parsed in parts for path in parsed.free_paths()))


def sent_values(route: Route) -> list[Sent]:
    context = route.node.child("CONTEXT")
    holders = [(holder, False) for holder in route.node.all("PASS", "INPUT")]
    if context is not None:
        holders += [(holder, route.is_delegation or holder.key != holder.name) for holder in context.all("pass", "set")]
    found = (
        Sent(node, is_dropped, _WAYS[holder.name.upper()]) for holder, is_dropped in holders for node in holder.children
    )
    return [sent for sent in found if sent.name]


def returned_values(transfer: Node) -> list[Returned]:
    """The pairs that a route, or an action with an ON_RETURN of its own, copies back."""
    if transfer.tag is Tag.DELEGATE:
        maps = [returns for returns in transfer.all("RETURNS") if not is_schema(returns)]
    else:
        maps = [inner for holder in (transfer, *transfer.all("ON_RETURN")) for inner in holder.all("MAP")]
    return [Returned(pair) for held in maps for pair in held.children if pair.has_colon and pair.value]


def return_assignments(transfer: Node) -> list[Assignment]:
    """What ON_RETURN sets in the caller, after the map."""
    return [
        found for holder in transfer.all("ON_RETURN") for block in holder.all("SET") for found in assignments(block)
    ]


def return_handler(unit: Unit, transfer: Node) -> Node | None:
    """The entry of RETURN_HANDLERS that ON_RETURN names."""
    on_return = transfer.child("ON_RETURN")
    declared = unit.declared(Kind.HANDLER).get(on_return.value or on_return.get("handler")) if on_return else None
    return declared.node if declared else None


def result_holder(delegate: Node) -> str:
    """The variable that takes a delegate's whole result. Empty if USE_RESULT is a sentence, which stores nothing."""
    written = delegate.child("USE_RESULT")
    if written is None:
        return _DEFAULT_RESULT
    target = written.part("target")
    return target.text if target else ""


def endpoint(route: Route) -> Node | None:
    """The address of a remote target."""
    remote = route.node.child("REMOTE")
    return route.node.child("ENDPOINT") or (remote.child("endpoint") if remote else None)


def is_schema(returns: Node) -> bool:
    """Whether a delegate's RETURNS gives each field a type, and so copies nothing."""
    return all(field.parts and field.part("target") is None for field in returns.children if field.key)


def summary(route: Route) -> Node | None:
    """The text that tells the target what has happened, or what to do."""
    return route.node.child("PURPOSE") if route.is_delegation else route.setting("summary")


def history_word(word: str) -> str | None:
    """The mode that one word names, such as `none` or `last_5`. None if the platform does not know it."""
    mode = word.lower()
    is_counted = mode.startswith("last_") and mode.removeprefix("last_").isdecimal()
    return mode if is_counted or mode in HISTORY_MODES else None


def history(route: Route) -> str:
    """What the target sees of the conversation. Whatever the platform does not understand counts as `full`.

    UNKNOWN if the route says two different things.
    """
    if route.is_delegation:
        return "none"
    inner = (node for context in route.node.all("CONTEXT") for node in context.all("history") if node.key == "history")
    modes = set(map(_history_mode, [*inner, *route.node.all("HISTORY")])) or {"full"}
    return modes.pop() if len(modes) == 1 else UNKNOWN


def _history_mode(node: Node) -> str:
    if node.expanded:
        return "full"
    if is_disputed(node, "mode") or is_disputed(node, "count"):
        return UNKNOWN
    mode = (node.get("mode") or node.value).lower()
    if mode == "last_n":
        return f"last_{node.get('count')}" if node.get("count").lstrip("0").isdecimal() else "full"
    return history_word(mode) or "full"
