"""ON_ERROR, on an agent and on a step."""

from __future__ import annotations

from abl_lsp.rules.findings import WARNING, Code

TYPE_DRIFT = Code(
    "ON_ERROR_HANDLER_TYPE_DRIFT",
    WARNING,
    "A handler waits for a type of error that is never raised.",
    """There are seven types. Older documentation taught `tool_timeout`, `invalid_input` and `api_error`, which never
    match; a finer cause goes in SUBTYPE.""",
    """
      ON_ERROR:
    -   tool_timeout:
    +   tool_error:
    +     SUBTYPE: tool_timeout
          RESPOND: "That took too long."
    """,
)
