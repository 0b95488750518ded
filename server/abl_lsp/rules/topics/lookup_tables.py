"""LOOKUP_TABLES."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, WARNING, Code

EXPERIMENTAL = Code(
    "AGENT_LOOKUP_TABLE_EXPERIMENTAL",
    WARNING,
    "An agent declares lookup tables of its own.",
    "They work, but the supported place for them is the project's runtime configuration.",
    """
    - LOOKUP_TABLES:
    -   cities:
    -     values: [Oslo, Bergen]
    """,
)
