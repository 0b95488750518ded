"""SARIF 2.1.0, with what GitHub's code scanning needs of it."""

from __future__ import annotations

import hashlib
import json
import os
import re
import textwrap
from collections import Counter
from typing import Any
from urllib.parse import quote

from abl_lsp import __version__
from abl_lsp.cli.outcome import Outcome, Region
from abl_lsp.cli.repository import path_in_repository
from abl_lsp.cli.streams import Output
from abl_lsp.features.explain import explanation, paragraph
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Related, Severity
from abl_lsp.syntax.source import Place

# Code scanning takes 1,024 characters, and braces have yet to be doubled.
_LONGEST_DESCRIPTION = 950
# Of a line, in characters.
_MOST_HASHED = 200


def write(outcome: Outcome, stream: Output) -> None:
    findings = [finding for _, finding in outcome.findings]
    codes = [CODES[name] for name in sorted({finding.code.name for finding in findings})]
    driver = {"name": "abl-lsp", "version": __version__, "rules": [_rule(code) for code in codes]}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": _results(findings, codes)}
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    stream.write(json.dumps(log, indent=2) + "\n")


def _results(findings: list[Finding], codes: list[Code]) -> list[dict[str, Any]]:
    paths = {finding.place.file.path for finding in findings}
    paths |= {related.place.file.path for finding in findings for related in finding.related}
    uris = {path: _uri(path) for path in paths}
    twins: Counter[str] = Counter()
    results = []
    for finding in findings:
        digest = _digest(uris[finding.place.file.path], finding)
        twins[digest] += 1
        related = [
            {"id": index, **_location(uris, place), "message": _text(message)}
            for index, (place, message) in enumerate(finding.related)
        ]
        results.append(
            {
                "ruleId": finding.code.name,
                "ruleIndex": codes.index(CODES[finding.code.name]),
                "level": _level(finding.severity),
                "message": _text(finding.message),
                "locations": [_location(uris, finding.place)],
                "relatedLocations": related,
                # The one key that code scanning reads.
                "partialFingerprints": {"primaryLocationLineHash": f"{digest}:{twins[digest]}"},
            }
        )
        if finding.code.has_path:
            results[-1]["codeFlows"] = [_code_flow(uris, finding)]
    return results


def _code_flow(uris: dict[str, str], finding: Finding) -> dict[str, Any]:
    steps = [*finding.related, Related(finding.place, finding.message)]
    locations = [{"location": {**_location(uris, place), "message": _text(message)}} for place, message in steps]
    return {"threadFlows": [{"locations": locations}]}


def _digest(uri: str, finding: Finding) -> str:
    """Of what is underlined and which step, route or field it is in.

    No line number goes in, and so no message either, since one may give a line.
    """
    uncommented = (line[:_MOST_HASHED].partition("#")[0].split() for line in finding.place.chunk.lines)
    heading = next(filter(None, uncommented), None)
    identity = [uri, finding.code.name, heading, finding.subject[:_MOST_HASHED].split()]
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]


def _rule(code: Code) -> dict[str, Any]:
    description = paragraph(code.explanation) or code.summary
    return {
        "id": code.name,
        "shortDescription": _text(code.summary),
        "fullDescription": _text(textwrap.shorten(description, _LONGEST_DESCRIPTION, placeholder=" ...")),
        "help": {**_text(description), "markdown": _without_placeholders(explanation(code))},
        "defaultConfiguration": {"level": _level(code.severity)},
    }


def _level(severity: Severity) -> str:
    return severity if severity in (ERROR, WARNING) else "note"


def _text(text: str) -> dict[str, str]:
    # Even in SARIF's plain text `[a](b)` is a link.
    if "](" in text:
        text = re.sub(r"[\[\]\\]", r"\\\g<0>", text)
    return {"text": _without_placeholders(text)}


def _without_placeholders(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _uri(file: str) -> str:
    path = path_in_repository(file)
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))


def _location(uris: dict[str, str], place: Place) -> dict[str, Any]:
    line, column, end_line, end_column = Region.of(place)
    region = {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column}
    return {"physicalLocation": {"artifactLocation": {"uri": uris[place.file.path]}, "region": region}}
