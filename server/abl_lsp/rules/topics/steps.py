"""What one step of a FLOW may hold, and where its header stands."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, WARNING, Code

E200 = Code(
    "E200",
    ERROR,
    "A step does not say whether it reasons.",
    "Every step needs `REASONING: true`, for one that the model leads, or `REASONING: false`, for a scripted one.",
    """
      FLOW:
        greet:
    +     REASONING: false
          RESPOND: "Hello."
    """,
)
W498 = Code(
    "W498",
    WARNING,
    "A step holds a key that only an agent can have.",
    "PERSONA and USE BEHAVIOR_PROFILE are dropped from a step. To steer one reasoning step, use its BEHAVIOR.",
    """
    + PERSONA: "Brief and polite"
      FLOW:
        advise:
          REASONING: true
    -     PERSONA: "Brief and polite"
    """,
)
STEP_WHEN_IGNORED = Code(
    "FLOW_STEP_WHEN_IGNORED",
    WARNING,
    "WHEN on a step guards nothing.",
    "The step runs whatever the condition says. Use CHECK with ON_FAIL, or branch with ON_RESULT in the step before.",
    """
      FLOW:
        refund:
          REASONING: false
    -     WHEN: input == "refund"
    +     CHECK: input == "refund"
    +     ON_FAIL: COMPLETE
          RESPOND: "Refunded."
    """,
)
