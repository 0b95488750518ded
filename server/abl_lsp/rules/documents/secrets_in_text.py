"""Secrets in text that a model or a user gets."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.entry import Entry
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import whole_entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.values import Kind

SECRET_IN_TEXT = Code(
    "secret-in-text",
    WARNING,
    "A prompt, a template or a reply reads a secret.",
    "`{{secrets.NAME}}` belongs in a tool's definition. The vendor refuses it in text that a model or a user gets.",
    """
    - PERSONA: "Sign each reply with {{secrets.SIGNATURE}}"
    + PERSONA: "Sign each reply with {{config.SIGNATURE}}"
    """,
)

_SHOWN_SECTIONS = ("GOAL", "PERSONA", "INSTRUCTIONS", "LIMITATIONS", "IDENTITY", "SYSTEM_PROMPT", "TEMPLATES")
_SHOWN_KEYS = ("RESPOND", "GOAL", "INSTRUCTIONS")


@whole_entry_rule
def text_holds_no_secret(entry: Entry) -> Iterator[Finding]:
    for use in entry.occurrences.get(Kind.VARIABLE, ()):
        if use.name.startswith("secrets.") and (entry.section_name in _SHOWN_SECTIONS or use.node.name in _SHOWN_KEYS):
            message = f"{quote(use.name)} cannot be read in text for a model or a user. Use it in a tool's definition."
            yield SECRET_IN_TEXT.at(use.place, message)
