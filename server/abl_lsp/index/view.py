"""The project as one member sees it: facts, and nothing else."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from typing import Any, TypeVar

from abl_lsp.index.extent import Extent
from abl_lsp.index.facts import Fact, Table
from abl_lsp.index.project import EXTENT, KEYS, SURROUNDINGS, Draw, Lookup, Member
from abl_lsp.index.surroundings import Surroundings

Subject = TypeVar("Subject", bound=Hashable)
T = TypeVar("T")


class View:
    """It notes each lookup, so that the member is checked again if need be. It lasts for one check or request."""

    def __init__(self, member: Member) -> None:
        self._project = member.project
        self.config = member.config
        self.root = member.project.root
        self.is_marked = member.project.is_marked
        # The numbers of the member's units that are copies. The project does not see them, so they judge nothing by it.
        self.copies = member.copies
        self.is_complete = member.project.is_complete and not member.copies
        self.looked_up: set[Lookup] = set()
        self.memos: dict[Hashable, Any] = {}

    def lookup(self, table: Table[Fact], key: str = "") -> Sequence[Fact]:
        self.looked_up.add((table.name, key))
        return self._project.facts(table, key)

    def has(self, table: Table[Fact], key: str = "") -> bool:
        """Cheaper than a lookup where there may be a fact from every file."""
        self.looked_up.add((table.name, key))
        return self._project.has_facts(table, key)

    def keys(self, table: Table[Fact]) -> Sequence[str]:
        self.looked_up.add((KEYS, table.name))
        return self._project.keys(table)

    def concluded(self, name: str, draw: Draw, key: str) -> Sequence[Any]:
        """For `Conclusion.lookup`, which knows the type of the facts."""
        self.looked_up.add((name, key))
        return self._project.concluded(name, draw, key)

    @property
    def extent(self) -> Extent:
        self.looked_up.add((EXTENT, ""))
        return self._project.extent

    @property
    def surroundings(self) -> Surroundings:
        self.looked_up.add(SURROUNDINGS)
        return self._project.surroundings


def per_view(function: Callable[[View, Subject], T]) -> Callable[[View, Subject], T]:
    """Remember the result for as long as the view lasts."""

    @wraps(function)
    def remembered(view: View, subject: Subject) -> T:
        if (function, subject) not in view.memos:
            view.memos[function, subject] = function(view, subject)
        result: T = view.memos[function, subject]
        return result

    return remembered
