"""The caller as a route finds it: its INITIAL values, its ON_START, and over those what the author gives."""

from __future__ import annotations

from functools import partial

from abl_lsp.document.entry import GRANTED
from abl_lsp.document.unit import Unit
from abl_lsp.runtime import effects
from abl_lsp.runtime.state import Agent, World, constant
from abl_lsp.runtime.values import ABSENT, Data, Held, unknown_in, wanted
from abl_lsp.runtime.variables import Variables
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.granted_values import may_be_assigned
from abl_lsp.semantics.memory import declaration_of, memory
from abl_lsp.semantics.reach import entry_agent
from abl_lsp.semantics.scope import scope_of
from abl_lsp.syntax.tree import Node


def started(world: World, unit: Unit) -> Agent:
    given = Variables()
    for path, held in world.given.items():
        given.put(path, held)
    agent = Agent(world, unit, partial(_ungiven, world, unit, given))
    for path, declared in memory(unit).items():
        if initial := declared.node.child("INITIAL"):
            agent.values.put(path, constant(world, initial, "its INITIAL value"))
    _give(agent)
    for on_start in unit.nodes(Tag.ON_START):
        _run(agent, on_start)
    if entry_agent(world.view) not in ("", unit.name):
        for path in agent.written:
            held = agent.current(path)
            agent.values.put(path, held.assuming(f"ON_START runs in {unit.name}, though it is not the entry agent"))
    _give(agent)
    return agent


def _give(agent: Agent) -> None:
    # An object before its members, in whatever order they were typed.
    for path in sorted(agent.world.given):
        agent.values.put(path, agent.world.given[path])


def _ungiven(world: World, unit: Unit, given: Variables, path: str) -> Held:
    """What a path holds that neither the author nor the start has set."""
    # The host's `session.x` is also read as `x`.
    if from_host := given.get(f"session.{path}"):
        return from_host
    if world.is_closed:
        return Held(wanted(path)) if path.startswith("locale.") else ABSENT
    if declared := declaration_of(unit, path):
        return Held(wanted(path)) if may_be_assigned(unit, world.view, declared) else ABSENT
    is_never_granted = path.startswith(GRANTED) and scope_of(world.view, unit).lookup(path).is_absent
    return ABSENT if is_never_granted else Held(wanted(path))


def _run(agent: Agent, on_start: Node) -> None:
    _act(agent, on_start)
    for item in (item for listed in on_start.all("DO") for item in listed.items):
        _act(agent, item)
    undecided: list[Data] = []
    for branch in (branch for branches in on_start.all("BRANCHES") for branch in branches.items):
        holds = agent.check(branch.child("IF")).holds
        if holds is False:
            continue
        undecided.append(holds)
        actions = [item for listed in branch.all("DO") for item in listed.items]
        if unknown := unknown_in(undecided):
            agent.blur(effects.written_under(actions), unknown, branch.key_place)
        else:
            for item in actions:
                _act(agent, item)
        if holds is True:
            break


def _act(agent: Agent, holder: Node) -> None:
    calls = effects.calls_of(holder)
    effects.clear(agent, holder)
    effects.assign(agent, holder, beside=[name for call in calls for name in effects.bound_names(agent, call)])
    for call in calls:
        effects.run_call(agent, call)
        _give(agent)
