"""Which fixes may be made unasked, and making them, pass after pass, until none is left."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import islice

from abl_lsp.crashes import Crash
from abl_lsp.index.project import Member
from abl_lsp.index.trial import trial
from abl_lsp.rules.engine import check
from abl_lsp.rules.findings import Finding, Fix
from abl_lsp.rules.proof import Claim, holds
from abl_lsp.text import Span, Text

_MAX_PASSES = 20
# Each failed proof costs a check of the file. Past so many, the fixes that are still unproved are withheld.
_MAX_FAILED_PROOFS = 64


def fixes_of(finding: Finding, crashes: list[Crash]) -> list[Fix]:
    """The finding's fixes. A crash joins `crashes`, and costs neither the finding nor the report that it is in."""
    try:
        return finding.list_fixes()
    except Exception as error:
        crashes.append(Crash(f"{finding.code.name} (its fix)", error))
        return []


def proved_fixes(member: Member, offers: Iterable[tuple[Finding, list[Fix]]]) -> list[Claim]:
    """Of the fixes on offer for a member's findings, those that `--fix` would make."""
    batches = islice(_batches(_claims(member, offers)), _MAX_PASSES)
    return [claim for batch in batches for claim in _proved(member, batch)]


def fixed_text(
    member: Member, crashes: list[Crash], wanted: Callable[[Finding], bool] = lambda _: True
) -> tuple[Text, int]:
    """The text with all safe fixes made, and how many those were. The member is left as it was."""
    count = 0
    with ExitStack() as trials:
        for _ in range(_MAX_PASSES):
            offers = ((finding, fixes_of(finding, crashes)) for finding in check(member).findings if wanted(finding))
            batches = islice(_batches(_claims(member, offers)), _MAX_PASSES)
            claims = next(filter(None, (_proved(member, batch) for batch in batches)), None)
            if claims is None:
                break
            count += len(claims)
            text = member.document.text.apply(edit.change for claim in claims for edit in claim.fix.edits)
            trials.enter_context(trial(member.project, {member: text}))
        return member.document.text, count


def _claims(member: Member, offers: Iterable[tuple[Finding, list[Fix]]]) -> list[Claim]:
    """Each finding's first fix that claims to be safe, and changes only its own file. Findings may share one."""
    if member.undecodable_line is not None or member.document.refusal is not None:
        return []
    claims: dict[object, Claim] = {}
    for finding, fixes in offers:
        fix = next((fix for fix in fixes if fix.safe and all(edit.file is member.document for edit in fix.edits)), None)
        if fix is not None:
            claims.setdefault(tuple(fix.edits), Claim(fix, [])).findings.append(finding)
    return list(claims.values())


def _batches(claims: list[Claim]) -> Iterator[list[Claim]]:
    """Groups of fixes that can be made together, since no two of them touch the same text."""
    claims = sorted(claims, key=lambda claim: _reach(claim.fix))
    while claims:
        batch: list[Claim] = []
        later: list[Claim] = []
        last = Span(-1, 0, -1, 0)
        for claim in claims:
            reach = _reach(claim.fix)
            # Two insertions at one point could each add the same key.
            if last.end < reach.start or (last.start < last.end == reach.start < reach.end):
                batch.append(claim)
                last = reach
            else:
                later.append(claim)
        yield batch
        claims = later


def _reach(fix: Fix) -> Span:
    return Span(*min(edit.span.start for edit in fix.edits), *max(edit.span.end for edit in fix.edits))


def _proved(member: Member, batch: list[Claim]) -> list[Claim]:
    """The fixes of a batch that hold together. A part that fails is halved, to find the ones at fault."""
    proved: list[Claim] = []
    pending, failures = [batch], 0
    while pending and failures < _MAX_FAILED_PROOFS:
        part = pending.pop()
        if holds(member, proved + part):
            proved += part
            continue
        failures += 1
        if len(part) > 1:
            pending += [part[len(part) // 2 :], part[: len(part) // 2]]
    return proved
