"""Branches and completions that an earlier one hides."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.entry import Entry, per_entry
from abl_lsp.document.unit import Unit
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.hiding import hiding_findings
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import lacks
from abl_lsp.semantics.logic import ALWAYS, NEVER, condition_of
from abl_lsp.semantics.options import is_on
from abl_lsp.semantics.precedence import Member, hidden_members, member
from abl_lsp.semantics.repeats import is_disputed
from abl_lsp.syntax.tree import Node

HIDDEN_BRANCH = Code(
    "hidden-branch",
    WARNING,
    "An earlier branch matches whenever this one does.",
    "The first branch that matches is taken. Put the narrower condition first.",
    """
      FLOW:
        ask:
          REASONING: false
          RESPOND: "What would you like?"
          ON_INPUT:
    -       - IF: input contains "book"
    -         THEN: COMPLETE
            - IF: input contains "booking fee"
              THEN: ESCALATE
    +       - IF: input contains "book"
    +         THEN: COMPLETE
    """,
)
HIDDEN_COMPLETION = Code(
    "hidden-completion",
    WARNING,
    "An earlier completion matches whenever this one does.",
    "The first completion that matches ends the agent's work. Put the narrower condition first.",
    """
      COMPLETE:
    -   - WHEN: session.visits > 1
    -     RESPOND: "See you again."
        - WHEN: session.visits > 9
          RESPOND: "Thank you for your loyalty."
    +   - WHEN: session.visits > 1
    +     RESPOND: "See you again."
    """,
)


@entry_rule(Tag.BRANCHES, Tag.OUTCOME, Tag.HOOK)
def branches_can_be_reached(holder: Node) -> Iterator[Finding]:
    if holder.tag is Tag.HOOK:
        # A reply and a change of language may share a condition.
        lines = [branch for branch in holder.all("WHEN") if branch.child("RESPOND")]
    else:
        lines = [line for item in holder.items if (line := item.child("IF")) and not is_disputed(item, "IF")]
    fallback = holder.items[-1].child("ELSE") if holder.items else None
    if len(lines) > 1 or (lines and fallback and lines[0].value == "true"):
        branches = [member(line, condition) for line in lines if (condition := condition_of(line)) is not None]
        # Only a catch-all hides it. After branches that are exhaustive between them, it is a precaution.
        branches += [member(fallback, ALWAYS)] if fallback else []
        yield from hiding_findings(HIDDEN_BRANCH, "branch", hidden_members(branches))


@per_entry
def _completions_in(entry: Entry) -> list[Member]:
    found = []
    for completion in entry.tagged[Tag.COMPLETION]:
        when = completion.child("WHEN")
        condition = condition_of(when)
        if when is not None and condition is not None and not is_disputed(completion, "WHEN"):
            # One that keeps the session open lets the others be tried again.
            is_final = lacks(completion, "TERMINAL") or is_on(completion, "TERMINAL")
            found.append(member(when, condition, condition if is_final else NEVER))
    return found


@agent_rule()
def completions_can_be_reached(unit: Unit) -> Iterator[Finding]:
    by_entry = _completions_in.of_each(unit.entries_with(Tag.COMPLETION))
    hidden = hidden_members(completion for completions in by_entry for completion in completions)
    return hiding_findings(HIDDEN_COMPLETION, "completion", hidden)
