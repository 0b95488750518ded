"""Annotations for GitHub Actions, as workflow commands."""

from __future__ import annotations

from functools import cache

from abl_lsp.cli.annotations import annotation
from abl_lsp.cli.outcome import Outcome
from abl_lsp.cli.repository import path_in_repository
from abl_lsp.cli.streams import Output
from abl_lsp.rules.findings import ERROR, WARNING


def write(outcome: Outcome, stream: Output) -> None:
    path_of = cache(path_in_repository)
    for member, finding in outcome.findings:
        level = finding.severity if finding.severity in (ERROR, WARNING) else "notice"
        path = path_of(member.document.path).as_posix()
        stream.write_verbatim(annotation(level, path, finding.place.span, finding.code.name, finding.message))
    stream.write(f"{outcome.summary()}\n")
