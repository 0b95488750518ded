"""What a document says, apart from how it is laid out. Two texts are compared by this to prove a fix."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.entry import TREE, Entry, nodes_of, per_entry
from abl_lsp.document.unit import Unit
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Form
from abl_lsp.semantics.routes import routes
from abl_lsp.semantics.transfers import transfers
from abl_lsp.syntax.expressions import landmarks
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.tree import Node

_WORD = re.compile(r"\w+")


class Statement(NamedTuple):
    """One key, item or line, with the keys above it as the schema spells them."""

    path: tuple[str, ...]
    value: str


class Meaning(NamedTuple):
    # In the order of the text. Grants are left out, since a list of them has several forms.
    statements: list[tuple[Statement, Node]]
    # What no safe fix changes, wherever it stands: text for a customer or a model, comments, unknown keys,
    # transfers and grants.
    essentials: Counter[Hashable]


def meaning_of(document: Document) -> Meaning:
    essentials = Counter(found for entry in document.entries for found in _essentials(entry))
    for unit in document.units:
        essentials.update(("transfer", unit.number, transfer.kind, transfer.target) for transfer in transfers(unit))
        essentials.update(_grants(unit))
    return Meaning([pair for entry in document.entries for pair in _statements(entry)], essentials)


@per_entry
def _statements(entry: Entry) -> list[tuple[Statement, Node]]:
    found = []
    top: tuple[str, ...] = (entry.section_name,) if entry.is_child else ()
    pending = [(top, node) for node in reversed(entry.root.children)]
    while pending:
        above, node = pending.pop()
        if node.tag is Tag.GRANTS:
            continue
        path = (*above, "-" if node.is_item and not node.key else node.name or node.key)
        value = "" if node.expanded else _spaced(node.value)
        # A key that only holds others is part of their paths, so one can be added for a list to move into.
        if value or node.is_item or not node.children or not node.name:
            found.append((Statement(path, value), node))
        pending += ((path, child) for child in reversed(node.children))
    return found


def _grants(unit: Unit) -> set[Hashable]:
    """A set, since granting one thing twice gives no more than granting it once."""
    return {
        ("grant", unit.number, number, held.standing == "misplaced", grant.written.removeprefix(TREE), access)
        for number, route in enumerate(routes(unit))
        for held in route.grant_lists
        for grant in held.grants
        if grant.written and (access := "read" if grant.access.lower() == "read" else grant.access)
    }


@per_entry
def _essentials(entry: Entry) -> list[Hashable]:
    found: list[Hashable] = []
    text_rows: set[int] = set()
    for node in nodes_of(entry):
        if node.block or (node.spec is not None and node.spec.verbatim):
            text_rows.update(range(node.row + 1, node.end_row + 1))
        if node.spec is None:
            found.append(("unknown", node.key, _spaced(node.source.text), len(node.children)))
        elif node.source.text and not node.expanded and not _is_dropped(node):
            found += (("words", words) for words in _words(node))
    comments = (_comment(text) for row, text in enumerate(entry.lines) if row not in text_rows)
    return found + [("comment", comment) for comment in comments if comment]


def _is_dropped(node: Node | None) -> bool:
    """It is, or stands below, a key that the platform throws away."""
    while node is not None and not (node.spec and node.spec.flag and node.spec.flag.remove):
        node = node.parent
    return node is not None


def _words(node: Node) -> Iterator[str]:
    """The text in a value that may reach a customer or a model."""
    form = node.spec.value.form if node.spec and node.spec.value else Form.PLAIN
    if form is Form.TEMPLATE and node.value.strip():
        # In some places the platform reads a trailing `#` as more text.
        yield _spaced(f"{node.value} {'' if node.inline else _comment(node.chunk.lines[node.row])}")
    elif form is Form.PLAIN and node.value.strip() and not node.value.isidentifier():
        # One bare word is a setting.
        yield " ".join(_WORD.findall(node.value))
    yield from (_spaced(part.unquoted().text) for rule, part in node.parts if rule in ("text", "label"))
    for parsed in node.expressions:
        if parsed.is_prose:
            yield _spaced(parsed.source.text)
        else:
            yield from (_spaced(expr.text) for expr in parsed.walk() if expr.kind == "prose")
            yield from (mark.text for mark in landmarks(parsed.source.text) if mark.rule in ("string", "comment"))


def _comment(line: str) -> str:
    column = read_line(line).comment if "#" in line or "//" in line else -1
    return line[column:].rstrip() if column >= 0 else ""


def _spaced(text: str) -> str:
    return " ".join(text.split())
