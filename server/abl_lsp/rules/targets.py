"""What the rules on routes share: transfers written as actions, a route's shapes, and missing agents."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.document.values import VERBS
from abl_lsp.index.project import View
from abl_lsp.rules.edits import replace
from abl_lsp.rules.findings import ERROR, WARNING, Fix, Severity
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import may_hold
from abl_lsp.semantics.routes import Route
from abl_lsp.syntax.source import Place, Source
from abl_lsp.syntax.tree import Node

RETURN_TO_PARENT = "__return_to_parent__"
_REMOTE_KEYS = ("LOCATION", "ENDPOINT", "REMOTE")
# The tags of the places that a transfer can be written in, and what to call each.
SITES = {
    Tag.ACTION_HANDLER: "an action handler",
    Tag.DIGRESSION: "a digression",
    Tag.ERROR_HANDLER: "an error handler",
    Tag.HOOK: "a hook",
    Tag.TOOL_REACTION: "a tool's reaction",
    Tag.CONSTRAINT: "a constraint",
    Tag.ROUTING_RULE: "a routing rule",
    Tag.ESCALATE: "an escalation",
    Tag.ON_START: "ON_START",
    Tag.STEP: "a step",
}


class Transfer(NamedTuple):
    """A handoff or delegation written as an action."""

    # `handoff` or `delegate`, as for a route.
    kind: str
    target: str
    place: Place
    # A key of SITES.
    site: Tag


@derived
def transfers(unit: Unit) -> list[Transfer]:
    found = []
    for use in unit.occurrences(Kind.AGENT):
        site = use.node.enclosing(*SITES)
        is_dropped = use.node.spec is not None and use.node.spec.flag is not None
        if use.role is Role.READ and site is not None and site.tag and not is_dropped and use.name != RETURN_TO_PARENT:
            verb = use.node.part("handoff_verb")
            kind = "delegate" if (verb.text if verb else use.node.name) == "DELEGATE" else "handoff"
            found.append(Transfer(kind, use.name, use.place, site.tag))
    return found


def lone_route(node: Node) -> Route:
    """A route as far as its own entry tells: without its grants, and with no alias resolved."""
    return Route(node, node.get("TO"), [])


def may_be_remote(route: Route) -> bool:
    if route.node.child(*_REMOTE_KEYS) is None:
        return may_hold(route.node, *_REMOTE_KEYS)
    remote = route.node.child("REMOTE")
    location = route.node.child("LOCATION") or (remote.child("location") if remote else None)
    is_unclear = location is not None and location.value.lower() != "local"
    return route.is_remote or is_unclear or may_hold(route.node, *_REMOTE_KEYS)


def bare_failure_text(route: Node) -> Source | None:
    """The value of ON_FAILURE, if it starts with no action. One that starts with a wrong action is the schema's."""
    failure = route.child("ON_FAILURE")
    if failure is None or not failure.parts or failure.part(*VERBS) or not failure.value.strip():
        return None
    is_action = failure.value.split()[0].upper() in ("CONTINUE", "ESCALATE", "RESPOND")
    return None if is_action else failure.source


def respond_with(text: Source) -> Iterator[Fix]:
    if text.is_quoted:
        yield Fix("Put RESPOND in front", [replace(text.place, f"RESPOND {text.text}")], safe=True, preferred=True)


def is_schema(returns: Node) -> bool:
    """Whether a delegate's RETURNS gives each field a type, and so copies nothing."""
    return all(field.parts and field.part("target") is None for field in returns.children if field.key)


def is_missing(view: View, agent: str) -> bool:
    """Whether it is certain that no file of the project declares the agent."""
    is_known = bool(view.agents(agent)) or agent in view.config.external_agents
    return not is_known and view.is_complete and not view.has_unreadable_file


def project_severity(view: View) -> Severity:
    """Without a manifest, the folder may hold a part of a project or several."""
    return ERROR if view.is_marked else WARNING
