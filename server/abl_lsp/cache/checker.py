"""Checks a project's files, or gives their stored findings where nothing that these rest on has changed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate, chain
from typing import Any, NamedTuple

from abl_lsp.cache.answers import Answers
from abl_lsp.cache.findings import revived_finding, revived_fixes, stored_finding, stored_fixes
from abl_lsp.cache.plain import MISSHAPEN, UnstorableError, digest
from abl_lsp.cache.shelf import Shelf
from abl_lsp.document.unit import Unit
from abl_lsp.index.facts import Anchor, Source
from abl_lsp.index.project import POSITIONS, Lookup, Member, Project
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules.engine import Report, check_fully
from abl_lsp.rules.findings import Fix
from abl_lsp.semantics.indentation import slips_in
from abl_lsp.text import Edit

# Storing a finding costs as much as its entry is long.
_MOST_FINDINGS = 1000
# Findings may share their related locations and fixes, which are stored for each. In characters, roughly.
_MOST_BULK, _BULK_OF_A_PLACE = 500_000, 100
# Nothing answers it, so whatever looked it up is not stored.
_ALL_TREES: Lookup = ("trees", "")


class Verdict(NamedTuple):
    """A file's findings and their grounds, as JSON holds them."""

    circumstances: str
    lookups: list[Lookup]
    answers: str
    findings: list[Any]
    # For each finding. None if nobody has asked for them.
    fixes: list[Any]


class Checker:
    """For as long as no text of the project changes."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._answers = shelf, Answers(shelf)
        self._checks: dict[Member, _Check] = {}

    def check(self, member: Member) -> Report:
        """As `check_fully`."""
        if member not in self._checks:
            self._checks[member] = self._recalled(member) or _Check(member).run()
        return self._checks[member].report

    def _recalled(self, member: Member) -> _Check | None:
        with suppress(*MISSHAPEN):
            verdict = Verdict(*self._shelf.entry(member).verdict)
            lookups = [(name, key) for name, key in verdict.lookups]
            if verdict.circumstances == _circumstances(member) and verdict.answers == self._answers.to(lookups):
                return _Check(member).recall(verdict, lookups)
        return None

    def shelve(self) -> None:
        """Hands the shelf what is new. That comes last, since fixes look things up too."""
        for member, check in self._checks.items():
            if check.has_run:
                with suppress(UnstorableError):
                    self._shelf.keep_verdict(member, self._verdict(member, check))

    def _verdict(self, member: Member, check: _Check) -> Verdict:
        project, findings = member.project, check.report.findings
        # A slip of indentation is judged on a mended text, whose lookups had other answers.
        if slips_in(member.document) or _is_bulky(check):
            raise UnstorableError
        fixes = [check.fixes.get(number) for number in range(len(findings))]
        lookups = sorted(check.looked_up | {(POSITIONS, edit.file.path) for edit in check.edits()})
        if (answers := self._answers.to(lookups)) is None:
            raise UnstorableError
        return Verdict(
            _circumstances(member),
            lookups,
            answers,
            [stored_finding(finding, project) for finding in findings],
            [listed and stored_fixes(listed, project) for listed in fixes],
        )


def _circumstances(member: Member) -> str:
    """A digest of all that a check knows without a lookup, but for the file's path and text."""
    project, config = member.project, member.config
    return digest(
        [project.root, project.is_marked, project.is_complete],
        [member.identity, sorted(member.copies), member.is_muted, member.undecodable_line],
        [config.path, config.text.lines, config.severity],
    )


def _is_bulky(check: _Check) -> bool:
    """Whether reading it back would cost more than checking again."""
    findings = check.report.findings
    notes = (note.message for finding in findings for note in finding.related)
    sizes = (_BULK_OF_A_PLACE + len(text) for text in chain(notes, (edit.text for edit in check.edits())))
    return len(findings) > _MOST_FINDINGS or any(bulk > _MOST_BULK for bulk in accumulate(sizes))


class _Check:
    """One file's report, with the fixes that have been asked for and all that was looked up for either."""

    def __init__(self, member: Member) -> None:
        self._member = member
        self.report = Report([], [])
        self.fixes: dict[int, list[Fix]] = {}
        self.looked_up: set[Lookup] = set()
        self._fresh: Report | None = None

    @property
    def has_run(self) -> bool:
        return self._fresh is not None

    def edits(self) -> Iterator[Edit]:
        return (edit for fixes in self.fixes.values() for fix in fixes for edit in fix.edits)

    def run(self) -> _Check:
        findings, crashes = self._checked()
        watched = [
            finding._replace(fixes=partial(self._fixes_of, number)) if finding.fixes else finding
            for number, finding in enumerate(findings)
        ]
        self.report = Report(watched, crashes)
        return self

    def recall(self, verdict: Verdict, lookups: list[Lookup]) -> _Check:
        project = self._member.project
        for number, (finding, fixes) in enumerate(zip(verdict.findings, verdict.fixes, strict=True)):
            self.report.findings.append(revived_finding(finding, project, partial(self._fixes_of, number)))
            if fixes is not None:
                self.fixes[number] = revived_fixes(fixes, project)
        self.looked_up.update(lookups)
        # The proof of a fix elsewhere then knows whether this file is concerned.
        project.record_lookups(self._member, lookups)
        return self

    def _checked(self) -> Report:
        if self._fresh is None:
            view = View(self._member)
            view.looked_up = self.looked_up
            self._fresh = check_fully(self._member, view, _NotingTrees(self._member.project, self.looked_up))
        return self._fresh

    def _fixes_of(self, number: int) -> list[Fix]:
        if number not in self.fixes:
            self.fixes[number] = self._checked().findings[number].list_fixes()
        return self.fixes[number]


class _NotingTrees(Trees):
    """Whoever gets at a file's trees depends on all of its text."""

    def __init__(self, project: Project, looked_up: set[Lookup]) -> None:
        super().__init__(project)
        self._looked_up = looked_up

    def _all_units(self) -> Iterator[Unit]:
        self._looked_up.add(_ALL_TREES)
        return super()._all_units()

    def unit(self, anchor: Anchor[Source]) -> Unit:
        self._looked_up.add((POSITIONS, anchor.address.path))
        return super().unit(anchor)

    def source(self, anchor: Anchor[Source]) -> Source:
        self._looked_up.add((POSITIONS, anchor.address.path))
        return super().source(anchor)
