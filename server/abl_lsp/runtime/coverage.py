"""Which tests each grant has, of the three that the vendor's checklist asks for."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from abl_lsp.document.entry import GRANTED, ancestry
from abl_lsp.index.facts import Anchor
from abl_lsp.index.project import Project
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules.wording import series
from abl_lsp.runtime.transfer import Passage, Source
from abl_lsp.runtime.values import State
from abl_lsp.semantics.crossing import Crossing, Granted
from abl_lsp.semantics.links import Link, all_links
from abl_lsp.semantics.payload import Way
from abl_lsp.semantics.terms import variable_name
from abl_lsp.semantics.transfers import Transfer
from abl_lsp.syntax.expressions import Parsed
from abl_lsp.syntax.source import Place


class Case(StrEnum):
    WITH_A_VALUE = "with a value"
    # Nothing is attached, or the default is.
    WITHOUT_ONE = "without a value"
    WRITE = "of its write"


class Exercise(NamedTuple):
    """One case of one grant."""

    route: Anchor[Transfer]
    path: str
    case: Case


def exercised_on_arrival(passage: Passage, expectations: list[Parsed]) -> Iterator[Exercise]:
    """A grant counts only if an expectation reads it."""
    read = {variable_name(path.text) for parsed in expectations for path in parsed.free_paths()}
    around = {above for path in read for above in ancestry(path)}
    for granted, held, source in passage.granted:
        is_read = granted.carried.name in around or not read.isdisjoint(ancestry(granted.carried.name))
        if is_read and held.state is not State.UNKNOWN:
            case = Case.WITHOUT_ONE if source in (None, Source.DEFAULT) else Case.WITH_A_VALUE
            yield Exercise(passage.crossing.link.anchor, granted.grant.path, case)


def exercised_writes(passage: Passage) -> Iterator[Exercise]:
    target = passage.target
    written = (path for path in target.written if target.current(path).state is State.PRESENT)
    around = {above for path in written for above in ancestry(path)}
    for path in target.gifts:
        if GRANTED + path in around:
            yield Exercise(passage.crossing.link.anchor, path, Case.WRITE)


class Gap(NamedTuple):
    """A grant, and the cases that no passing test has."""

    link: Link
    granted: Granted
    place: Place
    cases: list[Case]
    # Why no test of them could pass. Empty if one could.
    obstacle: str = ""

    @property
    def name(self) -> str:
        return f"{self.link.caller} -> {self.link.target}: {self.granted.grant.path}"

    @property
    def message(self) -> str:
        if self.obstacle:
            return f"It cannot have a test {series(self.cases)}: {self.obstacle}."
        return f"It has no passing test {series(self.cases)}."


class Coverage(NamedTuple):
    # How many grants can be tested.
    grants: int
    gaps: list[Gap]
    untestable: list[Gap]


def coverage_of(projects: Iterable[Project], exercised: Collection[Exercise]) -> Coverage:
    found: list[Gap] = []
    for project in projects:
        # An unlisted copy does not see the project.
        view, trees = View(min(project.members.values(), key=lambda member: len(member.copies))), Trees(project)
        found += (gap for link in all_links(view) for gap in gaps_of(view, trees, link, exercised))
    testable = [gap for gap in found if not gap.obstacle]
    return Coverage(len(testable), [gap for gap in testable if gap.cases], [gap for gap in found if gap.obstacle])


def gaps_of(view: View, trees: Trees, link: Link, exercised: Collection[Exercise]) -> Iterator[Gap]:
    """For each grant of a route: what it lacks, if anything, and apart from that what it cannot have."""
    if not link.grants:
        return
    route = Crossing(view, link)
    for granted in route.granted:
        by_obstacle: dict[str, list[Case]] = {}
        for case, obstacle in _cases(route, granted):
            lacking = by_obstacle.setdefault(obstacle, [])
            if obstacle or Exercise(link.anchor, granted.grant.path, case) not in exercised:
                lacking.append(case)
        for obstacle, cases in by_obstacle.items():
            yield Gap(link, granted, trees.place(granted.grant.anchor), cases, obstacle)


def _cases(route: Crossing, granted: Granted) -> Iterator[tuple[Case, str]]:
    """Each with the reason why its result would be unknown, if there is one."""
    doubt = route.doubt or granted.carried.doubt
    yield Case.WITH_A_VALUE, doubt
    yield Case.WITHOUT_ONE, doubt
    if granted.gift.is_writable is not False:
        writes = (back for back in route.back if back.way is Way.WRITE and back.source == granted.carried.name)
        yield Case.WRITE, doubt or next((back.doubt for back in writes), "")
