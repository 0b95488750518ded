"""Matches an entry's tree with the schema, so that each node knows its row.

The tree is also brought into one shape for the several ways to write a thing: inline collections become children,
continuation lines become part of a value, and a key that is indented too far joins its siblings.
"""

from __future__ import annotations

from collections import deque
from difflib import get_close_matches
from operator import attrgetter

from abl_lsp.document.entry import Entry, Problem
from abl_lsp.document.values import ValueReader
from abl_lsp.schema.documents import INLINE_PROFILE
from abl_lsp.schema.keys import Key
from abl_lsp.schema.parallel import DEFAULT_ITEM
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import TEMPLATE, Form, Kind, Role
from abl_lsp.syntax import peg
from abl_lsp.syntax.collections import inline_children, is_map
from abl_lsp.syntax.directives import read_directive
from abl_lsp.syntax.layout import DOCUMENTS
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.tree import Node, build_tree, continued, text_below

# The row of everything inside a free-form map.
FREE = Key("", unknown=None)
_RUNNING_TEXT = (Form.PLAIN, Form.TEMPLATE, Form.EXPRESSION, Form.CONDITION, Form.PHRASE, Form.SIGNATURE)
_CONTINUATIONS = ("->", "AND ", "OR ", "&&", "||")
_POSITION = attrgetter("place.row", "place.column")
_LOOSELY_NESTED = ("FLOW", "COMPLETE")
_NAMING_LOCALS = (Tag.TRANSFORM, Tag.PARALLEL_CALL)
STRAIGHT_QUOTES = str.maketrans("\u201c\u201d\u201e\u2018\u2019", '"""\'\'')


def bind_entry(entry: Entry, *, reads_values: bool = True) -> None:
    tree = build_tree(entry)
    entry.directives = tuple(filter(None, map(read_directive, tree.comments)))
    if tree.too_deep:
        message = f"Lines nested more than {peg.MAX_NESTING} levels deep are not checked."
        entry.problems.append(Problem("limit-exceeded", tree.too_deep, message))
        entry.unread.append(Source(entry, 0, 0, "\n".join(entry.lines)))
    binder = _Binder(entry, reads_values)
    if entry.is_child:
        entry.root.children = _nest_level_keys(tree.roots) if entry.section_name in _LOOSELY_NESTED else tree.roots
        binder.bind_children(entry.root)
    else:
        binder.bind_section(tree.roots)
    for occurrence in binder.values.found:
        entry.record(occurrence)


def _nest_level_keys(roots: list[Node]) -> list[Node]:
    """A step's header, or a completion's dash, that is indented as far as its keys still owns them."""
    if level := [node for node in roots[1:] if node.key.isupper()]:
        roots[0].children += level
        roots[0].end_row = level[-1].end_row
    return [node for node in roots if node is roots[0] or not node.key.isupper()]


class _Binder:
    def __init__(self, entry: Entry, reads_values: bool) -> None:
        self.entry = entry
        self.reads_values = reads_values
        self.values = ValueReader(entry)

    def bind_section(self, roots: list[Node]) -> None:
        section, root = self.entry.section, self.entry.root
        # Whatever stands level with the header is the section's all the same, unless it is a stray word.
        members = [node for node in roots[1:] if node.is_item or (section is INLINE_PROFILE and node.key)]
        root.children = [node for node in roots if node not in members] if section else roots
        for node in root.children:
            node.parent = root
            if section and node is roots[0]:
                _make_key(node)
                node.children += members
                node.end_row = max(member.end_row for member in [node, *members])
                self.bind(node, section)
            else:
                self._leave_unread(node)

    def bind(self, node: Node, spec: Key) -> list[Node]:
        """Returns the nodes below it that turn out to be its siblings."""
        node.take_row(spec)
        found = self.values.found
        first = len(found)
        if spec.tag:
            self.entry.tagged.setdefault(spec.tag, []).append(node)
        if spec.names and node.key:
            self.values.read_key(node, spec.names)
        if spec.verbatim and node.children and not node.source.is_quoted:
            below = node.chunk.lines[node.row][node.source.column :], *node.chunk.lines[node.row + 1 : node.end_row + 1]
            starts_on_its_line = node.source.text and not node.block
            node.source = node.source.with_text("\n".join(below)) if starts_on_its_line else text_below(node)
            node.children = []
        if node.block and node.children and spec.value and spec.value.form is Form.CONDITION:
            # A comment at any depth is part of the block, and so are the lines after it.
            node.source, node.children = text_below(node), []
        if spec.item and not node.source.text and _holds_only_brackets(node):
            node.source, node.children = node.children[0].source, []
        if node.source.text and not node.block:
            if not node.source.text.isascii():
                self._straighten_quotes(node, spec)
            if spec.is_block:
                self._expand(node, spec)
        siblings = self.bind_children(node) if node.children else []
        is_read = self.reads_values or (node.end_row > node.row and spec.value and spec.value.form is Form.PHRASE)
        if is_read and node.source.text and not node.expanded and (spec.value or spec.unknown is None):
            self.values.read(node, spec.value or TEMPLATE)
        if (spec.locals or spec.tag in _NAMING_LOCALS) and (local_names := locals_of(node)):
            found[first:] = [
                use
                for use in found[first:]
                if use.kind is not Kind.VARIABLE
                or use.via == "name"
                or use.written.partition(".")[0] not in local_names
            ]
        if len(found) > first + 1 and node.parent is self.entry.root:
            found[first:] = sorted(found[first:], key=_POSITION)
        return siblings

    def bind_children(self, node: Node) -> list[Node]:
        spec = node.spec
        assert spec is not None
        pending, node.children = deque(node.children), []
        siblings: list[Node] = []
        value_end = -1
        while pending:
            child = pending.popleft()
            if child.is_item and spec.bulleted and child.children:
                pending.extendleft(reversed(child.children))
            elif child.key and _belongs_above(child, node, spec):
                siblings.append(child)
            else:
                child.parent = node
                row = spec.item if child.is_item else _row_of(child, spec)
                if row is None and not node.children and _continues_value(child, node, spec):
                    value_end = child.end_row
                    continue
                row = row or (FREE if spec.unknown is None else None)
                child = _shape_item(child, row) if row and child.is_item else child
                node.children.append(child)
                if row is None or not (child.has_colon or child.is_item or row.bare or not child.key):
                    self._leave_unread(child, whole=row is None)
                if row is not None:
                    pending.extendleft(reversed(self.bind(child, row)))
        if value_end >= 0:
            node.source = continued(node.source, value_end)
        if siblings:
            node.end_row = max([node.source.place.end_row, *(child.end_row for child in node.children)])
        return siblings

    def _expand(self, node: Node, spec: Key) -> None:
        source, form = node.source, spec.value and spec.value.form
        if is_map(source):
            fits = form not in (Form.TEMPLATE, Form.EXPRESSION) and bool(
                spec.keys or spec.named or spec.unknown is None
            )
        elif source.text.startswith("["):
            fits = spec.item is not None or (spec.unknown is None and form is None)
        else:
            fits = form is None and spec.item is not None and spec.item.value is not None
        if not fits:
            return
        try:
            children, well_formed = inline_children(source)
        except peg.LimitError as error:
            self.values.refuse(source, error)
            node.expanded = True
            return
        if not well_formed and (spec.unknown is None or (form and is_map(source))):
            return
        if not well_formed:
            cause = "is not closed" if peg.brackets(source.text)[0] > 0 else "is malformed"
            shape = "map" if is_map(source) else "list"
            self.entry.problems.append(Problem("syntax-error", source.place, f"This {shape} {cause}."))
            self.entry.unread.append(source)
        node.children = children + node.children
        node.expanded = True

    def _straighten_quotes(self, node: Node, spec: Key) -> None:
        """Read curly quotes as the straight ones that were meant, so that they cost one finding."""
        text = node.source.text
        is_code = spec.value is None or spec.value.form not in (Form.PLAIN, Form.TEMPLATE)
        straight = text.translate(STRAIGHT_QUOTES)
        if straight == text or '"' in text or (spec.unknown is None and spec.value is None):
            return
        if is_code and straight.count('"') + straight.count("'") > 1 and max(text, key=_is_curly) != "\u2019":
            node.source = node.source.with_text(straight)
        elif _is_curly(text[0]) and _is_curly(text[-1]) and straight.count(straight[0]) == 2:
            node.source = node.source.with_text(straight[0] + text[1:-1] + straight[-1])
        else:
            return
        for offset, (written, meant) in enumerate(zip(text, node.source.text, strict=True)):
            if written != meant:
                place = node.source.place_of(offset, offset + 1)
                self.entry.problems.append(Problem("curly-quotes", place, "This quote is curly.", meant))

    def _leave_unread(self, node: Node, whole: bool = True) -> None:
        lines = node.chunk.lines[node.row : (node.end_row if whole else node.row) + 1]
        text = "\n".join(line[: read_line(line).value_end] for line in lines)
        source = Source(node.chunk, node.row, 0, text)
        self.entry.unread.append(node.source if node.inline else source.slice(node.column, len(text)))


def _holds_only_brackets(node: Node) -> bool:
    """Its `[...]` starts on the next line."""
    only = node.children[0] if len(node.children) == 1 else None
    return only is not None and not (only.key or only.children) and only.source.text.startswith("[")


def _is_curly(character: str) -> bool:
    return ord(character) in STRAIGHT_QUOTES


def locals_of(node: Node) -> set[str]:
    """The names that hold only below a node: those of its row, a tool's parameters, and the item of a list."""
    holders = [node, *node.all("AS", "SOURCE", "ITEM_AS", "INDEX_AS")]
    names = {source.text for holder in holders for rule, source in holder.parts if rule in ("local", "parameter_name")}
    if node.child("FOR_EACH") and not node.child("ITEM_AS"):
        names.add(DEFAULT_ITEM)
    return names | node.spec.locals if node.spec else names


def _make_key(node: Node) -> None:
    """Take a lone word as a key that lacks its colon."""
    if not node.key:
        node.key, node.key_end = node.value, node.column + len(node.source.text)
        node.source = node.source.slice(len(node.source.text), len(node.source.text))


def _make_text(node: Node) -> Source:
    """The whole line, where what looked like a key is not one."""
    line = node.chunk.lines[node.row]
    return Source(node.chunk, node.row, node.column, line[node.column : read_line(line).value_end])


def _belongs_above(child: Node, node: Node, spec: Key) -> bool:
    parent = node.parent
    takes_no_more = node.source.text or spec.bare or not spec.is_block
    if not takes_no_more or parent is None or parent.spec is None or child.inline:
        return False
    return (
        not spec.find(child.key)
        and spec.unknown is not None
        and parent.spec.spells(child.key)
        and parent.spec not in DOCUMENTS.values()
    )


def _row_of(child: Node, spec: Key) -> Key | None:
    if not child.key:
        return _row_of_text(child, spec)
    if row := spec.find(child.key):
        return row
    if spec.line and (" " in child.key or not spec.named) and child.key.split()[0] in ("CALL", "FROM"):
        child.source, child.key, child.key_end, child.has_colon = _make_text(child), "", child.column, False
        return spec.line
    if spec.named and not spec.named.item and any(below.is_item for below in child.children[:1]):
        # `sesion:` over a list is a misspelt key, not a name of the author's.
        return _nearest_block(child.key, spec) or spec.named
    return spec.named


def _row_of_text(child: Node, spec: Key) -> Key | None:
    word = child.source.text
    row = spec.find(word) if len(word) < 40 else None
    if row is None and word.isidentifier() and child.children:
        # Among steps, `s` over keys is a step's half-typed name; over a list it is `steps`.
        holds_list = child.children[0].is_item
        row = _nearest_block(word, spec) if holds_list or not spec.named else None
        row = row or (None if holds_list or (spec.line and spec.line.tag is Tag.INTENT) else spec.named)
    elif row is not None and not (row.bare or (spec.spells(word) and spec.unknown is not None)):
        row = None
    if row is None:
        return spec.line
    _make_key(child)
    return row


def _nearest_block(word: str, spec: Key) -> Key | None:
    names = {key.name.lower(): key for key in reversed(spec.keys) if key.is_block and not key.hidden}
    meant = [name for name in names if name.startswith(word.lower())]
    meant = meant or get_close_matches(word[:40].lower(), names, 1, 0.8)
    return names[meant[0]] if len(meant) == 1 else None


def _continues_value(child: Node, node: Node, spec: Key) -> bool:
    if spec.value is None or node.block or node.expanded or (spec.is_block and (child.key or child.is_item)):
        return False
    if not node.source.text:
        return spec.value.form in _RUNNING_TEXT or not (child.key or child.is_item)
    if child.source.text.startswith(_CONTINUATIONS) and not child.key:
        return spec.value.form in _RUNNING_TEXT
    if spec.value.form in (Form.PLAIN, Form.TEMPLATE):
        return not node.source.is_quoted
    return spec.value.form in _RUNNING_TEXT and not spec.is_block and not child.key


def _shape_item(item: Node, spec: Key) -> Node:
    """Give an item the name or value that stands on its dash's line."""
    if item.inline:
        return _inline_named(item) if spec.names and not is_map(item.source) else item
    head = item.children[0] if item.children and item.children[0].row == item.row else None
    if head is None:
        return item
    rest = item.children[1:]
    if spec.names:
        _make_key(head)
        head.is_item, head.parent, head.end_row = True, item.parent, item.end_row
        head.children += rest
        return head
    if not head.key and (spec.value or is_map(head.source)):
        item.source, item.block = head.source, head.block
    elif spec.value is None or spec.find(head.key) or spec.unknown is None:
        return item
    elif spec.value.form is Form.NAME and spec.is_block:
        if head.source.text or spec.value.role is not Role.DECLARE:
            return item
        item.source = Source(head.chunk, head.row, head.key_place.column, head.key)
    else:
        item.source = _make_text(head)
    item.children = head.children + rest
    return item


def _inline_named(item: Node) -> Node:
    """An element such as `city: required`."""
    source, line = item.source, read_line(item.source.text)
    if line.key_end > line.start:
        item.key, item.key_end, item.has_colon = source.text[: line.key_end], item.column + line.key_end, True
        item.source = source.slice(line.value_start, line.value_end)
    _make_key(item)
    return item
