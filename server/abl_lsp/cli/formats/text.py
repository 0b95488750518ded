"""The report for people: each finding with its line, carets and fix."""

from __future__ import annotations

import unicodedata

from abl_lsp.cli.fixing import remedies
from abl_lsp.cli.outcome import Outcome, Region
from abl_lsp.cli.streams import Output
from abl_lsp.cli.terminal import Painter, inert
from abl_lsp.rules.findings import Finding
from abl_lsp.syntax.source import Place

_EXCERPT_WIDTH = 160
_MOST_NOTES = 5
_TAB = "    "


def write(outcome: Outcome, stream: Output) -> None:
    paint, fixable = Painter(stream), 0
    for (_, finding), offered in zip(outcome.findings, remedies(outcome.findings, outcome.crashes), strict=True):
        heading = paint(finding.severity, f"{finding.severity} {finding.code.name}")
        lines = [f"{paint('bold', _address(outcome, finding.place))}: {heading}: {inert(finding.message)}"]
        lines += _excerpt(finding, paint)
        for place, message in finding.related[:_MOST_NOTES]:
            lines.append(f"  note: {_address(outcome, place)}: {inert(message)}")
        if offered.automatic:
            fixable += 1
            lines.append(f"  fix: {inert(offered.automatic.title)}")
        elif offered.fixes:
            lines.append(f"  help: {inert(offered.fixes[0].title)}")
        stream.write("\n".join(lines) + "\n\n")
    offer = f" {fixable:,} can be fixed with --fix." if fixable else ""
    stream.write(f"{outcome.summary()}{offer}\n")


def _address(outcome: Outcome, place: Place) -> str:
    region = Region.of(place)
    return f"{inert(outcome.name_of(place))}:{region.line}:{region.column}"


def _excerpt(finding: Finding, paint: Painter) -> list[str]:
    """The finding's first line, cut around it if it is long, and a line of carets."""
    place = finding.place
    text = place.chunk.lines[place.row]
    if not text.strip() or finding.code.name == "not-abl":
        return []
    start = max(0, place.column - _EXCERPT_WIDTH // 2) if len(text) > _EXCERPT_WIDTH else 0
    stop = start + _EXCERPT_WIDTH
    before = ("..." if start else "") + text[start : place.column]
    rest = text[place.column : stop] + ("..." if len(text) > stop else "")
    carets = "^" * max(1, _width(finding.subject[: stop - place.column]))
    number = str(Region.of(place).line)
    return [
        paint("dim", f"  {number} | ") + inert(before + rest).replace("\t", _TAB),
        paint("dim", f"  {'':{len(number)}} | ") + " " * _width(before) + paint(finding.severity, carets),
    ]


def _width(text: str) -> int:
    """In the cells of a terminal."""
    return sum(map(_cells, inert(text).replace("\t", _TAB)))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
