"""Findings and fixes as JSON holds them, and back. What would not come back the same raises `UnstorableError`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from abl_lsp.cache.plain import UnstorableError
from abl_lsp.index.project import Project
from abl_lsp.rules.baselines import Excerpt, way_to
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.findings import Finding, Fix, Fixes, Related, Severity
from abl_lsp.syntax.source import Place
from abl_lsp.text import Edit, File, Span


def stored_finding(finding: Finding, project: Project) -> list[Any]:
    """Of its fixes, only whether it has some."""
    if CODES.get(finding.code.name) is not finding.code:
        raise UnstorableError
    place = _stored_place(finding.place, project, way_to(finding.place))
    related = [[_stored_place(place, project), message] for place, message in finding.related]
    return [finding.code.name, place, finding.message, finding.severity.value, related, finding.fixes is not None]


def revived_finding(stored: list[Any], project: Project, fixes: Fixes) -> Finding:
    code, place, message, severity, related, has_fixes = stored
    notes = [Related(_revived_place(where, project), note) for where, note in related]
    own = _revived_place(place, project)
    return Finding(CODES[code], own, message, Severity(severity), fixes if has_fixes else None, notes)


def stored_fixes(fixes: Iterable[Fix], project: Project) -> list[Any]:
    return [
        [title, [[_path_of(file, project), span, text] for file, span, text in edits], *flags]
        for title, edits, *flags in fixes
    ]


def revived_fixes(stored: list[Any], project: Project) -> list[Fix]:
    return [
        Fix(title, [Edit(project.by_path[path].document, Span(*span), text) for path, span, text in edits], *flags)
        for title, edits, *flags in stored
    ]


def _stored_place(place: Place, project: Project, way: str = "") -> list[Any]:
    chunk, *within = place
    return [_path_of(place.file, project), chunk.line, len(chunk.lines), chunk.tab_width, way, within]


def _revived_place(stored: list[Any], project: Project) -> Place:
    path, line, length, tab_width, way, within = stored
    document = project.by_path[path].document
    chunk = Excerpt(document, tuple(document.text.lines[line : line + length]), tab_width)
    chunk.line, chunk.way = line, way
    return Place(chunk, *within)


def _path_of(file: File, project: Project) -> str:
    member = project.by_path.get(file.path)
    if member is None or member.document is not file:
        raise UnstorableError
    return file.path
