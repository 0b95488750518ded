"""Sensitive values that go where the vendor's privacy checklist allows none."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit
from abl_lsp.index.facts import unit_key
from abl_lsp.index.view import View
from abl_lsp.rules.findings import WARNING, Code, Finding, RelatedFact
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import quote
from abl_lsp.semantics.exposure import forbidden_exits, own_place
from abl_lsp.semantics.moves import Exit, Step
from abl_lsp.semantics.outlets import Ban
from abl_lsp.semantics.sensitivity import mark_of
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place

# Of a longer path, the two ends are given.
_MOST_STEPS = 40

SENSITIVE_VALUE_EXPOSED = Code(
    "sensitive-value-exposed",
    WARNING,
    "A sensitive value goes, unmasked, where the vendor's privacy checklist allows none.",
    """That is a route's summary, a reply, a log, an escalation's `metadata` or `user_info`, one of the names that
    travel with every handoff (`conversationSummary`, `user`, `gender`, `location`), project-wide memory, or a remote
    agent behind `http:`. The value is followed through copies and routes, and the related locations give its path.
    Only a certain path is reported: `abl-lsp access --sensitive` lists the others, and tools and grants too. A reply
    counts as masked if the value has a display mode and is shown letter for letter.""",
    """
      GATHER:
        card:
          required: false
          sensitive: true
      HANDOFF:
        - TO: Billing
          WHEN: card IS SET
    -     SUMMARY: "Pays with {{card}}."
    +     SUMMARY: "Pays with {{MASK(card, 'last4')}}."
    """,
    limit=100,
    has_path=True,
)

_CONSEQUENCES = {
    Ban.SUMMARY: "the summary puts it in the prompt of {to}. Leave it out, or use MASK",
    Ban.REPLY: "this reply shows it unmasked. Leave it out, or use MASK",
    Ban.LOG: "LOG writes it to the trace. Leave it out, or use MASK",
    Ban.METADATA: "'metadata' sends it to the contact centre as it is stored. Leave it out, or use MASK",
    Ban.USER_INFO: "'user_info' shows it to the contact centre. Leave it out, or use MASK",
    Ban.UNASKED: "under this name it reaches the prompt of {to} without PASS. Give it another name",
    Ban.PROJECT_STORE: "project memory is shared by all users. Store it with `SCOPE: user`",
    Ban.PLAIN_HTTP: "it is sent to {to} over unencrypted `http:`. Use an `https:` endpoint",
}


@project_rule(Owner.AGENT, Owner.TOOLS, Owner.PROFILE)
def sensitive_values_stay_private(unit: Unit, view: View) -> Iterator[Finding]:
    reported: set[Place] = set()
    for found in forbidden_exits.lookup(view, unit_key(unit)):
        last = found.path[-1]
        # The vendor has a code of its own for that.
        if found.outlet.ban is Ban.USER_INFO and mark_of(unit, last.name):
            continue
        place = own_place(unit, last)
        if place not in reported:
            reported.add(place)
            yield SENSITIVE_VALUE_EXPOSED.at(place, _message(found), related_facts=_related(found.path))


def _message(found: Exit) -> str:
    first, last = found.path[0], found.path[-1]
    origin = quote(first.name) if first.agent == last.agent else f"{quote(first.name)} of {quote(first.agent)}"
    is_same = (first.name, first.agent) == (last.name, last.agent)
    subject = f"{quote(last.name)} is sensitive" if is_same else f"{quote(last.name)} holds the sensitive {origin}"
    assert found.outlet.ban is not None
    return f"{subject}, and {_CONSEQUENCES[found.outlet.ban].format(to=quote(found.outlet.to))}."


def _related(path: tuple[Step, ...]) -> list[RelatedFact]:
    """Each step but the last, which is the finding itself."""
    first, *steps, _ = path
    related = [RelatedFact(first.anchor, f"{quote(first.name)} is sensitive.")]
    left_out = len(steps) - _MOST_STEPS
    if left_out <= 0:
        return related + list(map(_step, steps))
    half = _MOST_STEPS // 2
    after = _step(steps[-half], f"After {left_out:,} more steps, it")
    return [*related, *map(_step, steps[:half]), after, *map(_step, steps[1 - half :])]


def _step(step: Step, subject: str = "It") -> RelatedFact:
    return RelatedFact(step.anchor, f"{subject} becomes {quote(step.name)} in {quote(step.agent)}, by {step.by}.")
