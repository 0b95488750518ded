"""What a lookup gives now, as a digest. Findings hold for as long as all that their check looked up gives the same."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Any

from abl_lsp.cache.plain import Packer, UnstorableError, text_digest, to_json
from abl_lsp.cache.shelf import Shelf
from abl_lsp.index.conclusions import Conclusion
from abl_lsp.index.facts import Table
from abl_lsp.index.project import EXTENT, KEYS, POSITIONS, SURROUNDINGS, Lookup
from abl_lsp.index.view import View

# In values.
_BUDGET = 200_000
# In characters. A longer answer is digested once, since every file may have asked for it.
_SHORT = 1000


class Answers:
    """For as long as no text of the project changes."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._project = shelf, shelf.project
        self._known: dict[Lookup, str | None] = {}

    def to(self, lookups: Iterable[Lookup]) -> str | None:
        """None if one of the answers cannot be told from another."""
        answers = []
        for lookup in lookups:
            if lookup not in self._known:
                try:
                    text = self._answer(*lookup)
                    self._known[lookup] = text if len(text) < _SHORT else text_digest(text)
                except UnstorableError:
                    self._known[lookup] = None
            if (answer := self._known[lookup]) is None:
                return None
            answers.append(answer)
        return text_digest("\n".join(answers))

    def _answer(self, name: str, key: str) -> str:
        """As one line of text."""
        project, source = self._project, _sources().get(key if name == KEYS else name)
        if name == POSITIONS and key in project.by_path:
            return self._shelf.entry(project.by_path[key]).text_hash
        if name == EXTENT:
            return Packer(_BUDGET).pack([project.extent])
        if (name, key) == SURROUNDINGS:
            return Packer(_BUDGET).pack([project.surroundings])
        if isinstance(source, Table):
            return to_json(project.keys(source)) if name == KEYS else " ".join(self._facts(source, key))
        if isinstance(source, Conclusion):
            facts = self._concluded(source, key)
            return Packer(_BUDGET).pack(facts) if facts else ""
        raise UnstorableError

    def _facts(self, table: Table[Any], key: str) -> list[str]:
        return [
            facts[key]
            for member in sorted(self._project.providers_of(table, key) or (), key=lambda member: member.identity)
            for number, facts in enumerate(self._shelf.packed(member, table.name))
            if key in facts and number not in member.copies
        ]

    @cached_property
    def _view(self) -> View:
        return View(self._project.viewer)

    def _concluded(self, conclusion: Conclusion[Any], key: str) -> Sequence[object]:
        """It is drawn afresh in each run, from the stored facts."""
        try:
            return conclusion.lookup(self._view, key)
        except Exception:
            # The rule that asks gets the same crash, and reports it.
            raise UnstorableError from None


@cache
def _sources() -> dict[str, Table[Any] | Conclusion[Any]]:
    """By name: the tables, listed or not, and the conclusions that the rules have loaded."""
    modules = [module for name, module in sys.modules.items() if name.startswith("abl_lsp.semantics.")]
    values = (value for module in modules for value in vars(module).values())
    return {value.name: value for value in values if isinstance(value, Table | Conclusion)}
