"""How each line of a document should look. Nothing here checks that the meaning stays; `proof` does."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from os.path import commonprefix

from abl_lsp.document.binding import FREE
from abl_lsp.document.document import Document
from abl_lsp.document.entry import Entry, nodes_of, per_entry
from abl_lsp.schema.values import Form
from abl_lsp.semantics.levels import depth_of, margin_of
from abl_lsp.syntax.lines import INDENT_CHARACTERS, read_line, width
from abl_lsp.syntax.peg import brackets
from abl_lsp.syntax.tree import Node, build_tree, last_deeper_row

LEVEL = 2
_BLANKS = " \t"
_BYTE_ORDER_MARK = "\ufeff"


@dataclass
class _Styled:
    """An entry's lines by row. Blank lines and comments are missing, since they depend on the lines around them."""

    lines: dict[int, str] = field(default_factory=dict)
    # The rows that are part of a value which starts above them.
    value_rows: set[int] = field(default_factory=set)


def styled_lines(document: Document, kept: Container[Entry]) -> list[str | None]:
    """For each line, what it becomes; None if it goes. The `kept` entries stay as they are."""
    old = document.text.lines
    new: list[str | None] = list(old)
    loose = _LooseLines(old, new, document.entries[0].tab_width)
    for entry in document.entries:
        styled, is_kept = _styled(entry), entry in kept
        for row in range(len(entry.lines)):
            number = entry.line + row
            if row not in styled.lines:
                loose.add(number, is_kept=is_kept)
                continue
            if not is_kept:
                new[number] = styled.lines[row]
            loose.see_content(number, is_value=row in styled.value_rows)
    loose.settle_at_the_end()
    if old[0].startswith(_BYTE_ORDER_MARK):
        new[0] = _BYTE_ORDER_MARK + (new[0] or "").removeprefix(_BYTE_ORDER_MARK)
    return new


def holds_code(node: Node) -> bool:
    """Its value is brackets, a signature or an expression, where the indentation of a further line means nothing."""
    if node.block or any(line.count('"') % 2 or line.count("'") % 2 for line in node.source.text.split("\n")):
        return False
    form = node.spec.value.form if node.spec and node.spec.value else None
    if node.expanded or form in (Form.SIGNATURE, Form.CONDITION):
        return True
    # Words without brackets may be stored as text.
    return form in (Form.EXPRESSION, Form.PHRASE) and brackets(node.source.text.partition("\n")[0])[0] > 0


class _LooseLines:
    """Places the blank lines and comments that stand between two keys or items."""

    def __init__(self, old: list[str], new: list[str | None], tab_width: int) -> None:
        self._old, self._new, self._tab_width = old, new, tab_width
        self._waiting: list[int] = []
        # The blank line that was kept since the last line of any other kind. None is kept at the start.
        self._blank: int | None = -1
        # The lines that a deeper one would belong to, outermost first.
        self._open: list[int] = []

    def add(self, number: int, *, is_kept: bool) -> None:
        if is_kept:
            self._blank = -1 if _is_blank(self._old[number]) else None
        elif not _is_blank(self._old[number]):
            self._waiting.append(number)
            self._blank = None
        elif self._blank is None:
            self._new[number], self._blank = "", number
        else:
            self._new[number] = None

    def see_content(self, number: int, *, is_value: bool) -> None:
        self._blank = None
        if is_value:
            return
        depth = self._depth(self._old[number])
        if self._waiting:
            self._settle(depth, self._depth(self._new[number]))
        while self._open and self._depth(self._old[self._open[-1]]) >= depth:
            self._open.pop()
        self._open.append(number)

    def settle_at_the_end(self) -> None:
        self._settle(0, 0)
        if self._blank is not None and self._blank >= 0:
            self._new[self._blank] = None

    def _settle(self, old_below: int, new_below: int) -> None:
        """A comment goes with the line below it. One that stands deeper than that closes the block above it."""
        for number in self._waiting:
            depth = self._depth(self._old[number])
            indent = max(self._indent_in_block(depth), new_below) if depth > old_below else new_below
            self._new[number] = " " * indent + self._old[number].lstrip(INDENT_CHARACTERS).rstrip(_BLANKS)
        self._waiting.clear()

    def _indent_in_block(self, depth: int) -> int:
        for number in reversed(self._open):
            if (own := self._depth(self._old[number])) <= depth:
                line = read_line(self._old[number])
                has_value = line.key_end > line.start and line.value_end > line.value_start
                is_inside = own < depth and (line.has_dash or not has_value)
                return self._depth(self._new[number]) + (LEVEL if is_inside else 0)
        return 0

    def _depth(self, line: str | None) -> int:
        return depth_of(line or "", self._tab_width)


def _is_blank(line: str) -> bool:
    return not line.strip(_BLANKS)


@per_entry
def _styled(entry: Entry) -> _Styled:
    return _Styler(entry).run()


class _Styler:
    """Walks the lines as their indentation nests them, and asks the bound tree what is a key and what is text."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._styled = _Styled()
        self._bound = {(node.row, node.column): node for node in nodes_of(entry) if not node.inline}

    def run(self) -> _Styled:
        for root in build_tree(self._entry).roots:
            self._place(root, LEVEL if self._entry.is_child else 0)
        return self._styled

    def _twin(self, node: Node) -> Node | None:
        return self._bound.get((node.row, node.column))

    def _place(self, node: Node, column: int) -> None:
        if node.row in self._styled.value_rows:
            return
        if node.is_item:
            self._styled.lines[node.row] = " " * column + self._entry.lines[node.row][node.column :].rstrip(_BLANKS)
        else:
            self._write(node, column)
        for child in node.children:
            if self._is_sibling(child, node):
                self._place(child, column)
            else:
                self._place(child, column + LEVEL)

    def _is_sibling(self, child: Node, node: Node) -> bool:
        """It stands deeper than the node, and yet is a key of the item that the node opens."""
        if node.dash < 0:
            return False
        twin, holder = self._twin(child), self._twin(node)
        if twin is None or not twin.name:
            return False
        if holder is not None and holder.is_item:
            # The keys of `- name:` stand below the name, and those of `- name` level with it.
            return not (node.has_colon and not node.source.text)
        return twin.parent is not holder

    def _write(self, node: Node, column: int) -> None:
        text, twin = self._entry.lines[node.row], self._twin(node)
        lead = " " * column if node.dash < 0 else " " * (column - LEVEL) + "- "
        content = _with_one_space(text, node, twin) if twin and twin.has_colon else text[node.column :]
        # An item takes the value that stands behind its dash.
        holder = twin or (self._twin(node.parent) if node.dash >= 0 and node.parent else None) or node
        last = self._last_row_of_value(node, holder)
        is_code = last > node.row and holds_code(holder)
        starts_text = last > node.row and not is_code and node.source.text and not node.block
        self._styled.lines[node.row] = lead + (content if starts_text else content.rstrip(_BLANKS))
        if last > node.row:
            rows = [row for row in range(node.row + 1, last + 1) if not (is_code and _is_blank(self._entry.lines[row]))]
            lines = self._code(node, column, rows) if is_code else self._text(node, column, rows)
            self._styled.lines.update(zip(rows, lines, strict=True))
            self._styled.value_rows.update(rows)

    def _last_row_of_value(self, node: Node, holder: Node) -> int:
        lines, last = self._entry.lines, holder.source.place.end_row
        spec, value = holder.spec, holder.source
        is_verbatim = spec is not None and spec.verbatim and not value.is_quoted
        is_open_string = value.text.startswith('"') and value.text.count('"') % 2 == 1
        is_unknown = _is_unknown(self._twin(node)) or (spec is FREE and bool(value.text) and not holder.expanded)
        if node.block or is_verbatim or is_open_string or (is_unknown and _may_hold_prose(node)):
            depth = node.column if node.key or node.dash < 0 else node.dash
            last = max(last, last_deeper_row(self._entry, node.row, self._width(node.row, depth)))
        # `|+` keeps the blank lines at its end.
        while "+" in node.block and last + 1 < len(lines) and _is_blank(lines[last + 1]):
            last += 1
        return last

    def _width(self, row: int, column: int) -> int:
        text = self._entry.lines[row]
        return width(text[:column], self._entry.tab_width) if "\t" in text or not text.isascii() else column

    def _code(self, node: Node, column: int, rows: list[int]) -> Iterator[str]:
        """One level for each step to the right. A closing bracket stays level with its key."""
        depths = [self._width(node.row, node.column)]
        for line in (self._entry.lines[row] for row in rows):
            margin = margin_of(line)
            depth = width(margin, self._entry.tab_width)
            while len(depths) > 1 and depth <= depths[-2]:
                depths.pop()
            if depth > depths[-1]:
                depths.append(depth)
            yield " " * (column + LEVEL * (len(depths) - 1)) + line[len(margin) :].rstrip(_BLANKS)

    def _text(self, node: Node, column: int, rows: list[int]) -> Iterator[str]:
        """The lines move together, so that the text is the same once their common margin is taken off."""
        lines = [self._entry.lines[row] for row in rows]
        margin = commonprefix([margin_of(line) for line in lines if not _is_blank(line)])  # noqa: RUF071
        depth = width(margin, self._entry.tab_width)
        if depth < self._width(node.row, node.column if node.dash < 0 else node.dash):
            # A comment further out runs through the text, which so has no margin of its own.
            yield from lines
            return
        is_inside = depth > self._width(node.row, node.column)
        indent = column + LEVEL if is_inside and (node.key or not node.block) else column
        if node.block[-1:].isdigit():
            # `|2` gives the margin, and the rest of the indentation is text.
            margin, indent = margin[: node.column], column
        for line in lines:
            rest = line[len(margin) :] if line.startswith(margin) else ""
            yield " " * indent + rest if rest else ""


def _is_unknown(twin: Node | None) -> bool:
    return twin is not None and twin.spec is None


def _may_hold_prose(node: Node) -> bool:
    """Some line below it is neither a key nor an item."""
    return any(not (below.key or below.is_item or below.dash >= 0) for child in node.children for below in child.walk())


def _with_one_space(text: str, node: Node, twin: Node) -> str:
    """The line from its key on, with one space behind the colon."""
    start = read_line(text).value_start
    key, gap, rest = text[node.column : node.key_end], text[node.key_end : start], text[start:]
    if gap.strip(_BLANKS) != ":":
        return text[node.column :]
    # In `10:30` or `urn:x`, the colon may belong to the word.
    is_word = gap.endswith(":") and not twin.name and not rest.startswith(('"', "[", "{", "|"))
    has_value = bool(rest.strip()) and not rest[0].isspace()
    if has_value and is_word:
        return text[node.column :]
    return f"{key}: {rest}" if has_value else f"{key}:{rest}"
