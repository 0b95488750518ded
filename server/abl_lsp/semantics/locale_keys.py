"""Where an agent names an entry of the locale catalogs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.entry import Entry, nodes_of
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import is_half_typed, may_name
from abl_lsp.semantics.scope import own_names
from abl_lsp.syntax.source import Place

_PREFIX = "locale."


class KeyUse(NamedTuple):
    key: str
    # The key, without `locale.`.
    place: Place
    # It is a MESSAGE_KEY, which stands beside a text of its own and may also name one of the agent's MESSAGES.
    replaces_text: bool


@digest
def _uses(entry: Entry) -> Iterator[KeyUse]:
    for use in entry.occurrences.get(Kind.VARIABLE, ()):
        if use.role is Role.READ and use.written.startswith(_PREFIX) and (key := use.name.removeprefix(_PREFIX)):
            yield KeyUse(key, use.place.part(len(_PREFIX), len(key)), replaces_text=False)
    for node in nodes_of(entry):
        if node.name.upper() == "MESSAGE_KEY" and node.value and "{{" not in node.value and not is_half_typed(node):
            yield KeyUse(node.value, node.value_place, replaces_text=True)


@derived
def key_uses(unit: Unit) -> dict[str, list[KeyUse]]:
    """By key."""
    found: dict[str, list[KeyUse]] = {}
    for use in _uses(unit):
        found.setdefault(use.key, []).append(use)
    return found


@derived
def message_names(unit: Unit) -> frozenset[str]:
    return frozenset(node.key for node in unit.nodes(Tag.MESSAGE))


def needs_a_catalog(unit: Unit, use: KeyUse) -> bool:
    """False if the name may be the agent's own: one of its MESSAGES, or a member of its variable `locale`."""
    if use.replaces_text:
        return use.key not in message_names(unit) and not may_name(unit, use.key, "MESSAGES")
    return own_names(unit).isdisjoint(("locale", _PREFIX + use.key))
