"""Text that does not reach the user or the model as it was meant to: replies, their MODEL_CONTEXT, and MESSAGES."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from abl_lsp.rules.common_codes import MISREAD_VALUE, MODEL_CONTEXT_INVALID
from abl_lsp.rules.findings import Finding
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.voice import REPLY_VOICE
from abl_lsp.semantics.certainty import is_whole
from abl_lsp.syntax.collections import is_map
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node


@entry_rule(Tag.REPLY_CONTEXT)
def model_context_is_text_beside_a_reply(node: Node) -> Iterator[Finding]:
    holder, text = node.parent, "" if node.block else node.source.text
    is_collection = (text.startswith("[") and text.endswith("]")) or (is_map(node.source) and text.endswith("}"))
    if is_collection or any(child.key or child.is_item for child in node.children):
        message = "Beside a reply, MODEL_CONTEXT takes text, not a list or a block of keys."
    elif holder and node.enclosing(Tag.TOOL_REACTION) and not holder.child("RESPOND") and is_whole(holder):
        message = "MODEL_CONTEXT stands in for a reply, and this action has no RESPOND."
    else:
        return
    yield MODEL_CONTEXT_INVALID.at(node.key_place, message)


@entry_rule(Tag.HOOK, Tag.ON_START, Tag.ERROR_HANDLER)
def voice_settings_are_not_read_out(holder: Node) -> Iterator[Finding]:
    for reply in (node for node in holder.walk() if node.block and node.name == "RESPOND"):
        rows = range(reply.row + 1, reply.end_row + 1)
        for (row, line), (_, below) in pairwise((row, reply.chunk.lines[row]) for row in rows):
            if line.strip() == "VOICE:" and REPLY_VOICE.find(below.strip().partition(":")[0]):
                place = Place(reply.chunk, row, line.index("V"), row, line.index(":"))
                yield MISREAD_VALUE.at(place, "This VOICE is part of the reply's text. Put it level with RESPOND.")


@entry_rule(Tag.MESSAGE)
def fillers_are_fixed_text(message: Node) -> Iterator[Finding]:
    tag = next((tag for template in message.templates for tag in template.tags), None)
    if tag and message.key.startswith("filler_"):
        yield MISREAD_VALUE.at(
            tag.source.place, f"{quote(message.key)} is said as it stands: placeholders in a filler are not filled in."
        )
