"""The reports of `access --against`. The JSON fields are released: add to them, and change none."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from abl_lsp.cli.annotations import command
from abl_lsp.cli.finder import shown
from abl_lsp.cli.repository import path_in_repository
from abl_lsp.cli.streams import Output
from abl_lsp.cli.terminal import Painter, inert
from abl_lsp.features import markdown
from abl_lsp.features.review.changes import NARROWER, REVIEW, SAME, WIDER, Change, Spot, Topic, Verdict

_STYLES = {WIDER: "error", REVIEW: "warning", NARROWER: "info"}
_LEVELS = {WIDER: "error", REVIEW: "warning", NARROWER: "notice"}
_TALLIED = {WIDER: "wider", REVIEW: "to review", NARROWER: "narrower"}
# GitHub drops a step's summary that is larger than 1 MB.
_MOST_ROWS = 500


class Comparison(NamedTuple):
    against: str
    changes: list[Change]
    name_of_old: Callable[[str], str]

    @property
    def verdict(self) -> Verdict:
        return max((change.verdict for change in self.changes), default=SAME)

    @property
    def gaps(self) -> list[Change]:
        return [change for change in self.changes if change.topic is Topic.INCOMPLETE]

    def file_of(self, spot: Spot) -> str:
        return self.name_of_old(spot.path) if spot.is_old else shown(spot.path)

    def address(self, spot: Spot) -> str:
        return f"{self.file_of(spot)}:{spot.line + 1}" + (" (before)" if spot.is_old else "")

    def tally(self) -> str:
        totals = Counter(change.verdict for change in self.changes)
        counts = ", ".join(f"{totals[verdict]:,} {word}" for verdict, word in _TALLIED.items() if totals[verdict])
        warning = " The comparison is incomplete." if self.gaps else ""
        return f"{counts or 'No change in what agents can reach'}.{warning}"

    def summary(self) -> str:
        return inert(f"Against {self.against}: {self.verdict}. {self.tally()}")


def write(comparison: Comparison, format: str, stream: Output) -> None:
    {"text": _text, "json": _json, "markdown": _markdown, "github": _github}[format](comparison, stream)


def _text(comparison: Comparison, stream: Output) -> None:
    paint = Painter(stream)
    for change in comparison.changes:
        address, verdict = inert(comparison.address(change.spot)), paint(_STYLES[change.verdict], str(change.verdict))
        stream.write(f"{paint('bold', address)}: {verdict}: {inert(change.message)}\n")
    stream.write(f"{comparison.summary()}\n")


def _json(comparison: Comparison, stream: Output) -> None:
    changes = [
        {
            "verdict": str(change.verdict),
            "kind": change.topic,
            "message": change.message,
            "file": comparison.file_of(change.spot),
            "line": change.spot.line + 1,
            "side": "before" if change.spot.is_old else "now",
            "agent": change.agent or None,
            "to": change.to or None,
            "name": change.name or None,
        }
        for change in comparison.changes
    ]
    report = {"verdict": str(comparison.verdict), "against": comparison.against, "changes": changes}
    stream.write(json.dumps(report, indent=2) + "\n")


def _markdown(comparison: Comparison, stream: Output) -> None:
    rows = [
        (
            f"**{change.verdict}**" if change.verdict is WIDER else str(change.verdict),
            markdown.plain(change.message),
            markdown.code(comparison.address(change.spot)),
        )
        for change in comparison.changes[:_MOST_ROWS]
    ]
    parts = [f"## Access against {markdown.code(comparison.against)}: {comparison.verdict}", comparison.tally()]
    if rows:
        parts.append(markdown.table(("Verdict", "Change", "Where"), rows))
    if left_off := len(comparison.changes) - len(rows):
        parts.append(f"{left_off:,} more are in the other formats.")
    stream.write("\n\n".join(parts) + "\n")


def _github(comparison: Comparison, stream: Output) -> None:
    for change in comparison.changes:
        spot = change.spot
        # A line of the earlier state has no place in the pull request's files.
        place = {} if spot.is_old else {"file": path_in_repository(spot.path).as_posix(), "line": spot.line + 1}
        message = f"{comparison.address(spot)}: {change.verdict}: {change.message}"
        stream.write_verbatim(command(_LEVELS[change.verdict], {**place, "title": f"access {change.verdict}"}, message))
    stream.write(f"{comparison.summary()}\n")
