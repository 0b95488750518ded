"""What can start a line: keys, whole items, and the values that stand on lines of their own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from abl_lsp.features import completion_values as values
from abl_lsp.features.completion_site import Site
from abl_lsp.features.snippets import as_text, without_keys
from abl_lsp.features.suggestions import Suggestion
from abl_lsp.schema.documents import INLINE_PROFILE
from abl_lsp.schema.keys import Key
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Form, Role
from abl_lsp.syntax.collections import is_map
from abl_lsp.syntax.peg import brackets
from abl_lsp.syntax.tree import Node

_MARGIN = re.compile(r"(?<=\n)[ \t]+")


def at_start_of_line(site: Site) -> Iterator[Suggestion]:
    shape, parent = site.shape, site.parent()
    is_in_indentation = site.column < shape.indent + shape.has_dash and not shape.is_empty
    if parent.spec is None or parent.block or is_in_indentation:
        return
    before = site.text_from(shape.start)
    if site.is_after_dash and site.start == shape.indent + 1:
        site.lead = " "
    if before and any(key.name.startswith(before) for key in parent.spec.keys):
        # The second word of `USE BEHAVIOR_PROFILE`.
        site.start = shape.start
        yield from (item for item in _keys(site, parent, parent.spec) if item.label.startswith(before))
        return
    # A space that indents asks for nothing.
    if site.trigger == " " and not before and not site.is_after_dash:
        return
    yield from _values(site, parent, parent.spec, before)
    has_room = site.rest.lstrip()[:1] in ("", ":")
    is_wanted = site.trigger in ("", " ") and (not site.document.is_yaml or parent.tag in (Tag.GRANTS, Tag.GRANT))
    if not before and has_room and is_wanted:
        yield from keys_and_entries(site, parent, parent.spec)


def keys_and_entries(site: Site, parent: Node, spec: Key) -> Iterator[Suggestion]:
    yield from _whole_entries(site, spec)
    yield from _keys(site, parent, spec)


def map_awaiting_a_key(site: Site) -> Node | None:
    """The innermost inline collection around the cursor, if it is a map and the word would start a pair."""
    node = site.node
    while node is not None and not (node.expanded and _is_inside(site, node)):
        node = node.parent
    starts_a_pair = site.text_from(0).rstrip()[-1:] in ("", "{", ",")
    return node if node is not None and is_map(node.source) and starts_a_pair else None


def _is_inside(site: Site, collection: Node) -> bool:
    span, cursor = collection.source.place.span, (site.line, site.column)
    return span.start < cursor and (cursor < span.end or brackets(collection.source.text)[0] > 0)


def in_inline_map(site: Site, holder: Node) -> Iterator[Suggestion]:
    """Each key as a pair's start: nothing spreads over lines there."""
    spec, has_colon = holder.spec, site.text[site.end :].lstrip().startswith(":")
    if spec is None or site.document.is_yaml:
        return
    others = (child for child in holder.children if not child.key_place.span.holds(site.line, site.column))
    present = {child.name or child.key for child in others}
    keys = (
        Suggestion(key.name, "key", "", key.help, leads_on=_has_choices(key)) for key in spec.keys if not key.hidden
    )
    for item in (*keys, *_names_as_keys(site, holder, spec)):
        if item.label not in present:
            yield item._replace(snippet="", leads_on=False) if has_colon else item._replace(snippet=f"{item.label}: ")


def _values(site: Site, parent: Node, spec: Key, before: str) -> Iterator[Suggestion]:
    row = spec.item if site.is_after_dash else spec.line
    if row and row.value:
        # A grant is never a bare string, whatever the parser puts up with.
        is_list_of_values = site.is_after_dash and not row.names and spec.tag is not Tag.GRANTS
        if before or is_list_of_values or row.value.rule in ("assignment", "given", "tool_result"):
            yield from values.of_form(site, site.node or parent, row.value, before)
    elif spec.value and spec.value.form is Form.CONDITION and not spec.is_block and not parent.source.is_quoted:
        yield from values.in_expression(site, parent, before)


def _has_colon(site: Site) -> bool:
    return site.shape.key_end > site.shape.start


def _whole_entries(site: Site, spec: Key) -> Iterator[Suggestion]:
    """A route, step, field or declaration, with the keys that it needs."""
    if _has_colon(site):
        return
    for row in (spec.item,) if site.is_after_dash else (spec.item, spec.named, spec.line):
        if row is None or not row.snippet:
            continue
        snippet = row.snippet.removeprefix("- ") if site.is_after_dash else row.snippet
        # After `- ` the author is about to make up a name, and Enter must not replace it.
        if site.trigger and snippet.startswith("${"):
            continue
        first_line = snippet.partition("\n")[0]
        label = as_text(first_line).strip()
        yield Suggestion(label, "snippet", row.help, snippet=_fitted(site, snippet), leads_on=" $1" in first_line)


def _keys(site: Site, parent: Node, spec: Key) -> Iterator[Suggestion]:
    holder = spec.item if site.is_after_dash and not spec.bulleted else spec
    if holder is None or (site.is_after_dash and holder.names):
        return
    if site.trigger and holder.value and holder.value.role is Role.DECLARE:
        return
    is_top_level = parent.parent is None and not spec.name
    if is_top_level and (entry := site.entry_above()).section is INLINE_PROFILE:
        yield from _missing_keys(site, INLINE_PROFILE, _written(site, entry.root.children[0].children))
    present = set() if site.is_after_dash else _written(site, _siblings(site, parent, spec, is_top_level))
    yield from _missing_keys(site, holder, present)
    for item in _names_as_keys(site, parent, holder):
        if item.label not in present:
            yield item._replace(snippet="" if _has_colon(site) else f"{item.label}: ")


def _names_as_keys(site: Site, parent: Node, holder: Key) -> Iterable[Suggestion]:
    """Such as a tool's parameters below WITH."""
    wanted = holder.named.names if holder.named and not holder.line else None
    return values.names_or_choices(site, parent, wanted) if wanted and wanted.role is Role.READ else ()


def _siblings(site: Site, parent: Node, spec: Key, is_top_level: bool) -> list[Node]:
    if is_top_level:
        return [section.head for section in site.unit.all_sections()]
    if spec.split:
        return [child for section in site.unit.sections(spec.name) for child in section.children]
    return parent.children


def _written(site: Site, siblings: list[Node]) -> set[str]:
    return {node.name or node.key for node in siblings if node.line != site.line}


def _missing_keys(site: Site, holder: Key, present: set[str]) -> Iterator[Suggestion]:
    header = site.unit.header
    has_header = header is not None and header.line != site.line
    for key in holder.keys:
        is_taken = has_header if key.tag is Tag.HEADER else key.name in present and not key.repeats
        if not key.hidden and not is_taken:
            yield Suggestion(key.name, "key", "", key.help) if _has_colon(site) else _key_with_colon(site, key)


def _key_with_colon(site: Site, key: Key) -> Suggestion:
    is_list_of_values = key.item is not None and key.item.value is not None and not key.item.is_block
    opens_block = key.split or (key.is_block and key.value is None and not is_list_of_values)
    if key.snippet:
        snippet = key.snippet
    elif key.bare and key.name != "ELSE":
        snippet = key.name
    else:
        snippet = f"{key.name}:\n\t$0" if opens_block else f"{key.name}: "
    if site.is_after_dash:
        snippet = snippet.replace("\n", "\n  ")
    leads_on = opens_block or (_has_choices(key) and snippet != key.name)
    return Suggestion(key.name, "key", "", key.help, _fitted(site, snippet), leads_on)


def _has_choices(key: Key) -> bool:
    value = key.value
    return value is not None and bool(value.choices or (value.kind and value.role is Role.READ))


def _fitted(site: Site, snippet: str) -> str:
    """Without the keys that stand below the line already, and indented as the file is."""
    return _indented(site, without_keys(snippet, site.keys_below)) if "\n" in snippet else snippet


def _indented(site: Site, snippet: str) -> str:
    """An editor rewrites a snippet's indentation to its own tab size, and the nesting has to survive that."""
    margin = site.text[: site.shape.indent]
    if "\t" not in (margin or _first_indentation(site)):
        return snippet.replace("\t", "  ")
    # Spaces ahead of a tab vanish into it, so they go last.
    swallowed = "  " if margin.endswith(" ") else ""

    def tabs_first(found: re.Match[str]) -> str:
        return "".join(sorted(found[0])) + swallowed if "\t" in found[0] else found[0]

    return _MARGIN.sub(tabs_first, snippet)


def _first_indentation(site: Site) -> str:
    return next((line[0] for line in site.document.text.lines if line.startswith((" ", "\t"))), "")
