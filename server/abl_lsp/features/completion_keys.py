"""What can start a line: keys, whole items, and the values that stand on lines of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator

from abl_lsp.features import completion_values as values
from abl_lsp.features.completion_site import Site
from abl_lsp.features.suggestions import Suggestion
from abl_lsp.schema.documents import INLINE_PROFILE
from abl_lsp.schema.keys import Key
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Form, Role
from abl_lsp.syntax.tree import Node

_TAB_STOP = re.compile(r"\$\{\d:([^}]*)\}|\$\d")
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
        yield from _whole_entries(site, parent.spec)
        yield from _keys(site, parent, parent.spec)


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
        label = _TAB_STOP.sub(r"\1", first_line).strip()
        yield Suggestion(label, "snippet", row.help, snippet=_indented(site, snippet), leads_on=" $1" in first_line)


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
    wanted = holder.named.names if holder.named and not holder.line else None
    if wanted and wanted.role is Role.READ:
        for item in values.names_or_choices(site, parent, wanted):
            if item.label not in present:
                yield item._replace(snippet="" if _has_colon(site) else f"{item.label}: ")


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
    value = key.value
    has_choices = value is not None and bool(value.choices or (value.kind and value.role is Role.READ))
    leads_on = opens_block or (has_choices and snippet != key.name)
    return Suggestion(key.name, "key", "", key.help, _indented(site, snippet), leads_on)


def _indented(site: Site, snippet: str) -> str:
    """An editor rewrites a snippet's indentation to its own tab size, and the nesting has to survive that."""
    if "\n" not in snippet:
        return snippet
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
