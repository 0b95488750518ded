"""How much of the conversation a handoff sends."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import INVALID_VALUE, MISREAD_VALUE, MISSING_KEY
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.moves import unfold_map
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.routes import HISTORY_MODES
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics import payload
from abl_lsp.semantics.certainty import Presence, is_half_typed, lacks, presence
from abl_lsp.semantics.options import choice, choices
from abl_lsp.semantics.routes import lone_route
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

E330 = Code(
    "E330",
    ERROR,
    "A history block has an unknown `mode`.",
    "The modes are `last_n`, `full`, `none`, `summary_only` and `auto`.",
    """
      HANDOFF:
        - TO: Billing
          HISTORY:
    -       mode: lastn
    +       mode: last_n
            count: 4
    """,
)
E331 = Code(
    "E331",
    ERROR,
    "`mode: last_n` has no `count`.",
    "`count` says how many of the latest messages the target sees.",
    """
      HANDOFF:
        - TO: Billing
          HISTORY:
            mode: last_n
    +       count: 4
    """,
)
SUMMARY_MISSING = Code(
    "HANDOFF_SUMMARY_ONLY_WITHOUT_SUMMARY",
    WARNING,
    "A route sends only a summary, and has none.",
    "The target starts with no knowledge of the conversation. Write a summary, or `none` if that is the intent.",
    """
      HANDOFF:
        - TO: Billing
          HISTORY: summary_only
    +     SUMMARY: "The caller disputes a charge."
    """,
)
WHOLE_HISTORY_SENT = Code(
    "whole-history-sent",
    WARNING,
    "A history setting is not understood, so the target gets the whole conversation.",
    """An unknown word, `last_n` without a number, `count: 0` and a map on one line all compile, and all fall back to
    `full`. A remote agent gets that conversation with its personal data.""",
    """
      HANDOFF:
        - TO: Billing
    -     HISTORY: { mode: last_n, count: 4 }
    +     HISTORY:
    +       mode: last_n
    +       count: 4
    """,
)

_LEAK = "so the whole conversation is sent"
_USUAL_COUNT = 5


@entry_rule(Tag.HANDOFF)
def history_is_understood(node: Node) -> Iterator[Finding]:
    route = lone_route(node)
    history, summary = route.setting("history"), payload.summary(route)
    if summary is not None and summary.parent is node and summary.block:
        message = f"{summary.key} on the route takes one quoted line. For several, write 'summary: |' inside CONTEXT."
        yield MISREAD_VALUE.at(summary.key_place, message)
    if history is None or (is_half_typed(history) and not history.source.text) or "{{" in history.source.text:
        return
    if history.expanded:
        yield from _inline_map(history)
    else:
        yield from _block(history) if history.children else _word(history)
    may_have_one = any(
        presence(part, "SUMMARY", "summary") is Presence.UNKNOWN for part in (node, *node.all("CONTEXT"))
    )
    if payload.history(route) == "summary_only" and not (summary and summary.value) and not may_have_one:
        place = (history.child("mode") or history).value_place
        yield SUMMARY_MISSING.at(place, "This route sends only a summary, and has none. Add one, or write 'none'.")


def _word(history: Node) -> Iterator[Finding]:
    word, place = history.value.lower(), history.value_place
    if payload.history_word(word):
        return
    if not word:
        yield WHOLE_HISTORY_SENT.at(place, f"{history.key} has no value, {_LEAK}.")
    elif word == "last_n":
        guess = f"last_{_USUAL_COUNT}"
        yield WHOLE_HISTORY_SENT.at(
            place, f"'last_n' has no number, {_LEAK}. Write '{guess}'.", change_to(place, guess)
        )
    else:
        number = word.removeprefix("last").lstrip("_- n:")
        meant = f"last_{number}" if number.isdecimal() else nearest(word, HISTORY_MODES)
        advice = did_you_mean(meant) or f" Use {series(choices(history))}."
        message = f"{quote(history.value)} is not a history mode, {_LEAK}.{advice}"
        yield WHOLE_HISTORY_SENT.at(place, message, change_to(place, meant))


def _inline_map(history: Node) -> Iterator[Finding]:
    if choice(history.child("mode")) != "full":
        message = f"A history map on one line is not read, {_LEAK}. Put each key on a line of its own."
        yield WHOLE_HISTORY_SENT.at(history.source.place, message, partial(unfold_map, history))


def _block(history: Node) -> Iterator[Finding]:
    mode, count = history.child("mode"), history.child("count")
    if mode is None:
        if not history.value and lacks(history, "mode") and count is not None:
            yield MISSING_KEY.at(history.key_place, f"{history.key} has a count and no mode. Add 'mode: last_n'.")
    elif choice(mode) is None:
        if not is_half_typed(mode) and "{{" not in mode.value:
            guess = nearest(mode.value, choices(mode))
            message = f"{quote(mode.value)} is not a history mode. Use {series(choices(mode))}."
            yield E330.at(mode.value_place, message, change_to(mode.value_place, guess))
    elif choice(mode) != "last_n" or presence(history, "count") is Presence.UNKNOWN:
        return
    elif count is None or not count.value:
        message = "'last_n' needs a count: how many messages the target sees."
        yield E331.at(mode.value_place, message, partial(_add_count, history))
    elif not count.value.strip("0"):
        message = f"A count of 0 is ignored, {_LEAK}. To send nothing, write 'mode: none'."
        yield WHOLE_HISTORY_SENT.at(count.value_place, message, partial(_send_nothing, mode, count))
    elif not count.value.isdecimal() and "{{" not in count.value:
        yield INVALID_VALUE.at(count.value_place, f"count takes a whole number from 1 up, not {quote(count.value)}.")


def _add_count(history: Node) -> Iterator[Fix]:
    yield Fix(f"Send the last {_USUAL_COUNT} messages", [edits.set_child(history, "count", str(_USUAL_COUNT))])


def _send_nothing(mode: Node, count: Node) -> Iterator[Fix]:
    yield Fix("Send no history", [edits.replace(mode.value_place, "none"), *edits.remove(count)], preferred=True)
