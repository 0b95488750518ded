"""`check --statistics`: how many findings each code has."""

from __future__ import annotations

import json
from collections import Counter

from abl_lsp.cli.outcome import Outcome
from abl_lsp.cli.streams import Output
from abl_lsp.cli.terminal import columns
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.findings import Severity


def write(outcome: Outcome, stream: Output, *, as_json: bool) -> None:
    """The commonest first. A code whose findings differ in severity is given the worst."""
    # By name, since a finding that stands for others has a copy of its code.
    totals = Counter(CODES[finding.code.name] for _, finding in outcome.findings)
    seen = {(CODES[finding.code.name], finding.severity) for _, finding in outcome.findings}
    rows = [
        (total, code.name, next(level for level in Severity if (code, level) in seen), code.summary)
        for code, total in sorted(totals.items(), key=lambda pair: (-pair[1], pair[0].name))
    ]
    if as_json:
        records = [dict(zip(("count", "code", "severity", "summary"), row, strict=True)) for row in rows]
        stream.write(json.dumps(records, indent=2) + "\n")
        return
    width = len(str(max(totals.values(), default=0)))
    for line in columns([(str(total).rjust(width), *rest) for total, *rest in rows]):
        stream.write(f"{line}\n")
    stream.write(f"{outcome.summary()}\n")
