"""Projects in memory, from one piece of text."""

import os
import re
from pathlib import Path
from textwrap import dedent

from abl_lsp.config import Config
from abl_lsp.document.document import Document
from abl_lsp.index.project import Project
from abl_lsp.rules.side_files import findings_in
from abl_lsp.semantics.tables import TABLES
from abl_lsp.text import Text
from abl_lsp.workspace.memory import MemoryFileSystem
from abl_lsp.workspace.side_files import SideFileReader
from abl_lsp.workspace.snapshot import Snapshot

EXAMPLES = Path(__file__).parents[2] / "examples"
ROOT = os.path.abspath("/project")
MAIN = "agents/desk.agent.abl"
_HEADER = re.compile(r"^\ufeff?(AGENT|SUPERVISOR|BEHAVIOR_PROFILE):", re.MULTILINE)


def files_of(source):
    """`# file: PATH` starts a file. Text ahead of the first is the agent Desk, and gets a header if it has none."""
    main, *rest = re.split(r"^# file: (\S+)\n", dedent(source).lstrip("\n").rstrip(" "), flags=re.MULTILINE)
    files = dict(zip(rest[::2], rest[1::2], strict=True))
    if main or not files:
        files = {MAIN: main if _HEADER.search(main) else f'AGENT: Desk\nGOAL: "Help"\n{main}', **files}
    return files


class Members(dict):
    """The members by file name, with the manifest and the locale catalogs beside them."""

    def __init__(self, members, side_files):
        super().__init__(members)
        self.side_files = side_files

    def side_findings(self):
        member = next(iter(self.values()))
        found = findings_in(self.side_files, member.project, member.config)
        return [finding for _, findings in found for finding in findings]


def build(source, *, marked=True, config=""):
    """The members by file name. An agent Billing is there to route to, unless the source declares it."""
    files = files_of(source) if isinstance(source, str) else source
    project = Project(ROOT, TABLES, is_marked=marked, is_complete=True)
    settings = Config(os.path.join(ROOT, "abl-lsp.toml"), dedent(config))

    def add(name, content):
        path = os.path.join(ROOT, name)
        return project.add(path, Document(path, Text(content)), settings)

    if not any(
        re.search(r"(?i:agent|supervisor): Billing\b", re.sub(r"- AGENT:", "", text)) for text in files.values()
    ):
        add("agents/billing.agent.abl", 'AGENT: Billing\nGOAL: "Settle bills"\n')
    stored = {os.path.join(ROOT, name): content.encode(errors="replace") for name, content in files.items()}
    disk = MemoryFileSystem(stored)
    side_files = SideFileReader(disk).read(Snapshot(disk), ROOT, {})
    project.set_surroundings(side_files.surroundings())
    sources = {name: content for name, content in files.items() if not name.endswith((".json", "project.yaml"))}
    return Members({name: add(name, content) for name, content in sources.items()}, side_files)


def at_cursor(source, **options):
    """The member and the position that `$0` marks, and all the members."""
    files = files_of(source)
    name = next(name for name, content in files.items() if "$0" in content)
    before = files[name].partition("$0")[0].split("\n")
    members = build({**files, name: files[name].replace("$0", "")}, **options)
    return members[name], len(before) - 1, len(before[-1]), members


def edited(members, edits):
    """The files' text after these edits."""
    files = {name: member.document for name, member in members.items()}
    if isinstance(members, Members):
        beside = filter(None, (members.side_files.manifest, *members.side_files.catalogs))
        files |= {os.path.relpath(each.file.path, ROOT).replace(os.sep, "/"): each.file for each in beside}
    return {
        name: str(file.text.apply(edit.change for edit in edits if edit.file is file)) for name, file in files.items()
    }
