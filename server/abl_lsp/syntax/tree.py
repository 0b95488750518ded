"""The tree of a chunk: lines nested by indentation, with `|` blocks and open brackets kept whole."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.schema.keys import Key
from abl_lsp.schema.tags import Tag
from abl_lsp.syntax.expressions import Parsed
from abl_lsp.syntax.lines import INDENT_CHARACTERS, Line, read_line, width
from abl_lsp.syntax.peg import MAX_NESTING, brackets
from abl_lsp.syntax.signatures import WrittenSignature
from abl_lsp.syntax.source import Chunk, Place, Source
from abl_lsp.syntax.templates import Template

_BLOCK_INDICATOR = re.compile(r"[|>][-+]?\d?")


class Node:
    """A `key: value` line, a line with no key, or a `- ` item, whose first child stands on the dash's line."""

    __slots__ = (
        "block", "children", "chunk", "column", "dash", "end_row", "expanded", "expressions", "has_colon", "inline",
        "is_item", "key", "key_end", "name", "parent", "parts", "row", "signature", "source", "spec", "tag",
        "templates",
    )  # fmt: skip

    def __init__(self, chunk: Chunk, row: int, column: int, source: Source, key: str = "", key_end: int = 0) -> None:
        self.chunk = chunk
        self.row = self.end_row = row
        self.column = column
        # Without any quotes; empty where there is no key.
        self.key = key
        self.key_end = key_end or column
        self.has_colon = bool(key)
        # The raw value with its continuation lines, without comments. For a block, its text.
        self.source = source
        # The indicator, such as `|`, of a block of text.
        self.block = ""
        self.is_item = False
        # The column of the dash ahead of it on its line, or -1.
        self.dash = -1
        # Written inside `[ ]` or `{ }`, or in a list on its parent's line.
        self.inline = False
        # Its value is such a collection, and its children are the elements.
        self.expanded = False
        self.parent: Node | None = None
        self.children: list[Node] = []
        # Binding sets the rest.
        self.spec: Key | None = None
        # The schema's spelling of a fixed key; otherwise empty.
        self.name = ""
        self.tag: Tag | None = None
        self.expressions: tuple[Parsed, ...] = ()
        # Each text with a `{{`: the value, a part of its phrase, a string in an expression, or a key that is a name.
        self.templates: tuple[Template, ...] = ()
        # Of a tool, unless it is broken.
        self.signature: WrittenSignature | None = None
        # A phrase's captures, which are empty only if the phrase did not match.
        self.parts: tuple[tuple[str, Source], ...] = ()

    def take_row(self, spec: Key | None) -> None:
        self.spec = spec
        if spec is not None:
            self.name, self.tag = spec.name, spec.tag

    @property
    def value(self) -> str:
        """The value without its quotes."""
        source = self.source
        return source.text[1:-1] if source.is_quoted else source.text

    @property
    def line(self) -> int:
        return self.chunk.line + self.row

    @property
    def end_line(self) -> int:
        return self.chunk.line + self.end_row

    @property
    def key_place(self) -> Place:
        """The key without its colon. For an item or a line with no key, the first thing on the line."""
        if self.key:
            quoted = self.key_end - self.column > len(self.key)
            return Place(self.chunk, self.row, self.column + quoted, self.row, self.key_end - quoted)
        if self.source.text:
            return self.source.place_of(0, len(self.source.text.partition("\n")[0]))
        if self.children and self.children[0].row == self.row:
            return self.children[0].key_place
        return Place(self.chunk, self.row, self.column, self.row, self.column + 1)

    @property
    def value_place(self) -> Place:
        """The value inside any quotes; the key where there is no value."""
        source = self.source.unquoted() if self.value else self.source
        return source.place if source.text else self.key_place

    @property
    def place(self) -> Place:
        """The node and all below it."""
        if self.inline:
            return self.source.place._replace(row=self.row, column=self.column)
        return Place(self.chunk, self.row, self.column, self.end_row, len(self.chunk.lines[self.end_row]))

    @property
    def items(self) -> list[Node]:
        return [child for child in self.children if child.is_item]

    @property
    def is_multiline(self) -> bool:
        return bool(self.block) or self.source.row != self.row or "\n" in self.source.text

    def child(self, *names: str) -> Node | None:
        """The first child with one of these schema names, however it is spelled."""
        for child in self.children:
            if child.name in names and child.spec is not None:
                return child
        return None

    def all(self, *names: str) -> list[Node]:
        return [child for child in self.children if child.name in names and child.spec is not None]

    def get(self, *names: str) -> str:
        """The value of a child; empty if there is no such child."""
        child = self.child(*names)
        return child.value if child else ""

    def part(self, *rules: str) -> Source | None:
        """The first capture of one of these rules in the value's phrase or signature."""
        for rule, source in self.parts:
            if rule in rules:
                return source
        return None

    def enclosing(self, *tags: Tag) -> Node | None:
        """The nearest node with one of these tags: this one, or one above it."""
        node: Node | None = self
        while node is not None and node.tag not in tags:
            node = node.parent
        return node

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if node.children:
                pending += node.children[::-1]

    def __repr__(self) -> str:
        dash = "- " if self.is_item else ""
        return f"Node({dash}{self.key}: {self.source.text!r})"


class Tree(NamedTuple):
    roots: list[Node]
    # Comments on lines of their own.
    comments: list[Source]
    # The first line that nests too deep. Such lines are left out.
    too_deep: Place | None


def build_tree(chunk: Chunk) -> Tree:
    roots: list[Node] = []
    comments: list[Source] = []
    too_deep = None
    # The nodes that a deeper line could belong to, each with its depth in columns.
    path: list[tuple[int, Node]] = []

    def attach(node: Node, depth: int) -> None:
        if path:
            node.parent = path[-1][1]
        (node.parent.children if node.parent else roots).append(node)
        path.append((depth, node))

    row = -1
    while (row := row + 1) < len(chunk.lines):
        text = chunk.lines[row]
        line = read_line(text)
        if line.is_empty:
            if line.comment >= 0:
                comments.append(Source(chunk, row, line.comment, text[line.comment :].rstrip()))
            continue
        depth = width(text[: line.indent], chunk.tab_width)
        if path and depth == 0 and _is_stray(line):
            roots.append(_content(chunk, row, line))
            continue
        while path and depth <= path[-1][0] and not (depth == path[-1][0] and _takes_level_item(path[-1][1], line)):
            path.pop()
        if len(path) > MAX_NESTING:
            too_deep = too_deep or Place(chunk, row, line.indent, row, line.value_end)
            continue
        own_depth = depth
        if line.has_dash:
            item = Node(chunk, row, line.indent, Source(chunk, row, line.start, ""))
            item.is_item = True
            attach(item, depth)
            own_depth = width(text[: line.start], chunk.tab_width)
        if line.value_end > line.start:
            node = _content(chunk, row, line)
            attach(node, own_depth)
            row = _extend(node, own_depth if node.key else depth, depth)
        for _, open_node in path:
            open_node.end_row = row
    return Tree(roots, comments, too_deep)


def _is_stray(line: Line) -> bool:
    """Text at the margin in the middle of an entry is a slip, and must not take the lines below it."""
    return not line.has_dash and line.key_end == line.start


def _takes_level_item(parent: Node, line: Line) -> bool:
    """As in YAML, items may stand level with the key that they belong to."""
    awaits_a_list = line.has_dash and parent.has_colon and not parent.source.text
    return awaits_a_list and all(child.is_item for child in parent.children[-1:])


def _content(chunk: Chunk, row: int, line: Line) -> Node:
    text = chunk.lines[row]
    key = text[line.start : line.key_end]
    source = Source(chunk, row, line.value_start, text[line.value_start : line.value_end])
    node = Node(chunk, row, line.start, source, key[1:-1] if key[:1] in "\"'" else key, line.key_end)
    node.dash = line.indent if line.has_dash else -1
    return node


def _extend(node: Node, own_depth: int, line_depth: int) -> int:
    """Give a node the following lines that are part of its value. Returns the last row that it takes."""
    text = node.source.text
    if len(text) <= 3 and _BLOCK_INDICATOR.fullmatch(text) and (node.key or node.dash >= 0):
        node.block = text
        node.end_row = last_deeper_row(node.chunk, node.row, own_depth)
        node.source = text_below(node)
    elif text[:1] not in "\"'" and ("[" in text or "{" in text or "(" in text):
        last = _closing_row(node, line_depth)
        if last > node.row:
            node.source = continued(node.source, last)
            node.end_row = last
    return node.end_row


def last_deeper_row(chunk: Chunk, row: int, depth: int) -> int:
    """The last of the lines below that stand deeper, be they comments or not; `row` if there is none."""
    last = row
    for below in range(row + 1, len(chunk.lines)):
        text = chunk.lines[below]
        if content := text.lstrip(INDENT_CHARACTERS):
            if width(text[: -len(content)], chunk.tab_width) <= depth:
                break
            last = below
    return last


def _closing_row(node: Node, depth: int) -> int:
    """The row that closes the node's brackets. If none does, the value is half typed and takes no other line."""
    chunk = node.chunk
    unclosed = brackets(node.source.text)[0]
    row = node.row
    while unclosed > 0 and (row := row + 1) < len(chunk.lines):
        text = chunk.lines[row]
        line = read_line(text)
        if line.is_empty:
            continue
        if width(text[: line.indent], chunk.tab_width) + (text[line.indent] in "]})") <= depth:
            break
        unclosed += brackets(text[: line.value_end])[0]
    return node.row if unclosed > 0 else row


def text_below(node: Node) -> Source:
    """The lines below a key as text: `#` starts no comment there."""
    if node.end_row == node.row:
        return node.source.slice(len(node.source.text), len(node.source.text))
    lines = node.chunk.lines[node.row + 1 : node.end_row + 1]
    return Source(node.chunk, node.row + 1, 0, "\n".join(lines)).stripped()


def continued(source: Source, last_row: int) -> Source:
    """A value with the lines below it, up to `last_row`, less their comments."""
    lines = source.chunk.lines[source.row + source.text.count("\n") + 1 : last_row + 1]
    return source.with_text("\n".join([source.text, *(text[: read_line(text).value_end] for text in lines)])).stripped()
