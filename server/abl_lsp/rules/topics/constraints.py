"""CONSTRAINTS."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, WARNING, Code

VOICE_IN_ON_FAIL = Code(
    "CONSTRAINT_ON_FAIL_VOICE_ILLEGAL_PLACEMENT",
    WARNING,
    "A constraint's ON_FAIL has voice settings.",
    "They are not read. A refusal is spoken with the settings of the step that the conversation is in.",
    """
      CONSTRAINTS:
        - REQUIRE user.age >= 18
          ON_FAIL:
            RESPOND: "You must be 18 or older."
    -       BARGE_IN: disallow
    """,
)
