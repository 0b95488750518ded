"""Slips in indentation: lines that are wrong where they stand, and right one level in or out.

A line with a symptom is moved to each level nearby, and so is each line that holds it. The move that leaves the
soundest tree is the slip. That is tried on a copy of the entries around it, and remembered by their text.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise, takewhile
from operator import itemgetter
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.entry import Entry, nodes_of
from abl_lsp.document.unit import digest
from abl_lsp.schema.keys import Key
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.levels import Level, depth_of, levels_at, margin_of, open_nodes
from abl_lsp.semantics.symptoms import Symptom, outline, symptoms
from abl_lsp.spelling import nearest
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.lines import read_line, width
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Text

# How many neighbouring entries are copied at once, and how many of their symptoms are followed up.
_MOST_ENTRIES = 12
_MOST_SYMPTOMS = 40
_MOST_TAKEN = 6
# A file with more troubled places than this has some other problem.
_MOST_PLACES = 50
# Each move costs a parse of the copy, so a long one gets fewer.
_MOST_LINES_TRIED = 10_000
_WIDEST_LEVEL = 4
# The lines that tell how a file is indented.
_SAMPLE = 100
# What makes a copy the same kind of document: the end of its name, and its header.
_SUFFIXES = {
    Owner.AGENT: ".agent.abl",
    Owner.PROFILE: ".behavior_profile.abl",
    Owner.TOOLS: ".tools.abl",
    Owner.TEST: ".abltest",
}
_HEADERS = {Owner.AGENT: "AGENT: _", Owner.PROFILE: "BEHAVIOR_PROFILE: _", Owner.TOOLS: "", Owner.TEST: "TEST: _"}


class Slip(NamedTuple):
    line: int
    # The new indentation of this line, and of each one below that moves with it.
    margins: tuple[str, ...]
    # In columns; negative to the left.
    shift: int
    # The key of the block that it belongs in, or of the list of that item. Empty at the top level.
    home: str
    is_in_item: bool
    # It is read the same in both places.
    is_harmless: bool = False
    # Nobody would write it so on purpose. Any other is a slip only if it causes a finding.
    is_evident: bool = False

    @property
    def lines(self) -> range:
        return range(self.line, self.line + len(self.margins))


def slips_in(document: Document) -> list[Slip]:
    """In the order of the text. No line is moved by two."""
    slips: list[Slip] = []
    if document.is_yaml:
        return slips
    for run in islice(_troubled_runs(document), _MOST_PLACES):
        last = document.entry_at(run[-1].line + len(run[-1].lines))
        first = document.entry_at(max(run[0].line - 1, 0))
        opening = [_HEADERS[first.cut.owner]] if first.line else []
        if first.is_child:
            opening.append(f"{first.section_name}:")
        lines = (*opening, *document.text.lines[first.line : last.line + len(last.lines)])
        step = _step(tuple(document.text.lines[:_SAMPLE]))
        for slip in _slips_among(lines, first.cut.owner, step):
            line = slip.line - len(opening) + first.line
            if slip.line >= len(opening) and (not slips or line >= slips[-1].lines.stop):
                slips.append(slip._replace(line=line))
    return slips


def mended(text: Text, slips: list[Slip]) -> Text:
    lines = list(text.lines)
    for slip in slips:
        for line, margin in zip(slip.lines, slip.margins, strict=True):
            lines[line] = margin + text.lines[line].removeprefix(margin_of(text.lines[line]))
    return Text.of_lines(lines, text.endings)


@digest
def _troubled(entry: Entry) -> list[Entry]:
    return [entry] if symptoms(entry) else []


def _troubled_runs(document: Document) -> Iterator[list[Entry]]:
    """Entries with symptoms, with those that follow each other together."""
    run: list[Entry] = []
    for entry in (entry for unit in document.units for entry in _troubled(unit)):
        if run and (entry.line > run[-1].line + len(run[-1].lines) or len(run) == _MOST_ENTRIES):
            yield run
            run = []
        run.append(entry)
    if run:
        yield run


class _Health(NamedTuple):
    """The symptoms and outlines of a copy's entries together, by line."""

    symptoms: dict[int, Symptom]
    rows: dict[int, Key]
    blemishes: int
    # Lines that are not one step deeper than their holder.
    uneven: int

    @property
    def ailments(self) -> tuple[int, ...]:
        """The gravest first, and the less the better."""
        return -len(self.rows), len(self.symptoms), self.blemishes, self.uneven


def _health(copy: Document, step: str) -> _Health:
    found, rows, blemishes, uneven = {}, {}, 0, 0
    for entry in copy.entries:
        own = outline(entry)
        found.update({entry.line + row: symptom for row, symptom in symptoms(entry).items()})
        rows.update({entry.line + row: spec for row, spec in own.rows.items()})
        blemishes += own.blemishes
        uneven += own.unaligned + own.steps.total() - own.steps[width(step, entry.tab_width)]
    return _Health(found, rows, blemishes, uneven)


@lru_cache(maxsize=256)
def _slips_among(lines: tuple[str, ...], owner: Owner, step: str) -> list[Slip]:
    copy = Document(f"copy{_SUFFIXES[owner]}", Text("\n".join(lines)))
    slips: list[Slip] = []
    before = _health(copy, step)
    budget = _MOST_LINES_TRIED // len(lines)
    for line in sorted(before.symptoms)[:_MOST_SYMPTOMS]:
        if before.symptoms.get(line) in (None, Symptom.REPEATED):
            continue
        suspects = (suspect for suspect in _suspects(copy, line) if not slips or suspect >= slips[-1].lines.stop)
        cures = []
        for move in islice((move for suspect in suspects for move in _moves(copy, suspect, step)), budget):
            budget -= 1
            with copy.trying(mended(copy.text, [move])):
                after = _health(copy, step)
            if _cures(copy, line, move, before, after):
                cost = (*after.ailments, move.line != line, len(move.margins))
                cures.append((cost, move, after))
        if cures:
            _, move, after = min(cures, key=itemgetter(0))
            is_evident = _is_evident(copy, line, move, before, after)
            slips.append(move._replace(is_evident=is_evident, is_harmless=after.rows == before.rows))
            copy.update(mended(copy.text, [move]))
            before = after
    return slips


@lru_cache(maxsize=8)
def _step(lines: tuple[str, ...]) -> str:
    """What a file indents a block by, as a rule. One step of four spaces may be the slip itself."""
    steps = Counter({"  ": 1})
    for outer, inner in pairwise(text for text in lines if not read_line(text).is_empty):
        if margin_of(inner).startswith(margin_of(outer)) and not read_line(outer).has_dash:
            steps[margin_of(inner).removeprefix(margin_of(outer))] += 1
    return max(("\t", "  ", "    "), key=steps.__getitem__)


def _suspects(copy: Document, line: int) -> list[int]:
    """A line with a symptom, the lines that are open above it, and the first in each of those."""
    nodes = open_nodes(copy, line)
    firsts = (node.children[0] for node in nodes if node.children and node.children[0].line < line)
    return list(dict.fromkeys([line, *(node.line for node in (*nodes[:-1], *firsts))]))


def _moves(copy: Document, line: int, step: str) -> Iterator[Slip]:
    """To each neighbouring level where the line fits: alone, with what is below it, and with what follows it too."""
    lines, tab_width = copy.text.lines, copy.entries[0].tab_width
    text, levels = lines[line], levels_at(copy, line, step)
    old, depth = margin_of(text), depth_of(text, tab_width)
    if old.strip(" \t"):
        return
    for level in levels:
        shift = level.depth - depth
        is_next = not any(min(depth, level.depth) < other.depth < max(depth, level.depth) for other in levels)
        if not (0 < abs(shift) <= _WIDEST_LEVEL and is_next and level.fit(text)):
            continue
        below = _end(copy, line, depth + 1)
        # A line that stands too far out has taken in those that were its siblings.
        taken = (later for later in range(line + 1, below) if depth_of(lines[later], tab_width) == level.depth)
        for end in dict.fromkeys((line + 1, below, _end(copy, line, depth), *islice(taken, _MOST_TAKEN))):
            margins = tuple(_shifted(each, old, level.margin) for each in lines[line:end])
            yield Slip(line, margins, shift, _home(level), level.holder.is_item)


def _end(copy: Document, line: int, depth: int) -> int:
    """The line after the last of those that follow this one at this depth or more. The top level ends any run."""
    lines, tab_width = copy.text.lines, copy.entries[0].tab_width
    filled = (number for number in range(line + 1, len(lines)) if not read_line(lines[number]).is_empty)
    return max(takewhile(lambda number: depth_of(lines[number], tab_width) >= max(depth, 1), filled), default=line) + 1


def _shifted(text: str, old: str, new: str) -> str:
    margin = margin_of(text)
    return new + margin.removeprefix(old) if margin.startswith(old) and text.strip() else margin


def _home(level: Level) -> str:
    named = level.holder
    while named.is_item and named.parent:
        named = named.parent
    return named.key or named.name or named.source.text.partition("(")[0]


def _cures(copy: Document, line: int, slip: Slip, before: _Health, after: _Health) -> bool:
    """The symptom on a line is gone, nothing that was sound has suffered, and it is no accident."""
    was_sound = before.rows.keys() - before.symptoms.keys()
    if line in after.symptoms or not was_sound.isdisjoint(after.symptoms):
        return False
    moved = _node_on(copy, slip.line)
    if moved is not None and moved.block and not moved.source.text and slip.line < line and slip.shift < 0:
        # It gets its text back.
        return True
    if line not in after.rows or not before.rows.keys() <= after.rows.keys():
        return False
    text = copy.text.lines[line]
    shape = read_line(text)
    if after.rows[line].name or shape.has_dash or abs(slip.shift) == 1 or before.symptoms[line] is Symptom.SWALLOWED:
        return True
    # Any unknown key could be a name of the author's somewhere, so that takes more evidence.
    if after.blemishes != before.blemishes:
        return after.blemishes < before.blemishes
    if len(before.symptoms) - len(after.symptoms) > 1 or len(after.rows) - len(before.rows) > 1:
        return True
    if key := text[shape.start : shape.key_end]:
        return slip.shift > 0 and _is_unlike_its_siblings(copy, line, key)
    return not text[shape.start : shape.value_end].isidentifier()


def _is_evident(copy: Document, line: int, slip: Slip, before: _Health, after: _Health) -> bool:
    if abs(slip.shift) == 1 or before.symptoms[line] is Symptom.SWALLOWED:
        return True
    node, row = _node_on(copy, line), after.rows.get(line)
    if before.symptoms[line] is not Symptom.CAPTURED or not (row and row.name and slip.home and node and node.value):
        return False
    # A field or tool may be called `type`. It is none if it leaves the one above empty, takes its keys, or follows
    # a signature.
    follows_a_signature = node.tag is Tag.TOOL and any(above.signature for above in open_nodes(copy, line))
    return after.blemishes < before.blemishes or bool(node.children) or follows_a_signature


def _node_on(copy: Document, line: int) -> Node | None:
    return next((node for node in nodes_of(copy.entry_at(line)) if node.line == line), None)


def _is_unlike_its_siblings(copy: Document, line: int, key: str) -> bool:
    """It is in lower case in a block whose keys are all capitals, and resembles none of them."""
    node = _node_on(copy, line)
    holder = node and node.parent and node.parent.spec
    names = [row.name for row in holder.keys if not row.hidden] if holder else []
    return key.islower() and bool(names) and all(map(str.isupper, names)) and not nearest(key, names)
