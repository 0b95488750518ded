"""A document's structure: outline, folding, inlay hints, and the search for symbols."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.entry import nodes_of
from abl_lsp.document.unit import Section, Unit
from abl_lsp.features.cursor import KINDS_KNOWN_IN_YAML
from abl_lsp.index.project import Project
from abl_lsp.index.trees import Trees
from abl_lsp.schema.route_tests import is_test_name
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.memory import declarations, memory
from abl_lsp.semantics.route_tests import RouteTest, tests_in
from abl_lsp.semantics.routes import routes
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Span

_SEARCHED = (Kind.AGENT, Kind.PROFILE, Kind.VARIABLE, Kind.STEP, Kind.TOOL, Kind.INTENT, Kind.TEMPLATE, Kind.ENTITY)
_MOST_RESULTS = 500


class Item(NamedTuple):
    name: str
    # A `Kind`, or `section`, `route`, `field` or `entry`.
    kind: str
    detail: str
    span: Span
    name_span: Span
    children: list[Item]


def _lines(document: Document, first: int, last: int) -> Span:
    return Span(first, 0, last, len(document.text.lines[last]))


def unit_span(unit: Unit) -> Span:
    sections = unit.all_sections()
    first, last = (sections[0].head.line, sections[-1].end_line) if sections else (0, 0)
    return Span(first, 0, last, len(unit.file.text.lines[last]))


def outline(document: Document) -> list[Item]:
    if document.refusal is None and is_test_name(document.path):
        return [_test_item(test) for test in tests_in(document.units) if test.name.strip()]
    items = []
    for unit in document.units if document.refusal is None else ():
        sections = [
            _section_item(document, unit, section)
            for section in unit.all_sections()
            if section.head.tag is not Tag.HEADER
        ]
        if unit.header and unit.name:
            kind = Kind.PROFILE if unit.header.name == "BEHAVIOR_PROFILE" else Kind.AGENT
            items.append(
                Item(unit.name, kind, unit.header.key, unit_span(unit), unit.header.value_place.span, sections)
            )
        else:
            items += sections
    return items


def _test_item(test: RouteTest) -> Item:
    return Item(test.name, Kind.STEP, str(test.pair or ""), test.span, test.place.span, [])


def _section_item(document: Document, unit: Unit, section: Section) -> Item:
    head, span = section.head, _lines(document, section.head.line, section.end_line)
    if head.tag is Tag.INLINE_PROFILE and head.value:
        return Item(head.value, Kind.PROFILE, head.key, span, head.value_place.span, [])
    if head.name == "MEMORY":
        within = [declared for declared in declarations(unit) if span.touches(declared.place.span)]
        children = [
            _item(declared.node, declared.path, Kind.VARIABLE, declared.scope, declared.place) for declared in within
        ]
    elif document.is_yaml and head.name not in ("HANDOFF", "DELEGATE"):
        children = []
    else:
        nodes = [
            inner for node in section.children for inner in (node.children if node.tag is Tag.STEP_ORDER else [node])
        ]
        children = list(filter(None, map(_child_item, nodes)))
    return Item(head.key, "section", "", span, head.key_place.span, [child for child in children if child.name.strip()])


def _item(node: Node, name: str, kind: str, detail: str, place: Place) -> Item:
    whole, named = node.place.span, place.span
    span = Span(*min(whole[:2], named[:2]), *max(whole[2:], named[2:]))
    return Item(" ".join(name[:200].split()), kind, " ".join(detail[:200].split()), span, named, [])


def _child_item(node: Node) -> Item | None:
    spec = node.spec
    if spec is None:
        return None
    if target := node.child("TO"):
        return _item(node, target.value, "route", node.get("WHEN"), target.value_place)
    if tool := node.part("tool") if node.tag is Tag.TOOL else None:
        return _item(node, tool.text, Kind.TOOL, node.get("description"), tool.place)
    if node.tag in (Tag.COMPLETION, Tag.CONSTRAINT):
        holder = (node.child("WHEN") if node.tag is Tag.COMPLETION else None) or node
        return _item(node, holder.value, "entry", "", holder.value_place)
    if node.key and (not spec.name or node.tag is Tag.HOOK):
        kind = "field" if node.tag is Tag.FIELD else spec.names.kind if spec.names and spec.names.kind else "entry"
        return _item(
            node, node.key, kind, "reasoning" * (node.get("REASONING") == "true") or node.get("type"), node.key_place
        )
    return None


def folding_ranges(document: Document) -> list[tuple[int, int]]:
    ends = {section.head.line: section.end_line for unit in document.units for section in unit.all_sections()}
    ends.update((test.span.line, test.span.end_line) for test in tests_in(document.units))
    for entry in document.entries:
        for node in nodes_of(entry):
            ends.setdefault(node.line, node.end_line)
    return sorted((start, end) for start, end in ends.items() if end > start)


class Hint(NamedTuple):
    line: int
    column: int
    label: str


def inlay_hints(document: Document, span: Span) -> Iterator[Hint]:
    """After a granted path: its scope, and the access that it gets where none is written."""
    for unit in document.units:
        for grant in (grant for route in routes(unit) for grant in route.grants):
            declared, end = memory(unit).get(grant.path), (grant.node.child("path") or grant.node).source.place.span
            if declared and not grant.is_onward and span.line <= end.end_line <= span.end_line:
                yield Hint(*end[2:], f"{declared.scope} scope" + ", read" * (grant.node.child("access") is None))


class Match(NamedTuple):
    name: str
    kind: str
    container: str
    place: Place


def matches(query: str, name: str) -> bool:
    """The query's characters in order, in any case."""
    rest = iter(name.lower())
    # Not all(), which takes twice as long, and completion asks this of each name.
    for character in query.lower():  # noqa: SIM110
        if character not in rest:
            return False
    return True


def search_symbols(projects: Iterable[Project], query: str) -> list[Match]:
    units = [unit for project in projects for unit in Trees(project).units()]
    found = (
        Match(name, kind, unit.name * (kind is not Kind.AGENT), use.place)
        for kind in _SEARCHED
        for unit in units
        if kind in KINDS_KNOWN_IN_YAML or not unit.is_opaque
        for name, use in unit.declared(kind).items()
        if name.strip() and matches(query, name)
    )
    return sorted(islice(found, 20 * _MOST_RESULTS), key=lambda match: query.lower() not in match.name.lower())[
        :_MOST_RESULTS
    ]
