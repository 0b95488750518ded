"""Diagnostics and quick-fixes in a project's manifest and locale catalogs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsprotocol import types

from abl_lsp.index.project import Project
from abl_lsp.lsp.client import Client
from abl_lsp.rules.baselines import sift
from abl_lsp.rules.findings import Finding
from abl_lsp.rules.side_files import check_side_files
from abl_lsp.workspace.side_files import SideFiles
from abl_lsp.workspace.workspace import Workspace


class _Shown(NamedTuple):
    side_files: SideFiles
    # By path.
    findings: dict[str, list[Finding]]


class SideFilePublisher:
    def __init__(
        self, workspace: Workspace, client: Client, send: Callable[[str, list[types.Diagnostic]], None]
    ) -> None:
        self._workspace = workspace
        self._client = client
        self._send = send
        self._shown: dict[Project, _Shown] = {}
        # Projects in which a file was checked, so that an agent may have come or gone.
        self.touched: set[Project] = set()

    def publish(self) -> None:
        """For when all else is done, since a project that is half read may lack its entry agent."""
        projects = {project for project in self._workspace.projects.values() if project.is_complete}
        touched, self.touched = self.touched, set()
        for project in self._shown.keys() - projects:
            self._replace(self._shown.pop(project).findings, {})
        for project in projects:
            side_files, old = self._workspace.side_files(project), self._shown.get(project)
            if old is None or old.side_files is not side_files or project in touched:
                # Noted first, so that a check that crashes is not tried for ever.
                new = self._shown[project] = _Shown(side_files, {})
                for member, findings in check_side_files(self._workspace, project):
                    real_path = self._workspace.survey.snapshot.identity(member.identity)
                    new.findings[member.document.path] = sift(member.config.baseline, real_path, findings).new
                self._replace(old.findings if old else {}, new.findings)

    def _replace(self, old: dict[str, list[Finding]], new: dict[str, list[Finding]]) -> None:
        for path in old.keys() | new.keys():
            self._send(path, list(map(self._client.diagnostic, new.get(path, ()))))

    def quick_fixes(self, buffer_path: str, params: types.CodeActionParams) -> Iterator[types.CodeAction]:
        """For the findings on these lines, unless the buffer has changed since they were found."""
        buffer = self._workspace.companion_files.buffers.get(buffer_path)
        asked, kinds = params.range, params.context.only
        if kinds and types.CodeActionKind.QuickFix.value not in kinds:
            return
        if buffer is None or not self._client.can("textDocument.codeAction.codeActionLiteralSupport"):
            return
        for finding in (each for shown in self._shown.values() for each in shown.findings.get(buffer_path, ())):
            is_current = finding.place.file.text.lines == buffer.text.lines
            if is_current and asked.start.line <= finding.place.span.line <= asked.end.line:
                for fix in finding.list_fixes():
                    diagnostics, edit = [self._client.diagnostic(finding)], self._client.workspace_edit(fix.edits)
                    yield types.CodeAction(fix.title, types.CodeActionKind.QuickFix, diagnostics, edit=edit)
