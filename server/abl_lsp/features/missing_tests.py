"""The code action that writes the tests which a route's grants lack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from abl_lsp.document.entry import GRANTED, ancestry
from abl_lsp.document.unit import Unit
from abl_lsp.features.route_test_text import (
    Addition,
    Draft,
    addition,
    body_of,
    conditions_for,
    home_of_tests,
    passage_of,
    tried,
)
from abl_lsp.features.sample_values import sample, satisfying
from abl_lsp.index.project import Member
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.runtime import script
from abl_lsp.runtime.coverage import Case, Exercise, Gap, gaps_of
from abl_lsp.runtime.results import Status
from abl_lsp.runtime.route_tests import run_file
from abl_lsp.runtime.values import Data, Need, State, unknown_in
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Role
from abl_lsp.semantics.flow import flow_graph
from abl_lsp.semantics.inference import types_in
from abl_lsp.semantics.links import Link, all_links, links_from
from abl_lsp.semantics.payload import paths_read
from abl_lsp.semantics.route_tests import Pair, links_between, route_test
from abl_lsp.semantics.symbols import agent_named
from abl_lsp.semantics.terms import Op, Term
from abl_lsp.semantics.types import type_named
from abl_lsp.semantics.units import known_agent
from abl_lsp.semantics.variables import granted_uses
from abl_lsp.syntax.layout import Owner

# How often a run is tried again with what it asked for.
_MOST_ROUNDS = 20


class Offer(NamedTuple):
    title: str
    addition: Addition


def offers(member: Member, line: int, *, is_asked_for: bool) -> Iterator[Offer]:
    """For the route or the test at a line. Editors ask at every move, so more routes are looked at only on request."""
    view, unit = View(member), member.document.unit_at(line)
    if member.is_muted or unit.is_opaque or not view.is_complete:
        return
    here, around, whose = _routes_at(member, view, unit, line)
    scopes = [(here, f"the route to {here[0].target}")] if here else []
    if is_asked_for and around != here:
        scopes.append((around, whose))
    offered: list[Draft] = []
    for links, subject in scopes:
        granting = [link for link in links if link.grants and known_agent(view, link.caller)]
        if not granting:
            continue
        file = member.document if unit.owner is Owner.TEST else home_of_tests(member, granting[0])
        content = "\n".join([*file.text.lines, ""])
        # One that is written already waits to be filled in.
        drafts = [draft for draft in _missing(member, view, granting) if body_of(draft) not in content]
        if drafts and drafts != offered:
            offered = drafts
            yield Offer(f"Write the missing tests for {subject}", addition(file, drafts))


def _routes_at(member: Member, view: View, unit: Unit, line: int) -> tuple[list[Link], list[Link], str]:
    """Those that a line is about; and those of their caller, or of a new file's project, with a name for them."""
    if unit.owner is Owner.TEST:
        pair = route_test(unit).pair
        if pair is None:
            return [], all_links(view), "the project"
        caller = agent_named(member, pair.caller)
        return links_between(view, pair), links_from(view, caller) if caller else [], pair.caller
    trees, links = Trees(member.project), links_from(view, unit)
    nodes = ((link, trees.source(link.anchor).node) for link in links)
    here = [link for link, node in nodes if node.line <= line <= node.end_line]
    return here, links if here else [], unit.name


def _missing(member: Member, view: View, links: Sequence[Link]) -> Iterator[Draft]:
    trees, exercised = Trees(member.project), _exercised(member, {Pair(link.caller, link.target) for link in links})
    for link in links:
        gaps = [gap for gap in gaps_of(view, trees, link, exercised) if not gap.obstacle]
        for draft in _Drafter(member, view, link).drafts(gaps):
            result = tried(member, draft)
            yield draft if result.status is Status.PASS or draft.fill_in else replace(draft, fill_in=result.message)


def _exercised(member: Member, pairs: set[Pair]) -> set[Exercise]:
    lines: dict[str, list[int]] = {}
    for test in map(route_test, Trees(member.project).tests()):
        if test.pair in pairs:
            lines.setdefault(test.unit.file.path, []).append(test.span.line)
    results = (result for path, listed in lines.items() for result in run_file(member.project.by_path[path], listed))
    return {each for result in results for each in result.exercised}


class _Drafter:
    def __init__(self, member: Member, view: View, link: Link) -> None:
        self._member, self._view, self._link = member, view, link
        self._trees = Trees(member.project)

    def drafts(self, gaps: list[Gap]) -> Iterator[Draft]:
        """One test with the values, one without them, and one for each write."""
        target = self._link.target
        if lacking := [gap for gap in gaps if Case.WITH_A_VALUE in gap.cases]:
            yield self._expecting(self._with_values(f"{target} gets what it is granted", lacking), lacking)
        if lacking := [gap for gap in gaps if Case.WITHOUT_ONE in gap.cases]:
            given = self._opening_values() | {gap.granted.grant.path: None for gap in lacking}
            yield self._expecting(Draft(f"{target} is reached with nothing to grant", self._link, given), lacking)
        yield from (self._of_write(gap) for gap in gaps if Case.WRITE in gap.cases)

    def _opening_values(self) -> dict[str, Data]:
        """Values that are likely to let the route through."""
        return satisfying(self._trees.source(self._link.anchor).node.all("WHEN", "ENABLED_WHEN"))

    def _with_values(self, name: str, gaps: list[Gap]) -> Draft:
        given, stored = self._opening_values(), dict[str, Data]()
        for grant in (gap.granted.grant for gap in gaps):
            (stored if grant.scope in ("user", "project") else given).setdefault(
                grant.path, sample(type_named(grant.type))
            )
        return Draft(name, self._link, given, stored)

    def _expecting(self, draft: Draft, gaps: list[Gap]) -> Draft:
        passage = passage_of(self._member, self._view, draft)
        values = {gap.granted.carried.name: passage.target.read(gap.granted.carried.name) for gap in gaps}
        unsure = [f"{name} IS SET" for name, held in values.items() if held.state is State.UNKNOWN]
        return replace(draft, allowed=True if passage.allowed is True else None, expect=conditions_for(values) + unsure)

    def _of_write(self, gap: Gap) -> Draft:
        grant, link = gap.granted.grant, self._link
        named = None if link.is_remote else known_agent(self._view, link.target)
        target = self._trees.source(named.anchor) if named else None
        draft = self._with_values(f"{link.target} writes {grant.path}", [gap])
        # Where no step writes it, the test plays the part of the target's model.
        by_the_model = replace(
            draft, answers={gap.granted.carried.name: sample(type_named(grant.type), is_second=True)}
        )
        starts = (list(self._ways_to_write(draft, target, grant.path)) if target else []) or [by_the_model]
        finished = next(filter(None, (self._run_through(start, gap, target) for start in starts)), None)
        advice = f"the ANSWERS and TOOLS with which {link.target} writes {grant.path}, and in AFTER what comes back."
        return finished or replace(starts[0], after=[f'{grant.path} == "what comes back"'], fill_in=advice)

    def _ways_to_write(self, draft: Draft, target: Unit, path: str) -> Iterator[Draft]:
        """From a step that writes the path; from the start of the flow; from that step, with samples of its inputs."""
        uses = (use for use in granted_uses(target) if use.role is Role.WRITE and path in ancestry(use.name))
        steps = {use.node: step.key for use in uses if (step := use.node.enclosing(Tag.STEP))}
        yield from (replace(draft, run=step) for step in steps.values())
        graph = flow_graph(target)
        if steps and graph.start and graph.start.target in graph.steps:
            yield replace(draft, run=graph.start.target)
        for write, first in steps.items():
            answers = {name: self._answer(target, name) for name in paths_read(write) if not name.startswith(GRANTED)}
            branch = write.enclosing(Tag.BRANCH)
            yield replace(draft, run=first, answers=answers | satisfying(branch.all("IF") if branch else []))

    def _run_through(self, draft: Draft, gap: Gap, target: Unit | None) -> Draft | None:
        """With the answers and results that make the write happen, if samples do."""
        name = gap.granted.carried.name
        for _ in range(_MOST_ROUNDS):
            passage = passage_of(self._member, self._view, draft)
            run = script.run(passage.target, draft.run or None)
            held = passage.target.current(name)
            unknown = unknown_in([run.why, held.data])
            if target is None or unknown is None or not unknown.needs:
                break
            draft = self._supplied(draft, unknown.needs[0], target)
        if held.state is not State.PRESENT or not any(name in ancestry(path) for path in passage.target.written):
            return None
        returning = replace(draft, after=conditions_for({gap.granted.grant.path: held}))
        return returning if tried(self._member, returning).status is Status.PASS else draft

    def _supplied(self, draft: Draft, need: Need, target: Unit) -> Draft:
        if need.where == "tools":
            result = types_in(self._view, target).of(Term(Op.RESULT, need.name))
            return replace(draft, tools={**draft.tools, need.name: sample(result, is_second=True)})
        if need.where == "answers":
            return replace(draft, answers={**draft.answers, need.name: self._answer(target, need.name)})
        return draft

    def _answer(self, target: Unit, name: str) -> Data:
        return sample(types_in(self._view, target).of_path(name), is_second=True)
