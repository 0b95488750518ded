"""Whether a formatted text is read as the original was: the same entries, bound trees and findings.

The layout rules are run on both. Any other rule sees only the bound trees, which are compared in full, and the trees of
values, which follow from their rows and their text. A test holds every code's example to that.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from textwrap import dedent
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.entry import Entry, nodes_of, per_entry
from abl_lsp.features.formatting.style import holds_code
from abl_lsp.rules.catalogue import NODE_RULES
from abl_lsp.rules.files import CURLY_QUOTES, NON_BREAKING_SPACE, non_breaking_indents
from abl_lsp.semantics.indentation import slips_in
from abl_lsp.semantics.symptoms import symptoms
from abl_lsp.syntax.layout import Cut
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Text

READ_DIFFERENTLY = "formatting would change how it is read"
_LAYOUT_RULES = list(dict.fromkeys(rule for rules in NODE_RULES.values() for rule in rules if rule.reads_layout))


class _Seen(NamedTuple):
    """A finding without its position."""

    code: str
    message: str
    line: str


class _Reading(NamedTuple):
    cut: Cut
    # All of its characters but the blanks.
    ink: str
    tree: list[Hashable]
    findings: list[_Seen]


def obstacles(document: Document, entries: set[Entry]) -> dict[Entry, str]:
    """Those of the entries that must not be formatted at all, and why."""
    found = {entry: "a line in it cannot be read" for entry in entries if _is_broken(entry)}
    for slip in slips_in(document) if entries else ():
        moved = entries.intersection(map(document.entry_at, slip.lines))
        found |= dict.fromkeys(moved, "a line in it seems to be wrongly indented")
    return found | {
        entry: _mend_first(NON_BREAKING_SPACE.name) for entry in entries if any(non_breaking_indents(entry))
    }


def _is_broken(entry: Entry) -> bool:
    """Its indentation may then not show what was meant. An unknown key is no such case: the platform adds keys."""
    if any(problem.code != CURLY_QUOTES.name for problem in entry.problems):
        return True
    strangers = (node for node in nodes_of(entry) if node.spec is None and node.parent and node.parent.spec)
    return bool(entry.unread) and not all(node.key for node in strangers)


def _mend_first(code: str) -> str:
    return f"fix its {code} finding first"


def objections(document: Document, text: Text, origins: list[int]) -> dict[Entry, str]:
    """The entries that the text does not leave as they were, and why. `origins` has the old number of each new line."""
    # Formatting gives no line a symptom, but it may bring one that has one within a level of a better place.
    may_have_slips = any(map(symptoms, document.entries))
    slips = {(slip.line, slip.lines[-1], slip.shift) for slip in slips_in(document)}
    with document.trying(text):
        if may_have_slips:
            slips ^= {(origins[slip.line], origins[slip.lines[-1]], slip.shift) for slip in slips_in(document)}
        # A file's opening comments are an entry too, which may have no lines.
        after = {origins[entry.line] if index else -1: _reading(entry) for index, entry in enumerate(document.entries)}
    found = {}
    for index, entry in enumerate(document.entries):
        if reason := _difference(_reading(entry), after.pop(entry.line if index else -1, None)):
            found[entry] = reason
    disturbed = (*after, *(line for line, *_ in slips))
    return {document.entry_at(line): READ_DIFFERENTLY for line in disturbed} | found


def _difference(old: _Reading, new: _Reading | None) -> str | None:
    if new == old:
        return None
    gone = [seen for seen in old.findings if seen not in new.findings] if new else []
    return _mend_first(gone[0].code) if gone else READ_DIFFERENTLY


@per_entry
def _reading(entry: Entry) -> _Reading:
    findings = [
        _Seen(finding.code.name, _ink(finding.message), _ink(entry.lines[finding.place.row]))
        for rule in _LAYOUT_RULES
        for tag in rule.tags
        for node in entry.tagged.get(tag, ())
        for finding in rule.check(node)
    ]
    return _Reading(entry.cut, _ink("".join(entry.lines)), list(_tree(entry)), findings)


def _ink(text: str) -> str:
    return text.replace(" ", "").replace("\t", "")


def _tree(entry: Entry) -> Iterator[Hashable]:
    for node in nodes_of(entry):
        form = node.is_item, node.dash >= 0, node.inline, node.has_colon, node.block
        yield node.spec, node.key, form, len(node.children), _value(node)
    yield from (directive.comment.text for directive in entry.directives)


def _value(node: Node) -> Hashable:
    """Exactly as written, but for the margin that the lines of a text share."""
    source = node.source
    if "\n" not in source.text:
        return source.text
    if holds_code(node):
        return tuple(filter(None, map(str.strip, source.text.split("\n"))))
    if source.row > node.row:
        return dedent(node.chunk.lines[source.row][: source.column] + source.text)
    first, _, rest = source.text.partition("\n")
    # Inside quotes, even the margin may be part of the text.
    return source.text if first.count('"') % 2 else (first, dedent(rest))
