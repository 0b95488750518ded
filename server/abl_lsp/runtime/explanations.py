"""A preview's words for where a value came from, and for why it is unknown."""

from __future__ import annotations

from abl_lsp.runtime.values import Held, Unknown

_VERBS = {"given": "give {}", "stored": "give the stored {}", "answers": "answer {}", "tools": "give the result of {}"}


def origin(held: Held) -> str:
    """Such as `set at line 18`."""
    return f"{held.origin} at line {held.place.span.line + 1}" if held.place else held.origin


def why_unknown(unknown: Unknown) -> str:
    return f"unknown: {cause_of(unknown)}"


def cause_of(unknown: Unknown) -> str:
    """Such as `give intent.category`."""
    names: dict[str, list[str]] = {}
    for need in unknown.needs:
        names.setdefault(need.where, []).append(need.name)
    requests = [_VERBS[where].format(", ".join(listed)) for where, listed in names.items()]
    return "; ".join([*requests, *unknown.reasons])
