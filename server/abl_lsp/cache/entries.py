"""What is stored of one file, and the document that stands on it until somebody needs its trees."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from abl_lsp.cache.plain import MISSHAPEN, Packer, text_digest, unpack
from abl_lsp.document.document import Document, Name
from abl_lsp.document.refusal import Refusal
from abl_lsp.index.facts import Export, Table
from abl_lsp.syntax.layout import Owner
from abl_lsp.text import Text

# A file's facts in one table: for each of its units, the packed facts by key. Empty if none has any.
PackedTable = list[dict[str, str]]
# Several times what the facts of ordinary files come to, in values.
_BUDGET, _BUDGET_PER_LINE = 50_000, 200


class FileEntry(NamedTuple):
    """As JSON holds it."""

    text_hash: str
    # The owner and the name of each unit.
    outline: list[list[str]]
    tables: dict[str, PackedTable]
    # A `Verdict` of checker.py. None until the file is checked.
    verdict: Any = None


def text_hash(text: Text, refusal: Refusal | None) -> str:
    return text_digest(f"{refusal}\n{text}")


def new_entry(document: Document, hashed: str) -> FileEntry:
    return FileEntry(hashed, [[owner.name, name] for owner, name in document.outline], {})


def packed_table(document: Document, exports: list[Export]) -> PackedTable:
    if not any(export.facts for export in exports):
        return []
    packer = Packer(_BUDGET + _BUDGET_PER_LINE * len(document.text.lines))
    return [{key: packer.pack(facts) for key, facts in export.facts.items()} for export in exports]


class DormantDocument(Document):
    """It is parsed when something is first asked of it that its entry does not hold."""

    is_recalled = True

    def __init__(self, path: str, text: Text, entry: FileEntry) -> None:
        """Raises one of `MISSHAPEN` if the entry is."""
        self.path, self.text, self.refusal, self.crash = path, text, None, None
        self.entry, self.stored_text = entry, text
        self._is_parsed = False
        self._outline = [Name(Owner[owner], name) for owner, name in entry.outline]
        self._no_facts = [Export({}, {}, None)] * len(self._outline)
        filled = list(filter(None, entry.tables.values()))
        is_sound = {*map(len, filled)} <= {len(self._outline)} and {*map(type, chain.from_iterable(filled))} <= {dict}
        if not is_sound or not self._outline:
            raise ValueError(path)
        self._exports: dict[str, list[Export]] = {}

    def __getattr__(self, name: str) -> Any:
        if self._is_parsed:
            raise AttributeError(name)
        self._parse()
        return getattr(self, name)

    def _parse(self) -> None:
        if not self._is_parsed:
            self._is_parsed = True
            super().__init__(self.path, self.text)

    def update(self, text: Text, refusal: Refusal | None = None) -> None:
        self._parse()
        super().update(text, refusal)

    @property
    def outline(self) -> list[Name]:
        return self._outline if self.text is self.stored_text else super().outline

    @property
    def blank_tables(self) -> Container[str]:
        return {name for name, units in self.entry.tables.items() if not units} if self.text is self.stored_text else ()

    def recall(self, table: Table[Any]) -> list[Export] | None:
        if self.text is not self.stored_text or table.name not in self.entry.tables:
            return None
        if not (units := self.entry.tables[table.name]):
            return self._no_facts
        if table.name not in self._exports:
            self._exports[table.name] = [self._recalled(table, number, packed) for number, packed in enumerate(units)]
        return self._exports[table.name]

    def _recalled(self, table: Table[Any], number: int, packed: dict[str, str]) -> Export:
        def afresh() -> Export:
            return table.export(self.units[number])

        facts: dict[str, Any] = {key: _PackedFacts(text, key, afresh) for key, text in packed.items()}
        return Export(facts, _Sources(afresh), None)


class _PackedFacts:
    """Stands for the list of facts under a key, most of which nobody looks at."""

    def __init__(self, packed: str, key: str, afresh: Callable[[], Export]) -> None:
        self._packed, self._key, self._afresh = packed, key, afresh

    @cached_property
    def _facts(self) -> list[Any]:
        try:
            return unpack(self._packed)
        except MISSHAPEN:
            return self._afresh().facts.get(self._key, [])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._facts)

    def __eq__(self, other: object) -> bool:
        return other is not None and (other is self or self._facts == other)


class _Sources(dict[str, list[Any]]):
    """What the anchors stand for, which takes the trees."""

    def __init__(self, afresh: Callable[[], Export]) -> None:
        self._afresh = afresh

    def __missing__(self, label: str) -> list[Any]:
        return self._afresh().sources[label]
