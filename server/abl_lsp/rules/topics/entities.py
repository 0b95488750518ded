"""ENTITIES, and the fields that refer to them."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, WARNING, Code

LOWER_CASE_KEY = Code(
    "W171",
    WARNING,
    "A key of an entity is in lower case.",
    "It is still read. The keys of an entity are written in capitals, unlike those of a field.",
    """
      ENTITIES:
        arrival:
    -     type: date
    +     TYPE: date
    """,
)
UNKNOWN_TYPE = Code(
    "W172",
    WARNING,
    "An entity's TYPE is not a known one.",
    "An entity takes the same types as a field. The message lists them.",
    """
      ENTITIES:
        arrival:
    -     TYPE: dates
    +     TYPE: date
    """,
)
