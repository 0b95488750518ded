"""The entries of COMPLETE."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.moves import align_with
from abl_lsp.rules.scopes import entry_rule, layout_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed, lacks
from abl_lsp.semantics.options import is_off
from abl_lsp.syntax.tree import Node

IGNORED_IN_COMPLETION = Code(
    "W360",
    WARNING,
    "A key of a COMPLETE entry is ignored.",
    "The key is unknown there, or it is a SET with its assignments below it: a completion reads SET on one line only.",
    """
      COMPLETE:
        - WHEN: input == "bye"
    -     SET:
    -       left_early = true
    +     SET: left_early = true
    """,
)
OUTSIDE_COMPLETIONS = Code(
    "W362",
    WARNING,
    "A line stands directly below COMPLETE, in no entry.",
    "Only entries that start with `- WHEN:` are read, so the agent never completes by this line.",
    """
      COMPLETE:
    -   WHEN: input == "bye"
    +   - WHEN: input == "bye"
    """,
    formerly="unknown-key",
)
SHALLOW_KEY = Code(
    "W363",
    WARNING,
    "A key of a COMPLETE entry is not indented below its dash.",
    "It is read into the entry above all the same.",
    """
      COMPLETE:
        - WHEN: input == "bye"
    -   RESPOND: "Goodbye."
    +     RESPOND: "Goodbye."
    """,
    formerly="unknown-key",
)
ENDLESS_COMPLETION = Code(
    "completion-repeats",
    WARNING,
    "A completion keeps the session open and will match again.",
    """With `TERMINAL: false` the conditions are tested again. If nothing has changed, the same entry matches, and the
    platform ends the session for lack of progress. SET a variable that makes the condition false.""",
    """
      COMPLETE:
        - WHEN: is_served == true
          TERMINAL: false
    +     SET: is_served = false
      ON_START:
        SET: is_served = false
    """,
)


@entry_rule(Tag.COMPLETION)
def completion_is_read(completion: Node) -> Iterator[Finding]:
    for node in completion.all("SET"):
        if node.children and not node.source.text:
            message = "This SET is ignored: a completion reads only the one-line form, `SET: name = value`."
            yield IGNORED_IN_COMPLETION.at(node.key_place, message, partial(_on_one_line, node))
    terminal = completion.child("TERMINAL")
    if terminal and is_off(completion, "TERMINAL") and lacks(completion, "SET", "CLEAR"):
        message = "Nothing here makes the condition false, so it matches again and the session ends. Add a SET."
        yield ENDLESS_COMPLETION.at(terminal.key_place, message)


@layout_rule(Tag.COMPLETION)
def keys_stand_below_the_dash(completion: Node) -> Iterator[Finding]:
    for node in completion.children[1:]:
        if node.name and node.row > completion.row and node.column <= completion.column and not node.inline:
            message = f"{quote(node.key)} belongs to the entry above. Indent it below that entry's dash."
            yield SHALLOW_KEY.at(node.key_place, message, partial(align_with, node, completion.children[0]))


def _on_one_line(node: Node) -> Iterator[Fix]:
    only = node.children[0]
    if len(node.children) == 1 and not (only.children or only.is_multiline or is_half_typed(only)):
        assignment = f"{only.key} = {only.source.text}" if only.key else only.source.text
        yield Fix("Write it on one line", [edits.set_value(node, assignment), *edits.remove(only)], preferred=True)
