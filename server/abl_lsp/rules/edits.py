"""Edits on nodes, for fixes. They keep comments and follow the indentation that is there.

Text given to these functions is written from column 0, with a tab for each level and LF between lines.
"""

from __future__ import annotations

import re
from itertools import takewhile

from abl_lsp.document.unit import Section, Unit
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Edit, File, Span


def replace(place: Place, text: str) -> Edit:
    return Edit(place.file, place.span, text)


def block(head: str, body: str) -> str:
    """`body`, one level below `head`."""
    return head + "".join(f"\n\t{line}" for line in body.split("\n"))


def indentation(node: Node) -> str:
    """What a sibling on a line of its own would be indented by."""
    column = node.dash if node.is_item and node.dash >= 0 else node.column
    return re.sub(r"[^\t]", " ", node.chunk.lines[node.row][:column].lstrip("\ufeff"))


def child_indentation(node: Node, children: list[Node] | None = None) -> str:
    if first := next((child for child in children or node.children if not child.inline), None):
        return indentation(first)
    return indentation(node) + ("  " if node.is_item else _level(node.chunk.file))


def _level(file: File) -> str:
    indented = next((line for line in file.text.lines if line[:1] in (" ", "\t") and line.strip()), " ")
    return "\t" if indented[0] == "\t" else "  "


def indent(text: str, by: str, file: File) -> str:
    level = _level(file)
    lines = (re.sub(r"^[ \t]+", lambda lead: lead[0].replace("\t", level), line) for line in text.split("\n"))
    return "\n".join(by + line if line else "" for line in lines)


def insert_below(file: File, line: int, text: str, by: str) -> Edit:
    end = len(file.text.lines[line])
    return Edit(file, Span(line, end, line, end), "\n" + indent(text, by, file))


def insert_after(node: Node, text: str) -> Edit:
    """A sibling, below the node and all that it holds."""
    return insert_below(node.chunk.file, node.end_line, text, indentation(node))


def prepend_child(node: Node, text: str) -> Edit:
    """For a key; the first line of an item is taken."""
    return insert_below(node.chunk.file, node.line, text, child_indentation(node))


def append_child(node: Node, text: str) -> Edit:
    return insert_below(node.chunk.file, node.end_line, text, child_indentation(node))


def append_to_section(section: Section, text: str) -> Edit:
    by = child_indentation(section.head, section.children)
    return insert_below(section.head.chunk.file, section.end_line, text, by)


def add_section(unit: Unit, text: str, *before: str) -> Edit:
    """A new top-level section: ahead of the first of these sections, or else at the end of the unit."""
    sections = unit.all_sections()
    position = next((at for at, section in enumerate(sections) if at and section.head.name in before), len(sections))
    line = sections[position - 1].end_line if sections else unit.entries[0].line
    return insert_below(unit.file, line, "\n" + text, "")


def add_to_section(unit: Unit, name: str, text: str, *before: str) -> Edit:
    """At the end of this section, which is added if need be."""
    section = unit.section(name)
    return append_to_section(section, text) if section else add_section(unit, block(f"{name}:", text), *before)


def append_element(node: Node, text: str) -> list[Edit]:
    """Add an item (`- a`) or a pair (`a: b`) to a block or an inline collection."""
    if not node.expanded:
        return [append_child(node, text)]
    source = node.source
    if "\n" not in text and (node.children or source.text.startswith("[") == text.startswith("- ")):
        end = node.children[-1].place if node.children else source.place_of(0, 1)
        at_end = end._replace(row=end.end_row, column=end.end_column)
        return [replace(at_end, (", " if node.children else "") + text.removeprefix("- "))]
    if node.inline or node.is_multiline:
        return []
    elements = [lines_of(child) for child in node.children]
    return [clear_value(node), prepend_child(node, "\n".join([*elements, text]))]


def set_value(node: Node, text: str) -> Edit:
    """Replace the whole value, quotes included."""
    return replace(node.source.place, text if node.source.text else f" {text}")


def clear_value(node: Node) -> Edit:
    return replace(node.source.place._replace(row=node.row, column=node.key_end), ":")


def set_child(node: Node, key: str, value: str) -> Edit:
    """Give a node the child `key: value`, or that value to the child that it has."""
    child = node.child(key)
    return set_value(child, value) if child else append_child(node, f"{key}: {value}")


def comments_in(node: Node) -> dict[int, str]:
    """The comments on a node's lines, by row. Block text has none."""
    text_rows = {row for inner in node.walk() if inner.block for row in range(inner.row + 1, inner.end_row + 1)}
    found = {}
    for row in range(node.row, node.end_row + 1):
        text = node.chunk.lines[row]
        if row not in text_rows and (column := read_line(text).comment) >= 0:
            found[row] = text[column:].rstrip()
    return found


def remove(node: Node, *, keep_comments: bool = True) -> list[Edit]:
    """Delete a node and all below it. Its comments stay, on lines of their own."""
    file, parent = node.chunk.file, node.parent
    if node.inline:
        return [_remove_element(node)]
    edits = []
    if node.dash >= 0 and not node.is_item and parent is not None:
        heir = next((other for other in parent.children if other.row > node.end_row and other.dash < 0), None)
        if heir is not None and parent.is_item:
            lead = node.chunk.lines[node.row][: node.column]
            edits.append(Edit(file, Span(heir.line, 0, heir.line, heir.column), lead))
    kept = "".join(f"{indentation(node)}{comment}\n" for comment in comments_in(node).values()) if keep_comments else ""
    if node.end_line + 1 < len(file.text.lines):
        return [Edit(file, Span(node.line, 0, node.end_line + 1, 0), kept), *edits]
    above = max(node.line - 1, 0)
    span = Span(above, len(file.text.lines[above]) if node.line else 0, *node.place.span.end)
    return [Edit(file, span, ("\n" + kept).rstrip("\n"))]


def comments_above(node: Node) -> list[str]:
    """The comment lines that stand directly above a node and level with it, which are about it."""
    if node.inline or (node.dash >= 0 and not node.is_item):
        return []
    lines, margin = node.chunk.file.text.lines, indentation(node)
    above = takewhile(lambda line: lines[line].startswith((f"{margin}#", f"{margin}//")), range(node.line - 1, -1, -1))
    return [lines[line].strip() for line in above][::-1]


def take(node: Node) -> list[Edit]:
    """Delete a node that goes elsewhere, with the comments in it and above it. `with_comments` carries them along."""
    removal, *others = remove(node, keep_comments=False)
    if above := len(comments_above(node)):
        line = removal.span.line - above
        # A removal at the end of the file starts at the end of the line above.
        column = len(removal.file.text.lines[line]) if removal.span.line < node.line and line >= 0 else 0
        removal = removal._replace(span=Span(max(line, 0), column, *removal.span.end))
    return [removal, *others]


def with_comments(node: Node, text: str) -> str:
    """A node's new text, below the comments that stand above the node."""
    return "\n".join([*comments_above(node), text])


def _remove_element(node: Node) -> Edit:
    siblings = node.parent.children if node.parent else [node]
    at, place = siblings.index(node), node.place
    if at + 1 < len(siblings) and siblings[at + 1].row == node.row:
        place = place._replace(end_row=node.row, end_column=siblings[at + 1].column)
    elif at and siblings[at - 1].place.end_row == node.row:
        place = place._replace(column=siblings[at - 1].place.end_column)
    elif node.chunk.lines[place.end_row][place.end_column :].startswith(","):
        place = place._replace(end_column=place.end_column + 1)
    return replace(place, "")


def remove_with_emptied_parents(node: Node, up_to: Node) -> list[Edit]:
    """Also delete the keys above it, short of `up_to`, that would be left with nothing."""
    while node.parent is not None and node.parent is not up_to and len(node.parent.children) == 1:
        node = node.parent
    return remove(node)


def lines_of(node: Node) -> str:
    """A node's text moved to column 0, ready to be inserted elsewhere."""
    first = node.dash if node.is_item and node.dash >= 0 else node.column
    head, *rest = node.chunk.lines[node.row : node.end_row + 1]
    if node.inline:
        return f"- {_text_of(node.place)}" if node.is_item else _text_of(node.place)
    margin = len(indentation(node))
    return "\n".join([head[first:], *(line[min(margin, len(line) - len(line.lstrip())) :] for line in rest)])


def _text_of(place: Place) -> str:
    lines = list(place.chunk.lines[place.row : place.end_row + 1])
    lines[-1] = lines[-1][: place.end_column]
    lines[0] = lines[0][place.column :]
    return "\n".join(lines)
