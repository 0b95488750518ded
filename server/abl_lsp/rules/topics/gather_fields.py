"""The fields of GATHER, and attachments."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, WARNING, Code

UNKNOWN_FIELD_KEY = Code(
    "W170",
    WARNING,
    "A field has a key that is not read.",
    "The key is dropped. So is a top-level field's `validate` when it is a block, a map or a list.",
    """
      GATHER:
        city:
    -     promt: "Which city?"
    +     prompt: "Which city?"
      COMPLETE:
        - WHEN: city IS SET
    """,
)
INVALID_STRATEGY = Code(
    "E170",
    ERROR,
    "A field's `strategy` is not one of the five.",
    "They are `auto`, `ml`, `llm`, `hybrid` and `pattern`.",
    """
      GATHER:
        city:
          prompt: "Which city?"
    -     strategy: model
    +     strategy: llm
      COMPLETE:
        - WHEN: city IS SET
    """,
)
INVALID_AWAIT_ATTACHMENT = Code(
    "INVALID_AWAIT_ATTACHMENT",
    ERROR,
    "A step waits for a kind of file that does not exist.",
    "The category is `document`, `image`, `audio` or `video`; it is not a file format.",
    """
      FLOW:
        upload:
          REASONING: false
          AWAIT_ATTACHMENT:
            name: receipt
            prompt: "Please send the receipt."
    -       category: pdf
    +       category: document
          THEN: COMPLETE
    """,
)
