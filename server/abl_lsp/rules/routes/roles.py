"""BEHAVIOR: whether an agent's role fits what it does."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import MISSING_KEY
from abl_lsp.rules.findings import ERROR, Code, Finding, Fix, Related
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, series
from abl_lsp.schema.routes import ROLES
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_read_whole, lacks
from abl_lsp.semantics.options import boolean, choice
from abl_lsp.syntax.tree import Node

ROLE_CONFLICT = Code(
    "AGENT_EXECUTION_ROLE_CONFLICT",
    ERROR,
    "The role contradicts the header or `canRespondDirectly`.",
    """A supervisor is a `router` or an `orchestrator`. The older `canRespondDirectly` means `orchestrator` when true
    and `router` when false; keep the role and delete the flag.""",
    """
      BEHAVIOR:
        role: orchestrator
    -   canRespondDirectly: false
    """,
)
ROUTER_REQUIRES_HANDOFF = Code(
    "AGENT_ROUTER_REQUIRES_HANDOFF",
    ERROR,
    "A router has no route.",
    "A router never answers by itself, so without a HANDOFF entry it can do nothing.",
    """
      BEHAVIOR:
        role: router
    + HANDOFF:
    +   - TO: Billing
    """,
)
REQUIRES_ORCHESTRATOR = Code(
    "AGENT_RETURNED_WORK_REQUIRES_ORCHESTRATOR",
    ERROR,
    "A router or an assistant delegates.",
    "Only an orchestrator, or an agent that states no role, may take work back from another agent.",
    """
      BEHAVIOR:
    -   role: assistant
    +   role: orchestrator
      DELEGATE:
        - TO: Billing
    """,
)

_IMPLIED_ROLES = {True: "orchestrator", False: "router", None: ""}


@entry_rule(Tag.BEHAVIOR)
def states_a_role(behavior: Node) -> Iterator[Finding]:
    if not lacks(behavior, "role") or not behavior.children:
        return
    flag = behavior.child("canRespondDirectly")
    implied = _IMPLIED_ROLES[boolean(flag)]
    if flag and implied:
        line = f"role: {implied}"
        written = flag.source.place._replace(row=flag.row, column=flag.column)
        message = f"BEHAVIOR has no role. canRespondDirectly is the deprecated way to write '{line}'."
        yield MISSING_KEY.at(behavior.key_place, message, change_to(written, line))
    else:
        yield MISSING_KEY.at(behavior.key_place, f"BEHAVIOR has no role. Use {series(ROLES.choices)}.")


@agent_rule()
def role_fits(unit: Unit) -> Iterator[Finding]:
    for behavior in unit.nodes(Tag.BEHAVIOR):
        role = behavior.child("role")
        if role is not None and choice(role):
            yield from _misfit(unit, role, behavior.child("canRespondDirectly"))


def _misfit(unit: Unit, role: Node, flag: Node | None) -> Iterator[Finding]:
    stated, place = role.value.lower(), role.value_place
    promote = change_to(place, "orchestrator")
    delegates = unit.section("DELEGATE")
    if unit.is_supervisor and stated == "assistant":
        yield ROLE_CONFLICT.at(place, "A supervisor cannot be an assistant. Use router or orchestrator.", promote)
    elif flag and (implied := _IMPLIED_ROLES[boolean(flag)]) and implied != stated:
        yield ROLE_CONFLICT.at(
            place,
            f"The role is {stated}, but 'canRespondDirectly: {flag.value}' means {implied}.",
            lambda: [Fix("Remove 'canRespondDirectly'", edits.remove(flag), preferred=True)],
            related=[Related(flag.key_place, "Contradicted here.")],
        )
    elif delegates and unit.nodes(Tag.DELEGATE) and stated != "orchestrator":
        message = f"An agent with the role {stated} cannot delegate. Make it an orchestrator, or use HANDOFF."
        related = [Related(place, "The role is set here.")]
        yield REQUIRES_ORCHESTRATOR.at(delegates.head.key_place, message, promote, related=related)
    elif (
        stated == "router"
        and not (unit.nodes(Tag.HANDOFF) or unit.nodes(Tag.ROUTING_RULE))
        and is_read_whole(unit, "HANDOFF")
    ):
        yield ROUTER_REQUIRES_HANDOFF.at(place, "A router only passes conversations on, so it needs a HANDOFF entry.")
