"""The entries of one project's files."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from abl_lsp.cache.entries import DormantDocument, FileEntry, PackedTable, new_entry, packed_table, text_hash
from abl_lsp.cache.plain import MISSHAPEN, UnstorableError
from abl_lsp.document.document import Document
from abl_lsp.index.project import Member, Project
from abl_lsp.text import Text


class Shelf:
    def __init__(self, project: Project, stored: Any) -> None:
        """`stored` is what `contents` gave in an earlier run, if anything."""
        self.project = project
        self._stored: dict[str, Any] = stored if isinstance(stored, dict) else {}
        # Each with the text that it was made for, since `--fix` gives a member another.
        self._entries: dict[Member, tuple[Text, FileEntry]] = {}
        self._is_changed = False

    def document(self, path: str, text: Text) -> Document | None:
        """One that is not parsed, if this very text has an entry."""
        with suppress(*MISSHAPEN):
            entry = FileEntry(*self._stored[path])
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
            self._entries[member] = document.text, entry
        return self._entries[member][1]

    def packed(self, member: Member, table: str) -> PackedTable:
        """Raises `UnstorableError`."""
        tables = self.entry(member).tables
        if table not in tables:
            tables[table] = packed_table(member.document, member.exports[table])
            self._is_changed |= _is_kept(member)
        return tables[table]

    def keep_verdict(self, member: Member, verdict: object) -> None:
        self._entries[member] = member.document.text, self.entry(member)._replace(verdict=verdict)
        self._is_changed |= _is_kept(member)

    def contents(self) -> dict[str, Any] | None:
        """What to store; None if that is stored already."""
        contents: dict[str, Any] = {}
        for path, member in self.project.by_path.items():
            if _is_kept(member):
                entry = contents[path] = self.entry(member)
                for table in member.exports.keys() - entry.tables.keys():
                    # A table that is left out is worked out from the text.
                    with suppress(UnstorableError):
                        self.packed(member, table)
            elif member.is_open and path in self._stored:
                contents[path] = self._stored[path]
        return contents if self._is_changed or contents.keys() != self._stored.keys() else None


def _is_kept(member: Member) -> bool:
    """Standard input is not what the next run will find, and a refused file costs nothing to read."""
    return not member.is_open and member.document.refusal is None
