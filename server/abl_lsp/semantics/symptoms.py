"""What a slip in indentation leaves in an entry's tree. None of it proves one: semantics/indentation.py decides."""

from __future__ import annotations

from collections import Counter
from enum import Enum, auto
from typing import NamedTuple

from abl_lsp.document.entry import Entry, nodes_of, per_entry
from abl_lsp.schema.keys import Key
from abl_lsp.schema.values import Form
from abl_lsp.semantics.levels import depth_of, own_depth
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.tree import Node

_DASH = len("- ")


class Symptom(Enum):
    # The schema has no row for it, or it stands at the margin in the middle of an entry.
    STRANGER = auto()
    # It is a space away from the lines beside it.
    RAGGED = auto()
    # It looks like a line of its own, and is read as a part of the value above.
    SWALLOWED = auto()
    # It looks like a key, and is read as a name of the author's.
    CAPTURED = auto()
    # It stands beside an empty block that has such a key.
    LEFT_OUT = auto()
    # This one only tells against a move. A repeat has a finding of its own.
    REPEATED = auto()


@per_entry
def symptoms(entry: Entry) -> dict[int, Symptom]:
    """By row."""
    found: dict[int, Symptom] = {}
    pending = [entry.root]
    for parent in pending:
        seen, columns, previous = set[Key](), dict[bool, int](), None
        for node in parent.children:
            spec = node.spec
            if node.inline:
                continue
            if spec is None:
                if symptom := _as_a_stranger(node, parent):
                    found[node.row] = symptom
                continue
            column = node.dash if node.dash >= 0 and node.row > parent.row else node.column
            if abs(columns.setdefault(node.is_item, column) - column) == 1 and not _has_wide_dash(parent):
                found[node.row] = Symptom.RAGGED
            elif not spec.name:
                if symptom := _as_the_authors(node, spec, parent, is_first=previous is None):
                    found[node.row] = symptom
            elif spec in seen and not spec.repeats:
                found[node.row] = Symptom.REPEATED
            elif previous and previous.spec and _is_empty(previous) and previous.spec.spells(node.key):
                found[node.row] = Symptom.LEFT_OUT
            seen.add(spec)
            previous = node
            if node.children:
                pending.append(node)
            if node.end_row > node.row and node.source.text and (row := _swallowed_row(node)):
                found[row] = Symptom.SWALLOWED
    return found


def _as_a_stranger(node: Node, parent: Node) -> Symptom | None:
    """None for a lone word, which is a key that is still being typed."""
    if not node.key and node.source.text.isidentifier():
        return None
    is_below_a_pair = parent.key and not parent.name and parent.source.text and parent.spec and not parent.spec.is_block
    return Symptom.SWALLOWED if is_below_a_pair else Symptom.STRANGER


def _as_the_authors(node: Node, spec: Key, parent: Node, *, is_first: bool) -> Symptom | None:
    """Of an item, a line with no key, or a key that the author names."""
    if node.is_item:
        return Symptom.SWALLOWED if parent.is_item and (parent.source.text or not is_first) else None
    if not node.key:
        return Symptom.STRANGER if node.column == 0 and not is_first else None
    if parent.source.text and not parent.is_item:
        return Symptom.SWALLOWED
    takes_no_value = node.source.text and not node.expanded and spec.value is None and spec.unknown is not None
    return Symptom.CAPTURED if node.key.isupper() or takes_no_value or spec.spells(node.key) else None


def _is_empty(node: Node) -> bool:
    spec = node.spec
    return not (node.source.text or node.children or spec is None or spec.split or spec.bare) and spec.is_block


def _has_wide_dash(item: Node) -> bool:
    """Its first key stands apart because of the spaces behind the dash, which is no matter of indentation."""
    head = item.children[0]
    return head.row == item.row and head.dash >= 0 and head.column - head.dash > _DASH


def _swallowed_row(node: Node) -> int:
    """The first of a value's later rows that is only one space deeper than the value's own line, or 0."""
    lines, too_shallow = node.chunk.lines, own_depth(node) + 1
    for row in range(node.row + 1, node.source.place.end_row + 1):
        if depth_of(lines[row], node.chunk.tab_width) == too_shallow:
            line = read_line(lines[row])
            if line.key_end > line.start or line.has_dash or (node.parts and not line.is_empty):
                return row
    return 0


class Outline(NamedTuple):
    """What tells two readings of an entry apart where their symptoms do not."""

    # The row of the innermost node on each line that is understood.
    rows: dict[int, Key]
    # What is valid and unlikely: empty blocks, missing or hidden keys, and siblings that are not level.
    blemishes: int
    # How many lines are how much deeper than the key that holds them.
    steps: Counter[int]
    # How many do not stand below the first word of their item.
    unaligned: int


@per_entry
def outline(entry: Entry) -> Outline:
    rows, blemishes, steps, unaligned = {}, 0, Counter[int](), 0
    for node in nodes_of(entry):
        spec, parent = node.spec, node.parent
        if spec is None or parent is None or node.inline:
            continue
        depth = own_depth(node)
        if node.key or node.is_item or node.parts or spec.value is None or spec.value.form is not Form.PHRASE:
            rows[node.row] = spec
        blemishes += _is_empty(node) + spec.hidden + sum(not node.child(key.name) for key in spec.required_keys)
        blemishes += depth != own_depth(parent.children[0])
        if node.block and node.source.text:
            steps[depth_of(entry.lines[node.source.row], entry.tab_width) - depth] += 1
        if parent.is_item:
            unaligned += depth != own_depth(parent) + _DASH
        elif parent is not entry.root or entry.is_child:
            steps[depth - own_depth(parent)] += 1
    return Outline(rows, blemishes, steps, unaligned)
