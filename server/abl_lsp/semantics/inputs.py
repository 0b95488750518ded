"""The values that an agent awaits from its callers."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.schema.builtins import OPEN_ROOTS
from abl_lsp.semantics.links import incoming
from abl_lsp.semantics.namespaces import namespace
from abl_lsp.semantics.scope import Origin, foreign_reads, scope_of_agent
from abl_lsp.spelling import Slip, is_plainer, slips_for
from abl_lsp.syntax.layout import Owner


@Table
def awaited_names(unit: Unit, _: Anchors) -> Iterator[tuple[str, frozenset[str]]]:
    """By agent: the roots of the paths that it reads, and neither declares nor assigns."""
    if unit.owner is Owner.AGENT and not unit.is_opaque:
        roots = frozenset(path.removeprefix("session.").partition(".")[0] for path in foreign_reads(unit))
        if roots - OPEN_ROOTS:
            yield unit.name, roots - OPEN_ROOTS


def awaited(view: View, agent: str) -> frozenset[str]:
    """The names that an agent reads and that only a caller or the host can supply."""
    scope, found = scope_of_agent(view, agent), view.lookup(awaited_names, agent)
    if scope is None or not found:
        return frozenset()
    return found[0].difference(variable.name for variable in scope.variables(Origin.TOOL))


def senders(view: View, agent: str, name: str) -> list[str]:
    """The caller of each route that sends an agent a value under this name."""
    return [link.caller for link in incoming(view, agent) if any(sent.name == name for sent in link.sent)]


def is_borne_out(view: View, agent: str, name: str, rival: str) -> bool:
    """The spelling of a sent name has support: another route sends it, the caller defines it, or it is the plainer.

    Then a target that reads the rival spelling has the slip. Otherwise the route has.
    """
    callers = senders(view, agent, name)
    scope = scope_of_agent(view, callers[0]) if len(callers) == 1 else None
    return len(callers) > 1 or is_plainer(name, rival) or (scope is not None and scope.defines(name))


def meant_input(view: View, agent: str, name: str) -> str | None:
    """The variable of the target that a sent name just misses. None if the target has a use for the name as it is."""
    scope = scope_of_agent(view, agent)
    if scope is None or "." in name or namespace(scope.own.names).has(name) or scope.own.unread.may_name(name):
        return None
    if any(name in names for names in view.lookup(awaited_names, agent)):
        return None
    misses = list(slips_for(name, scope.own.names))
    for miss in slips_for(name, awaited(view, agent)):
        if senders(view, agent, miss.name) or not is_borne_out(view, agent, name, miss.name):
            misses.append(miss)
    # A list and one of its items are often both in play.
    likely = (miss for miss in misses if miss.slip is not Slip.PLURAL or not is_borne_out(view, agent, name, miss.name))
    return next((miss.name for miss in likely), None)
