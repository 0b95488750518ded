"""Where the command line asks for fixes.

`--fix` and `--diff` both make them in memory first, so the diff is what would be written.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from abl_lsp.cli.selection import Selection
from abl_lsp.cli.terminal import complain
from abl_lsp.crashes import Crash
from abl_lsp.index.project import Member
from abl_lsp.rules.findings import Finding, Fix
from abl_lsp.rules.fix_all import fixed_text, fixes_of, proved_fixes
from abl_lsp.text import Text
from abl_lsp.workspace.contents import rewrite

_MAX_ROUNDS = 10


class Repair(NamedTuple):
    original: Text
    fixes: int


class Remedies(NamedTuple):
    # The automatic one first.
    fixes: list[Fix]
    # The one that `--fix` would make.
    automatic: Fix | None


def remedies(findings: list[tuple[Member, Finding]], crashes: list[Crash]) -> Iterator[Remedies]:
    """For each finding in turn."""
    for member, pairs in groupby(findings, key=lambda pair: pair[0]):
        offers = [(finding, fixes_of(finding, crashes)) for _, finding in pairs]
        proved = {id(finding): claim.fix for claim in proved_fixes(member, offers) for finding in claim.findings}
        for finding, fixes in offers:
            if automatic := proved.get(id(finding)):
                fixes = [automatic, *(fix for fix in fixes if list(fix.edits) != list(automatic.edits))]
            yield Remedies(fixes, automatic)


def repair_in_memory(
    selection: Selection, wanted: Callable[[Finding], bool], crashes: list[Crash]
) -> dict[Member, Repair]:
    """The members that now hold fixed text. In rounds, since a fix in one file can make one in another file safe."""
    repairs: dict[Member, Repair] = {}
    members = selection.members
    for _ in range(_MAX_ROUNDS):
        due, changed = list(_with_safe_fixes(selection, members, wanted, crashes)), set()
        for done, member in enumerate(due):
            selection.progress.report("Fixing", done / len(due))
            text, fixes = fixed_text(member, crashes, wanted)
            if fixes:
                original, earlier = repairs.get(member, (member.document.text, 0))
                repairs[member] = Repair(original, earlier + fixes)
                selection.workspace.edit(member, text)
                changed.add(member.project)
        if due:
            selection.cache.forget_checks()
        members = [member for member in members if member.project in changed]
    selection.progress.clear()
    return repairs


def _with_safe_fixes(
    selection: Selection, members: list[Member], wanted: Callable[[Finding], bool], crashes: list[Crash]
) -> Iterator[Member]:
    """Making fixes parses a file, and asking the cache whether it has any does not."""
    for done, member in enumerate(members):
        selection.progress.report("Checking", done / len(members))
        findings = filter(wanted, selection.cache.check(member).findings)
        if any(fix.safe for finding in findings for fix in fixes_of(finding, crashes)):
            yield member


def save(selection: Selection, member: Member, original: Text) -> bool:
    """Whether the file was written. If not, the member goes back to its original text, and so keeps its findings."""
    try:
        rewrite(selection.workspace.files, member.document.path, original, member.document.text)
    except OSError as error:
        complain(f"{selection.names[member]}: not fixed: {error.strerror}")
        selection.workspace.edit(member, original)
        selection.cache.forget_checks()
        return False
    return True
