"""ON_FAILURE written as a bare text, on a handoff or a delegation."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.values import VERBS
from abl_lsp.rules.edits import replace
from abl_lsp.rules.findings import Fix
from abl_lsp.semantics.options import choices
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.tree import Node


def bare_failure_text(route: Node) -> Source | None:
    """The value of ON_FAILURE, if it starts with no action. One that starts with a wrong action is the schema's."""
    failure = route.child("ON_FAILURE")
    if failure is None or not failure.parts or failure.part(*VERBS) or not failure.value.strip():
        return None
    is_action = failure.value.split()[0].upper() in choices(failure)
    return None if is_action else failure.source


def respond_with(text: Source) -> Iterator[Fix]:
    if text.is_quoted:
        # A word or two, such as "retry twice", may be meant as an action. The customer must not hear those.
        words = text.unquoted().text
        is_sentence = len(words.split()) > 2 or words.endswith((".", "!", "?"))
        yield Fix("Put RESPOND in front", [replace(text.place, f"RESPOND {text.text}")], is_sentence, preferred=True)
