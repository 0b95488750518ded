"""All the rows of the schema."""

from __future__ import annotations

from functools import cache

from abl_lsp.schema.documents import AGENT_DOCUMENT, PROFILE_DOCUMENT, TOOLS_DOCUMENT
from abl_lsp.schema.keys import Key
from abl_lsp.schema.route_tests import TEST_DOCUMENT


@cache
def all_rows() -> frozenset[Key]:
    pending: list[Key | None] = [AGENT_DOCUMENT, PROFILE_DOCUMENT, TOOLS_DOCUMENT, TEST_DOCUMENT]
    seen: set[Key] = set()
    while pending:
        key = pending.pop()
        if key is not None and key not in seen:
            seen.add(key)
            pending += [*key.keys, key.item, key.named, key.line]
    return frozenset(seen)


@cache
def unknown_key_codes() -> frozenset[str]:
    """The codes under which some block reports a key that it does not have."""
    return frozenset(row.unknown for row in all_rows() if row.unknown)
