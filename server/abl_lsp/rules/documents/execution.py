"""EXECUTION: the models that an agent uses, and their settings."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.rules.common_codes import UNKNOWN_KEY
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

MANY_STOP_SEQUENCES = Code(
    "W562",
    WARNING,
    "There are more stop sequences than some providers take.",
    "Four work with every provider.",
    """
      EXECUTION:
    -   stop_sequences: [END, STOP, DONE, BYE, OVER]
    +   stop_sequences: [END, STOP, DONE, BYE]
    """,
)
CONFIGURATION_UNKNOWN_KEY = Code(
    "CONFIGURATION_UNKNOWN_KEY",
    WARNING,
    "A key of the agent's EXECUTION, or of a handoff's CONTEXT, is unknown.",
    """It is dropped, and the other keys apply. If the platform has added the key since this release, list it under
    `[known]` in `abl-lsp.toml`. Settings and ignore comments for `unknown-key` cover it too.""",
    """
      EXECUTION:
    -   temprature: 0.2
    +   temperature: 0.2
    """,
    formerly="unknown-key",
)
CONFIGURATION_INVALID_VALUE = Code(
    "CONFIGURATION_INVALID_VALUE",
    WARNING,
    "A setting of the agent's EXECUTION is out of range, or has a block where it takes one value.",
    """`conversation_history_window` runs from 0 to 10, and `compaction_threshold` from 0 to 1. A handoff's history that
    is not understood is reported as `whole-history-sent`.""",
    """
      EXECUTION:
    -   conversation_history_window: 20
    +   conversation_history_window: 10
    """,
    formerly="invalid-value",
)
W497 = Code(
    "W497",
    WARNING,
    "A setting of the agent's EXECUTION has a value outside its set.",
    "The default applies.",
    """
      EXECUTION:
    -   prompt_version: v3
    +   prompt_version: v2
    """,
    formerly="invalid-value",
)


@entry_rule(Tag.STOP_SEQUENCES)
def few_stop_sequences(node: Node) -> Iterator[Finding]:
    if (count := len(node.items)) > 4:
        yield MANY_STOP_SEQUENCES.at(node.key_place, f"There are {count} stop sequences. Some providers take only 4.")


@entry_rule(Tag.MODEL_OPERATION)
def operation_is_spelt_right(node: Node) -> Iterator[Finding]:
    """The set is open, so only a near miss is reported."""
    known = node.spec.names.choices if node.spec and node.spec.names else ()
    if node.key not in known and (guess := nearest(node.key, known)):
        message = f"{quote(node.key)} is not a known kind of work, so this model is never used.{did_you_mean(guess)}"
        yield UNKNOWN_KEY.at(node.key_place, message, change_to(node.key_place, guess))
