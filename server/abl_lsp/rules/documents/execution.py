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
