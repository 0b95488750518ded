"""DELEGATE as an action, which relies on an entry of the DELEGATE section."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.project import View
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.routes import routes
from abl_lsp.semantics.variables import is_unsure
from abl_lsp.syntax.tree import Node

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
def _without_entry(unit: Unit) -> list[Node]:
    actions = unit.nodes(Tag.START_DELEGATE) + unit.nodes(Tag.DELEGATE_ACTION)
    entries = [route for route in routes(unit) if route.kind == "delegate"] if actions else []
    declared = {name for route in entries for name in (route.target, route.node.get("TO"))}
    return [node for node in actions if node.value not in declared and not is_unsure(unit, node.value, "DELEGATE")]


@project_rule()
def delegates_have_an_entry(unit: Unit, view: View) -> Iterator[Finding]:
    actions = _without_entry(unit)
    entries = [route.target for route in routes(unit) if route.kind == "delegate"] if actions else []
    # An entry for no agent may be a half-typed one for this agent. An action for no agent has its own finding.
    unfinished = tuple(target for target in entries if not view.agents(target))
    for node in actions:
        name = node.value
        if (view.agents(name) or name in view.config.external_agents) and not name.startswith(unfinished):
            result = "is not run" if node.tag is Tag.START_DELEGATE else "gets no input and returns nothing"
            yield UNDECLARED_DELEGATE.at(
                node.value_place, f"{quote(name)} has no entry in the DELEGATE section, so it {result}."
            )
