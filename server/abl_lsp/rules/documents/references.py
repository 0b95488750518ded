"""References to things that may also be defined outside the files, so that only a near miss tells of a slip."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.entry import Entry, Occurrence
from abl_lsp.document.unit import Unit, digest
from abl_lsp.index.view import View
from abl_lsp.rules.findings import WARNING, Code, Finding, Related
from abl_lsp.rules.scopes import agent_rule, project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.flow import ENDING_WORDS
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import may_name
from abl_lsp.semantics.profiles import users_of
from abl_lsp.spelling import Slip, slips_for
from abl_lsp.syntax.layout import Owner

MISSPELT_REFERENCE = Code(
    "misspelt-reference",
    WARNING,
    "A button, lookup table, vault key or profile's step is named nearly, but not quite, as it is declared.",
    """A handler runs only for the control with exactly its id. Other unknown names are not reported: a client can send
    any action, and the project can hold more tables and keys.""",
    """
      ACTIONS:
        - id: track_order
          type: button
          label: "Track it"
      ACTION_HANDLERS:
    -   track_ordr:
    +   track_order:
          RESPOND: "It is on its way."
    """,
)

_KINDS = (Kind.CONTROL, Kind.LOOKUP_TABLE, Kind.VAULT_KEY)


@digest
def _names(entry: Entry) -> Iterator[tuple[Kind, Role, str]]:
    return ((kind, use.role, use.name) for kind in _KINDS for use in entry.occurrences.get(kind, ()))


@agent_rule(Owner.AGENT, Owner.TOOLS)
def references_are_spelt_right(unit: Unit) -> Iterator[Finding]:
    names = set(_names(unit))
    for kind in _KINDS:
        declared = frozenset(name for its_kind, role, name in names if its_kind is kind and role is Role.DECLARE)
        used = frozenset(name for its_kind, role, name in names if its_kind is kind and role is Role.READ)
        meant = {(Role.READ, name): _meant(name, declared, plural=True) for name in used - declared}
        if kind is Kind.CONTROL:
            # A button with no handler, beside one of nearly its name that has one.
            meant |= {(Role.DECLARE, name): _meant(name, used & declared, plural=False) for name in declared - used}
        if any(meant.values()):
            for use in unit.occurrences(kind):
                if (guess := meant.get((use.role, use.name))) and not may_name(unit, use.name):
                    yield _misspelt(unit, use, guess)


def _meant(name: str, known: frozenset[str], *, plural: bool) -> str | None:
    return next((miss.name for miss in slips_for(name, known) if plural or miss.slip is not Slip.PLURAL), None)


def _misspelt(unit: Unit, use: Occurrence, meant: str) -> Finding:
    problem = f"There is no {use.kind}" if use.role is Role.READ else "Nothing handles"
    return MISSPELT_REFERENCE.at(
        use.place,
        f"{problem} {quote(use.name)} here.{did_you_mean(meant)}",
        change_to(use.place, meant),
        related=[Related(unit.declared(use.kind)[meant].place, "Declared here.")],
    )


@project_rule(Owner.PROFILE)
def steps_of_a_profile_are_spelt_right(unit: Unit, view: View) -> Iterator[Finding]:
    # SKIP has the vendor's own code.
    uses = [use for use in unit.occurrences(Kind.STEP) if use.node.tag is not Tag.SKIPPED_STEP]
    users = users_of(view, unit) if uses else []
    if any(user.steps is None for user in users):
        return
    steps = frozenset(step for user in users for step in user.steps or ())
    for use in uses:
        if use.name not in steps and use.name not in ENDING_WORDS and (guess := _meant(use.name, steps, plural=True)):
            message = f"No agent with this profile has a step {quote(use.name)}.{did_you_mean(guess)}"
            yield MISSPELT_REFERENCE.at(use.place, message, change_to(use.place, guess))
