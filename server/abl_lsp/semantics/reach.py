"""Which agents a session can get to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit, digest
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.routes import RETURN_TO_PARENT, aliases
from abl_lsp.semantics.units import agents, opaque_files, sees_everything
from abl_lsp.syntax.layout import Owner

# The key of callers whose targets cannot all be told.
_ANY = "*"
# Naming an agent in one of these leads nowhere.
_MENTIONS = (Tag.ROSTER, Tag.MODEL_WRITERS, Tag.RECALL_EVENT)


@digest
def _targets(entry: Entry) -> Iterator[str]:
    for use in entry.occurrences.get(Kind.AGENT, ()):
        if use.role is Role.READ and use.name != RETURN_TO_PARENT and not use.node.enclosing(*_MENTIONS):
            yield use.name
    is_computed = any("{{" in node.value or not node.value for node in entry.tagged.get(Tag.ROUTE_TARGET, ()))
    is_routing = entry.section_name in ("", "HANDOFF", "DELEGATE")
    is_broken = any(is_routing or "HANDOFF" in text.text or "DELEGATE" in text.text for text in entry.unread)
    if is_computed or is_broken or Tag.ROUTING_RULE in entry.tagged:
        yield _ANY


@Table
def callers(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    """By agent: those that name it as a target. A profile or library has no name here, and may act for any agent."""
    named = aliases(unit)
    for target in dict.fromkeys(_targets(unit)):
        yield named.get(target, target), unit.name if unit.owner is Owner.AGENT else ""


@Table
def supervisors(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    if unit.is_supervisor and unit.name:
        yield "", unit.name


def entry_agent(view: View) -> str:
    """The agent that sessions start in. Empty unless the manifest names one, or there is a lone supervisor."""
    if named := view.surroundings.entry_agent:
        return named if view.has(agents, named) else ""
    found = view.lookup(supervisors) if view.is_marked else ()
    if len(found) != 1:
        return ""
    # An agent in front of it, which nothing leads to itself, may be the real entry.
    return found[0] if all(view.has(callers, caller) for caller in view.lookup(callers, found[0])) else ""


class CutOff(NamedTuple):
    entry: str
    # The agents that lead to it, which are cut off too.
    callers: list[str]


def cut_off(view: View, agent: str) -> CutOff | None:
    """None if a chain of transfers leads to the agent from the entry agent, or if one may."""
    entry = entry_agent(view)
    if not entry or entry == agent or not sees_everything(view) or view.has(opaque_files) or view.has(callers, _ANY):
        return None
    pending, seen = [agent], {agent}
    for target in pending:
        for caller in view.lookup(callers, target):
            if caller in (entry, ""):
                return None
            if caller not in seen:
                seen.add(caller)
                pending.append(caller)
    return CutOff(entry, pending[1:])
