"""`abl-lsp access --sensitive`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from abl_lsp.cli.finder import shown
from abl_lsp.cli.subject import Subject, subject_of
from abl_lsp.cli.terminal import complain, count, inert
from abl_lsp.features import markdown
from abl_lsp.features.sensitive import CAVEAT, NO_EXIT, markdown_cells, state
from abl_lsp.index.project import Member, Project
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.semantics.exposure import SensitiveValue, place_of, sensitive_values
from abl_lsp.semantics.moves import Exit, Step

_NO_VALUE = "No value is marked as sensitive."
_CUT_SHORT = "It may have more exits: the limit on the work was reached. A PATH with fewer values leaves more for each."
# Of a longer path, text and Markdown give the two ends.
_MOST_STEPS = 12


class _Spot(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class _Report:
    """That of one project."""

    def __init__(self, project: Project, members: list[Member]) -> None:
        viewer, paths = project.viewer, {member.document.path for member in members}
        self.root = shown(project.root or viewer.document.path)
        self.values = sensitive_values(View(viewer), lambda source: source.anchor.address.path in paths)
        self._trees = Trees(project)
        # Paths share most of their steps.
        self.spot = cache(self._spot)
        self.step_json = cache(self._step_json)
        self.step_markdown = cache(self._step_markdown)
        self._shown = cache(shown)

    def _spot(self, step: Step) -> _Spot:
        place = place_of(step, self._trees.source(step.anchor))
        return _Spot(self._shown(place.file.path), place.span.line + 1)

    def _step_markdown(self, step: Step) -> str:
        return f"{markdown.code(step.name)} ({markdown.code(str(self.spot(step)))})"

    def _step_json(self, step: Step) -> dict[str, object]:
        return {**self.spot(step)._asdict(), "name": step.name, "agent": step.agent, "by": step.by}


def sensitive_command(options: Namespace) -> int:
    subject = subject_of(options)
    reports = [_Report(project, members) for project, members in subject.members.items()]
    warnings = subject.warnings
    if cut_short := sum(value.is_cut_short for report in reports for value in report.values):
        warnings = [*warnings, f"This report is incomplete: {count(cut_short, 'value')} may have more exits."]
        complain(warnings[-1])
    if options.format == "json":
        print(_json(reports, subject))
    else:
        print(_text(reports, warnings) if options.format == "text" else _markdown(reports, warnings))
    return 0


def _ends(path: tuple[Step, ...]) -> Iterator[Step | str]:
    half = _MOST_STEPS // 2
    if len(path) <= _MOST_STEPS + 1:
        yield from path
    else:
        yield from path[:half]
        yield f"({len(path) - _MOST_STEPS:,} more steps)"
        yield from path[-half:]


def _text(reports: list[_Report], warnings: list[str]) -> str:
    lines = []
    for report in reports:
        if len(reports) > 1 and report.values:
            lines += [f"Project {report.root}", ""]
        for value in report.values:
            lines.append(f"{value.name} ({value.kind} of {value.agent}, {report.spot(value.mark)})")
            for found in value.exits:
                lines += _exit_lines(report, found)
            if value.is_cut_short or not value.exits:
                lines.append(f"  {_CUT_SHORT if value.is_cut_short else NO_EXIT}")
            lines.append("")
    return "\n".join([*map(inert, lines or [_NO_VALUE]), *warnings, CAVEAT])


def _exit_lines(report: _Report, found: Exit) -> Iterator[str]:
    doubt = f": {found.doubt}" if found.doubt else ""
    yield f"  {found.outlet.kind} -> {found.outlet.to} ({state(found)}{doubt})"
    for step in _ends(found.path[1:]):
        yield f"    {step}" if isinstance(step, str) else f"    {report.spot(step)}  {step.name}, by {step.by}"


def _markdown(reports: list[_Report], warnings: list[str]) -> str:
    parts = ["# Sensitive values", *(f"**{warning}**" for warning in warnings), CAVEAT]
    for report in reports:
        parts += [f"## {markdown.plain(report.root)}", *([] if report.values else [_NO_VALUE])]
        for value in report.values:
            parts += _markdown_value(report, value)
    return "\n\n".join(parts)


def _markdown_value(report: _Report, value: SensitiveValue) -> Iterator[str]:
    yield f"### {markdown.code(value.name)} ({value.kind} of {markdown.plain(value.agent)})"
    yield f"Marked at {markdown.code(str(report.spot(value.mark)))}."
    if value.exits:
        rows = [
            (*markdown_cells(found), _markdown_path(report, found), markdown.plain(found.doubt))
            for found in value.exits
        ]
        yield markdown.table(("Exit", "To", "By", "State", "Path", "Why uncertain"), rows)
    if value.is_cut_short or not value.exits:
        yield _CUT_SHORT if value.is_cut_short else NO_EXIT


def _markdown_path(report: _Report, found: Exit) -> str:
    steps = _ends(found.path[1:])
    return " → ".join(step if isinstance(step, str) else report.step_markdown(step) for step in steps)


def _json(reports: list[_Report], subject: Subject) -> str:
    values = [
        {
            "project": report.root,
            "name": value.name,
            "agent": value.agent,
            "kind": value.kind,
            **report.spot(value.mark)._asdict(),
            "complete": not value.is_cut_short,
            "exits": [_exit_json(report, found) for found in value.exits],
        }
        for report in reports
        for value in report.values
    ]
    # To indent, the encoder leaves its fast path.
    is_long = sum(len(found.path) for report in reports for value in report.values for found in value.exits) > 5000
    return json.dumps({"note": CAVEAT, "values": values, **subject.json_fields}, indent=None if is_long else 2)


def _exit_json(report: _Report, found: Exit) -> dict[str, object]:
    return {
        "kind": found.outlet.kind,
        "to": found.outlet.to,
        "by": found.outlet.by,
        "masked": found.is_masked,
        "certain": not found.doubt,
        "doubt": found.doubt or None,
        "exposed": found.is_forbidden,
        "path": list(map(report.step_json, found.path)),
    }
