"""Completion, on the tree of the half-typed text.

completion_site says where the cursor is, completion_keys what can start a line there, completion_nearby what could at
another level, completion_values what a value can hold, and suggestions which names exist.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from abl_lsp.document.binding import FREE
from abl_lsp.features import completion_values as values
from abl_lsp.features.completion_keys import at_start_of_line, in_inline_map, map_awaiting_a_key
from abl_lsp.features.completion_nearby import keys_nearby
from abl_lsp.features.completion_site import Site
from abl_lsp.features.cursor import is_in_comment, is_in_text, open_tag
from abl_lsp.features.on_type import margin_meant
from abl_lsp.features.outline import matches
from abl_lsp.features.suggestions import Suggestion
from abl_lsp.index.project import Member
from abl_lsp.index.trial import trial
from abl_lsp.rules.catalogue import CODES
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.levels import reindent
from abl_lsp.text import Span

# A longer list costs more to send than the keystroke costs to analyse. The editor asks again as the word grows.
_MOST = 120
_TELLING_LETTERS = 4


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
    margin = _margin_to_mend(site)
    if margin is None:
        return _complete_at(site)
    edit = reindent(member.document, line, margin)
    shift = edit.span.column + len(margin) - edit.span.end_column
    with trial(member.project, {member: member.document.text.replace(*edit.change)}):
        found = _complete_at(Site(member, line, column + shift, trigger))
    span = Span(line, found.span.column - shift, line, found.span.end_column - shift)
    return found._replace(span=span, items=[item._replace(margin=margin) for item in found.items])


def _margin_to_mend(site: Site) -> str | None:
    """The right indentation, where the cursor is behind a key or dash that is not understood as it stands."""
    shape, node = site.shape, site.node
    is_behind_a_key = shape.start < shape.key_end < site.column
    is_understood = node is not None and node.line == site.line and node.spec not in (None, FREE)
    if is_understood or not (is_behind_a_key or site.is_after_dash) or site.document.is_yaml:
        return None
    return margin_meant(site.document, site.line)


def _complete_at(site: Site) -> Completions:
    unique: dict[str, Suggestion] = {}
    if site.document.refusal is None:
        for item in _suggest(site):
            unique.setdefault(item.label, item)
    items = list(unique.values())
    is_cut_short = len(items) > _MOST
    if is_cut_short:
        items = _best_matches(items, site.typed.lower())
    # With no dot yet, the next letters may bring in other names: `execution_tree.`, or an object's members.
    may_grow = "." not in site.typed and any(item.kind == Kind.VARIABLE for item in items)
    # A line's first letters may bring in the keys of other levels. Not later ones: while the editor asks again it
    # shows the old list, which Enter behind the key's colon would accept.
    may_grow = may_grow or (bool(items) and site.start == site.shape.start and len(site.typed) < _TELLING_LETTERS)
    return Completions(site.span, items, site.lead, is_cut_short or may_grow, site.needs_project)


def _best_matches(items: list[Suggestion], typed: str) -> list[Suggestion]:
    matching = (item for item in items if matches(typed, item.label))
    return sorted(matching, key=lambda item: not item.label.lower().startswith(typed))[:_MOST]


def _suggest(site: Site) -> Iterable[Suggestion]:
    node = site.node
    if is_in_comment(site.document, node, site.line, site.column):
        return _ignorable_codes(site)
    if node is None:
        return _starting_a_line(site)
    if node.spec is not None and (tag := open_tag(site.text_from(0))) is not None:
        return values.in_template(site, node, tag)
    if is_in_text(node, site.line):
        return ()
    if holder := map_awaiting_a_key(site):
        return in_inline_map(site, holder)
    if node.line == site.line:
        is_value = node.inline or (node.has_colon and site.column > node.key_end)
    elif node.expressions and (node.block or site.start > site.shape.start):
        return values.in_expression(site, node, site.text_from(0))
    else:
        is_value = node.expanded
    return values.of_node(site, node) if is_value else _starting_a_line(site)


def _starting_a_line(site: Site) -> list[Suggestion]:
    own = list(at_start_of_line(site))
    return [*keys_nearby(site, own), *own]


def _ignorable_codes(site: Site) -> Iterator[Suggestion]:
    site.select_word("_-")
    directives = site.document.entry_at(site.line).directives
    if any(each.place.span.line == site.line and each.is_in_list(site.start) for each in directives):
        yield from (Suggestion(name, "value", code.summary) for name, code in CODES.items())
