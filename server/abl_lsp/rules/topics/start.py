"""ON_START: its assignments, its branches and the handoff that it may make."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, WARNING, Code

E380 = Code(
    "E380",
    ERROR,
    "SET or CALL stands directly in a start branch.",
    "A branch holds a condition and a welcome. Anything else that it does goes in its DO list.",
    """
      ON_START:
        BRANCHES:
          - ELSE:
            RESPOND: "Welcome."
    -       SET: greeted = true
    +       DO:
    +         - SET: greeted = true
    """,
)
E393 = Code(
    "E393",
    ERROR,
    "A SET in ON_START assigns nothing.",
    "Write `name = value` after the key, or one assignment on each line below it.",
    """
      ON_START:
    -   SET: greeted
    +   SET: greeted = true
    """,
)
W380 = Code(
    "W380",
    WARNING,
    "An entry in a start branch's DO list cannot be read.",
    "The entry is skipped. Each entry is a `- ` item with SET, CALL, HANDOFF or a language action.",
    """
      ON_START:
        BRANCHES:
          - ELSE:
            DO:
    -         - ASSIGN: greeted = true
    +         - SET: greeted = true
    """,
)
W381 = Code(
    "W381",
    WARNING,
    "An entry in a start branch's DO list is dropped.",
    """The list runs SET, CALL with AS, one HANDOFF and language actions. The welcome goes beside the list. The platform
    has the codes W381 to W387 for such entries, and does not publish which is which.""",
    """
      ON_START:
        BRANCHES:
          - ELSE:
    +       RESPOND: "Welcome."
            DO:
    -         - RESPOND: "Welcome."
              - SET: greeted = true
    """,
)
W388 = Code(
    "W388",
    WARNING,
    "A handoff in ON_START is empty, or is not the first.",
    "A session starts with at most one handoff. To choose between agents, use BRANCHES.",
    """
      ON_START:
        DO:
          - HANDOFF: Billing
    -     - HANDOFF:
      HANDOFF:
        - TO: Billing
          WHEN: true
    """,
)
