"""A document: text, cut into entries that are parsed only when their own lines change."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Container, Hashable, Iterator
from contextlib import contextmanager
from itertools import compress, count, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from abl_lsp.crashes import Crash
from abl_lsp.document.binding import bind_entry
from abl_lsp.document.entry import Entry
from abl_lsp.document.refusal import Refusal, Screening
from abl_lsp.document.unit import Unit
from abl_lsp.schema.documents import AGENT_HEADERS, HEADERS
from abl_lsp.syntax.layout import Cut, Owner, cut_into_entries
from abl_lsp.syntax.lines import tab_width
from abl_lsp.text import File, Text, common_ends

_LINE = attrgetter("line")
# YAML writes an agent's in lower case.
_HEADER_KEYS = tuple(f"{name}:" for name in (*HEADERS, *map(str.lower, AGENT_HEADERS)))


class Name(NamedTuple):
    """What a unit declares. The name is empty if it has none."""

    owner: Owner
    name: str


class Document(File):
    """A file's text with its entries and units. `update` keeps each entry whose lines are as they were."""

    # It came from the cache, unparsed.
    is_recalled = False

    def __init__(self, path: str, text: Text, refusal: Refusal | None = None) -> None:
        super().__init__(path, text)
        self.is_yaml = path.lower().endswith(".yaml")
        self.entries: list[Entry] = []
        self.units: list[Unit] = []
        self.refusal: Refusal | None = None
        self.crash: Crash | None = None
        self._lines: list[str] = []
        self._screening = Screening()
        self._tab_width = 0
        # One flag for each entry, so that finding the units does not touch them all.
        self._starts_unit: list[bool] = []
        # The entries that a trial has to put back.
        self._kept: set[Entry] = set()
        self.update(text, refusal)

    def update(self, text: Text, refusal: Refusal | None = None) -> None:
        before, self.text = self.text.lines, text
        start, kept = ends = common_ends(before, text.lines)
        gone, come = before[start : len(before) - kept], text.lines[start : len(text.lines) - kept]
        self._screening = self._screening.after_edit(text.lines, gone, come)
        self.refusal = refusal or self._screening.refusal
        self.crash = None
        try:
            if self.refusal:
                self._read(_headers_only(text.lines))
            else:
                self._read(text.lines, ends if before is self._lines else None)
        except Exception as error:
            # One file must not stop the project from being read.
            self.crash = Crash("document.update", error)
            self.refusal = Refusal("unreadable-file", "An internal error of abl-lsp kept this file from being read.")
            self.entries, self.units = [], []
            self._read([""])

    @contextmanager
    def trying(self, text: Text) -> Iterator[None]:
        """Hold another text for a while. The very same entries come back, so earlier findings and fixes stay valid."""
        entries, lines, state = self.entries, list(map(_LINE, self.entries)), dict(vars(self))
        self._starts_unit, self._kept = list(self._starts_unit), set(entries)
        try:
            self.update(text)
            yield
        finally:
            tried = set(self.entries) - self._kept
            vars(self).update(state)
            for entry, line in zip(entries, lines, strict=True):
                entry.line = line
            self._regroup()
            for entry in tried:
                entry.release()

    def _read(self, lines: list[str], ends: tuple[int, int] | None = None) -> None:
        """`ends` is what `common_ends` says of the lines that were last read and these, if that is known."""
        width = tab_width(lines)
        old = self.entries if width == self._tab_width else []
        first, cuts, resume = self._cut_anew(old, lines, width, ends or common_ends(self._lines, lines))
        moved_by = len(lines) - len(self._lines)
        if moved_by:
            for entry in old[resume:]:
                entry.line += moved_by
        end = old[resume].line if resume < len(old) else len(lines)
        self._lines, self._tab_width = lines, width
        fresh = self._entries_for(cuts, end, old[first:resume])
        self.entries = old[:first] + fresh + old[resume:]
        self._starts_unit[first : resume if old else None] = [cut.starts_unit for cut in cuts]
        self._regroup()
        for entry in set(old[first:resume]).difference(fresh, self._kept):
            entry.release()

    def _cut_anew(
        self, old: list[Entry], lines: list[str], width: int, ends: tuple[int, int]
    ) -> tuple[int, list[Cut], int]:
        """The cuts around the changed lines, and the range of old entries that they replace."""
        same_start, same_end = ends
        # Two entries back, since a cut looks as far as the next entry's first line.
        first = bisect_right(old, same_start, key=_LINE) - 3
        # Whether a file that opens with TOOLS is a library depends on all of it.
        if first < 1 or old[1].section_name == "TOOLS":
            first = 0
        cuts = [old[first].cut._replace(line=old[first].line)] if first else []
        moved_by = len(lines) - len(self._lines)
        for cut in cut_into_entries(lines, self.path, width, cuts[0] if cuts else None):
            if cut.line >= len(lines) - same_end and len(cuts) > 1:
                # The rest is as it was, once a cut in the unchanged lines is.
                resume = bisect_right(old, cut.line - moved_by, key=_LINE) - 1
                if resume > 0 and old[resume].cut._replace(line=old[resume].line + moved_by) == cut:
                    return first, cuts, resume
            cuts.append(cut)
        return first, cuts, len(old)

    def _entries_for(self, cuts: list[Cut], end: int, replaced: list[Entry]) -> list[Entry]:
        # Equal entries are kept apart, since each knows its line.
        reusable: dict[Hashable, list[Entry]] = {}
        for entry in reversed(replaced):
            reusable.setdefault((entry.cut, entry.lines), []).append(entry)
        entries = []
        for cut, stop in zip(cuts, [*(cut.line for cut in cuts[1:]), end], strict=True):
            lines = tuple(self._lines[cut.line : stop])
            if reusable and (twins := reusable.get((cut._replace(line=0), lines))):
                entry = twins.pop()
            else:
                entry = Entry(self, lines, self._tab_width, cut)
                self._bind(entry)
            entry.line = cut.line
            entries.append(entry)
        return entries

    def _bind(self, entry: Entry) -> None:
        bind_entry(entry)

    def _regroup(self) -> None:
        is_opaque = self.is_yaml or self.refusal is not None
        may_hide_abl = self.refusal is not None and self.refusal.may_hide_abl
        starts = list(compress(count(), self._starts_unit))
        old, self.units = self.units, []
        for index, (start, stop) in enumerate(pairwise([*starts, len(self.entries)])):
            nature = self.entries[start].cut.owner, is_opaque, may_hide_abl
            unit = old[index] if index < len(old) else None
            if unit is None or (unit.owner, unit.is_opaque, unit.may_hide_abl) != nature:
                unit = Unit(self, index, *nature)
            unit.replace_entries(self.entries[start:stop])
            self.units.append(unit)

    @property
    def outline(self) -> list[Name]:
        """For each unit. Unlike the units, a document from the cache knows this without being parsed."""
        return [Name(unit.owner, unit.name) for unit in self.units]

    def recall(self, table: Any) -> list[Any] | None:
        """What each unit exports to a table of the index, if the cache knows that."""
        return None

    @property
    def blank_tables(self) -> Container[str]:
        """The names of the tables to which the cache knows that it exports nothing."""
        return ()

    def entry_at(self, line: int) -> Entry:
        return self.entries[bisect_right(self.entries, line, key=_LINE) - 1]

    def unit_at(self, line: int) -> Unit:
        return self.units[bisect_right(self.units, line, key=lambda unit: unit.entries[0].line) - 1]


class Skeleton(Document):
    """A document whose values stay raw, which saves most of the parsing. Only layout rules may run on it.

    A phrase that runs over several lines is still read, since those may be lines of their own that have slipped.
    """

    def _bind(self, entry: Entry) -> None:
        bind_entry(entry, reads_values=False)


def _headers_only(lines: list[str]) -> list[str]:
    """A refused file still names its agents, or every route to them would be reported."""
    return [line if len(line) < 200 and line.lstrip("\ufeff").startswith(_HEADER_KEYS) else "" for line in lines[:2000]]
