"""One JSON array. Its fields are released: add to them, and change none."""

from __future__ import annotations

import json
from collections.abc import Iterator

from abl_lsp.cli.fixing import Remedies, remedies
from abl_lsp.cli.outcome import Outcome, Region
from abl_lsp.cli.streams import Output
from abl_lsp.index.project import Member
from abl_lsp.rules.findings import Fix
from abl_lsp.text import Edit, Span

Record = dict[str, object]


def write(outcome: Outcome, stream: Output) -> None:
    records = []
    for (member, finding), offered in zip(outcome.findings, remedies(outcome.findings, outcome.crashes), strict=True):
        records.append(
            {
                "file": outcome.names[member],
                **Region.of(finding.place)._asdict(),
                "severity": finding.severity,
                "code": finding.code.name,
                "message": finding.message,
                "fixable": offered.automatic is not None,
                "related": [
                    {"file": outcome.name_of(place), **Region.of(place)._asdict(), "message": message}
                    for place, message in finding.related
                ],
                "fixes": list(_fixes(outcome, member, offered)),
            }
        )
    stream.write(json.dumps(records, indent=2) + "\n")


def _fixes(outcome: Outcome, member: Member, offered: Remedies) -> Iterator[Record]:
    for fix in offered.fixes:
        if whole := _whole(outcome, member, fix):
            edits = [_edit(outcome, edit) for edit in sorted(whole.edits, key=lambda edit: (edit.file.path, edit.span))]
            yield {"title": fix.title, "safe": fix is offered.automatic, "edits": edits}


def _whole(outcome: Outcome, member: Member, fix: Fix) -> Fix | None:
    if not fix.renames:
        return fix
    from abl_lsp.features.code_actions import as_whole_rename

    return as_whole_rename(member, fix, outcome.workspace.companions(member.project))


def _edit(outcome: Outcome, edit: Edit) -> Record:
    # An edit of the last line may reach past the end.
    text, (span, new) = edit.file.text, edit.change
    inside = edit._replace(span=Span(*text.clamp(*span.start), *text.clamp(*span.end)))
    return {"file": outcome.name_of(edit), **Region.of(inside)._asdict(), "text": new}
