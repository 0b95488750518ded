"""Digressions: side requests that interrupt a flow."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, Code


def _example(lines: str) -> str:
    """A flow around the lines of one digression."""
    return f"""
      FLOW:
        ask:
          REASONING: false
          RESPOND: "Which day suits you?"
          DIGRESSIONS:{lines}"""


E260 = Code(
    "E260",
    ERROR,
    "An action in a digression's DO list has no dash.",
    "DO is a list, and each action is one item of it.",
    _example("""
            - INTENT: opening_hours
              DO:
    -           RESPOND: "Nine to five."
    +           - RESPOND: "Nine to five."
    """),
)
E261 = Code(
    "E261",
    ERROR,
    "A digression holds an action that it cannot run.",
    "Its DO list takes RESPOND, SET, CLEAR, CALL, HANDOFF, DELEGATE, GOTO and RESUME.",
    _example("""
            - INTENT: start_over
              DO:
    -           - THEN: ask
    +           - GOTO: ask
    """),
)
E268 = Code(
    "E268",
    ERROR,
    "A digression has an unknown key.",
    "It takes INTENT, KEYWORDS, CONDITION and its actions. There is no PRIORITY.",
    _example("""
            - INTENT: opening_hours
    -         PRIORITY: 1
              DO:
                - RESPOND: "Nine to five."
                - RESUME
    """),
)
