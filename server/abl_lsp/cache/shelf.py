"""The entries of one project's files."""

from __future__ import annotations

import json
from contextlib import suppress

from abl_lsp.cache.entries import DormantDocument, FileEntry, PackedTable, new_entry, packed_table, text_hash
from abl_lsp.cache.plain import MISSHAPEN, UnstorableError, to_json
from abl_lsp.document.document import Document
from abl_lsp.index.project import Member, Project
from abl_lsp.text import Text


class Shelf:
    def __init__(self, project: Project, lines: list[bytes]) -> None:
        """`lines` is what `contents` gave in an earlier run: for each file, its path and its entry as JSON."""
        self.project = project
        self._stored: dict[str, FileEntry] = {}
        # By path: those that still hold. Writing an entry anew takes longer than all else that a run does with it.
        self._lines: dict[str, bytes] = {}
        for line in lines:
            with suppress(*MISSHAPEN):
                path, *fields = json.loads(line.decode())
                self._stored[path], self._lines[path] = FileEntry(*fields), line
        # Each with the text that it was made for, since `--fix` gives a member another.
        self._entries: dict[Member, tuple[Text, FileEntry]] = {}

    def document(self, path: str, text: Text) -> Document | None:
        """One that is not parsed, if this very text has an entry."""
        with suppress(*MISSHAPEN):
            entry = self._stored[path]
            if entry.text_hash == text_hash(text, None):
                return DormantDocument(path, text, entry)
        return None

    def entry(self, member: Member) -> FileEntry:
        """That of its present text."""
        document = member.document
        if member not in self._entries or self._entries[member][0] is not document.text:
            if isinstance(document, DormantDocument) and document.text is document.stored_text:
                entry = document.entry
            else:
                entry = new_entry(document, text_hash(document.text, document.refusal))
                self._outdate(member)
            self._entries[member] = document.text, entry
        return self._entries[member][1]

    def packed(self, member: Member, table: str) -> PackedTable:
        """Raises `UnstorableError`."""
        tables = self.entry(member).tables
        if table not in tables:
            tables[table] = packed_table(member.document, member.exports[table])
            self._outdate(member)
        return tables[table]

    def keep_verdict(self, member: Member, verdict: object) -> None:
        self._entries[member] = member.document.text, self.entry(member)._replace(verdict=verdict)
        self._outdate(member)

    def _outdate(self, member: Member) -> None:
        if _is_kept(member):
            self._lines.pop(member.document.path, None)

    def contents(self) -> list[bytes] | None:
        """What to store; None if that is stored already."""
        contents: dict[str, bytes] = {}
        for path, member in self.project.by_path.items():
            if _is_kept(member):
                entry = self.entry(member)
                for table in member.exports.keys() - entry.tables.keys():
                    # A table that is left out is worked out from the text.
                    with suppress(UnstorableError):
                        self.packed(member, table)
                contents[path] = self._lines.get(path) or to_json([path, *entry]).encode()
            elif member.is_open and path in self._lines:
                contents[path] = self._lines[path]
        return None if contents == self._lines else list(contents.values())


def _is_kept(member: Member) -> bool:
    """Standard input is not what the next run will find, and a refused file costs nothing to read."""
    return not member.is_open and member.document.refusal is None
