"""Quick-fixes for a range, and fix-all as a few small edits."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

from abl_lsp.crashes import Crash
from abl_lsp.features.rename import RefusedError, rename
from abl_lsp.index.project import Member
from abl_lsp.rules.common_codes import SYNTAX_ERROR
from abl_lsp.rules.engine import check
from abl_lsp.rules.findings import ERROR, Finding, Fix
from abl_lsp.rules.fix_all import fixed_text, fixes_of
from abl_lsp.rules.ignores import ignore_fixes
from abl_lsp.rules.trials import Experiment, surplus
from abl_lsp.text import Edit, Span
from abl_lsp.workspace.companions import Companion

_MOST_FINDINGS = 50
# A fix is preferred only after a trial, and each trial costs two checks.
_MOST_TRIALS = 8


def quick_fixes(
    member: Member, span: Span, crashes: list[Crash], companions: Callable[[], Sequence[Companion]] = list
) -> Iterator[tuple[Finding, Fix]]:
    """For the findings under the range or, failing that, on its lines. The ignore comments come last."""
    on_lines = [
        found
        for found in check(member).findings
        if span.line <= found.place.span.end_line and found.place.span.line <= span.end_line
    ]
    findings = ([found for found in on_lines if found.place.span.touches(span)] or on_lines)[:_MOST_FINDINGS]
    offered = [(finding, fix) for finding in findings for fix in fixes_of(finding, crashes)]
    offered += [(finding, fix) for finding in findings for fix in ignore_fixes(member.document, finding)]
    distinct: dict[object, tuple[Finding, Fix]] = {}
    for finding, fix in offered:
        distinct.setdefault((fix.title, tuple(fix.edits)), (finding, fix))
    trials_left = _MOST_TRIALS
    for finding, fix in distinct.values():
        if fix.renames:
            if (whole := as_whole_rename(member, fix, companions())) is None:
                continue
            fix = whole
        if fix.preferred:
            trials_left -= 1
            fix = fix._replace(preferred=trials_left >= 0 and not _breaks_something(member, finding, fix))
        yield finding, fix


def as_whole_rename(member: Member, fix: Fix, companions: Sequence[Companion]) -> Fix | None:
    """A fix that `renames`, with its edits in all files. None if that rename is refused."""
    (edit,) = fix.edits
    try:
        return fix._replace(edits=rename(member, *edit.span.start, edit.text, companions, mends_name=True))
    except RefusedError:
        return None


def _breaks_something(member: Member, finding: Finding, fix: Fix) -> bool:
    """It causes an error. Mending a line that could not be read only brings to light what was there."""
    if finding.code is SYNTAX_ERROR:
        return False
    experiment = Experiment(member.project, fix.edits)
    with experiment.in_place():
        pass
    return any(new.severity is ERROR for new in surplus(experiment.after, experiment.before))


def fix_all(member: Member, crashes: list[Crash]) -> list[Edit]:
    """Whole lines that differ, so that other extensions' edits on save and the cursor are left in place."""
    document = member.document
    text, count = fixed_text(member, crashes)
    if not count:
        return []
    old, new = document.text.lines, text.lines
    edits = []
    for operation, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if operation == "equal":
            continue
        if end < len(old):
            edits.append(
                Edit(document, Span(start, 0, end, 0), "".join(f"{line}\n" for line in new[new_start:new_end]))
            )
        elif start:
            span = Span(start - 1, len(old[start - 1]), end - 1, len(old[-1]))
            edits.append(Edit(document, span, "".join(f"\n{line}" for line in new[new_start:new_end])))
        else:
            edits.append(Edit(document, Span(0, 0, end - 1, len(old[-1])), "\n".join(new)))
    return edits
