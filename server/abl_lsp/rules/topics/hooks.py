"""HOOKS: their branches and replies, and the two hooks of a voice call."""

from __future__ import annotations

from abl_lsp.rules.findings import ERROR, Code

NO_INPUT_RESPOND = Code(
    "NO_INPUT_HOOK_RESPOND_UNSUPPORTED",
    ERROR,
    "The hook for a silent caller tries to reply.",
    "It can call a tool, set variables and hand off. Last words go in `exhausted_message` of the no-input settings.",
    """
      HOOKS:
        on_no_input_exhausted:
          SET: went_silent = true
    -     RESPOND: "Goodbye."
    """,
)
CALLER_HOLD_RESPOND = Code(
    "CALLER_HOLD_HOOK_RESPOND_UNSUPPORTED",
    ERROR,
    "The hook for a long hold tries to reply.",
    "It can call a tool, set variables and hand off, but not send a reply or rich content.",
    """
      HOOKS:
        on_caller_hold_limit:
          SET: held_too_long = true
    -     RESPOND: "Goodbye."
    """,
)
