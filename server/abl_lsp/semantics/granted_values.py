"""Whether a granted path has a value to give, and whether the target asks for it."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.entry import Entry, ancestry
from abl_lsp.document.unit import Unit, digest
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.schema.values import Role
from abl_lsp.semantics.certainty import Presence, may_name
from abl_lsp.semantics.grants import grant_use
from abl_lsp.semantics.links import Link, all_links, incoming
from abl_lsp.semantics.memory import Declaration, declared_paths
from abl_lsp.semantics.namespaces import namespace
from abl_lsp.semantics.routes import routes
from abl_lsp.semantics.scope import Doubt, Origin, scope_of, scope_of_agent, variables_by_agent
from abl_lsp.semantics.units import opaque_files, sees_everything
from abl_lsp.semantics.variables import assigned, value_in_store, writers


@digest
def _names_read(entry: Entry) -> Iterator[str]:
    return (use.name for use in entry.selections.get("prefixed", ()) if use.is_granted and use.role is Role.READ)


@Table
def granted_reads(unit: Unit, _: Anchors) -> Iterator[tuple[str, frozenset[str]]]:
    """By agent: the granted paths that it reads or grants onward."""
    if not unit.is_opaque and (names := _names_read(unit)):
        yield unit.name, frozenset(names)


def reads_grant(view: View, agent: str, path: str) -> bool:
    """It reads the path, something in it or something around it."""
    names = (name for read in view.lookup(granted_reads, agent) for name in read)
    return any(path in ancestry(name) or name in ancestry(path) for name in names)


def has_no_source(unit: Unit, view: View, declared: Declaration) -> bool:
    """It is certain that nothing in the project gives a value to this path of the agent's MEMORY."""
    path = declared.path
    if declared.has_default or path in assigned(unit) or may_name(unit, path):
        return False
    if declared.is_persistent:
        return value_in_store(view, path) is Presence.ABSENT
    variables, doubt = scope_of(view, unit).value_of(path)
    if (
        variables
        or doubt not in (None, Doubt.LACKS_PREFIX)
        or declared.node.child("SOURCE", "DERIVED", "MODEL_WRITERS")
    ):
        return False
    return not any(_may_bring(view, agent, path) for agent in _neighbours(unit, view))


def may_be_assigned(unit: Unit, view: View, declared: Declaration) -> bool:
    """Something besides its default could have given this path a value by the time that a route is taken."""
    path = declared.path
    if not declared.is_persistent:
        return not has_no_source(unit, view, declared)
    if declared.scope != "execution_tree":
        return namespace(assigned(unit)).has(path) or may_name(unit, path)
    if not sees_everything(view) or view.has(opaque_files) or may_name(unit, path):
        return True
    agents = {agent for name in ancestry(path) for agent in view.lookup(writers, name)}
    if any(namespace(own.assigned).has(path) for agent in agents for own in view.lookup(variables_by_agent, agent)):
        return True
    return any(_lets_write(view, link, path) for link in all_links(view))


def _lets_write(view: View, link: Link, path: str) -> bool:
    if not any(grant.access == "readwrite" and grant.path in ancestry(path) for grant in link.grants):
        return False
    use = grant_use(view, link.target)
    return use is None or use.may_write(path)


def _neighbours(unit: Unit, view: View) -> list[str]:
    """The agents whose session values may reach this one unasked: all that lead to it, and those that return to it."""
    callers, seen = [unit.name], {unit.name}
    for agent in callers:
        fresh = {link.caller for link in incoming(view, agent)} - seen
        callers += sorted(fresh)
        seen |= fresh
    returning = (route for route in routes(unit) if route.returns and route.is_local and not route.is_delegation)
    return [*callers[1:], *(route.target for route in returning)]


def _may_bring(view: View, agent: str, path: str) -> bool:
    scope = scope_of_agent(view, agent)
    if scope is None:
        return True
    has_initial = any(fact.agent == agent and fact.has_default for fact in view.lookup(declared_paths, path))
    return has_initial or any(variable.origin is not Origin.MEMORY for variable in scope.lookup(path).variables)
