"""Annotations for GitHub Actions, as workflow commands."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from abl_lsp.cli.outcome import Outcome, Region
from abl_lsp.cli.repository import path_in_repository
from abl_lsp.cli.streams import Output, defused
from abl_lsp.cli.terminal import inert
from abl_lsp.rules.findings import ERROR, WARNING, Finding

_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def write(outcome: Outcome, stream: Output) -> None:
    path_of = cache(path_in_repository)
    for member, finding in outcome.findings:
        stream.write_verbatim(_annotation(path_of(member.document.path).as_posix(), finding))
    stream.write(f"{outcome.summary()}\n")


def _annotation(path: str, finding: Finding) -> str:
    region, code = Region.of(finding.place), finding.code.name
    level = finding.severity if finding.severity in (ERROR, WARNING) else "notice"
    properties = {"file": path, "line": region.line, "endLine": region.end_line}
    # GitHub drops an annotation that has columns and spans lines.
    if region.line == region.end_line:
        properties |= {"col": region.column, "endColumn": region.end_column}
    # The log shows only the message, and past a step's tenth annotation there is only the log.
    message = f"{path}:{region.line}:{region.column}: {code}: {finding.message}"
    return command(level, {**properties, "title": code}, message)


def command(level: str, properties: Mapping[str, object], message: str) -> str:
    """The line for one annotation."""
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTIES)}" for name, value in properties.items())
    return inert(f"::{level} {listed}::{defused(message).translate(_IN_MESSAGES)}") + "\n"
