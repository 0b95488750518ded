"""The actions that set and clear the language of a conversation."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, Code

E394 = Code(
    "E394",
    ERROR,
    "SET_INTERACTION_LANGUAGE is not given a language.",
    "It takes a BCP 47 tag such as `fr-CA`, the path of a variable, or a placeholder.",
    """
      ON_START:
    -   SET_INTERACTION_LANGUAGE: "Canadian French"
    +   SET_INTERACTION_LANGUAGE: "fr-CA"
    """,
)
