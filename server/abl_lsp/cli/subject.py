"""The projects and agents that a report is about, and what had to be left out of it."""

from __future__ import annotations

from argparse import Namespace
from typing import NamedTuple

from abl_lsp.cli.finder import shown
from abl_lsp.cli.selection import Selection
from abl_lsp.cli.terminal import Progress, complain
from abl_lsp.index.extent import Unread
from abl_lsp.index.project import Member, Project
from abl_lsp.schema.route_tests import is_test_name


class Subject(NamedTuple):
    """What a report is about."""

    members: dict[Project, list[Member]]
    left_out: list[Unread]

    @property
    def warnings(self) -> list[str]:
        """For the report itself, which is often read without the messages that came with it."""
        if not self.left_out:
            return []
        return [f"This report is incomplete: {len(self.left_out)} of the files and folders could not be read."]

    @property
    def json_fields(self) -> dict[str, object]:
        """What a JSON report says of the files that were left out. Empty if none was."""
        listed = [{"file": path, "reason": reason} for path, reason in self.left_out]
        return {"incomplete": listed} if listed else {}


def subject_of(options: Namespace) -> Subject:
    progress = Progress()
    selection = Selection(progress, options.cache)
    selection.add([options.path])
    progress.clear()
    subject = Subject({}, [])
    for member in selection.members:
        if not is_test_name(member.document.path):
            subject.members.setdefault(member.project, []).append(member)
    for member, refusal in selection.refused:
        subject.left_out.append(Unread(shown(member.document.path), refusal.message))
        # The selection has named the others.
        if member in selection.names:
            complain(f"{shown(member.document.path)} is left out. {refusal.message}")
    for warning in subject.warnings:
        complain(warning)
    return subject
