"""Compares what two states of some projects give away: by meaning, and not by text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.unit import Unit
from abl_lsp.features.review.agents import Agent, Cast, Pair, paired_agents
from abl_lsp.features.review.changes import NARROWER, REVIEW, Change, Gap, Spot, Topic
from abl_lsp.features.review.exits import exit_changes, values_of
from abl_lsp.features.review.routes import route_changes
from abl_lsp.index.extent import is_within
from abl_lsp.index.project import Project
from abl_lsp.rules.wording import quote
from abl_lsp.semantics.meaning import Statement, meaning_of
from abl_lsp.syntax.source import Source


class State(NamedTuple):
    projects: list[Project]
    gaps: list[Gap]

    @property
    def documents(self) -> set[Document]:
        return {member.document for project in self.projects for member in project.members.values()}


def compare(old: State, new: State) -> list[Change]:
    """The worst first. A file that is the same in both states must have the same document."""
    changes = [
        Change(REVIEW, Topic.INCOMPLETE, f"Not compared. {reason}", spot) for spot, reason in old.gaps + new.gaps
    ]
    casts = [[Cast(project, is_old=state is old) for project in state.projects] for state in (old, new)]
    pairs = paired_agents(*casts)
    renames: dict[Cast, dict[str, str]] = {}
    for before, after in pairs:
        if before and after and before.name != after.name:
            renames.setdefault(before.cast, {})[before.name] = after.name
    found: list[Change] = []
    for pair in pairs:
        own_renames = renames.get(pair.old.cast, {}) if pair.old else {}
        found += [*_agent_changes(pair), *route_changes(pair, own_renames), *exit_changes(pair, own_renames)]
    changes += _as_far_as_known(found, old, new)
    changes += _cut_short(pairs, old, new)
    return sorted(changes, key=lambda change: (-change.verdict, change.spot, change.message))


def _agent_changes(agents: Pair[Agent]) -> Iterator[Change]:
    """A new name, and edits that are not understood and so may hide anything."""
    old, new = agents
    if new is None or (old and old.seats == new.seats):
        return
    old_units = old.units if old else []

    def change(topic: Topic, message: str, spot: Spot) -> Change:
        return Change(REVIEW, topic, message, spot, new.name, files=(*(old.files if old else ()), *new.files))

    header = Spot.of(new.units[0].place)
    if old and old.name != new.name and old.name and new.name:
        yield change(Topic.AGENT, f"{new.name} is taken for {old.name} under a new name.", header)
    yaml = [[document for document in _documents(units) if document.is_yaml] for units in (old_units, new.units)]
    if yaml[1] and _statements(*yaml[0]) != _statements(*yaml[1]):
        message = "This file is new or has changed, and only part of the YAML form is understood."
        yield change(Topic.INCOMPLETE, message, header)
    elif not yaml[1]:
        known = _unread(old_units)
        if fresh := next((source for words, source in _unread(new.units).items() if words not in known), None):
            message = f"This is new text that is not understood, and so not compared: {quote(fresh.text.strip())}."
            yield change(Topic.INCOMPLETE, message, Spot.of(fresh.place))


def _documents(units: list[Unit]) -> list[Document]:
    return [unit.file for unit in units if isinstance(unit.file, Document)]


def _statements(*documents: Document) -> Counter[Statement]:
    return Counter(statement for document in documents for statement, _ in meaning_of(document).statements)


def _unread(units: list[Unit]) -> dict[str, Source]:
    return {
        "".join(source.text.split()): source for unit in units for _, source in unit.unread() if source.text.strip()
    }


def _as_far_as_known(changes: list[Change], old: State, new: State) -> Iterator[Change]:
    """What lies in a gap is neither gone nor new: it was not seen."""

    def is_unseen(change: Change, state: State) -> bool:
        return any(is_within(file, gap.spot.path) for gap in state.gaps for file in change.files)

    for change in changes:
        if change.verdict is NARROWER and is_unseen(change, new):
            continue
        if change.verdict > REVIEW and _is_unseen_before(change, old):
            yield change._replace(verdict=REVIEW, message=f"{change.message} It may have been so before.")
        else:
            yield change


def _is_unseen_before(change: Change, old: State) -> bool:
    return any(is_within(change.spot.path, gap.spot.path) for gap in old.gaps)


def _cut_short(pairs: list[Pair[Agent]], old: State, new: State) -> Iterator[Change]:
    """One for all the values that could not be followed to their ends, if any file says something else now."""
    cut = [
        (agent, value) for pair in pairs for agent in pair if agent for value in values_of(agent) if value.is_cut_short
    ]
    if cut and _statements(*old.documents - new.documents) != _statements(*new.documents - old.documents):
        agent, value = cut[-1]
        message = "Sensitive values have too many ways here to follow them all, so a distant new exit may be missing."
        yield Change(
            REVIEW,
            Topic.INCOMPLETE,
            message,
            Spot.of(agent.cast.trees.place(value.mark.anchor), is_old=agent.cast.is_old),
        )
