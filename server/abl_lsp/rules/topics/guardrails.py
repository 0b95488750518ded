"""GUARDRAILS."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, WARNING, Code

UNKNOWN_PROPERTY = Code(
    "GUARDRAIL_UNKNOWN_PROPERTY",
    WARNING,
    "A guardrail has a key that is not read.",
    "The default stays in force: with `action` misspelt, a guardrail that should block only logs.",
    """
      GUARDRAILS:
        no_pii:
          check: abl.contains_pii(output)
    -     acton: block
    +     action: block
    """,
)
