"""What a run of `check` found, for the formats to print."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from abl_lsp.cli.selection import shown
from abl_lsp.cli.terminal import count
from abl_lsp.crashes import Crash
from abl_lsp.index.project import Member
from abl_lsp.rules.findings import INFO, Finding, Severity
from abl_lsp.syntax.source import Place


class Region(NamedTuple):
    """A place as reports give it: from 1, in code points, and with an exclusive end."""

    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def of(cls, place: Place) -> Region:
        return cls(*(coordinate + 1 for coordinate in place.span))


class Outcome:
    def __init__(self, names: dict[Member, str]) -> None:
        self.names = names
        self.findings: list[tuple[Member, Finding]] = []
        self.fixed = 0
        self.crashes: list[Crash] = []
        self._by_file = {member.document.path: name for member, name in names.items()}

    def add_file(self, member: Member, name: str, findings: list[Finding]) -> None:
        """One that was not among the names."""
        self.names = {**self.names, member: name}
        self._by_file[member.document.path] = name
        self.findings += [(member, finding) for finding in findings]

    def name_of(self, place: Place) -> str:
        """Of its file, as reached from the path that was given."""
        return self._by_file.get(place.file.path) or shown(place.file.path)

    def tally(self) -> str:
        totals = Counter(finding.severity for _, finding in self.findings)
        found = [count(totals[level], "note" if level == INFO else level) for level in Severity if totals[level]]
        return f"{', '.join(found) or 'No findings'} in {count(len(self.names), 'file')}."

    def summary(self) -> str:
        """The tally, and what `--fix` did."""
        return f"{self.tally()} Applied {count(self.fixed, 'fix')}." if self.fixed else self.tally()
