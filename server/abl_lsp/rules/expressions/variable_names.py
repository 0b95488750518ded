"""Variables that are misspelt, wherever they are read or written."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.entry import ancestry
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.expressions.condition_variables import undefined_in_conditions
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.builtins import CLOSED_OBJECTS
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import may_name
from abl_lsp.semantics.misspellings import Misspelling, misnamed_results, misspellings
from abl_lsp.semantics.reads import is_read, may_read_an_item, uses_of
from abl_lsp.semantics.scope import foreign_reads, scope_of
from abl_lsp.spelling import nearest
from abl_lsp.syntax.layout import Owner

MISSPELT_VARIABLE = Code(
    "misspelt-variable",
    WARNING,
    "A variable is nearly, but not quite, one that is known.",
    """Nothing defines the name that is read, or nothing reads the one that is written, and a known name differs from
    it by one letter, a swap, its case, or camelCase. The value is then empty, with no error. Other unknown names are
    not reported, since the host application may supply any. If it supplies this one, declare it in MEMORY.""",
    """
      ON_START:
        CALL: find_branch
    -   RESPOND: "Welcome to {{brnach}}."
    +   RESPOND: "Welcome to {{branch}}."
      # file: tools/branches.tools.abl
      TOOLS:
        find_branch() -> {name: string}
          on_result:
            set:
              branch: result.name
    """,
)
UNKNOWN_BUILT_IN = Code(
    "unknown-built-in",
    WARNING,
    "A built-in object has no such member.",
    f"The members of {series((f'`{name}`' for name in CLOSED_OBJECTS), 'and')} are fixed. Any other is never set.",
    """
      HANDOFF:
        - TO: Billing
    -     WHEN: intent.score > 0.8
    +     WHEN: intent.confidence > 0.8
    """,
)

# `unavailable-variable` says what to read in place of the one, and the other is never offered.
_CHANNEL, _NOT_OFFERED = "session.interaction.current.channel", "intent_count"


@project_rule(Owner.AGENT, Owner.PROFILE, Owner.TOOLS)
def variables_are_spelt_right(unit: Unit, view: View) -> Iterator[Finding]:
    found = [*misspellings(view, unit), *misnamed_results(view, unit)]
    in_conditions = {finding.subject for finding in undefined_in_conditions(view, unit)} if found else set()
    for slip in found:
        use = slip.use
        if use.node.tag in (Tag.PASSED, Tag.AWAITED_CALL) or (
            use.via == "condition" and use.name.partition(".")[0] in in_conditions
        ):
            continue
        yield _misspelt(slip)


def _misspelt(slip: Misspelling) -> Finding:
    written, meant = quote(slip.written), quote(slip.meant)
    if slip.is_toss_up:
        fix = Fix(f"Change to {meant}", [edits.replace(slip.place, slip.meant)])
        message = f"Both {meant} and {written} are read, and nothing here defines either. One may be misspelt."
        return MISSPELT_VARIABLE.at(slip.place, message, lambda: [fix])
    problem = f"Nothing gives {written} a value." if is_read(slip.use) else f"This sets a new variable, {written}."
    return MISSPELT_VARIABLE.at(slip.place, problem + did_you_mean(slip.meant), change_to(slip.place, slip.meant))


@derived
def _strangers_in_built_ins(unit: Unit) -> dict[str, str]:
    """Each path that is read under a closed object and is not one of its members, with that object."""
    holders = ((path, above) for path in foreign_reads(unit) for above in ancestry(path)[1:])
    return {path: holder for path, holder in holders if holder in CLOSED_OBJECTS}


@project_rule(Owner.AGENT, Owner.PROFILE, needs_whole_project=False)
def built_in_members_exist(unit: Unit, view: View) -> Iterator[Finding]:
    strangers = _strangers_in_built_ins(unit)
    for use in uses_of(unit, strangers):
        holder = strangers[use.name]
        is_reported = use.name == _CHANNEL and use.via == "condition"
        if use.prefix or is_reported or may_read_an_item(use) or may_name(unit, use.name):
            continue
        if not scope_of(view, unit).defines(use.name):
            member = use.name.removeprefix(f"{holder}.").partition(".")[0]
            members = [name for name in CLOSED_OBJECTS[holder] if name != _NOT_OFFERED]
            guess, place = nearest(member, members), use.place.part(len(holder) + 1, len(member))
            advice = did_you_mean(guess) or f" It has {series(members, 'and')}."
            yield UNKNOWN_BUILT_IN.at(
                place, f"{quote(holder)} has no {quote(member)}.{advice}", change_to(place, guess)
            )
