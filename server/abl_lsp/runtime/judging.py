"""Runs one route test, and judges each of its checks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from abl_lsp.document.entry import GRANTED, ancestry
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules.wording import quote, series
from abl_lsp.runtime import script
from abl_lsp.runtime.coverage import Exercise, exercised_on_arrival, exercised_writes
from abl_lsp.runtime.literals import LiteralError, literal_value
from abl_lsp.runtime.operators import any_of
from abl_lsp.runtime.results import Remark, Result, Status, worst
from abl_lsp.runtime.returning import come_back
from abl_lsp.runtime.script import Ending, Run
from abl_lsp.runtime.start import started
from abl_lsp.runtime.state import ANSWERED, READ_ONLY, Agent, World
from abl_lsp.runtime.transfer import Passage
from abl_lsp.runtime.values import Held, Unknown, because, show, unknown_in
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.options import boolean
from abl_lsp.semantics.route_test_names import strangers
from abl_lsp.semantics.route_tests import Pair, RouteTest, Setting, links_between
from abl_lsp.semantics.terms import variable_name
from abl_lsp.semantics.units import agents, known_agent
from abl_lsp.syntax.expressions import Parsed
from abl_lsp.syntax.source import Place

_MOST_VALUES, _LONGEST_VALUE = 12, 300


class _EndError(Exception):
    def __init__(self, remark: Remark) -> None:
        self.remark = remark


def judge(view: View, trees: Trees, test: RouteTest) -> Result:
    """Of a test whose text has no mistake."""
    try:
        return _Trial(view, trees, test).result()
    except _EndError as end:
        return Result(test.name, test.place, [end.remark])


def _caller_in(world: World, name: str) -> Agent | Unknown:
    """The agent of this name as it has started, or why there is none to rely on."""
    if named := known_agent(world.view, name):
        return started(world, world.trees.source(named.anchor))
    if len(world.view.lookup(agents, name)) > 1:
        return because(f"the project has several agents named {name}")
    return because(f"{name} is in YAML, outside the project, or in a file that could not be read")


def _values(settings: list[Setting], origin: str) -> dict[str, Held]:
    found = {}
    for name, place, value, _ in settings:
        assert value is not None
        try:
            found[variable_name(name)] = Held(literal_value(value), origin, place)
        except LiteralError as error:
            raise _EndError(Remark(Status.ERROR, value.source.place, str(error))) from None
    return found


def _unknown(place: Place, question: str, why: Unknown) -> Remark:
    by_key: dict[str, list[str]] = {}
    for need in why.needs:
        by_key.setdefault(need.where.upper(), []).append(need.name)
    advice = "".join(f" Give {series(names, 'and')} in {key}." for key, names in by_key.items())
    reasons = f": {'; '.join(why.reasons)}" if why.reasons else ""
    return Remark(Status.UNKNOWN, place, f"It is unknown {question}{reasons}.{advice}")


class _Trial:
    def __init__(self, view: View, trees: Trees, test: RouteTest) -> None:
        if test.pair is None or test.route is None:
            raise _EndError(Remark(Status.ERROR, test.place, "This test has no route that can be read."))
        self._view, self._trees, self._test = view, trees, test
        self._pair: Pair = test.pair
        self._route = test.route.value_place
        self._unconfirmed = {found.written for found in strangers(view, test.unit, self._pair)}
        self._assumed: dict[str, None] = {}
        self._exercised: set[Exercise] = set()

    def result(self) -> Result:
        caller = self._caller()
        passages = [Passage(caller, link) for link in links_between(self._view, self._pair)]
        if not passages:
            message = f"No route from {self._pair.caller} to {self._pair.target} is in what could be read."
            raise _EndError(Remark(Status.ERROR, self._route, message))
        remarks = list(self._judge_gates(passages))
        if self._test.follows_the_route and worst(remarks) is not Status.FAIL:
            remarks += self._judge_routes(passages)
        return Result(
            self._test.name, self._test.place, remarks, list(self._assumed), () if remarks else self._exercised
        )

    def _caller(self) -> Agent:
        test = self._test
        world = World(
            self._view,
            self._trees,
            is_closed=True,
            given=_values(test.given, "given"),
            stored=_values(test.stored, "stored"),
            answers=_values(test.answers, ANSWERED),
            tools=_values(test.tools, "given"),
        )
        caller = _caller_in(world, self._pair.caller)
        if isinstance(caller, Unknown):
            raise _EndError(_unknown(self._route, "what the route carries", caller))
        return caller

    def _judge_gates(self, passages: list[Passage]) -> Iterator[Remark]:
        key = self._test.allowed
        if key is None:
            return
        allowed = any_of(passage.allowed for passage in passages)
        gates = [gate for passage in passages for gate in passage.gates]
        self._assume(reason for gate in gates for reason in gate.verdict.assumed)
        if isinstance(allowed, Unknown):
            yield _unknown(key.value_place, "whether the route is allowed", allowed)
        elif allowed is not boolean(key):
            deciding = [gate for gate in gates if gate.verdict.holds is allowed]
            lines = ["The route is allowed." if allowed else "The route is not allowed."]
            for node, verdict in deciding[:_MOST_VALUES]:
                lines.append(f"{node.key}: {_one_line(node.source.text)} is {show(allowed)} ({self._at(node.place)})")
                lines += self._value_lines(verdict.reads)
            yield Remark(Status.FAIL, key.value_place, "\n".join(lines))

    def _judge_routes(self, passages: list[Passage]) -> list[Remark]:
        """Where the WHENs do not choose one route, the result is the one that all the candidates share."""
        candidates = [passage for passage in passages if passage.allowed is not False] or passages
        if len(candidates) == 1:
            return list(self._judge(candidates[0]))
        # A return changes the caller.
        outcomes = [list(self._judge(Passage(self._caller(), each.crossing.link))) for each in candidates]
        if len(set(map(worst, outcomes))) == 1:
            return outcomes[0]
        lines = series((str(each.transfer.place.span.line + 1) for each in candidates), "and")
        if candidates[0].allowed is False:
            why = because("none of their WHENs holds; give the values that choose one")
        else:
            conflict = because("several are allowed, and the pages disagree on whether order or PRIORITY decides")
            why = unknown_in(each.allowed for each in candidates) or conflict
        return [_unknown(self._route, f"which of the routes at lines {lines} of {self._pair.caller} is taken", why)]

    def _judge(self, passage: Passage) -> Iterator[Remark]:
        test = self._test
        yield from self._judge_conditions(passage.target, test.expect)
        self._exercised.update(exercised_on_arrival(passage, test.expect))
        if not (test.run or test.answers or test.refused or test.after):
            return
        run = self._run_target(passage.target)
        writes = list(exercised_writes(passage))
        self._exercised.update(writes)
        yield from self._judge_refusals(passage.target, run)
        if test.after:
            yield from self._judge_return(passage, run)
        elif test.run is None or writes or test.refused:
            # The run has shown what the test is about, however it ends.
            return
        elif run.ending is Ending.STOPPED:
            yield self._stopped(test.run.value_place, "how the steps end", run)
        elif run.ending is Ending.FAILED:
            yield Remark(Status.FAIL, test.run.value_place, self._course_of(run))

    def _run_target(self, target: Agent) -> Run:
        first = self._test.run
        if first and (target.unit is None or first.value not in target.unit.declared(Kind.STEP)):
            why = because(f"the steps of {self._pair.target} are not in a file that could be read")
            raise _EndError(_unknown(first.value_place, f"what {quote(first.value)} does", why))
        return script.run(target, first.value if first else None)

    def _stopped(self, place: Place, question: str, run: Run) -> Remark:
        assert run.why is not None and run.place is not None
        return _unknown(place, f"{question}, since the run stops at {self._at(run.place)}", run.why)

    def _course_of(self, run: Run) -> str:
        steps = (
            f"The steps that ran: {', '.join(run.steps[:_MOST_VALUES])}{', ...' if run.steps[_MOST_VALUES:] else ''}."
        )
        if run.why is None or run.place is None:
            return steps
        return f"{steps} Then {'; '.join(run.why.reasons)} ({self._at(run.place)})."

    def _judge_refusals(self, target: Agent, run: Run) -> Iterator[Remark]:
        test = self._test
        expected = {variable_name(item.value).removeprefix(GRANTED): item.value_place for item in test.refused}
        for path, place in target.refusals:
            if expected.keys().isdisjoint(ancestry(path)):
                where = f" at {self._at(place)}" if place else ""
                message = f"The write of {path}{where} is refused ({READ_ONLY}), and REFUSED does not list it."
                yield Remark(Status.FAIL, test.run.value_place if test.run else self._route, message)
        for path, place in expected.items():
            if not any(path in ancestry(refusal.path) for refusal in target.refusals):
                yield from self._judge_missing_refusal(target, run, path, place)

    def _judge_missing_refusal(self, target: Agent, run: Run, path: str, place: Place) -> Iterator[Remark]:
        """Without RUN, it is enough that a write would be refused."""
        gift = next((target.gifts[above] for above in ancestry(path) if above in target.gifts), None)
        question = f"whether a write of {path} is refused"
        if gift is None:
            yield Remark(Status.FAIL, place, f"The route that is taken does not grant {path}.")
        elif gift.is_writable:
            yield Remark(Status.FAIL, place, f"A write of {path} is not refused: its grant is readwrite.")
        elif gift.is_writable is None:
            yield _unknown(place, question, because("the route says two different things of its grant"))
        elif self._test.run and run.ending is Ending.STOPPED:
            yield self._stopped(place, question, run)
        elif self._test.run:
            yield Remark(Status.FAIL, place, f"No write of {path} is made. {self._course_of(run)}")

    def _judge_return(self, passage: Passage, run: Run) -> Iterator[Remark]:
        place, returns = self._test.after[0].source.place, passage.crossing.link.returns
        if returns is False:
            route = self._at(passage.transfer.place)
            yield Remark(Status.FAIL, place, f"There is no return: the handoff at {route} lacks `RETURN: true`.")
        elif returns is None:
            yield _unknown(place, "whether the target returns", because("the route's RETURN cannot be read"))
        elif run.ending is Ending.STOPPED:
            yield self._stopped(place, "what comes back", run)
        else:
            come_back(passage, run)
            for remark in self._judge_conditions(passage.caller, self._test.after):
                has_run = remark.status is Status.FAIL and run.steps
                yield remark._replace(message=f"{remark.message}\n{self._course_of(run)}") if has_run else remark

    def _judge_conditions(self, agent: Agent, conditions: list[Parsed]) -> Iterator[Remark]:
        for parsed in conditions:
            verdict, place = agent.test(parsed), parsed.source.place
            written = f"`{_one_line(parsed.source.text)}`"
            self._assume(verdict.assumed)
            unset = (path for path, held in verdict.reads.items() if held.data is None)
            if name := next((path for path in unset if path in self._unconfirmed), None):
                yield Remark(Status.ERROR, place, f"{quote(name)} has no value and no agent names it. Is it misspelt?")
            elif isinstance(verdict.holds, Unknown):
                yield _unknown(place, f"whether {written} holds", verdict.holds)
            elif not verdict.holds:
                yield Remark(Status.FAIL, place, "\n".join([f"{written} is false.", *self._value_lines(verdict.reads)]))

    def _assume(self, assumptions: Iterable[str]) -> None:
        self._assumed.update(dict.fromkeys(assumptions))

    def _value_lines(self, reads: dict[str, Held]) -> Iterator[str]:
        for path, held in list(reads.items())[:_MOST_VALUES]:
            value = "has no value" if held.data is None else f"= {_cut(show(held.data))}"
            origin = ", ".join(filter(None, (held.origin, held.place and self._at(held.place))))
            yield f"{path} {value} ({origin})" if origin else f"{path} {value}"

    def _at(self, place: Place) -> str:
        return f"{self._view.extent.shown(place.file.path)}:{place.span.line + 1}"


def _one_line(text: str) -> str:
    return _cut(" ".join(line.strip() for line in text.split("\n")))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
