"""Semantic tokens: what the schema and the model know that a TextMate grammar cannot."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.entry import Entry, nodes_of
from abl_lsp.document.values import VERBS
from abl_lsp.schema.builtins import find_function
from abl_lsp.schema.values import Form, Kind, Role
from abl_lsp.syntax.source import Place

TYPES = (
    "keyword",
    "property",
    "variable",
    "namespace",
    "class",
    "function",
    "method",
    "parameter",
    "enumMember",
    "type",
)
MODIFIERS = ("declaration", "modification", "deprecated", "defaultLibrary")
_OF_KIND = {
    Kind.VARIABLE: "variable",
    Kind.TARGET_VARIABLE: "parameter",
    Kind.PARAMETER: "parameter",
    Kind.SECRET: "variable",
    Kind.AGENT: "class",
    Kind.ALIAS: "class",
    Kind.STEP: "method",
    Kind.TOOL: "function",
    Kind.INTENT: "enumMember",
}
_OF_ROLE = {Role.DECLARE: "declaration", Role.WRITE: "modification"}


class Token(NamedTuple):
    line: int
    column: int
    end_column: int
    type: str
    modifier: str


class _Mark(NamedTuple):
    """A candidate for a token. It may be empty, span lines or overlap another."""

    place: Place
    type: str
    modifier: str = ""


def semantic_tokens(document: Document, first_line: int = 0, last_line: int | None = None) -> Iterator[Token]:
    """In order and without overlaps. YAML files keep the colours of the editor's own YAML support."""
    if document.is_yaml:
        return
    last_line = len(document.text.lines) if last_line is None else last_line
    for entry in document.entries:
        if entry.line <= last_line and entry.line + len(entry.lines) > first_line:
            yield from _tokens_of(entry)


def _tokens_of(entry: Entry) -> Iterator[Token]:
    done = (0, 0)
    for place, kind, modifier in sorted(_marks(entry), key=lambda mark: mark.place.start):
        if place.start >= done and place.row == place.end_row and place.end_column > place.column:
            done = place.end
            yield Token(entry.line + place.row, place.column, place.end_column, kind, modifier)


def _marks(entry: Entry) -> Iterator[_Mark]:
    for uses in entry.occurrences.values():
        for use in uses:
            if use.prefix:
                yield _Mark(use.place.part(0, len(use.prefix)), "namespace")
            name = use.place.part(len(use.prefix), len(use.name))
            yield _Mark(name, _OF_KIND.get(use.kind, "type"), _OF_ROLE.get(use.role, ""))
    for node in nodes_of(entry):
        spec = node.spec
        if spec is None:
            continue
        if spec.name and node.key:
            is_section = node.parent is entry.root and not entry.is_child
            is_retired = spec.name == "grant_memory" or (spec.flag is not None and spec.flag.remove)
            yield _Mark(node.key_place, "keyword" if is_section else "property", "deprecated" if is_retired else "")
        if spec.value and spec.value.form is Form.CHOICE and node.source.text in spec.value.choices:
            yield _Mark(node.source.place, "enumMember")
        for rule, part in node.parts:
            if rule in VERBS or rule == "parameter_name":
                yield _Mark(part.place, "keyword" if rule in VERBS else "parameter")
        for parsed in node.expressions:
            for expr in parsed.walk():
                if expr.kind == "call" and find_function(expr.text):
                    yield _Mark(parsed.text_source(expr).place, "function", "defaultLibrary")
