"""What `abl-lsp explain` says of the language's own names: keys, built-in names and run-time terms. All is Markdown."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from abl_lsp.features.markdown import table
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.settings import why_left_out
from abl_lsp.rules.wording import did_you_mean, quote, series
from abl_lsp.schema.builtins import FUNCTIONS, VARIABLES
from abl_lsp.schema.documents import AGENT_DOCUMENT, PROFILE_DOCUMENT, TOOLS_DOCUMENT
from abl_lsp.schema.keys import Key, fold
from abl_lsp.schema.route_tests import TEST_DOCUMENT
from abl_lsp.schema.runtime_terms import TERMS
from abl_lsp.schema.values import Form, Value
from abl_lsp.spelling import nearest

_DOCUMENTS = {
    AGENT_DOCUMENT: "",
    PROFILE_DOCUMENT: " (in a profile)",
    TOOLS_DOCUMENT: " (in a tool library)",
    TEST_DOCUMENT: " (in a route test)",
}
_FORMS = {
    Form.TEMPLATE: "text, which may hold `{{names}}`",
    Form.EXPRESSION: "an expression",
    Form.CONDITION: "a condition",
    Form.SIGNATURE: "a tool's signature",
}


class _Position(NamedTuple):
    """A row, and the fixed keys that lead to it. Items and keys that the author names are left out."""

    document: Key
    path: tuple[str, ...]
    row: Key
    # It, or a key above it, is one that authors should not write.
    is_hidden: bool = False

    def __str__(self) -> str:
        return ".".join(self.path) + _DOCUMENTS[self.document]

    def below(self) -> Iterator[_Position]:
        holders, keys = [self.row], dict[str, Key]()
        for holder in holders:
            holders += (held for _, held in _held_by(holder) if held and held not in holders)
            keys |= {key.name: key for key in holder.keys if key.name not in keys}
        for name, key in keys.items():
            yield _Position(self.document, (*self.path, name), key, self.is_hidden or key.hidden)

    def is_called(self, name: str) -> bool:
        return any(fold(name) == fold(spelling) for spelling in (self.row.name, *self.row.aliases))


def explanations(name: str) -> list[str]:
    """One for each thing of that name."""
    name = name.strip().removesuffix(":")
    found = []
    if term := next((term for term in TERMS.values() if term.name.lower() == name.lower()), None):
        see = f"See also: {', '.join(f'`{other}`' for other in term.see)}." if term.see else ""
        found.append(_page(term.name, f"{term.meaning} (run time)", why_left_out(term.name) or "", see))
    if name in VARIABLES:
        found.append(_page(name, f"{VARIABLES[name]} (built-in variable)"))
    if function := FUNCTIONS.get(name):
        found.append(_page(name, f"{function.help} (function)", f"`{function.signature}`"))
    if positions := _positions_of(name):
        found.append(_of_key(positions[0]) if len(positions) == 1 else _of_several(name, positions))
    return found


def not_a_name(name: str) -> str:
    """The message for a name that has no explanation."""
    above, _, last = name.rpartition(".")
    guess = nearest(name, [*CODES, *TERMS, *VARIABLES, *FUNCTIONS])
    message = f"{quote(name)} is not a diagnostic code, a key or a run-time term."
    if holders := _positions_of(above) if above else []:
        keys = [position.row.name for position in holders[0].below() if not position.row.hidden]
        if guess := nearest(last, keys):
            return message + did_you_mean(".".join((*holders[0].path, guess)))
        return f"{message} {holders[0]} has {series(keys, 'and', 40) or 'no keys'}."
    return message + did_you_mean(guess or _nearest_key(name))


def _nearest_key(name: str) -> str | None:
    """With each of its parts put right."""
    candidates, path = _all_positions(), []
    for part in name.split("."):
        names = list(dict.fromkeys(position.row.name for position in candidates if not position.row.hidden))
        meant = part if part in names else nearest(part, names)
        if meant is None:
            return None
        path.append(meant)
        candidates = [inner for position in candidates if position.row.name == meant for inner in position.below()]
    return ".".join(path)


@cache
def _all_positions() -> list[_Position]:
    """The shallowest first. The keys below a row that stands in many places are listed for the first."""
    pending = deque(_Position(document, (), document) for document in _DOCUMENTS)
    found, seen = [], set()
    while pending:
        for position in pending.popleft().below():
            found.append(position)
            if position.row not in seen:
                seen.add(position.row)
                pending.append(position)
    return found


def _positions_of(name: str) -> list[_Position]:
    """A name may start at any depth. One that starts at a section, as that is spelt, means only that."""
    first, *rest = name.split(".")
    starts = [position for position in _all_positions() if position.is_called(first)]
    sections = [start for start in starts if len(start.path) == 1 and (rest or start.row.name == first)]
    return _followed(sections, rest)[:1] or _followed(starts, rest)


def _followed(positions: list[_Position], names: list[str]) -> list[_Position]:
    for name in names:
        below = [inner for position in positions for inner in position.below() if inner.is_called(name)]
        positions = [inner for inner in below if inner.row.name == name] or below
    return [position for position in positions if not position.is_hidden] or positions


def _page(title: str, *paragraphs: str) -> str:
    return "\n\n".join(filter(None, (f"# {title}", *paragraphs)))


def _of_key(position: _Position) -> str:
    row = position.row
    facts = {
        "Value": _of_value(row.value) if row.value else "",
        "Holds": next((f"{kind}. {held.help}" for kind, held in _held_by(row) if held and held.help != row.help), ""),
        "Also written": ", ".join(f"`{alias}`" for alias in row.aliases),
        "Required": f"yes (`{row.required}`)" if row.required else "",
        "Reported as": f"`{row.flag.code}`" if row.flag else "",
    }
    keys = [_table_row(inner.row.name, inner.row) for inner in position.below() if not inner.row.hidden]
    return _page(
        str(position),
        row.help,
        "\n".join(f"- {label}: {fact}".rstrip() for label, fact in facts.items() if fact),
        table(("Key", "Meaning"), keys) if keys else "",
    )


def _held_by(row: Key) -> tuple[tuple[str, Key | None], ...]:
    return ("keys that you name", row.named), ("a list", row.item), ("lines", row.line)


def _of_several(name: str, positions: list[_Position]) -> str:
    return _page(
        name,
        "It stands in several places. Give one of these for more.",
        table(("Key", "Meaning"), (_table_row(str(position), position.row) for position in positions)),
    )


def _table_row(name: str, row: Key) -> tuple[str, str]:
    return name, row.help.replace("|", "\\|")


def _of_value(value: Value) -> str:
    if value.choices:
        choices = series((f"`{choice}`" for choice in value.choices), most=40)
        return (
            f"starts with {choices}" if value.form is Form.PHRASE else choices if value.code else f"such as {choices}"
        )
    if value.form is Form.NUMBER:
        limits = (
            f" {word} {limit:g}"
            for word, limit in (("from", value.minimum), ("up to", value.maximum))
            if limit is not None
        )
        return ("a whole number" if value.integer else "a number") + "".join(limits)
    if value.form is Form.NAME:
        return f"a name ({value.kind})"
    return _FORMS.get(value.form, "") + (", or plain language" if value.prose else "")
