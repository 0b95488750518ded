"""The baseline file: findings that a team has accepted for now.

It is JSON with one sorted entry to a line, and no line numbers or totals, so that two branches' changes merge. Every
later release must read it. Fields may be added; any other change takes a new version.
"""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

VERSION = 1


class Record(NamedTuple):
    """Stands for one finding. Two findings that are alike have a record each."""

    # From the baseline's folder, with `/`.
    file: str
    code: str
    # The keys and items that lead to it.
    at: str
    # Of the underlined text, which may be a secret.
    digest: str


class Baseline:
    def __init__(self, folder: str, records: Iterable[Record] = (), flaw: str = "") -> None:
        # A real path.
        self.folder = folder
        # Why the file cannot be used, as a sentence. It then has no records.
        self.flaw = flaw
        self.records = Counter(records)
        self.files_and_codes = {(record.file, record.code) for record in self.records}

    @classmethod
    def parse(cls, folder: str, content: str) -> Baseline:
        if not content.strip():
            return cls(folder)
        try:
            data = json.loads(content)
        except json.JSONDecodeError as error:
            cause = "an unresolved merge conflict" if "\n<<<<<<<" in f"\n{content}" else "a mistake in its JSON"
            return cls(folder, flaw=f"It has {cause} at line {error.lineno}.")
        except (ValueError, RecursionError):
            data = None
        match data:
            case {"version": int(version)} if version > VERSION:
                return cls(folder, flaw=f"It is of version {version}, which takes a later release of abl-lsp.")
            case {"version": 1, "findings": list(items)} if all(map(_is_record, items)):
                return cls(folder, (Record(*(item[field] for field in Record._fields)) for item in items))
        return cls(folder, flaw="It is not a file that `abl-lsp check --write-baseline` wrote.")

    def name_of(self, real_path: str) -> str:
        """What its records call a file."""
        is_on_its_drive = os.path.splitdrive(real_path)[0] == os.path.splitdrive(self.folder)[0]
        return (os.path.relpath(real_path, self.folder) if is_on_its_drive else real_path).replace(os.sep, "/")

    def path_of(self, record: Record) -> str:
        return os.path.normpath(os.path.join(self.folder, record.file))

    def __str__(self) -> str:
        lines = ",".join(f"\n    {json.dumps(record._asdict())}" for record in sorted(self.records.elements()))
        return f'{{\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'


def _is_record(item: object) -> bool:
    return isinstance(item, dict) and all(isinstance(item.get(field), str) for field in Record._fields)
