"""DELEGATE as an action, which relies on an entry of the DELEGATE section."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import Presence, may_name
from abl_lsp.semantics.routes import TransferKind
from abl_lsp.semantics.transfers import Transfer, actions, entries
from abl_lsp.semantics.units import agent_presence, agents

UNDECLARED_DELEGATE = Code(
    "undeclared-delegate",
    WARNING,
    "An action delegates to an agent that the DELEGATE section has no entry for.",
    """The entry says what the agent is given and what comes back. Without one, a step's delegate gets no input and
    returns nothing, and that of ON_START does not run.""",
    """
      ON_START:
        DELEGATE: Billing
    + DELEGATE:
    +   - TO: Billing
    +     WHEN: session.page == "invoices"
    +     PURPOSE: "Fetch the latest bill"
    """,
)


@derived
def _without_entry(unit: Unit) -> list[Transfer]:
    """A DELEGATE inside a THEN or an ON_FAIL is left alone, since what it takes is not documented."""
    return [
        action
        for action in actions(unit)
        if action.node.tag in (Tag.START_DELEGATE, Tag.DELEGATE_ACTION)
        and not action.routes
        and not may_name(unit, action.target, "DELEGATE")
    ]


@project_rule()
def delegates_have_an_entry(unit: Unit, view: View) -> Iterator[Finding]:
    if not _without_entry(unit):
        return
    # An entry for no agent may be a half-typed one for this agent. An action for no agent has its own finding.
    targets = (target for kind, target in entries(unit) if kind is TransferKind.DELEGATE)
    unfinished = tuple(target for target in targets if not view.has(agents, target))
    for action in _without_entry(unit):
        name = action.target
        if agent_presence(view, name) is Presence.PRESENT and not name.startswith(unfinished):
            result = "is not run" if action.node.tag is Tag.START_DELEGATE else "gets no input and returns nothing"
            message = f"{quote(name)} has no entry in the DELEGATE section, so it {result}."
            yield UNDECLARED_DELEGATE.at(action.place, message)
