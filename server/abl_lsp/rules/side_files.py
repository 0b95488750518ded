"""Runs the checks of a project's manifest and locale catalogs. The editor and `check` both get those findings here."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.config import Config
from abl_lsp.document.document import Document
from abl_lsp.index.project import Member, Project
from abl_lsp.index.view import View
from abl_lsp.rules.documents.manifest import catalog_findings, manifest_findings
from abl_lsp.rules.engine import configured
from abl_lsp.rules.findings import Finding
from abl_lsp.text import Text
from abl_lsp.workspace.side_files import SideFiles
from abl_lsp.workspace.workspace import Workspace

Found = Iterator[tuple[Member, list[Finding]]]


def check_side_files(workspace: Workspace, project: Project) -> Found:
    """As `findings_in`, with the workspace's settings. A file that they exclude has no findings."""
    filters = workspace.survey.filters
    found = findings_in(workspace.side_files(project), project, filters.config_in(project.root))
    return ((member, findings) for member, findings in found if not filters.excluder_of(member.document.path))


def findings_in(side_files: SideFiles, project: Project, config: Config) -> Found:
    """Each file that has findings. Its member has no text and is not in the project: it only stands for the file."""

    def stand_in(path: str) -> Member:
        return Member(project, path, Document(path, Text()), config)

    found = [(stand_in(each.file.path), catalog_findings(each)) for each in side_files.catalogs if each.flaw]
    if manifest := side_files.manifest:
        member = stand_in(manifest.file.path)
        found.append((member, manifest_findings(manifest, View(member))))
    for member, findings in found:
        if kept := [adjusted for finding in findings if (adjusted := configured(finding, member))]:
            yield member, sorted(kept, key=lambda finding: finding.place.span)
