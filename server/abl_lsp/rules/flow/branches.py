"""Lists of IF and ELSE branches, and steps that wait for the user's next message."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from abl_lsp.rules import edits
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.moves import to_end_of
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_whole
from abl_lsp.semantics.flow import reasons, shows_something
from abl_lsp.syntax.tree import Node

UNMATCHED_TRAP = Code(
    "FLOW_PROMPTLESS_ON_INPUT_UNMATCHED_TRAP",
    WARNING,
    "A step says nothing and has no branch for an unexpected message.",
    "A message that matches no branch gets no answer, and the conversation stays in the step. Add an ELSE or a prompt.",
    """
      FLOW:
        wait:
          REASONING: false
          ON_INPUT:
            - IF: input == "done"
              THEN: COMPLETE
    +       - ELSE:
    +         RESPOND: "Say done when you are ready."
    +         THEN: wait
    """,
)
ORDER_AMBIGUITY = Code(
    "FLOW_ON_INPUT_GATHER_ORDER_AMBIGUITY",
    WARNING,
    "A step has both GATHER and ON_INPUT.",
    "Both claim the user's message. Collect in one step, and branch on what was collected with ON_RESULT in the next.",
    """
      FLOW:
        ask:
          REASONING: false
          GATHER:
            - size: required
    -     ON_INPUT:
    +     THEN: decide
    +   decide:
    +     REASONING: false
    +     ON_RESULT:
            - IF: size == "large"
              THEN: COMPLETE
            - ELSE:
              THEN: ask
    """,
)
UNREACHABLE_BRANCH = Code(
    "unreachable-branch",
    WARNING,
    "A branch stands after the ELSE.",
    "The first branch that matches is taken, and ELSE matches everything.",
    """
      ON_START:
        BRANCHES:
    -     - ELSE:
    -       RESPOND: "Hello."
          - IF: session.channel == "whatsapp"
            RESPOND: "Hi!"
    +     - ELSE:
    +       RESPOND: "Hello."
    """,
)

# Any of these gives an unmatched message somewhere to go.
_WAYS_ON = ("CALL", "PARALLEL", "THEN")


@entry_rule(Tag.STEP)
def input_is_handled(step: Node) -> Iterator[Finding]:
    branches = step.child("ON_INPUT")
    if branches is None:
        return
    if gather := step.child("GATHER"):
        message = f"{quote(step.key)} has both GATHER and ON_INPUT, and both claim the user's message. Use two steps."
        yield ORDER_AMBIGUITY.at(branches.key_place, message, related=[Related(gather.key_place, "The GATHER.")])
        return
    is_silent = reasons(step) is False and not (shows_something(step) or step.child(*_WAYS_ON)) and is_whole(step)
    if is_silent and branches.items and all(branch.child("IF") for branch in branches.children):
        message = f"{quote(step.key)} has no prompt and no ELSE, so a message that matches no branch gets no answer."
        fallback = f'- ELSE:\n  RESPOND: "Sorry, I did not understand that."\n  THEN: {step.key}'
        yield UNMATCHED_TRAP.at(
            branches.key_place, message, lambda: [Fix("Add an ELSE branch", [edits.append_child(branches, fallback)])]
        )


@entry_rule(Tag.BRANCHES, Tag.OUTCOME)
def else_comes_last(holder: Node) -> Iterator[Finding]:
    for branch, following in pairwise(holder.items):
        fallback = branch.child("ELSE")
        if fallback and not fallback.source.text and not branch.child("IF") and following.child("IF", "ELSE"):
            yield UNREACHABLE_BRANCH.at(
                following.key_place,
                "This branch is never taken: the ELSE above it matches first.",
                partial(_move_last, branch, holder),
                related=[Related(fallback.key_place, "The ELSE.")],
            )
            return


def _move_last(branch: Node, holder: Node) -> Iterator[Fix]:
    if not branch.inline and sum(other.child("ELSE") is not None for other in holder.items) == 1:
        moved = to_end_of(holder, branch)
        yield Fix("Move the ELSE to the end", moved, preferred=True)
