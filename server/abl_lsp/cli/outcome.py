"""What a run of `check` found, for the formats to print."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from abl_lsp.cli.finder import shown
from abl_lsp.cli.terminal import count
from abl_lsp.crashes import Crash
from abl_lsp.index.project import Member
from abl_lsp.rules.findings import INFO, Finding, Severity
from abl_lsp.syntax.source import Place
from abl_lsp.text import Edit
from abl_lsp.workspace.workspace import Workspace


class Region(NamedTuple):
    """A place as reports give it: from 1, in code points, and with an exclusive end."""

    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def of(cls, place: Place | Edit) -> Region:
        return cls(*(coordinate + 1 for coordinate in place.span))


class Outcome:
    def __init__(self, names: dict[Member, str], workspace: Workspace) -> None:
        self.names = dict(names)
        self.workspace = workspace
        self.findings: list[tuple[Member, Finding]] = []
        self.fixed = 0
        # Sentences about the baseline.
        self.remarks: list[str] = []
        self.crashes: list[Crash] = []
        self._by_file = {member.document.path: name for member, name in names.items()}

    def add_file(self, member: Member, name: str, findings: list[Finding]) -> None:
        """With its findings. It need not have been among the names."""
        self.names[member] = name
        self._by_file[member.document.path] = name
        self.findings += [(member, finding) for finding in findings]

    def name_of(self, where: Place | Edit) -> str:
        """Of its file, as reached from the path that was given."""
        return self._by_file.get(where.file.path) or shown(where.file.path)

    def tally(self) -> str:
        totals = Counter(finding.severity for _, finding in self.findings)
        found = [count(totals[level], "note" if level == INFO else level) for level in Severity if totals[level]]
        none = "No new findings" if self.remarks else "No findings"
        return f"{', '.join(found) or none} in {count(len(self.names), 'file')}."

    def summary(self) -> str:
        """The tally, what `--fix` did, and the remarks."""
        applied = [f"Applied {count(self.fixed, 'fix')}."] if self.fixed else []
        return " ".join([self.tally(), *applied, *self.remarks])
