"""The handoff that ON_START may make before the user has said anything."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import INFO, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.moves import removal
from abl_lsp.rules.scopes import entry_rule, project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import may_name
from abl_lsp.semantics.routes import Route, TransferKind
from abl_lsp.semantics.transfers import Transfer, actions, entries
from abl_lsp.semantics.units import agents, is_missing
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

TARGET_INVALID = Code(
    "ON_START_HANDOFF_TARGET_INVALID",
    WARNING,
    "ON_START hands off to an agent that it cannot reach.",
    """The target must be another agent of the project, with a local entry in this agent's HANDOFF section. Otherwise
    the handoff is refused when the session starts.""",
    """
      ON_START:
        HANDOFF: Billing
    + HANDOFF:
    +   - TO: Billing
    +     WHEN: session.page == "invoices"
    """,
)
ACTIVATED = Code(
    "ON_START_HANDOFF_ACTIVATED",
    INFO,
    "A handoff runs when the session starts.",
    "The platform gives this notice on every HANDOFF directly in ON_START. It is no mistake.",
    """
      ON_START:
        RESPOND: "Welcome."
    -   HANDOFF: Billing
      HANDOFF:
        - TO: Billing
          WHEN: session.page == "invoices"
    """,
)
UNREACHABLE = Code(
    "ON_START_HANDOFF_UNREACHABLE",
    WARNING,
    "A start handoff stands beside an ELSE branch.",
    "It runs only when no branch matches, and ELSE always does. Put it in that branch's DO list.",
    """
      ON_START:
        BRANCHES:
          - ELSE:
            RESPOND: "Welcome."
    -   HANDOFF: Billing
    +       DO:
    +         - HANDOFF: Billing
      HANDOFF:
        - TO: Billing
          WHEN: session.page == "invoices"
    """,
)
DELEGATE_WITH_HANDOFF = Code(
    "ON_START_DELEGATE_WITH_HANDOFF",
    WARNING,
    "ON_START both delegates and hands off.",
    "Once the handoff has run, its target owns the session, and the delegate's work is lost. Keep one of the two.",
    """
      ON_START:
    -   DELEGATE: Billing
        HANDOFF: Billing
      HANDOFF:
        - TO: Billing
          WHEN: session.page == "invoices"
    """,
)
NEVER_FIRES = Code(
    "start-handoff-never-fires",
    WARNING,
    "A start handoff uses a route that only a message could satisfy.",
    """A HANDOFF directly in ON_START is decided by its route's WHEN before the user has spoken, so plain language and
    `intent` never hold. Test the session's data there, or hand off from a branch.""",
    """
      ON_START:
        HANDOFF: Billing
      HANDOFF:
        - TO: Billing
    -     WHEN: "The user asks about a bill"
    +     WHEN: session.page == "invoices"
    """,
)


def _is_in_a_branch(handoff: Node) -> bool:
    return handoff.enclosing(Tag.START_BRANCH) is not None


@entry_rule(Tag.ON_START)
def the_handoff_can_run(start: Node) -> Iterator[Finding]:
    handoffs = [node for node in start.walk() if node.tag is Tag.START_HANDOFF and node.value]
    delegate = start.child("DELEGATE")
    if handoffs and delegate:
        message = "ON_START also hands off, and then this delegate's work is lost. Keep one of the two."
        related = [Related(handoffs[0].key_place, "The handoff.")]
        yield DELEGATE_WITH_HANDOFF.at(delegate.key_place, message, partial(removal, delegate), related=related)
    handoff = next((node for node in handoffs if not _is_in_a_branch(node)), None)
    if handoff is None:
        return
    branches = (branch for holder in start.all("BRANCHES") for branch in holder.items)
    if fallback := next((node for branch in branches for node in branch.all("ELSE")), None):
        message = (
            "This handoff runs only when no branch matches, and the ELSE always does. Move it into that branch's DO."
        )
        yield UNREACHABLE.at(handoff.key_place, message, related=[Related(fallback.key_place, "The ELSE.")])
    else:
        yield ACTIVATED.at(handoff.key_place, f"A session may be handed to {quote(handoff.value)} as it starts.")


@project_rule(needs_whole_project=False)
def the_target_has_a_route(unit: Unit, view: View) -> Iterator[Finding]:
    if not unit.nodes(Tag.START_HANDOFF):
        return
    for handoff in actions(unit):
        if handoff.node.tag is not Tag.START_HANDOFF:
            continue
        name, place = quote(handoff.written_target), handoff.place
        if handoff.target == unit.name:
            yield TARGET_INVALID.at(place, f"{name} is this agent, which cannot hand off to itself.")
        elif not handoff.routes:
            yield from _unrouted(unit, view, handoff)
        elif handoff.is_remote:
            yield TARGET_INVALID.at(place, f"{name} is a remote agent, and a start handoff must be local.")
        elif is_missing(view, handoff.target):
            yield TARGET_INVALID.at(place, f"There is no agent named {name} to hand the session to.")
        elif not _is_in_a_branch(handoff.node) and all(map(_needs_a_message, handoff.routes)):
            message = f"This handoff never runs: the WHEN of the route to {name} cannot hold before the user speaks."
            yield NEVER_FIRES.at(place, message, related=[Related(handoff.routes[0].place, "The route.")])


def _unrouted(unit: Unit, view: View, handoff: Transfer) -> Iterator[Finding]:
    name = handoff.written_target
    targets = [target for kind, target in entries(unit) if kind is TransferKind.HANDOFF]
    is_being_routed = any(name.startswith(target) and not view.has(agents, target) for target in targets)
    if not is_being_routed and not may_name(unit, name, "HANDOFF"):
        guess = nearest(name, targets)
        message = f"{quote(name)} has no entry in this agent's HANDOFF section.{did_you_mean(guess)}"
        yield TARGET_INVALID.at(handoff.place, message, partial(_rename_or_route, unit, view, handoff.node, guess))


def _needs_a_message(route: Route) -> bool:
    for parsed in (parsed for when in route.node.all("WHEN") for parsed in when.expressions):
        has_alternative = any(expr.kind == "binary" and expr.text == "OR" for expr in parsed.walk())
        reads_intent = any(expr.kind == "path" and expr.text.startswith("intent.") for expr in parsed.walk())
        if (parsed.has_prose or reads_intent) and not has_alternative:
            return True
    return False


def _rename_or_route(unit: Unit, view: View, handoff: Node, guess: str | None) -> Iterator[Fix]:
    yield from change_to(handoff.value_place, guess)()
    if view.has(agents, handoff.value):
        edit = edits.add_to_section(unit, "HANDOFF", f"- TO: {handoff.value}")
        yield Fix(f"Add a route to {quote(handoff.value)}", [edit])
