"""Runs the route tests of a file. One with a mistake in its text is an error, and does not run."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence

from abl_lsp.document.document import Document
from abl_lsp.document.unit import Unit
from abl_lsp.index.project import Member
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules.engine import run_rules
from abl_lsp.rules.files import file_findings
from abl_lsp.rules.findings import ERROR, WARNING
from abl_lsp.runtime.judging import judge
from abl_lsp.runtime.results import Remark, Result, Status
from abl_lsp.semantics.route_tests import RouteTest, tests_in
from abl_lsp.syntax.source import Place

# With any other warning, a test may not say what its author thinks.
_HARMLESS = ("duplicate-test", "duplicate-value", "constant-condition")


def _unread(member: Member) -> list[Result]:
    """A file that cannot be read is a test in error."""
    document = member.document
    return [
        Result(os.path.basename(document.path), found.place, [Remark(Status.ERROR, found.place, found.message)])
        for found in file_findings(member)
        if found.severity is ERROR or document.refusal
    ]


def names_in(member: Member) -> list[tuple[str, Place]]:
    """Those of the results that `run_file` gives, with their places."""
    listed: Sequence[Result | RouteTest] = _unread(member) or tests_in(member.document.units)
    return [(test.name, test.place) for test in listed]


def run_file(member: Member, lines: Collection[int] | None = None) -> list[Result]:
    """All of its tests, or those that hold one of the lines."""
    document = member.document
    if unread := _unread(member):
        return unread
    tests = tests_in(document.units)
    if lines is not None:
        wanted = {document.unit_at(line) for line in lines if 0 <= line < len(document.text.lines)}
        tests = [test for test in tests if test.unit in wanted]
    return run_tests(member, document, tests)


def run_tests(member: Member, document: Document, tests: Sequence[RouteTest]) -> list[Result]:
    """Some tests of a document, in the member's project. Settings and ignore comments excuse no mistake in them."""
    view, trees = View(member), Trees(member.project)
    findings, crashes = run_rules(document, view, trees)
    if crashes:
        raise crashes[0].error
    mistakes: dict[Unit, list[Remark]] = {}
    for found in sorted(findings, key=lambda found: found.place.span):
        if found.severity in (ERROR, WARNING) and found.code.name not in _HARMLESS:
            remark = Remark(Status.ERROR, found.place, found.message)
            mistakes.setdefault(document.unit_at(found.place.span.line), []).append(remark)
    return [
        Result(test.name, test.place, mistakes[test.unit]) if test.unit in mistakes else judge(view, trees, test)
        for test in tests
    ]
