"""The names that a route sends: that the caller has them, and that the target has a use for them."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, rename_to
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.inputs import meant_input
from abl_lsp.semantics.misspellings import misspellings
from abl_lsp.semantics.payload import Sent, sent_values
from abl_lsp.semantics.routes import routes
from abl_lsp.semantics.scope import own_names

MISSPELT_PASS = Code(
    "misspelt-pass",
    WARNING,
    "PASS names a variable that the agent lacks, and that is close to one that it has.",
    """A name with no value is skipped in silence, so the target asks the user again. Other unknown names are not
    reported, since the host application or the model may supply them.""",
    """
      ON_START:
        SET: invoice_number = session.invoice
      HANDOFF:
        - TO: Billing
    -     PASS: [invoice_numbr]
    +     PASS: [invoice_number]
    """,
)
MISSPELT_INPUT = Code(
    "misspelt-input",
    WARNING,
    "A route sends a value under a name that just misses one of the target's.",
    """The target has no use for the name in INPUT, `set` or PASS, and declares or reads one that is nearly the same.
    That one stays empty. Other names are not reported, since the target's model sees whatever is sent.""",
    """
      DELEGATE:
        - TO: Billing
          INPUT:
    -       invoce: session.invoice
    +       invoice: session.invoice
      # file: agents/billing.agent.abl
      AGENT: Billing
      GOAL: "Settle invoice {{invoice}}"
    """,
)


@derived
def _sent(unit: Unit) -> list[tuple[str, list[Sent]]]:
    """Each local route that sends values: its target, and those values."""
    local = (route for route in routes(unit) if route.is_local)
    return [(route.target, values) for route in local if (values := sent_values(route))]


@project_rule()
def sent_names_are_spelt_right(unit: Unit, view: View) -> Iterator[Finding]:
    passed = {found.use.node: found for found in misspellings(view, unit) if found.use.node.tag is Tag.PASSED}
    for found in passed.values():
        message = f"Nothing here sets {quote(found.written)}, so it is not passed.{did_you_mean(found.meant)}"
        yield MISSPELT_PASS.at(found.place, message, change_to(found.place, found.meant))
    for target, values in _sent(unit):
        for sent in values:
            meant = None if sent.is_dropped or sent.node in passed else meant_input(view, target, sent.name)
            if meant and not is_half_typed(sent.node) and all(other.name != meant for other in values):
                is_own = not sent.node.key and sent.name in own_names(unit)
                message = f"{quote(target)} has no use for {quote(sent.name)}.{did_you_mean(meant)}"
                yield MISSPELT_INPUT.at(sent.place, message, (rename_to if is_own else change_to)(sent.place, meant))
