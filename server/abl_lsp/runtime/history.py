"""How much of the conversation a target gets, once `auto` and the default are worked out."""

from __future__ import annotations

from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.semantics.flow import flow_graph, model_has_a_say
from abl_lsp.semantics.links import Link
from abl_lsp.semantics.repeats import UNKNOWN
from abl_lsp.semantics.routes import Route, TransferKind
from abl_lsp.syntax.tree import Node

_AUTO_COUNT = "5"


class History(NamedTuple):
    # As `payload.history` gives it.
    mode: str
    # "all", a count, or None if that is unknown.
    messages: str | None
    # What the mode comes to, or why that is unknown. Empty if it speaks for itself.
    note: str
    node: Node | None
    is_assumed: bool = False


def history(link: Link, route: Route | None, caller: Unit, target: Unit | None) -> History:
    mode, node = link.history, route.setting("history") if route else None
    if link.kind is TransferKind.DELEGATE:
        return History(mode, "0", "a delegate gets no messages", None)
    if node is None:
        return History(mode, "all", "the default, unless the project sets another", None, is_assumed=True)
    if mode == UNKNOWN:
        return History(mode, None, "the route says two different things", node)
    if mode == "auto":
        return History(mode, *_auto(link, caller, target), node)
    if mode == "full":
        is_misread = "full" not in (node.value.lower(), node.get("mode").lower())
        return History(mode, "all", "the platform does not understand what is written" if is_misread else "", node)
    if mode.startswith("last_"):
        return History(mode, mode.removeprefix("last_"), "", node)
    has_nothing = mode == "summary_only" and link.summary is None
    return History(mode, "0", "there is no summary, so nothing is sent" if has_nothing else "", node)


def _auto(link: Link, caller: Unit, target: Unit | None) -> tuple[str | None, str]:
    if link.summary is None:
        return _AUTO_COUNT, f"the last {_AUTO_COUNT} messages, as there is no summary"
    if link.is_remote:
        return "0", "the summary alone"
    if target is not None and not model_has_a_say(target):
        return _AUTO_COUNT, f"the last {_AUTO_COUNT} messages, as the target is scripted"
    either = f"the summary alone or the last {_AUTO_COUNT} messages"
    if target is None or flow_graph(target).steps:
        return None, f"{either}, by whether a model leads the target"
    if any(section.head.child("pipeline") for section in caller.sections("EXECUTION")):
        return None, f"{either}, by whether the pipeline takes the route"
    return "0", "the summary alone"
