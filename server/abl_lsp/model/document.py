"""A document: text, cut into entries that are parsed only when their own lines change."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable

from abl_lsp.model.binding import bind_entry
from abl_lsp.model.entry import Entry
from abl_lsp.model.refusal import Refusal, refusal_of
from abl_lsp.model.unit import Unit
from abl_lsp.syntax.layout import Owner, cut_into_entries
from abl_lsp.syntax.lines import tab_width
from abl_lsp.text import File, Text

_HEADERS = ("AGENT:", "SUPERVISOR:", "BEHAVIOR_PROFILE:", "agent:", "supervisor:")


class Document(File):
    def __init__(self, path: str, text: Text, refusal: Refusal | None = None) -> None:
        super().__init__(path, text)
        self.is_yaml = path.endswith(".yaml")
        self.entries: list[Entry] = []
        self.units: list[Unit] = []
        self.refusal: Refusal | None = None
        self._cache: dict[Hashable, list[Entry]] = {}
        self.update(text, refusal)

    def update(self, text: Text, refusal: Refusal | None = None) -> None:
        self.text = text
        self.refusal = refusal or refusal_of(text.lines)
        lines = _headers_only(text.lines) if self.refusal else text.lines
        width = tab_width(lines)
        cuts = cut_into_entries(lines, self.path, width)
        old, self._cache, self.entries = self._cache, {}, []
        groups: list[tuple[Owner, list[Entry]]] = []
        ends = [cut.line for cut in cuts[1:]]
        for (start, owner, section, is_child, starts_unit), end in zip(cuts, [*ends, len(lines)], strict=True):
            own_lines = tuple(lines[start:end])
            key = (owner, section, is_child, width, own_lines)
            # Equal entries are kept apart, since each knows its line.
            if twins := old.get(key):
                entry = twins.pop(0)
            else:
                entry = Entry(self, own_lines, width, owner, section, is_child)
                bind_entry(entry)
            entry.line = start
            self._cache.setdefault(key, []).append(entry)
            self.entries.append(entry)
            if starts_unit:
                groups.append((owner, []))
            groups[-1][1].append(entry)
        self._regroup(groups)

    def _regroup(self, groups: list[tuple[Owner, list[Entry]]]) -> None:
        is_opaque = self.is_yaml or self.refusal is not None
        old, self.units = self.units, []
        for index, (owner, entries) in enumerate(groups):
            reusable = index < len(old) and (old[index].owner, old[index].is_opaque) == (owner, is_opaque)
            unit = old[index] if reusable else Unit(self, owner, is_opaque)
            unit.replace_entries(entries)
            self.units.append(unit)

    def entry_at(self, line: int) -> Entry:
        return self.entries[bisect_right(self.entries, line, key=lambda entry: entry.line) - 1]

    def unit_at(self, line: int) -> Unit:
        return self.units[bisect_right(self.units, line, key=lambda unit: unit.entries[0].line) - 1]


def _headers_only(lines: list[str]) -> list[str]:
    """A refused file still names its agents, or every route to them would be reported."""
    return [line if len(line) < 200 and line.lstrip("\ufeff").startswith(_HEADERS) else "" for line in lines[:2000]]
