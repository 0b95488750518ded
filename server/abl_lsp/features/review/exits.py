"""How the sensitive values of one agent have changed: their marks, and where they can end up."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping

from abl_lsp.features.review.agents import Agent, Cast, Pair, paired
from abl_lsp.features.review.changes import NARROWER, REVIEW, WIDER, Change, Spot, Topic, Verdict
from abl_lsp.index.view import View, per_view
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.exposure import SensitiveValue, place_of, sensitive_values
from abl_lsp.semantics.memory import memory
from abl_lsp.semantics.moves import Exit
from abl_lsp.semantics.outlets import ExitKind
from abl_lsp.semantics.sensitivity import marks, sources
from abl_lsp.syntax.source import Place

_RECEIVERS = {
    ExitKind.AGENT: "the agent {}",
    ExitKind.REMOTE: "the remote agent {}",
    ExitKind.TOOL: "the tool {}",
}


@per_view
def _values_by_agent(view: View, _: None) -> dict[str, list[SensitiveValue]]:
    found: dict[str, list[SensitiveValue]] = {}
    for value in sensitive_values(view):
        found.setdefault(value.agent, []).append(value)
    return found


def values_of(agent: Agent | None) -> list[SensitiveValue]:
    return _values_by_agent(agent.cast.view, None).get(agent.name, []) if agent else []


def exit_changes(agents: Pair[Agent], renames: Mapping[str, str]) -> Iterator[Change]:
    own = tuple(file for agent in agents if agent for file in agent.files)
    for values in paired(values_of(agents.old), values_of(agents.new), [lambda value: value.name]):
        name = values.latest.name
        old_place, new_place = (_declaration(agent, name) for agent in agents)
        before, after = (_protection(agent, name) for agent in agents)
        if old_place and new_place and before != after:
            verdict, said = (REVIEW, "no longer") if after < before else (NARROWER, "now")
            message = f"{quote(name)} of {agents.latest.name} is {said} marked as sensitive."
            yield Change(verdict, Topic.MARK, message, Spot.of(new_place), agents.latest.name, name=name, files=own)
        # Where a value goes while it has no mark is not known, so then only what is forbidden is worth a look.
        is_always_followed = (values.old or not old_place) and (values.new or not new_place)
        for change, exit_ in _of_exits(agents, values, renames):
            if is_always_followed:
                yield change._replace(files=own + change.files)
            elif values.new and exit_.is_forbidden:
                yield change._replace(verdict=REVIEW, files=own + change.files)


def _protection(agent: Agent | None, name: str) -> tuple[bool, bool]:
    """Whether it has a mark, and whether it has that or the type of a password."""
    units = agent.units if agent else []
    return any(name in marks(unit) for unit in units), any(name in sources(unit) for unit in units)


def _declaration(agent: Agent | None, name: str) -> Place | None:
    """Of the field, entity or memory path of that name, marked or not."""
    for unit in agent.units if agent else ():
        if name in memory(unit):
            return memory(unit)[name].place
        for node in unit.nodes(Tag.FIELD) + unit.nodes(Tag.ENTITY):
            if node.key == name:
                return node.key_place
    return None


def _of_exits(
    agents: Pair[Agent], values: Pair[SensitiveValue], renames: Mapping[str, str]
) -> Iterator[tuple[Change, Exit]]:
    old, new = (_by_receiver(value, renames) for value in values)
    name = values.latest.name
    is_cut_short = any(value and value.is_cut_short for value in values)
    for receiver in {**old, **new}:
        before, after = old.get(receiver), new.get(receiver)
        agent, exit_ = agents.latest if after else agents.earliest, Pair(before, after).latest
        if before and after and _openness(before) == _openness(after):
            continue
        if is_cut_short and not (before and after) and not _is_at_an_edit(exit_, agent.cast, agents):
            continue
        verdict, said = _judged(before, after)
        outlet, last = exit_.outlet, exit_.path[-1]
        to = _RECEIVERS.get(outlet.kind, "the {}").format(outlet.to)
        message = f"The sensitive {quote(name)} of {agent.name} {said.format(to)}, by {outlet.by} in {last.agent}."
        spot = Spot.of(place_of(last, agent.cast.trees.source(last.anchor)), is_old=after is None)
        files = agent.cast.files_of(outlet.to, *(step.agent for step in exit_.path))
        yield Change(verdict, Topic.EXIT, message, spot, agent.name, outlet.to, name, files), exit_


def _is_at_an_edit(exit_: Exit, cast: Cast, agents: Pair[Agent]) -> bool:
    """It is certain, and its file differs. Other exits come and go with where a trace happens to be cut short."""
    file = cast.trees.place(exit_.path[-1].anchor).file
    others = (agent.cast.project.by_path.get(file.path) for agent in agents if agent and agent.cast is not cast)
    return not exit_.doubt and all(other is not None and other.document is not file for other in others)


def _by_receiver(value: SensitiveValue | None, renames: Mapping[str, str]) -> dict[Hashable, Exit]:
    """The most open exit to each. Every agent's replies and logs are a receiver of their own."""
    found: dict[Hashable, Exit] = {}
    for exit_ in sorted(
        value.exits if value else (), key=lambda found: (_openness(found), found.is_forbidden), reverse=True
    ):
        kind, agent = exit_.outlet.kind, exit_.path[-1].agent
        name = agent if kind in (ExitKind.REPLY, ExitKind.LOG) else exit_.outlet.to
        found.setdefault((kind, renames.get(name, name)), exit_)
    return found


def _openness(exit_: Exit) -> tuple[bool, bool]:
    return not exit_.is_masked, not exit_.doubt


def _judged(before: Exit | None, after: Exit | None) -> tuple[Verdict, str]:
    """The verdict, and words with a gap for the receiver."""
    if after is None:
        return NARROWER, "no longer reaches {}"
    reaches = "may now reach {}" if after.doubt else "now reaches {}"
    if before is None:
        return (REVIEW, f"{reaches} masked") if after.is_masked else (WIDER, reaches)
    if before.is_masked != after.is_masked:
        return (NARROWER, f"{reaches} only masked") if after.is_masked else (WIDER, f"{reaches} unmasked")
    return (NARROWER, "is no longer certain to reach {}") if after.doubt else (WIDER, "is now certain to reach {}")
