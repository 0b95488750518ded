"""Steps and branches with no way on, and loops with no way out."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import agent_rule
from abl_lsp.rules.wording import quote, series
from abl_lsp.semantics.flow import flow_graph
from abl_lsp.semantics.progress import Gap, Lack, dead_ends, endless_loops

DEAD_END = Code(
    "dead-end",
    WARNING,
    "A step or branch does not say where to go next.",
    """The conversation stalls there, or runs on into whatever step stands next: the vendor's pages leave that open.
    A flow's last step needs no THEN, and neither does a flow that is ordered by arrows or by `steps` alone.""",
    """
      FLOW:
        decide:
          REASONING: false
          ON_RESULT:
            - IF: session.channel == "email"
              RESPOND: "We will write back."
    +         THEN: COMPLETE
            - ELSE:
              THEN: ESCALATE
    """,
)
ENDLESS_LOOP = Code(
    "endless-loop",
    WARNING,
    "Scripted steps lead back to themselves without waiting for the user.",
    """Either no way out is written, or nothing in the loop changes what the way out tests. The flow goes round until
    the platform's limit on transitions stops it. RESPOND does not wait: GATHER and ON_INPUT do.""",
    """
      FLOW:
        greet:
          REASONING: false
          RESPOND: "Hello."
    -     THEN: greet
    +     THEN: COMPLETE
    """,
)


@agent_rule()
def steps_lead_on(unit: Unit) -> Iterator[Finding]:
    for name, gap in dead_ends(unit):
        yield DEAD_END.at(gap.node.key_place, _describe(gap, name), partial(_end_there, gap))


def _describe(gap: Gap, step: str) -> str:
    if gap.lack is Lack.STEP:
        return f"{quote(step)} has no THEN, so nothing says where to go after it."
    if gap.lack is Lack.BOUND:
        return f"No branch takes {quote(gap.case)}, and {quote(step)} has no THEN, so nothing says where to go then."
    if gap.lack is Lack.ELSE:
        return f"There is no ELSE, and {quote(step)} has no THEN, so nothing says where to go if the IF fails."
    return f"{gap.node.name or 'This branch'} has no THEN, nor has {quote(step)}, so nothing says where to go after it."


def _end_there(gap: Gap) -> Iterator[Fix]:
    if not (gap.node.inline or gap.node.expanded):
        text = "- ELSE:\n  THEN: COMPLETE" if gap.lack in (Lack.ELSE, Lack.BOUND) else "THEN: COMPLETE"
        yield Fix("End the flow there", [edits.append_child(gap.node, text)])


@agent_rule()
def loops_end(unit: Unit) -> Iterator[Finding]:
    for names, is_whole, is_closed in endless_loops(unit):
        source, target = (names[-1], names[0]) if is_whole else names[:2]
        edges = flow_graph(unit).steps[source].written_edges
        cause = "has no way out" if is_closed else "changes nothing that its way out tests"
        message = f"The loop through {series(map(quote, names), 'and', 4)} never waits for the user, and {cause}."
        for edge in [edge for edge in edges if edge.target == target][:1]:
            yield ENDLESS_LOOP.at(edge.place, message)
