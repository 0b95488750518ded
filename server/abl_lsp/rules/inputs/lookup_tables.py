"""LOOKUP_TABLES."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.rules.common_codes import MISSING_KEY
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import change_to, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    lacks,
)
from abl_lsp.semantics.options import chosen
from abl_lsp.syntax.tree import Node

EXPERIMENTAL = Code(
    "AGENT_LOOKUP_TABLE_EXPERIMENTAL",
    WARNING,
    "An agent declares lookup tables of its own.",
    "They work, but the supported place for them is the project's runtime configuration.",
    """
    - LOOKUP_TABLES:
    -   cities:
    -     values: [Oslo, Bergen]
    """,
)
QUOTED_ENDPOINT = Code(
    "E485",
    ERROR,
    "The endpoint of an agent's lookup table is in quotes.",
    "The quotes are kept, and with them it is no URL. Write it bare, or keep the table in the project's configuration.",
    """
    - LOOKUP_TABLES:
    -   cities:
    -     source: api
    -     endpoint: "https://example.com/cities"
    """,
)

_NEEDS = {"collection": "table_name", "mongodb": "table_name", "api": "endpoint", "http": "endpoint"}


@entry_rule(Tag.LOOKUP_ENDPOINT)
def endpoint_is_bare(node: Node) -> Iterator[Finding]:
    # In the short form, `table: {a: b}`, the keys are the author's.
    if node.source.is_quoted and "://" in node.value and not node.inline:
        place = node.source.place
        yield QUOTED_ENDPOINT.at(place, "Write the endpoint without quotes.", change_to(place, node.value, safe=True))


@entry_rule(Tag.LOOKUP_TABLE)
def table_has_its_source(table: Node) -> Iterator[Finding]:
    needed = _NEEDS.get(chosen(table, "source") or "")
    if needed and not table.expanded and lacks(table, needed):
        message = f"{quote(table.key)} has `source: {table.get('source')}` but no {needed}."
        yield MISSING_KEY.at(table.key_place, message)
