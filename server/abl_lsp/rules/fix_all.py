"""Applying every safe fix, pass after pass, until none is left."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from abl_lsp.crashes import Crash
from abl_lsp.index.project import Member
from abl_lsp.rules.engine import check
from abl_lsp.rules.findings import Finding, Fix
from abl_lsp.text import Edit, Text

_MAX_PASSES = 200


def fixes_of(finding: Finding, crashes: list[Crash]) -> list[Fix]:
    """The finding's fixes. A crash joins `crashes`, and costs neither the finding nor the report that it is in."""
    try:
        return finding.list_fixes()
    except Exception as error:
        crashes.append(Crash(f"{finding.code.name} (its fix)", error))
        return []


def safe_fix(finding: Finding, crashes: list[Crash]) -> Fix | None:
    """A safe fix changes only the file that its finding is in."""
    fixes = fixes_of(finding, crashes)
    return next((fix for fix in fixes if fix.safe and all(edit.file is finding.place.file for edit in fix.edits)), None)


def fixed_text(
    member: Member, crashes: list[Crash], wanted: Callable[[Finding], bool] = lambda _: True
) -> tuple[Text, int]:
    """The text with all safe fixes made, and how many those were. The member is left as it was."""
    document, project = member.document, member.project
    original, count = document.text, 0
    if member.undecodable_line is not None or document.refusal is not None:
        return original, 0
    try:
        for _ in range(_MAX_PASSES):
            fixes = _compatible(filter(wanted, check(member).findings), crashes)
            text = document.text.apply(edit.change for fix in fixes for edit in fix.edits)
            if text.lines == document.text.lines:
                break
            count += len(fixes)
            document.update(text)
            project.changed(member)
        return document.text, count
    finally:
        if document.text is not original:
            document.update(original)
            project.changed(member)


def _compatible(findings: Iterable[Finding], crashes: list[Crash]) -> list[Fix]:
    """Fixes that share no line. One that adds or removes lines also has its entry to itself for the pass."""
    chosen: list[Fix] = []
    taken: set[object] = set()
    for finding in findings:
        fix = safe_fix(finding, crashes)
        if fix is None:
            continue
        claims: set[object] = {line for edit in fix.edits for line in range(edit.span.line, edit.span.end_line + 1)}
        if any(map(_changes_lines, fix.edits)):
            claims.add(finding.place.chunk)
        if taken.isdisjoint(claims):
            taken |= claims
            chosen.append(fix)
    return chosen


def _changes_lines(edit: Edit) -> bool:
    return "\n" in edit.text or edit.span.line != edit.span.end_line
