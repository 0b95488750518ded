"""The findings of `check` in manifests and locale catalogs."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from abl_lsp.cli.selection import Selection
from abl_lsp.index.extent import is_within
from abl_lsp.index.project import Member
from abl_lsp.rules.findings import Finding
from abl_lsp.rules.side_files import check_side_files


def side_findings(selection: Selection, paths: Sequence[str]) -> Iterator[tuple[Member, str, list[Finding]]]:
    """Those files of the projects that lie within one of the paths and have findings, each with its name."""
    for project in selection.workspace.projects.values():
        for member, findings in check_side_files(selection.workspace, project):
            if name := _name_within(paths, member.document.path):
                yield member, name, findings


def _name_within(paths: Sequence[str], file: str) -> str | None:
    """As reached from the first path that holds it."""
    for given in paths:
        top = os.path.abspath(given)
        if is_within(file, top):
            return given if file == top else os.path.join("" if given == "." else given, os.path.relpath(file, top))
    return None
