"""The exits of sensitive values, in words: for `access --sensitive` and for hover."""

from __future__ import annotations

from collections.abc import Iterable

from abl_lsp.document.entry import ancestry
from abl_lsp.document.unit import Unit
from abl_lsp.features import markdown
from abl_lsp.index.facts import unit_key
from abl_lsp.index.project import Member
from abl_lsp.index.view import View
from abl_lsp.semantics.exposure import SensitiveValue, sensitive_values
from abl_lsp.semantics.moves import Exit
from abl_lsp.semantics.sensitivity import sources

CAVEAT = (
    "This follows the vendor's documentation, not a run. "
    "It does not follow the conversation's history, or what a model chooses to say."
)
NO_EXIT = "No exit was found."
_MOST_ROWS = 12


def state(found: Exit) -> str:
    """`exposed` is what `check` warns of."""
    if found.is_forbidden:
        return "exposed"
    shape = "masked" if found.is_masked else "unmasked"
    return f"{shape}, uncertain" if found.doubt else shape


def markdown_cells(found: Exit) -> tuple[str, str, str, str]:
    """Its kind, receiver, means and state."""
    outlet, said = found.outlet, state(found)
    shown_state = f"**{said}**" if found.is_forbidden else said
    return outlet.kind, markdown.plain(outlet.to), markdown.plain(outlet.by), shown_state


def exits_markdown(member: Member, units: Iterable[Unit], path: str) -> str:
    """The exits of a path that one of these units marks, the first that does. Empty if none of them does."""
    marked = ((unit_key(unit), name) for unit in units for name in ancestry(path) if name in sources(unit))
    wanted = next(marked, None)
    if wanted is None:
        return ""
    values = sensitive_values(View(member), lambda source: (source.anchor.unit_key, source.name) == wanted)
    return _summary(values[0]) if values else ""


def _summary(value: SensitiveValue) -> str:
    if not value.exits:
        return f"**Sensitive.** {NO_EXIT}"
    exits = sorted(value.exits, key=lambda found: not found.is_forbidden)
    rows = list(dict.fromkeys(map(_list_item, exits)))
    parts = ["**Sensitive.** It can leave by:", "\n".join(rows[:_MOST_ROWS])]
    if len(rows) > _MOST_ROWS or value.is_cut_short:
        parts.append("There are more: run `abl-lsp access --sensitive`.")
    return "\n\n".join(parts)


def _list_item(found: Exit) -> str:
    kind, to, by, said = markdown_cells(found)
    return f"- {by} in {markdown.code(found.path[-1].agent)} → {to} ({kind}): {said}"
