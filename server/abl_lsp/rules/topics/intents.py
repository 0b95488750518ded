"""INTENTS, NLU and MULTI_INTENT."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, WARNING, Code

INVALID_FALLBACK = Code(
    "W460",
    WARNING,
    "LEXICAL_FALLBACK has an unknown value.",
    "It is `never`, `when_unavailable` or `always`.",
    """
      INTENTS:
    -   LEXICAL_FALLBACK: off
    +   LEXICAL_FALLBACK: never
        refund: "Wants money back"
    """,
)
INVALID_THRESHOLD = Code(
    "MULTI_INTENT_INVALID_CONFIDENCE_THRESHOLD",
    ERROR,
    "The confidence threshold of MULTI_INTENT is not between 0 and 1.",
    "It is a fraction, not a percentage.",
    """
      MULTI_INTENT:
    -   confidence_threshold: 70
    +   confidence_threshold: 0.7
    """,
)
