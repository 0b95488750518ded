"""The way from a fact back to the text. Fixes, related locations and features get it; a check never does."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit
from abl_lsp.index.facts import Anchor, Source
from abl_lsp.index.project import Project
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place


class Trees:
    def __init__(self, project: Project) -> None:
        self._project = project

    def units(self) -> Iterator[Unit]:
        """Every agent, profile and library of the project but the unlisted copies, in the order of the files' paths."""
        return (unit for unit in self._all_units() if unit.owner is not Owner.TEST)

    def tests(self) -> Iterator[Unit]:
        """The units of the files of route tests."""
        return (unit for unit in self._all_units() if unit.owner is Owner.TEST)

    def _all_units(self) -> Iterator[Unit]:
        for identity in sorted(self._project.members):
            member = self._project.members[identity]
            yield from (unit for unit in member.document.units if unit.number not in member.copies)

    def unit(self, anchor: Anchor[Source]) -> Unit:
        return self._project.by_path[anchor.address.path].document.units[anchor.address.unit]

    def source(self, anchor: Anchor[Source]) -> Source:
        path, unit, table, label, ordinal = anchor.address
        source: Source = self._project.by_path[path].exports[table][unit].sources[label][ordinal]
        return source

    def place(self, anchor: Anchor[Source]) -> Place:
        return self.source(anchor).place
