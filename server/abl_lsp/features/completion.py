"""Completion, on the tree of the half-typed text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from abl_lsp.features import suggestions
from abl_lsp.features.cursor import node_at, nodes_of
from abl_lsp.features.outline import matches
from abl_lsp.features.suggestions import Suggestion
from abl_lsp.model.entry import Entry
from abl_lsp.project.project import Member
from abl_lsp.rules.engine import CODES
from abl_lsp.schema.documents import INLINE_PROFILE
from abl_lsp.schema.keys import Key
from abl_lsp.schema.values import READS, WRITES, Form, Kind, Role, Value, refers
from abl_lsp.syntax.layout import DOCUMENTS
from abl_lsp.syntax.lines import read_line, width
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Span

# A longer list costs more to send than the keystroke costs to analyse. The editor asks again as the word grows.
_MOST = 120
_LOOK_BACK = 2000
_INSIDE_STRING = re.compile(r"""(?:[^"']|"(?:[^"\\]|\\.)*"|(?<=\w)'|'[^']*')*(["'].*)?""")
_ENDS_IN_OPERAND = re.compile(
    r"""(?<![\w.])(?!(?:AND|OR|NOT|IN|IMPLIES|REQUIRE|LIMIT|RESTRICT|WARN|WHEN|IF|contains|and|or)\b)[\w.]+\s+$|["')\]]\s*$"""
)
# What a word within a phrase asks for next.
_AFTER = (
    (re.compile(r"(?:\b(?:HANDOFF|DELEGATE|ROUTE_TO)(?: to)? +|\bagent:)$"), refers(Kind.AGENT)),
    (re.compile(r"(?:\bGOTO +|\bstep:\w+:)$"), refers(Kind.STEP)),
    (re.compile(r"(?:\bcalling +|\btool:|^CALL +)$"), refers(Kind.TOOL)),
    (re.compile(r"^TEMPLATE\($"), refers(Kind.TEMPLATE)),
)


class Completions(NamedTuple):
    # What an accepted suggestion replaces: the whole word or dotted path around the cursor.
    span: Span
    items: list[Suggestion]
    # Goes ahead of the inserted text: the space after a colon, where that is missing.
    lead: str = ""
    is_partial: bool = False
    needs_project: bool = False


def complete(member: Member, line: int, column: int, trigger: str = "") -> Completions:
    return _Completer(member, line, column, trigger).run()


class _Completer:
    def __init__(self, member: Member, line: int, column: int, trigger: str) -> None:
        self.member, self.line, self.column, self.trigger = member, line, column, trigger
        self.document = member.document
        self.unit = self.document.unit_at(line)
        self.text = self.document.text.lines[line]
        self.shape = read_line(self.text)
        self.needs_project = False
        self.lead = ""
        self._select_word("._")

    def _select_word(self, joiners: str) -> None:
        self.start = self.end = self.column
        while self.start and (self.text[self.start - 1].isalnum() or self.text[self.start - 1] in joiners):
            self.start -= 1
        while self.end < len(self.text) and (self.text[self.end].isalnum() or self.text[self.end] in joiners):
            self.end += 1
        self.typed = self.text[self.start : self.column]

    def run(self) -> Completions:
        unique: dict[str, Suggestion] = {}
        for item in self._suggest() if self.document.refusal is None else ():
            unique.setdefault(item.label, item)
        items = list(unique.values())
        is_partial = len(items) > _MOST
        if is_partial:
            typed = self.typed.lower()
            items = sorted(
                (item for item in items if matches(typed, item.label)),
                key=lambda item: not item.label.lower().startswith(typed),
            )
        # With no dot yet, the next letters may bring in other names: `execution_tree.`, or an object's members.
        is_partial |= "." not in self.typed and any(item.kind == Kind.VARIABLE for item in items)
        span = Span(self.line, self.start, self.line, self.end)
        return Completions(span, items[:_MOST], self.lead, is_partial, self.needs_project)

    def _suggest(self) -> Iterable[Suggestion]:
        shape, node = self.shape, node_at(self.document, self.line, self.column)
        in_text = node is not None and node.line < self.line and _is_text(node)
        if 0 <= shape.comment < self.column and not in_text:
            return self._ignorable_codes()
        before = self.text[max(0, self.start - _LOOK_BACK) : self.start]
        if node is not None and node.spec is not None and before.rfind("{{") > before.rfind("}}"):
            is_literal = node.spec.value is not None and node.spec.value.form is Form.PLAIN
            inner = before.rpartition("{{")[2]
            inner = inner.partition(" ")[2] if inner.startswith("#") and " " in inner else inner
            is_tag_name = inner.endswith(("#", "/"))
            return () if is_literal or is_tag_name or self.document.is_yaml else self._expression(node, inner)
        if node is None or in_text:
            return () if in_text else self._at_start_of_line(None)
        if node.line < self.line:
            if node.expressions and (node.block or self.start > shape.start):
                return self._expression(node, before)
            is_value = node.expanded
        else:
            is_value = node.inline or (node.has_colon and self.column > node.key_end)
        return self._value_of(node) if is_value else self._at_start_of_line(node)

    def _ignorable_codes(self) -> Iterator[Suggestion]:
        self._select_word("_-")
        if re.match(r"\s*#\s*abl:\s*ignore(-file)?\[[^\]]*$", self.text[: self.start]):
            yield from (Suggestion(name, "value", code.summary) for name, code in CODES.items())

    def _value_of(self, node: Node) -> Iterable[Suggestion]:
        spec = node.spec
        before = (
            self.text[node.key_end + node.has_colon : self.start] if node.line == self.line else self.text[: self.start]
        )
        if spec is None or node.block or (node.inline and node.key and self.column <= node.key_end):
            return ()
        if spec.item and spec.item.value and (node.expanded or spec.value is None):
            return self._value(node, spec.item.value, "") if before.strip() or spec.tag != "grants" else ()
        self.lead = " " if node.has_colon and not before else ""
        return self._value(node, spec.value, before.lstrip()) if spec.value and not node.expanded else ()

    def _value(self, node: Node, value: Value, before: str) -> Iterable[Suggestion]:
        is_first_word = not before.strip("\"'")
        if grant := node.enclosing("grant", "grants"):
            if not is_first_word:
                return ()
            if node.name == "access":
                return suggestions.grant_accesses(self.unit, grant)
            return suggestions.grantable_paths(self.unit, node, self.typed)
        if self.document.is_yaml:
            return ()
        if value.form is Form.PHRASE or (value.rule and before):
            return self._phrase(node, value, before)
        if value.form in (Form.CONDITION, Form.EXPRESSION):
            is_quoted_code = before.startswith('"') and (
                value.unquote or (value.form is Form.CONDITION and not value.prose)
            )
            return self._expression(node, before[1:] if is_quoted_code else before)
        if not is_first_word:
            return ()
        if value.form is Form.NAME and value.kind and value.role is not Role.DECLARE:
            return self._names(node, value)
        return (Suggestion(word.strip('"') if before else word, "value") for word in value.choices)

    def _names(self, node: Node, value: Value) -> Iterable[Suggestion]:
        assert value.kind is not None
        self.needs_project = value.kind in (Kind.AGENT, Kind.PROFILE, Kind.TARGET_VARIABLE) or self.typed.startswith(
            "granted_"
        )
        if value.kind is not Kind.VARIABLE:
            return suggestions.names(self.member, self.unit, node, value.kind)
        found = suggestions.variables(self.member, self.unit, node, self.typed, for_writing=value.role is Role.WRITE)
        # The half-typed name counts as a variable too, if it is being assigned.
        word = self.text[self.start : self.end]
        return (item for item in found if item.label != word or item.detail != "variable")

    def _phrase(self, node: Node, value: Value, before: str) -> Iterator[Suggestion]:
        wanted = next((wanted for pattern, wanted in _AFTER if pattern.search(before)), None)
        if wanted:
            yield from self._names(node, wanted)
        elif value.rule == "assignment":
            yield from (
                self._expression(node, before.partition("=")[2])
                if "=" in before
                else self._names(node, WRITES)
                if not before
                else ()
            )
        elif value.rule in ("store", "chain") and before.rstrip().endswith("->"):
            yield from self._names(node, WRITES if value.rule == "store" else refers(Kind.STEP))
        elif (
            value.rule in ("store", "transform")
            or (before and value.rule in ("constraint", "outcome"))
            or (value.rule == "call" and "(" in before)
        ):
            yield from self._expression(node, before)
        elif not before:
            if value.rule == "event":
                self._select_word("_:")
            yield from (Suggestion(verb, "value") for verb in value.choices)
            yield from self._names(node, refers(value.kind)) if value.kind else ()

    def _expression(self, node: Node, before: str) -> Iterator[Suggestion]:
        string = _INSIDE_STRING.match(before[-_LOOK_BACK:])
        quoted = (string and string[1]) or ""
        code = before[: len(before) - len(quoted)]
        if re.search(r"intent\.category\s*(?:[=!]=|IN\s*\[[^\]]*)\s*$", code):
            for intent in self._names(node, refers(Kind.INTENT)):
                yield intent if quoted else intent._replace(snippet=f'"{intent.label}"')
        # After an operand comes an operator, or the line is a sentence. A space alone asks for nothing.
        elif not quoted and "//" not in code and not _ENDS_IN_OPERAND.search(code[-200:]) and self.trigger != " ":
            yield from self._names(node, READS)
            if not self.typed.startswith("granted_memory."):
                yield from suggestions.functions()

    def _at_start_of_line(self, node: Node | None) -> Iterator[Suggestion]:
        shape = self.shape
        has_dash = shape.has_dash and self.column > shape.indent
        indent = min(shape.indent, self.column)
        parent = self._parent(width(self.text[:indent], self.document.entries[0].tab_width), has_dash)
        spec = parent.spec
        if spec is None:
            return
        row = spec.item if has_dash and spec.item else spec.line if not has_dash else None
        before = self.text[shape.start : self.start]
        # A grant is never a bare string, whatever the parser puts up with.
        starts_value = has_dash and row is not None and not row.names and spec.tag != "grants"
        if row and row.value and node is not None and (before or starts_value):
            yield from self._value(node, row.value, before)
        if before or (self.trigger and not has_dash) or (self.document.is_yaml and spec.tag not in ("grants", "grant")):
            return
        if spec.line and spec.line.value and spec.line.value.rule == "assignment":
            yield from self._names(parent, WRITES)
        elif not spec.is_block and spec.value and spec.value.form is Form.CONDITION and not parent.source.is_quoted:
            yield from self._expression(parent, "")
        self.lead = " " if has_dash and self.start == shape.indent + 1 else ""
        yield from self._structure(parent, spec, has_dash, node)

    def _structure(self, parent: Node, spec: Key, has_dash: bool, node: Node | None) -> Iterator[Suggestion]:
        has_colon = self.shape.key_end > self.shape.start
        for row in (spec.item,) if has_dash else (spec.item, spec.named, spec.line):
            if row and row.snippet and not has_colon and (not has_dash or row.snippet.startswith("- ")):
                snippet = self._indented(row.snippet[2 * has_dash :])
                label = re.sub(r"\$\{\d:([^}]*)\}|\$\d", r"\1", snippet.partition("\n")[0]).strip()
                yield Suggestion(
                    label, "snippet", row.help, snippet=snippet, leads_on=" $1" in snippet.partition("\n")[0]
                )
        holder = spec.item if has_dash and not spec.bulleted else spec
        if holder is None or (has_dash and holder.names):
            return
        siblings = [] if has_dash else self._siblings(parent)
        present = {child.name or child.key for child in siblings if child is not node}
        keys = list(holder.keys)
        if parent.parent is None and not spec.name and self.document.entry_at(self.line).section is INLINE_PROFILE:
            keys = [*INLINE_PROFILE.keys, *keys]
        for key in keys:
            is_second_header = (
                key.tag == "header" and self.unit.header is not None and self.unit.header.line != self.line
            )
            if not key.hidden and (key.repeats or key.name not in present) and not is_second_header:
                yield self._key(key, has_dash, has_colon)
        wanted = holder.named.names if holder.named and not holder.line else None
        if wanted and wanted.role is Role.READ:
            named = self._names(parent, wanted) if wanted.kind else (Suggestion(word, "key") for word in wanted.choices)
            yield from (
                item._replace(snippet="" if has_colon else f"{item.label}: ")
                for item in named
                if item.label not in present
            )

    def _key(self, key: Key, has_dash: bool, has_colon: bool) -> Suggestion:
        opens_block = key.is_block and key.value is None and not (key.item and key.item.value and not key.item.is_block)
        opens_block |= key.split
        snippet = key.snippet or (
            key.name if key.bare and key.name != "ELSE" else f"{key.name}:" + ("\n\t$0" if opens_block else " ")
        )
        leads_on = opens_block or (
            key.value is not None and bool(key.value.choices or (key.value.kind and key.value.role is Role.READ))
        )
        snippet = self._indented(snippet.replace("\n", "\n  ") if has_dash else snippet)
        return Suggestion(key.name, "key", "", key.help, "" if has_colon else snippet, leads_on and not has_colon)

    def _indented(self, snippet: str) -> str:
        """Spaces, since an editor would widen a tab to its own tab size and lose the alignment after a dash."""
        return snippet if self.text.startswith("\t") else snippet.replace("\t", "  ")

    def _siblings(self, parent: Node) -> list[Node]:
        spec = parent.spec
        if spec is not None and parent.parent is None and not spec.name:
            return [section.head for section in self.unit.all_sections()]
        if spec is not None and spec.split:
            return [child for section in self.unit.sections(spec.name) for child in section.children]
        return parent.children

    def _parent(self, depth: int, has_dash: bool) -> Node:
        """The node that a line at this depth belongs to, judged by the lines above it alone."""
        lines = self.document.text.lines
        above = next((line for line in range(self.line - 1, -1, -1) if not read_line(lines[line]).is_empty), 0)
        entry = self.document.entry_at(above)
        earlier = [node for node in nodes_of(entry) if node.line < self.line and not node.inline]
        node = max(reversed(earlier), key=lambda node: node.row, default=entry.root)
        while node.parent is not None and not _takes(entry, node, depth, has_dash):
            node = node.parent
        if node.parent is not None or (entry.is_child and (depth or has_dash)):
            return node
        document_root = Node(entry, 0, 0, entry.root.source)
        document_root.spec = None if depth or has_dash else DOCUMENTS[self.unit.owner]
        return document_root


def _is_text(node: Node) -> bool:
    spec = node.spec
    is_condition = spec is not None and spec.value is not None and spec.value.form is Form.CONDITION
    return not is_condition and (bool(node.block) or (spec is not None and spec.verbatim))


def _takes(entry: Entry, node: Node, depth: int, has_dash: bool) -> bool:
    column = node.dash if node.is_item and node.dash >= 0 else node.column
    own = width(entry.lines[node.row][:column], entry.tab_width)
    is_list = (
        has_dash and not node.is_item and node.spec is not None and node.spec.item is not None and not node.source.text
    )
    if node.spec is not None and not node.spec.is_block and node.source.text and node.spec.value:
        # A line too deep below `path: x` is its sibling. Below unquoted text it is more text.
        return own < depth and node.spec.value.form in (Form.TEMPLATE, Form.PLAIN) and not node.source.is_quoted
    return own < depth or (own == depth and is_list)
