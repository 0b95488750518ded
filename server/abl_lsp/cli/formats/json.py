"""One JSON array. Its fields are released: add to them, and change none."""

from __future__ import annotations

import json

from abl_lsp.cli.fixing import remedies
from abl_lsp.cli.outcome import Outcome, Region
from abl_lsp.cli.streams import Output


def write(outcome: Outcome, stream: Output) -> None:
    records = []
    for (member, finding), remedy in zip(outcome.findings, remedies(outcome.findings, outcome.crashes), strict=True):
        records.append(
            {
                "file": outcome.names[member],
                **Region.of(finding.place)._asdict(),
                "severity": finding.severity,
                "code": finding.code.name,
                "message": finding.message,
                "fixable": remedy is not None and remedy.is_automatic,
            }
        )
    stream.write(json.dumps(records, indent=2) + "\n")
