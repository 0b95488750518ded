"""Two ways to get a project's findings with one file changed: this build in process, or any build's command."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from abl_lsp.index.project import Member
from abl_lsp.rules.engine import check
from abl_lsp.rules.findings import Finding
from abl_lsp.rules.side_files import check_side_files
from abl_lsp.workspace.memory import MemoryFileSystem
from abl_lsp.workspace.workspace import Workspace

_ROOT = os.path.abspath("/project")


class Found(NamedTuple):
    path: str
    # Counted from 0.
    line: int
    code: str
    severity: str


class CheckFailedError(Exception):
    """The checker crashed or refused, so its silence says nothing."""


class Checker(Protocol):
    def write(self, path: str, text: str) -> None: ...

    def findings(self) -> list[Found]: ...


class InProcess:
    """Checks again only the files that an edit may have affected, as the server does."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self._files = MemoryFileSystem()
        self._workspace = Workspace(self._files, [_ROOT])
        self._found: dict[Member, list[Found]] = {}
        for path, text in files.items():
            self.write(path, text)

    def write(self, path: str, text: str) -> None:
        path = os.path.join(_ROOT, *path.split("/"))
        self._files.put(path, text.encode())
        self._workspace.notice([path])

    def findings(self) -> list[Found]:
        for _ in self._workspace.sync():
            pass
        found = []
        for project in self._workspace.projects.values():
            for member in project.members.values():
                if member in project.stale or member not in self._found:
                    project.stale.discard(member)
                    self._found[member] = _check(member)
                found += self._found[member]
            for member, findings in check_side_files(self._workspace, project):
                found += _located(member, findings)
        return found


def _check(member: Member) -> list[Found]:
    findings, crashes = check(member)
    if crashes:
        rule, error = crashes[0]
        raise CheckFailedError(f"internal error in the check {rule}: {error!r}")
    return _located(member, findings)


def _located(member: Member, findings: list[Finding]) -> list[Found]:
    path = Path(member.document.path).relative_to(_ROOT).as_posix()
    return [Found(path, finding.place.span.line, finding.code.name, finding.severity) for finding in findings]


class Command:
    """Runs `check --format json` on a copy of the project, in an empty folder that it is given."""

    def __init__(self, files: Mapping[str, str], command: str, folder: Path) -> None:
        self._command, self._folder = command, folder
        for path, text in files.items():
            self.write(path, text)

    def write(self, path: str, text: str) -> None:
        file = self._folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())

    def findings(self) -> list[Found]:
        arguments = [self._command, "check", "--format", "json"]
        run = subprocess.run(arguments, cwd=self._folder, capture_output=True, encoding="utf-8")
        try:
            records = json.loads(run.stdout)
        except ValueError:
            records = None
        if run.returncode not in (0, 1) or not isinstance(records, list):
            raise CheckFailedError(f"{self._command} gave no findings, status {run.returncode}: {run.stderr.strip()}")
        return [
            Found(Path(record["file"]).as_posix(), record["line"] - 1, record["code"], record["severity"])
            for record in records
        ]
