"""The output formats of `check`."""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any, TextIO

from abl_lsp import __version__
from abl_lsp.cli.selection import shown
from abl_lsp.cli.terminal import Painter, count, inert
from abl_lsp.crashes import Crash
from abl_lsp.index.project import Member
from abl_lsp.rules.findings import Code, Finding, Fix, Severity
from abl_lsp.rules.fix_all import fixes_of, safe_fix
from abl_lsp.syntax.source import Place

_EXCERPT_WIDTH = 160


class Outcome:
    def __init__(self, names: dict[Member, str]) -> None:
        self.names = names
        self.findings: list[tuple[Member, Finding]] = []
        self.fixed = 0
        self.crashes: list[Crash] = []
        self._by_file = {member.document.path: name for member, name in names.items()}

    def name_of(self, place: Place) -> str:
        return self._by_file.get(place.file.path) or shown(place.file.path)

    def tally(self) -> str:
        totals = Counter(finding.severity for _, finding in self.findings)
        found = [count(totals[level], "note" if level == "info" else level) for level in Severity if totals[level]]
        return f"{', '.join(found) or 'No findings'} in {count(len(self.names), 'file')}."


def _automatic_fix(outcome: Outcome, member: Member, finding: Finding) -> Fix | None:
    """The one that `--fix` would make."""
    return safe_fix(finding, outcome.crashes) if member.undecodable_line is None else None


def write_text(outcome: Outcome, stream: TextIO) -> None:
    paint, fixable = Painter(stream), 0
    for member, finding in outcome.findings:
        heading = paint(finding.severity, f"{finding.severity} {finding.code.name}")
        lines = [f"{paint('bold', _address(outcome, finding.place))}: {heading}: {inert(finding.message)}"]
        lines += _excerpt(finding, paint)
        lines += [f"  note: {_address(outcome, place)}: {inert(message)}" for place, message in finding.related[:5]]
        if fix := _automatic_fix(outcome, member, finding):
            fixable += 1
            lines.append(f"  fix: {inert(fix.title)}")
        else:
            lines += [f"  help: {inert(fix.title)}" for fix in fixes_of(finding, outcome.crashes)[:1]]
        print(*lines, "", sep="\n", file=stream)
    summary = [outcome.tally()]
    summary += [f"Applied {count(outcome.fixed, 'fix')}."] * bool(outcome.fixed)
    summary += [f"{fixable:,} can be fixed with --fix."] * bool(fixable)
    print(*summary, file=stream)


def _address(outcome: Outcome, place: Place) -> str:
    return f"{inert(outcome.name_of(place))}:{place.span.line + 1}:{place.column + 1}"


def _excerpt(finding: Finding, paint: Painter) -> Iterator[str]:
    chunk, row, column, end_row, end_column = finding.place
    text = chunk.lines[row]
    if not text.strip() or finding.code.name == "not-abl":
        return
    start = max(0, column - _EXCERPT_WIDTH // 2) if len(text) > _EXCERPT_WIDTH else 0
    stop = start + _EXCERPT_WIDTH
    end = min(end_column if end_row == row else len(text), stop)
    before = "..." * bool(start) + text[start:column]
    line = inert(before + text[column:stop] + "..." * (len(text) > stop)).replace("\t", "    ")
    number = str(finding.place.span.line + 1)
    yield paint("dim", f"  {number} | ") + line
    carets = paint(finding.severity, "^" * max(1, _width(text[column:end])))
    yield paint("dim", f"  {'':{len(number)}} | ") + " " * _width(before) + carets


def _width(text: str) -> int:
    return sum(
        4
        if character == "\t"
        else 0
        if unicodedata.category(character) in ("Mn", "Cf")
        else 1 + (unicodedata.east_asian_width(character) in "WF")
        for character in inert(text)
    )


def _position(place: Place) -> list[int]:
    return [coordinate + 1 for coordinate in place.span]


def write_json(outcome: Outcome, stream: TextIO) -> None:
    records = [
        {
            "file": outcome.names[member],
            **dict(zip(("line", "column", "end_line", "end_column"), _position(finding.place), strict=True)),
            "severity": finding.severity,
            "code": finding.code.name,
            "message": finding.message,
            "fixable": _automatic_fix(outcome, member, finding) is not None,
        }
        for member, finding in outcome.findings
    ]
    print(json.dumps(records, indent=2), file=stream)


def write_github(outcome: Outcome, stream: TextIO) -> None:
    def data(text: str) -> str:
        return inert(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    for member, finding in outcome.findings:
        line, column, end_line, end_column = _position(finding.place)
        name = outcome.names[member].replace(os.sep, "/")
        file = data(name).replace(":", "%3A").replace(",", "%2C")
        # GitHub drops an annotation that has columns and spans lines.
        columns = f",col={column},endColumn={end_column}" if line == end_line else ""
        level = finding.severity if finding.severity in ("error", "warning") else "notice"
        where = f"file={file},line={line},endLine={end_line}{columns},title={finding.code.name}"
        print(f"::{level} {where}::{data(finding.message)}", file=stream)


def write_sarif(outcome: Outcome, stream: TextIO) -> None:
    codes = sorted({finding.code for _, finding in outcome.findings}, key=lambda code: code.name)
    results = [
        {
            "ruleId": finding.code.name,
            "ruleIndex": codes.index(finding.code),
            "level": _sarif_level(finding.severity),
            "message": _sarif_message(finding.message),
            "locations": [_sarif_location(outcome, finding.place)],
            "relatedLocations": [
                {"id": index, **_sarif_location(outcome, place), "message": _sarif_message(message)}
                for index, (place, message) in enumerate(finding.related)
            ],
        }
        for _, finding in outcome.findings
    ]
    driver = {"name": "abl-lsp", "version": __version__, "rules": [_sarif_rule(code) for code in codes]}
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}],
    }
    print(json.dumps(log, indent=2), file=stream)


def _sarif_level(severity: Severity) -> str:
    return severity if severity in ("error", "warning") else "note"


def _sarif_message(message: str) -> dict[str, str]:
    # Even in SARIF's plain text `[a](b)` is a link and `{0}` a placeholder.
    escaped = re.sub(r"[\[\]\\]", r"\\\g<0>", message) if "](" in message else message
    return {"text": re.sub(r"\{\d+\}", r"{\g<0>}", escaped)}


def _sarif_rule(code: Code) -> dict[str, Any]:
    from abl_lsp.features.explain import explanation, paragraph

    return {
        "id": code.name,
        "shortDescription": {"text": code.summary},
        "help": {"text": paragraph(code.explanation), "markdown": explanation(code)},
        "defaultConfiguration": {"level": _sarif_level(code.severity)},
    }


def _sarif_location(outcome: Outcome, place: Place) -> dict[str, Any]:
    from pathlib import Path
    from urllib.parse import quote

    name = shown(outcome.name_of(place))
    uri = Path(name).as_uri() if os.path.isabs(name) else quote(os.fsencode(Path(name).as_posix()))
    region = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), _position(place), strict=True))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


WRITERS = {"text": write_text, "json": write_json, "sarif": write_sarif, "github": write_github}
