"""What is said to a caller who stays silent."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed, is_left_empty, omits
from abl_lsp.semantics.options import chosen, is_on
from abl_lsp.syntax.tree import Node

INVALID_REMINDER = Code(
    "invalid-reminder",
    ERROR,
    "The reminders for a silent caller are missing, or their SSML is broken.",
    """With `enabled: true` and `mode: static`, `on_no_input` needs at least one of `messages`. In a step, which may
    take them from the agent, that is a warning. An `ssml` is one well-formed `<speak>` element, with no XML
    declaration and no other `<speak>` inside it.""",
    framed(
        "CONVERSATION:\n  listening:\n    on_no_input:\n      enabled: true\n      mode: static\n      ...",
        '+ messages:\n+   - text: "Are you still there?"',
    ),
)


@entry_rule(Tag.NO_INPUT)
def fixed_reminders_have_words(block: Node) -> Iterator[Finding]:
    if not is_on(block, "enabled") or chosen(block, "mode") != "static":
        return
    messages = block.child("messages")
    is_empty = messages is not None and is_left_empty(messages) and (messages.expanded or not messages.value)
    if is_empty or omits(block, "messages"):
        message = "With `mode: static` there must be something to say. List a `text` under 'messages'."
        yield INVALID_REMINDER.at(block.key_place, message, severity=WARNING if block.enclosing(Tag.STEP) else ERROR)


@entry_rule(Tag.NO_INPUT_SSML)
def ssml_is_one_document(ssml: Node) -> Iterator[Finding]:
    by_locale = [child for child in ssml.children if child.key]
    for node in by_locale or [ssml]:
        # The rest of a text that runs on is in its children, and a placeholder may bring tags of its own.
        is_known = node.value and not node.children and not is_half_typed(node) and "{{" not in node.value
        if is_known and (problem := _ssml_problem(node.source.unquoted().unescaped().text)):
            yield INVALID_REMINDER.at(node.key_place, f"This SSML is refused: {problem}.")


def _ssml_problem(text: str) -> str | None:
    from xml.parsers import expat

    # Asked first, so that the parser never meets an entity's definition.
    if "<?" in text or "<!DOCTYPE" in text:
        return "it has a declaration"
    if not text.startswith("<"):
        return "it must be one <speak> element"
    elements: list[str] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, _: elements.append(name)
    try:
        parser.Parse(text.encode(errors="replace"), True)
    except expat.ExpatError as error:
        return f"it is not well-formed XML ({expat.ErrorString(error.code)})"
    return None if elements[0] == "speak" and elements.count("speak") == 1 else "it must be one <speak> element"
