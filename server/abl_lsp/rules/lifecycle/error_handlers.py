"""ON_ERROR, on an agent and on a step."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY, MISREAD_VALUE, MISSING_KEY
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.lifecycle import ERROR_TYPES, TOOL_ERROR_CAUSES
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed, is_whole
from abl_lsp.semantics.edges import TARGET_KEYS
from abl_lsp.semantics.options import choice
from abl_lsp.spelling import nearest
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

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

_SUCCESSORS = {"invalid_input": "validation_error", "api_error": "tool_error", "routing_failure": "routing_error"}


@entry_rule(Tag.ERROR_HANDLER)
def the_type_is_raised(handler: Node) -> Iterator[Finding]:
    holder = handler.child("TYPE")
    name, place = (holder.value, holder.value_place) if holder else (handler.key, handler.key_place)
    if not name or name.lower() in ERROR_TYPES.choices or is_half_typed(holder or handler):
        return
    problem = f"{quote(name)} is not a type of error, so this handler never runs."
    if name in TOOL_ERROR_CAUSES:
        message = f"{problem} It is a SUBTYPE of 'tool_error'."
        yield TYPE_DRIFT.at(place, message, partial(_make_subtype, handler, place, name))
    else:
        guess = _SUCCESSORS.get(name) or nearest(name, ERROR_TYPES.choices)
        advice = did_you_mean(guess) or f" Use {series(ERROR_TYPES.choices)}."
        yield TYPE_DRIFT.at(place, problem + advice, change_to(place, guess))


def _make_subtype(handler: Node, place: Place, cause: str) -> Iterator[Fix]:
    if not (handler.source.text or handler.inline or handler.child("SUBTYPE", "SUBTYPES")):
        holder, line = handler.child("TYPE"), f"SUBTYPE: {cause}"
        added = edits.insert_after(holder, line) if holder else edits.prepend_child(handler, line)
        yield Fix(
            f"Change to 'tool_error' with {quote(line)}", [edits.replace(place, "tool_error"), added], preferred=True
        )


@entry_rule(Tag.ERROR_HANDLER)
def the_recovery_has_a_target(handler: Node) -> Iterator[Finding]:
    then = handler.child("THEN") or handler
    key = TARGET_KEYS.get(choice(then) or "")
    if key and not handler.child(key) and is_whole(handler):
        yield MISSING_KEY.at(then.value_place, f"{then.value} needs {key}, to say where to go.")


@entry_rule(Tag.ERROR_HANDLER)
def a_steps_handler_only_says_one_line(handler: Node) -> Iterator[Finding]:
    if handler.enclosing(Tag.STEP) is None:
        return
    for node in (node for holder in (handler, *handler.all("RESPOND")) for node in holder.all("VOICE", "RICH_CONTENT")):
        if not is_half_typed(node):
            yield IGNORED_KEY.at(node.key_place, f"{node.key} is read only in the agent's ON_ERROR, not in a step's.")
    for reply in handler.all("RESPOND"):
        if reply.block or reply.part("template"):
            message = "In a step's ON_ERROR, RESPOND takes one line of text. The agent's takes a block or a template."
            yield MISREAD_VALUE.at(reply.key_place, message)
