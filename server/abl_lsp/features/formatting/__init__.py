"""The formatter. It changes whitespace only, and leaves alone each part that would not be read as it was before."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.document import Document, Skeleton
from abl_lsp.document.entry import Entry
from abl_lsp.document.refusal import Refusal
from abl_lsp.features.formatting.proof import READ_DIFFERENTLY, objections, obstacles
from abl_lsp.features.formatting.style import LEVEL, styled_lines
from abl_lsp.semantics.levels import margin_of
from abl_lsp.text import Edit, File, Span, Text, common_ends

# Each failed proof costs a reading of the file. Past so many, all of it is left alone.
_MOST_PROOFS = 4
_WHOLE_FILE = "the whole file, since formatting would change how it is read"
# The blanks ahead of each other character, and those at the end.
_GAP = re.compile(r"([ \t\n]*)(?:[^ \t\n]|\Z)")


class UnformattableError(Exception):
    """No part of the file is formatted. The message says why, in a sentence."""

    def __init__(self, reason: str, *, may_be_abl: bool) -> None:
        super().__init__(reason)
        # If not, the file is simply none of the formatter's business.
        self.may_be_abl = may_be_abl


class LeftAlone(NamedTuple):
    # Where the part starts.
    line: int
    reason: str


class Formatted(NamedTuple):
    file: File
    # What each of the file's lines becomes; None if it goes.
    lines: list[str | None]
    # The last line gets an ending.
    adds_newline: bool
    left_alone: list[LeftAlone]

    @property
    def is_changed(self) -> bool:
        return self.adds_newline or self.lines != self.file.text.lines

    @property
    def text(self) -> Text:
        old = self.file.text
        kept = (line + ending for line, ending in zip(self.lines, old.endings, strict=True) if line is not None)
        return Text("".join(kept) + (old.newline if self.adds_newline else ""))

    def left_alone_afterwards(self) -> list[LeftAlone]:
        """With the line numbers of the new text."""
        gone = [number for number, line in enumerate(self.lines) if line is None]
        return [part._replace(line=part.line - bisect_left(gone, part.line)) for part in self.left_alone]

    def edits(self) -> Iterator[Edit]:
        """Only the blanks that differ, so that the cursor and other marks stay on their text."""
        old = self.file.text.lines
        for number, (before, after) in enumerate(zip(old, self.lines, strict=True)):
            if after is None:
                yield Edit(self.file, Span(number, 0, number + 1, 0), "")
                continue
            ending = "\n" if self.adds_newline and number == len(old) - 1 else ""
            for start, end, blanks in _changed_blanks(before, after + ending):
                yield Edit(self.file, Span(number, start, number, end), blanks)


def format_file(file: File, selected: range | None = None, refusal: Refusal | None = None) -> Formatted:
    """Formats the selected lines, or all. A line cannot move alone, so those that must move with it are included."""
    document = Skeleton(file.path, file.text, refusal)
    if document.is_yaml or _opens_as_yaml(document):
        raise UnformattableError("Agents in YAML are left alone.", may_be_abl=False)
    if document.refusal:
        raise UnformattableError(document.refusal.message, may_be_abl=document.refusal.may_hide_abl)
    wanted = styled_lines(document, ())
    selected = range(len(wanted)) if selected is None else _widened(document, wanted, selected)
    formatted = _within(document, wanted, selected, [])
    changed = {entry for entry in document.entries if _is_changed(entry, formatted.lines)}
    kept = _Kept(document, changed)
    blamed = obstacles(document, changed)
    for _ in range(_MOST_PROOFS):
        if blamed:
            kept.add(blamed)
            formatted = _within(document, styled_lines(document, kept.entries), selected, kept.parts())
        if not formatted.is_changed:
            return formatted
        text = formatted.text
        origins = [number for number, line in enumerate(formatted.lines) if line is not None]
        if len(text.lines) != len(origins) + formatted.adds_newline:
            # A lone CR has met an LF.
            break
        if not (blamed := objections(document, text, origins)):
            return formatted
    return Formatted(document, list(file.text.lines), False, [LeftAlone(0, _WHOLE_FILE)])


def _opens_as_yaml(document: Document) -> bool:
    """The platform goes by the case of the first key, and standard input has no name to go by."""
    first = next((node for entry in document.entries for node in entry.root.children), None)
    return first is not None and first.key.islower() and first.name.isupper()


def _is_changed(entry: Entry, lines: list[str | None]) -> bool:
    return tuple(lines[entry.line : entry.line + len(entry.lines)]) != entry.lines


def _within(document: Document, wanted: list[str | None], selected: range, left_alone: list[LeftAlone]) -> Formatted:
    old = document.text.lines
    lines = [*old[: selected.start], *wanted[selected.start : selected.stop], *old[selected.stop :]]
    if selected.stop < len(old):
        return Formatted(document, lines, False, left_alone)
    # What follows the last line ending is a line too, and cannot go.
    lines[-1] = last = lines[-1] or ""
    return Formatted(document, lines, bool(last.removeprefix("\ufeff")), left_alone)


def _widened(document: Document, wanted: list[str | None], selected: range) -> range:
    """With all of each entry whose indentation changes there, and all of its section if the entry itself moves."""
    old, start, stop = document.text.lines, selected.start, selected.stop
    moved = {number for number, line in enumerate(wanted) if line and margin_of(line) != margin_of(old[number])}
    sections = _Sections(document)
    for entry in {document.entry_at(number) for number in moved.intersection(selected)}:
        together = sections.of(entry) if entry.line in moved else [entry]
        start, stop = min(start, together[0].line), max(stop, together[-1].line + len(together[-1].lines))
    return range(start, stop)


class _Sections:
    def __init__(self, document: Document) -> None:
        self._lines: list[int] = []
        self._entries: list[list[Entry]] = []
        for entry in document.entries:
            if not entry.is_child:
                self._lines.append(entry.line)
                self._entries.append([])
            self._entries[-1].append(entry)

    def of(self, entry: Entry) -> list[Entry]:
        """The entries of its section, the header's first."""
        return self._entries[bisect_right(self._lines, entry.line) - 1]


class _Kept:
    """The entries that are left alone."""

    def __init__(self, document: Document, changed: set[Entry]) -> None:
        self._sections, self._changed = _Sections(document), changed
        self.entries: set[Entry] = set()
        self._reasons: dict[Entry, str] = {}
        self._levels: set[tuple[Entry, str]] = set()

    def add(self, blamed: dict[Entry, str]) -> None:
        disturbed = {
            self._sections.of(entry)[0] for entry in blamed if entry in self.entries or entry not in self._changed
        }
        for entry, reason in blamed.items():
            if entry in self._changed and entry not in self.entries:
                self._reasons[entry] = reason
        self.entries.update(blamed)
        for entry in sorted(blamed, key=lambda entry: entry.line):
            self._keep_those_level_with(entry)
        # An entry that stood still was read differently all the same, so its neighbours are the cause.
        for header in disturbed:
            self._reasons.setdefault(header, READ_DIFFERENTLY)
            self.entries.update(self._sections.of(header))

    def _keep_those_level_with(self, entry: Entry) -> None:
        """If they moved without it, one would end up inside another."""
        if not entry.is_child or (margin := margin_of(entry.lines[0])) == " " * LEVEL:
            return
        header, *others = self._sections.of(entry)
        if (header, margin) not in self._levels:
            self._levels.add((header, margin))
            level = {other for other in others if margin_of(other.lines[0]) == margin} - self.entries
            self.entries |= level
            if level and entry in self._reasons:
                self._reasons[entry] += " (the entries level with it stay too)"

    def parts(self) -> list[LeftAlone]:
        return sorted(LeftAlone(entry.line, reason) for entry, reason in self._reasons.items())


def _changed_blanks(before: str, after: str) -> Iterator[tuple[int, int, str]]:
    """The columns of each run of blanks that differs, and what replaces it. All else in the two lines is equal."""
    if before == after:
        return
    for old, new in zip(_GAP.finditer(before), _GAP.finditer(after), strict=False):
        if old[1] != new[1]:
            start, end = common_ends(old[1], new[1])
            yield old.start() + start, old.end(1) - end, new[1][start : len(new[1]) - end]
