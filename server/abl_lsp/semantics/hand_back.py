"""Whether a route's HAND_BACK decides when its target gives the conversation back."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.semantics.fields import demanded_fields
from abl_lsp.semantics.options import chosen
from abl_lsp.semantics.routes import Route
from abl_lsp.semantics.units import known_agent
from abl_lsp.syntax.layout import Owner


@Table
def working_sections(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    """By agent: the sections by which it does more than reason."""
    if unit.owner is Owner.AGENT:
        yield from ((unit.name, name) for name in ("COMPLETE", "FLOW", "TOOLS") if unit.has_section(name))


def hand_back(view: View, route: Route) -> str:
    """When the target gives the conversation back, as the route says it. Empty if it does not say, or has no say."""
    mode = chosen(route.node, "HAND_BACK")
    return mode if mode and route.returns and not why_unheeded(view, route) else ""


def why_unheeded(view: View, route: Route) -> str:
    """The end of a sentence; empty if HAND_BACK counts, or may."""
    reaction = route.node.child("ON_RETURN")
    if reaction and "resume_intent" in (reaction.value, chosen(reaction, "action")):
        return "this route resumes the intent on return"
    if not route.is_local or not known_agent(view, route.target):
        return ""
    work = next(iter(view.lookup(working_sections, route.target)), "")
    if not work and view.has(demanded_fields, route.target):
        work = "a required field"
    return work and f"it is for a target that only reasons, and this one has {work}"
