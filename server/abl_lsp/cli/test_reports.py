"""The four formats of `abl-lsp test`. The fields of the JSON are released: add to them, and change none."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree

from abl_lsp.cli.annotations import annotation
from abl_lsp.cli.finder import shown
from abl_lsp.cli.repository import path_in_repository
from abl_lsp.cli.streams import Output
from abl_lsp.cli.terminal import Painter, count, inert
from abl_lsp.runtime.coverage import Coverage
from abl_lsp.runtime.results import Result, Status
from abl_lsp.syntax.source import Place

_UNCOVERED = "uncovered"
_STYLES = {Status.PASS: "+", Status.FAIL: "error", Status.ERROR: "error", Status.UNKNOWN: "warning"}
_OUTCOMES = {Status.PASS: "passed", Status.FAIL: "failed", Status.UNKNOWN: "unknown", Status.ERROR: "in error"}
_JUNIT_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


class Run(NamedTuple):
    results: list[Result]
    # None unless it was asked for.
    coverage: Coverage | None
    is_strict: bool
    # By path: each selected file, as reached from the path that was given.
    names: dict[str, str]

    def file(self, place: Place) -> str:
        return self.names.get(place.file.path) or shown(place.file.path)

    def address(self, place: Place) -> str:
        return f"{self.file(place)}:{place.span.line + 1}"

    def summary(self) -> str:
        totals = Counter(result.status for result in self.results)
        outcomes = ", ".join(f"{totals[status]:,} {words}" for status, words in _OUTCOMES.items() if totals[status])
        summary = f"{count(len(self.results), 'test')}: {outcomes}." if self.results else "No tests."
        if self.coverage is not None:
            covered = self.coverage.grants - len(self.coverage.gaps)
            summary += f" {covered:,} of {count(self.coverage.grants, 'grant')} fully covered."
        return summary


class _Row(NamedTuple):
    """A test, or a grant that lacks one."""

    place: Place
    name: str
    status: str
    message: str
    details: list[tuple[Place, str]]


def _rows(run: Run) -> Iterator[_Row]:
    for result in run.results:
        details = [(remark.place, remark.message) for remark in result.remarks]
        yield _Row(result.place, result.name, result.status, result.message, details)
    for gap in run.coverage.gaps if run.coverage else ():
        yield _Row(gap.place, gap.name, _UNCOVERED, gap.message, [(gap.place, gap.message)])


def _text(run: Run, stream: Output) -> None:
    paint = Painter(stream)
    for result in run.results:
        heading = paint(_STYLES[result.status], f"{result.status:7}")
        stream.write(f"{heading} {inert(run.address(result.place))}: {inert(result.name)}\n")
        for remark in result.remarks:
            first, *rest = map(inert, remark.message.split("\n"))
            stream.write(f"  line {remark.place.span.line + 1}: {first}\n" + "".join(f"    {line}\n" for line in rest))
        for assumption in result.assumed:
            stream.write(paint("dim", f"  assumed: {inert(assumption)}") + "\n")
    if run.coverage is not None:
        for gap in run.coverage.gaps:
            heading = paint("error" if run.is_strict else "warning", _UNCOVERED)
            stream.write(f"{heading} {inert(run.address(gap.place))}: {inert(gap.name)}. {inert(gap.message)}\n")
        for gap in run.coverage.untestable:
            stream.write(f"note {inert(run.address(gap.place))}: {inert(gap.name)}. {inert(gap.message)}\n")
    stream.write(f"{run.summary()}\n")


def _json(run: Run, stream: Output) -> None:
    records = [
        {
            "file": run.file(row.place),
            "line": row.place.span.line + 1,
            "name": row.name,
            "status": row.status,
            "message": row.message,
        }
        for row in _rows(run)
    ]
    stream.write(json.dumps(records, indent=2) + "\n")


def _junit(run: Run, stream: Output) -> None:
    """A suite for each file. An unknown result is a failure, since the command fails on it."""
    elements: dict[str, str] = {Status.FAIL: "failure", Status.UNKNOWN: "failure", Status.ERROR: "error"}
    elements[_UNCOVERED] = "failure" if run.is_strict else "skipped"
    root, suites = ElementTree.Element("testsuites", name="abl-lsp test"), dict[str, ElementTree.Element]()
    for row in _rows(run):
        file = _for_xml(run.file(row.place))
        if file not in suites:
            suites[file] = ElementTree.SubElement(root, "testsuite", name=file)
        about = {"name": _for_xml(row.name), "classname": file, "file": file, "line": str(row.place.span.line + 1)}
        case = ElementTree.SubElement(suites[file], "testcase", about)
        if element := elements.get(row.status):
            headline = _for_xml(row.message.partition("\n")[0])
            outcome = ElementTree.SubElement(case, element, type=str(row.status), message=headline)
            outcome.text = _for_xml("\n".join(f"{run.address(place)}: {message}" for place, message in row.details))
    for suite in (root, *suites.values()):
        for total, element in _JUNIT_TOTALS.items():
            suite.set(total, str(sum(1 for _ in suite.iter(element))))
    ElementTree.indent(root)
    stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n')


def _for_xml(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", "\n".join(map(inert, text.split("\n"))))


def _github(run: Run, stream: Output) -> None:
    path_of = cache(path_in_repository)
    for row in _rows(run):
        level = "warning" if row.status == _UNCOVERED and not run.is_strict else "error"
        for place, message in row.details:
            path = path_of(place.file.path).as_posix()
            stream.write_verbatim(annotation(level, path, place.span, f"{row.status}: {row.name}", message))
    stream.write(f"{run.summary()}\n")


WRITERS: dict[str, Callable[[Run, Output], None]] = {"text": _text, "json": _json, "junit": _junit, "github": _github}
