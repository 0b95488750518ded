"""Uses of tools: that the tool exists, and that a CALL gives it the arguments that it takes."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, Code

E203 = Code(
    "E203",
    ERROR,
    "WITH or AS stands where it is not read.",
    """In ON_START both go one level below their CALL. A sub-intent takes neither: its arguments go in parentheses
    after the tool's name.""",
    """
      TOOLS:
        load_profile() -> {name: string}
      ON_START:
        CALL: load_profile
    -   AS: profile
    +     AS: profile
    """,
)
