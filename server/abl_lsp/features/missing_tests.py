"""The code action that writes the tests which a route's grants lack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from abl_lsp.document.entry import ancestry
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
from abl_lsp.index.project import Member
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.runtime import script
from abl_lsp.runtime.coverage import Case, Exercise, Gap, gaps_of
from abl_lsp.runtime.literals import LiteralError, literal_value
from abl_lsp.runtime.route_tests import Status, run_file
from abl_lsp.runtime.values import Data, Need, State, unknown_in
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Role
from abl_lsp.semantics.fields import fields
from abl_lsp.semantics.flow import flow_graph
from abl_lsp.semantics.inference import types_in
from abl_lsp.semantics.links import Link, all_links, links_from
from abl_lsp.semantics.route_tests import Pair, links_between, route_test
from abl_lsp.semantics.symbols import agent_named
from abl_lsp.semantics.terms import Op, Term, variable_name
from abl_lsp.semantics.types import Shape, Type, type_named
from abl_lsp.semantics.units import known_agent
from abl_lsp.semantics.variables import granted_uses
from abl_lsp.syntax.expressions import Expr, Parsed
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
    if is_asked_for:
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
        gates = self._trees.source(self._link.anchor).node.all("WHEN", "ENABLED_WHEN")
        conditions = (parsed for gate in gates for parsed in gate.expressions)
        return {name: value for parsed in conditions for name, value in _satisfying(parsed)}

    def _with_values(self, name: str, gaps: list[Gap]) -> Draft:
        given, stored = self._opening_values(), dict[str, Data]()
        for grant in (gap.granted.grant for gap in gaps):
            (stored if grant.scope in ("user", "project") else given).setdefault(
                grant.path, _sample(type_named(grant.type))
            )
        return Draft(name, self._link, given, stored)

    def _expecting(self, draft: Draft, gaps: list[Gap]) -> Draft:
        passage = passage_of(self._member, self._view, draft)
        values = {gap.granted.carried.name: passage.target.read(gap.granted.carried.name) for gap in gaps}
        unsure = [f"{name} IS SET" for name, held in values.items() if held.state is State.UNKNOWN]
        return replace(draft, allowed=True if passage.allowed is True else None, expect=conditions_for(values) + unsure)

    def _of_write(self, gap: Gap) -> Draft:
        grant, link = gap.granted.grant, self._link
        draft = self._with_values(f"{link.target} writes {grant.path}", [gap])
        named = None if link.is_remote else known_agent(self._view, link.target)
        target = self._trees.source(named.anchor) if named else None
        steps = _steps_that_write(target, grant.path) if target else []
        if target is None or not steps:
            answers = {gap.granted.carried.name: _sample(type_named(grant.type), is_second=True)}
            starts = [replace(draft, answers=answers)]
        else:
            way_in = flow_graph(target).start
            steps += [way_in.target] if way_in and way_in.target in flow_graph(target).steps else []
            starts = [replace(draft, run=step) for step in steps]
        finished = next(filter(None, (self._run_through(start, gap, target) for start in starts)), None)
        advice = f"the ANSWERS and TOOLS with which {link.target} writes {grant.path}, and in AFTER what comes back."
        return finished or replace(starts[0], fill_in=advice)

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
            return replace(draft, tools={**draft.tools, need.name: _sample(result, is_second=True)})
        field = fields(target).get(need.name)
        allowed = field.allowed_values if field else []
        answer = allowed[0] if allowed else _sample(type_named(field.type if field else ""), is_second=True)
        return replace(draft, answers={**draft.answers, need.name: answer}) if need.where == "answers" else draft


def _steps_that_write(target: Unit, path: str) -> list[str]:
    writes = (use for use in granted_uses(target) if use.role is Role.WRITE and path in ancestry(use.name))
    return list(dict.fromkeys(step.key for use in writes if (step := use.node.enclosing(Tag.STEP))))


def _sample(held: Type, *, is_second: bool = False) -> Data:
    """A value of a type. A second one differs from the first, so that a write shows."""
    shape = next(iter(held.alternatives), held)
    match shape.shape:
        case Shape.NUMBER:
            return 2.0 if is_second else 1.0
        case Shape.BOOLEAN:
            return not is_second
        case Shape.DATE:
            return "2030-01-02" if is_second else "2030-01-01"
        case Shape.ENUM if shape.values:
            return shape.values[-1 if is_second else 0]
        case Shape.LIST:
            return [_sample(shape.parts[0], is_second=is_second)]
        case Shape.RECORD:
            return {name: _sample(member, is_second=is_second) for name, member in shape.fields}
        case Shape.OBJECT:
            return {"sample": 2.0 if is_second else 1.0}
    return "changed" if is_second else "sample"


def _satisfying(condition: Parsed) -> Iterator[tuple[str, Data]]:
    """A value for each simple test that must hold; of the two sides of an OR, for the first."""
    pending = [condition.tree] if condition.tree else []
    while pending:
        expr = pending.pop()
        if expr.kind == "binary" and expr.text in ("AND", "OR"):
            pending += reversed(expr.operands) if expr.text == "AND" else expr.operands[:1]
        elif expr.kind == "path":
            yield variable_name(expr.text), True
        elif expr.operands and expr.operands[0].kind == "path" and (value := _passing(condition, expr)) is not None:
            yield variable_name(expr.operands[0].text), value


def _passing(condition: Parsed, test: Expr) -> Data:
    if test.kind != "binary":
        return "sample" if test.is_a("test", "IS SET") else None
    try:
        value = literal_value(condition._replace(tree=test.operands[1]))
    except LiteralError:
        return None
    if isinstance(value, float) and test.text in ("<", ">"):
        return value + 1 if test.text == ">" else value - 1
    if isinstance(value, list) and test.text == "IN":
        return next(iter(value), None)
    return value if test.text in ("==", ">=", "<=", "CONTAINS", "STARTSWITH", "ENDSWITH") else None
