"""Conclusions: facts that follow from other facts, worked out once for a whole project.

A rule that searched the project itself would do so for each file. One that looks a conclusion up is checked again only
when the facts under its own key change.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Generic

from abl_lsp.crashes import attempt
from abl_lsp.index.facts import Fact
from abl_lsp.index.project import Concluded, Project
from abl_lsp.index.view import View


class Conclusion(Generic[Fact]):
    """Use it as a decorator on the function that yields keys and facts. No file's own settings may matter to it."""

    def __init__(self, facts_of: Callable[[View], Iterable[tuple[str, Fact]]]) -> None:
        self._facts_of = facts_of
        self.name = f"{facts_of.__module__.rpartition('.')[2]}.{facts_of.__name__}"

    def lookup(self, view: View, key: str) -> Sequence[Fact]:
        facts: Sequence[Fact] = view.concluded(self.name, self._draw, key)
        return facts

    def _draw(self, project: Project) -> Concluded:
        view = View(project.viewer)
        pairs, crash = attempt(self._facts_of, view)
        facts: dict[str, list[Fact]] = {}
        for key, fact in pairs:
            facts.setdefault(key, []).append(fact)
        return Concluded(facts, view.looked_up, frozenset(name for name, _ in view.looked_up), crash)
