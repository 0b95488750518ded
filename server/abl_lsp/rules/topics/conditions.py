"""Conditions that do not parse, or that do not mean what they say."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, WARNING, Code

INVALID_CEL_SYNTAX = Code(
    "INVALID_CEL_SYNTAX",
    ERROR,
    "A condition does not parse.",
    """The usual causes are an operator from another language, such as `===`, a bracket or quote that is not closed,
    and a constraint that has WHEN ahead of BEFORE.""",
    """
      COMPLETE:
    -   - WHEN: input === "bye"
    +   - WHEN: input == "bye"
    """,
)
PROFILE_INVALID_WHEN = Code(
    "PROFILE_INVALID_WHEN",
    ERROR,
    "A behavior profile's WHEN does not parse.",
    "It takes comparisons joined by AND, OR and NOT. There is no `===` or `!==`.",
    """
      BEHAVIOR_PROFILE: spoken
      PRIORITY: 10
    - WHEN: channel.name === "voice"
    + WHEN: channel.name == "voice"
    """,
)
MALFORMED_CONDITION = Code(
    "malformed-condition",
    WARNING,
    "A condition does not parse, in a place for which the vendor names no error.",
    "The agent may well compile, and the condition then never holds.",
    """
      HANDOFF:
        - TO: Billing
    -     WHEN: input === "bill"
    +     WHEN: input == "bill"
    """,
)
