"""Runs a target's scripted steps, with the answers and tool results that a test gives."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from abl_lsp.document.entry import GRANTED
from abl_lsp.document.unit import Unit
from abl_lsp.runtime import effects
from abl_lsp.runtime.literals import LiteralError, typed_value
from abl_lsp.runtime.state import Agent
from abl_lsp.runtime.transforms import transform
from abl_lsp.runtime.values import Data, Held, Truth, Unknown, because, unknown_in, wanted
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_whole
from abl_lsp.semantics.edges import Destination, Edge, EdgeKind
from abl_lsp.semantics.fields import Field, fields_of, top_level_fields
from abl_lsp.semantics.flow import Step, flow_graph, model_has_a_say
from abl_lsp.semantics.parallel import parallel_calls, waits_for_all
from abl_lsp.semantics.toolbox import toolbox
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

MOST_STEPS = 1_000
_NOT_FOLLOWED = ("AWAIT_ATTACHMENT", "SECURE_INPUT", "HUMAN_APPROVAL", "RESOLVE_SIP_DESTINATION", "ON_ACTION")
_JUMPS = ("HANDOFF", "DELEGATE", "GOTO", "THEN", "COMPLETE")


class Ending(Enum):
    COMPLETED = auto()
    # A call failed, and nothing handles that.
    FAILED = auto()
    # It needs something that was not given, or goes where this model does not follow.
    STOPPED = auto()


class Run(NamedTuple):
    """How it ended. The values, and the refused writes, are the agent's."""

    ending: Ending
    # Unless it completed.
    why: Unknown | None
    place: Place | None
    steps: tuple[str, ...]


class _EndError(Exception):
    def __init__(self, ending: Ending, why: Unknown | None, place: Place | None) -> None:
        self.ending, self.why, self.place = ending, why, place


def _stop(why: Unknown | str, node: Node) -> _EndError:
    return _EndError(Ending.STOPPED, because(why) if isinstance(why, str) else why, node.key_place)


def run(target: Agent, first_step: str | None) -> Run:
    """With no first step, the target takes its answers and is done: whatever else it may write is then unknown."""
    script = _Script(target)
    try:
        if target.unit is None or first_step is None:
            script.answer_only()
        else:
            script.follow(target.unit, first_step)
    except _EndError as end:
        return Run(end.ending, end.why, end.place, tuple(script.steps))
    return Run(Ending.COMPLETED, None, None, tuple(script.steps))


class _Script:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        # Each is used once, so that a step which asks again stops the run.
        self._answers = dict(agent.world.answers)
        self.steps: list[str] = []
        self._exits: dict[Node, Edge] = {}

    def answer_only(self) -> None:
        agent, unit = self._agent, self._agent.unit
        if unit is not None:
            steps = [step.node for step in flow_graph(unit).steps.values()]
            agent.blur(effects.written_under(steps), because("the target's steps were not run; name one in RUN"))
            self._blur_what_is_not_followed(unit)
        if unit is None or model_has_a_say(unit):
            self._leave_to_the_model(unit)
        for name in list(self._answers):
            self._take(name)
        if unit is not None:
            self._complete(unit, is_certain=not flow_graph(unit).steps)

    def _leave_to_the_model(self, unit: Unit | None) -> None:
        agent, world = self._agent, self._agent.world
        writable = [GRANTED + path for path, gift in agent.gifts.items() if gift.is_writable is not False]
        agent.blur(writable, because("the target's model may write it"))
        for tool in toolbox(unit).names(world.view) if unit else ():
            effects.let_the_model_call(agent, tool)

    def _blur_what_is_not_followed(self, unit: Unit) -> None:
        rules = [node for section in unit.sections("MEMORY") for node in section.children if node.name == "remember"]
        written = effects.written_under([*unit.nodes(Tag.HOOK), *rules])
        self._agent.blur(written, because("a hook or a `remember` rule may write it, and those are not run"))

    def follow(self, unit: Unit, name: str) -> None:
        graph = flow_graph(unit)
        self._blur_what_is_not_followed(unit)
        ahead: set[str] = set()
        graph.reach([name], ahead)
        gathers = (gather for step in ahead for gather in graph.steps[step].node.all("GATHER"))
        asked_later = {"input", *(field for gather in gathers for field in fields_of(gather))}
        for early in [answer for answer in self._answers if answer not in asked_later]:
            self._take(early)
        while True:
            step = graph.steps[name]
            if len(self.steps) == MOST_STEPS:
                raise _stop(f"it has not ended after {MOST_STEPS:,} steps", step.node)
            self.steps.append(name)
            exits = graph.exits(name)
            self._exits = {edge.node: edge for edge in exits if edge.kind not in (EdgeKind.ARROW, EdgeKind.IMPLIED)}
            edge = self._step(step) or next((edge for edge in exits if edge.kind is EdgeKind.ARROW), None)
            if edge is None:
                if not self._complete(unit, is_certain=True):
                    raise _stop(f"step {name} names no way on, and no completion holds", step.node)
                return
            if edge.destination is Destination.COMPLETE:
                self._complete(unit, is_certain=False)
                return
            name = self._next(edge, name)

    def _next(self, edge: Edge, name: str) -> str:
        if edge.destination is Destination.STEP:
            return edge.target
        reasons = {
            Destination.AGENT: f"leads on to {edge.target}, and only one transfer is followed",
            Destination.ESCALATE: "escalates",
            Destination.SAME_STEP: "waits for another message",
        }
        raise _stop(f"step {name} {reasons.get(edge.destination, 'leads somewhere that cannot be told')}", edge.node)

    def _step(self, step: Step) -> Edge | None:
        """The way on. The order of effects is the platform's, whatever the order of the lines."""
        agent, node = self._agent, step.node
        if step.reasons:
            raise _stop(f"a model leads step {step.name}", node)
        if not is_whole(node):
            raise _stop(f"a line of step {step.name} cannot be read", node)
        if jump := self._prepare(node):
            return jump
        if (check := node.child("CHECK")) and not self._decided(agent.check(check).holds, check):
            if jump := self._outcome(node.all("ON_FAIL")[:1]):
                return jump
            raise _stop(f"the CHECK of step {step.name} fails", check)
        if waiting := node.child(*_NOT_FOLLOWED):
            raise _stop(f"{waiting.name} is not followed", waiting)
        for gather in node.all("GATHER"):
            for field in fields_of(gather).values():
                self._gather(field)
        succeeded = self._call(node)
        for listed in node.all("TRANSFORM"):
            transform(agent, listed)
        return self._after_call(node, succeeded) or self._branches(node) or self._jump(node)

    def _prepare(self, holder: Node) -> Edge | None:
        """CLEAR, SET and DO."""
        agent = self._agent
        later = [name for call in effects.calls_of(holder) for name in effects.bound_names(agent, call)]
        effects.clear(agent, holder)
        effects.assign(agent, holder, beside=[*later, *effects.written_under(holder.all("TRANSFORM", "PARALLEL"))])
        items = (item for listed in holder.all("DO") for item in listed.items)
        return next(filter(None, map(self._act, items)), None)

    def _act(self, holder: Node) -> Edge | None:
        """A branch, an outcome or an item of DO."""
        if jump := self._prepare(holder):
            return jump
        if self._call(holder) is False:
            raise self._failure(holder)
        if again := holder.child("COLLECT", "RETRY"):
            raise _stop("it asks again", again)
        return self._exits.get(holder) or self._jump(holder)

    def _jump(self, holder: Node) -> Edge | None:
        return next((self._exits[node] for key in _JUMPS for node in holder.all(key) if node in self._exits), None)

    def _call(self, holder: Node) -> bool | None:
        """Whether its calls succeed. None if it makes none."""
        outcomes = [
            self._decided(outcome, call.node)
            for call in effects.calls_of(holder)
            if (outcome := effects.run_call(self._agent, call)) is not None
        ]
        outcomes += map(self._parallel, holder.all("PARALLEL"))
        return all(outcomes) if outcomes else None

    def _parallel(self, block: Node) -> bool:
        items = parallel_calls(block)
        if not waits_for_all(block) or any(item.child("FOR_EACH") for item in items):
            raise _stop("a PARALLEL with WAIT or FOR_EACH is not followed", block)
        for item in items:
            succeeded = self._call(item)
            if succeeded is False:
                raise _stop("a failure within PARALLEL is not followed", item)
            for call in effects.calls_of(item) if succeeded else ():
                effects.assign(self._agent, item, {"result": self._agent.read(call.tool).data})
        self._agent.blur(effects.written_under(block.all("STATUS_AS")), because("no page gives the shape of a status"))
        return True

    def _after_call(self, step: Node, succeeded: bool | None) -> Edge | None:
        if succeeded is None:
            return None
        # Of two ON_FAIL, the first is that of the CHECK.
        on_failure = step.all("ON_FAILURE") or step.all("ON_FAIL")[-1:]
        if not succeeded and not on_failure:
            raise self._failure(step)
        if not succeeded:
            return self._outcome(on_failure)
        results = [self._agent.read(call.tool).data for call in effects.calls_of(step)]
        if on_failure and any(_reports_failure(result) for result in results):
            raise _stop("no page says whether a result that reports an error counts as a failure", on_failure[0])
        return self._outcome(step.all("ON_SUCCESS"), results[0] if results else None)

    def _failure(self, holder: Node) -> _EndError:
        unit, call = self._agent.unit, holder.child("CALL") or holder
        missing = [name for made in effects.calls_of(holder) for name in effects.missing_inputs(self._agent, made)]
        fault = f"the call of {call.value} fails" + (f" for want of {', '.join(missing)}" if missing else "")
        if holder.child("ON_RESULT") or (unit and unit.nodes(Tag.ERROR_HANDLER)):
            return _stop(f"{fault}, and what handles that is not followed", call)
        return _EndError(Ending.FAILED, because(fault), call.key_place)

    def _outcome(self, outcomes: list[Node], result: Data = None) -> Edge | None:
        if result is not None:
            self._agent.values.put("result", Held(result, "the call's result"))
        jumps = (self._first_branch(outcome) if outcome.items else self._act(outcome) for outcome in outcomes)
        return next(filter(None, jumps), None)

    def _branches(self, step: Node) -> Edge | None:
        if (on_result := step.child("ON_RESULT")) and (jump := self._first_branch(on_result)):
            return jump
        on_input = step.child("ON_INPUT")
        if on_input is None:
            return None
        if not self._take("input"):
            raise _stop(wanted("input", "answers"), on_input)
        self._agent.values.put("turn_input", self._agent.read("input"))
        return self._first_branch(on_input)

    def _first_branch(self, holder: Node) -> Edge | None:
        for branch in holder.items:
            if self._decided(self._agent.check(branch.child("IF")).holds, branch):
                return self._act(branch)
        return None

    def _decided(self, holds: Truth, node: Node) -> bool:
        if isinstance(holds, Unknown):
            raise _stop(holds, node)
        return holds

    def _take(self, name: str) -> bool:
        answer = self._answers.pop(name, None)
        if answer is not None:
            self._agent.write(name, answer._replace(origin="answered"))
        return answer is not None and answer.data is not None

    def _gather(self, field: Field) -> None:
        agent = self._agent
        if self._take(field.name):
            return
        held = agent.read(field.name).data
        if isinstance(held, Unknown):
            raise _stop(unknown_in([wanted(field.name, "answers"), held]) or held, field.node)
        if held is not None:
            return
        inherited = top_level_fields(agent.unit).get(field.name) if agent.unit else None
        if default := next(filter(None, (found.default for found in (field, inherited) if found)), None):
            agent.write(field.name, Held(_default_value(default), "its default", field.place))
        elif field.is_required is not False and field.name in agent.world.answers:
            raise _stop(f"it asks for {field.name} again", field.node)
        elif field.is_required is not False:
            raise _stop(wanted(field.name, "answers"), field.node)

    def _complete(self, unit: Unit, *, is_certain: bool) -> bool:
        """Whether a completion holds. After `THEN: COMPLETE` it is not certain that the entries are looked at."""
        undecided: list[Data] = [] if is_certain else [because("no page says whether a flow's end runs a completion")]
        for completion in unit.nodes(Tag.COMPLETION):
            holds = self._agent.check(completion.child("WHEN")).holds
            if holds is False:
                continue
            undecided.append(holds)
            if unknown := unknown_in(undecided):
                self._agent.blur(effects.written_under([completion]), unknown, completion.key_place)
            else:
                effects.assign(self._agent, completion)
            if holds is True:
                return True
        return False


def _reports_failure(result: Data) -> bool:
    return isinstance(result, dict) and (result.get("success") is False or result.get("error") is not None)


def _default_value(written: str) -> Data:
    try:
        return typed_value(written)
    except LiteralError:
        return because("its default is no literal")
