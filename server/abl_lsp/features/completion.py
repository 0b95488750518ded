"""Completion, on the tree of the half-typed text.

completion_site says where the cursor is, completion_keys what can start a line there, completion_values what a value
can hold, and suggestions which names exist.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from abl_lsp.features import completion_values as values
from abl_lsp.features.completion_keys import at_start_of_line
from abl_lsp.features.completion_site import Site
from abl_lsp.features.cursor import is_in_comment, is_in_text, open_tag
from abl_lsp.features.outline import matches
from abl_lsp.features.suggestions import Suggestion
from abl_lsp.index.project import Member
from abl_lsp.rules.catalogue import CODES
from abl_lsp.schema.values import Kind
from abl_lsp.text import Span

# A longer list costs more to send than the keystroke costs to analyse. The editor asks again as the word grows.
_MOST = 120


class Completions(NamedTuple):
    # What an accepted suggestion replaces: the whole word or dotted path around the cursor.
    span: Span
    items: list[Suggestion]
    # Goes ahead of the inserted text: the space after a colon or dash, where that is missing.
    lead: str = ""
    is_partial: bool = False
    needs_project: bool = False


def complete(member: Member, line: int, column: int, trigger: str = "") -> Completions:
    """`trigger` is the character that made the editor ask; empty where the author asked, or began a word."""
    site = Site(member, line, column, trigger)
    unique: dict[str, Suggestion] = {}
    if member.document.refusal is None:
        for item in _suggest(site):
            unique.setdefault(item.label, item)
    items = list(unique.values())
    is_cut_short = len(items) > _MOST
    if is_cut_short:
        items = _best_matches(items, site.typed.lower())
    # With no dot yet, the next letters may bring in other names: `execution_tree.`, or an object's members.
    may_grow = "." not in site.typed and any(item.kind == Kind.VARIABLE for item in items)
    return Completions(site.span, items, site.lead, is_cut_short or may_grow, site.needs_project)


def _best_matches(items: list[Suggestion], typed: str) -> list[Suggestion]:
    matching = (item for item in items if matches(typed, item.label))
    return sorted(matching, key=lambda item: not item.label.lower().startswith(typed))[:_MOST]


def _suggest(site: Site) -> Iterable[Suggestion]:
    node = site.node
    if is_in_comment(site.document, node, site.line, site.column):
        return _ignorable_codes(site)
    if node is None:
        return at_start_of_line(site)
    if node.spec is not None and (tag := open_tag(site.text_from(0))) is not None:
        return values.in_template(site, node, tag)
    if is_in_text(node, site.line):
        return ()
    if node.line == site.line:
        is_value = node.inline or (node.has_colon and site.column > node.key_end)
    elif node.expressions and (node.block or site.start > site.shape.start):
        return values.in_expression(site, node, site.text_from(0))
    else:
        is_value = node.expanded
    return values.of_node(site, node) if is_value else at_start_of_line(site)


def _ignorable_codes(site: Site) -> Iterator[Suggestion]:
    site.select_word("_-")
    directives = site.document.entry_at(site.line).directives
    if any(each.place.span.line == site.line and each.is_in_list(site.start) for each in directives):
        yield from (Suggestion(name, "value", code.summary) for name, code in CODES.items())
