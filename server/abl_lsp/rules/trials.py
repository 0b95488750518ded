"""Trying edits: the project holds the new text for a while, and only the files that this touches are checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from abl_lsp.index.project import Member, Project
from abl_lsp.index.surroundings import Surroundings
from abl_lsp.index.trial import trial
from abl_lsp.rules.engine import check_fully
from abl_lsp.rules.findings import Finding, Severity
from abl_lsp.text import Edit, File, Span, Text

# The rank of every line that an edit touches.
EDITED = -1


class Rewrite(NamedTuple):
    """A file's text after some edits, and which of its lines are which."""

    text: Text
    # For each line before and after: EDITED, or else a number that it has on both sides.
    ranks_before: list[int]
    ranks_after: list[int]


def rewritten(file: File, edits: Iterable[Edit]) -> Rewrite:
    changes = sorted((edit.change for edit in edits), key=lambda change: change[0])
    before, after, moved_by = set[int](), set[int](), 0
    for span, new in changes:
        added = len(Text(new).lines) - 1
        before.update(range(span.line, span.end_line + 1))
        after.update(range(span.line + moved_by, span.line + moved_by + added + 1))
        moved_by += added - (span.end_line - span.line)
    text = file.text.apply(changes)
    return Rewrite(text, _ranks(file.text, before), _ranks(text, after))


def _ranks(text: Text, edited: set[int]) -> list[int]:
    numbers = count()
    return [EDITED if line in edited else next(numbers) for line in range(len(text.lines))]


class Sighting(NamedTuple):
    """A finding as it was at the time, which it stays when its text has gone."""

    code: str
    severity: Severity
    path: str
    span: Span
    message: str
    rank: int

    @property
    def identity(self) -> tuple[str, Severity, str, int]:
        """What it is known by on the other side of the edits."""
        return self.code, self.severity, self.path, self.rank


def sighting(finding: Finding, ranks: list[int] | None) -> Sighting:
    path, span = finding.place.file.path, finding.place.span
    rank = span.line if ranks is None else ranks[span.line]
    return Sighting(finding.code.name, finding.severity, path, span, finding.message, rank)


def surplus(sightings: list[Sighting], others: list[Sighting]) -> list[Sighting]:
    """Those that have no counterpart among the others."""
    counterparts = Counter(other.identity for other in others)
    found = []
    for seen in sightings:
        counterparts[seen.identity] -= 1
        if counterparts[seen.identity] < 0:
            found.append(seen)
    return found


class Experiment:
    """Some edits in one project. Enter `in_place` once, and then `before` and `after` have the findings."""

    def __init__(self, project: Project, edits: Iterable[Edit], surroundings: Surroundings | None = None) -> None:
        self._project, self._surroundings = project, surroundings
        by_file: dict[File, list[Edit]] = {}
        for edit in edits:
            by_file.setdefault(edit.file, []).append(edit)
        members = ((project.by_path.get(file.path), file) for file in by_file)
        self.rewrites = {member: rewritten(file, by_file[file]) for member, file in members if member}
        self.before: list[Sighting] = []
        self.after: list[Sighting] = []
        # Some check crashed, so the findings prove nothing.
        self.is_void = False

    @contextmanager
    def in_place(self) -> Iterator[None]:
        texts = {member: rewrite.text for member, rewrite in self.rewrites.items()}
        with trial(self._project, texts, self._surroundings) as affected:
            self.after = self._sightings(affected, {member: new.ranks_after for member, new in self.rewrites.items()})
            yield
        self.before = self._sightings(affected, {member: new.ranks_before for member, new in self.rewrites.items()})

    def _sightings(self, members: list[Member], ranks: dict[Member, list[int]]) -> list[Sighting]:
        found: list[Sighting] = []
        for member in members:
            # Without the baseline, or a finding that an edit merely rewords would pass for its fault.
            findings, crashes = check_fully(member)
            found += (sighting(finding, ranks.get(member)) for finding in findings)
            self.is_void |= bool(crashes)
        return found
