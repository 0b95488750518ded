"""What a project's other files say, as plain values, so that analysis need not read them."""

from __future__ import annotations

from typing import NamedTuple


class Surroundings(NamedTuple):
    # The agent that a session starts in, as the manifest spells it. Empty if it names none, or cannot be read.
    entry_agent: str = ""
    # The keys of all locale catalogs, nested ones with dots. None if there is no catalog, or one cannot be read.
    locale_keys: frozenset[str] | None = None
