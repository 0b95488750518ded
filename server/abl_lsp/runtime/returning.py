"""What the caller holds once its target has returned."""

from __future__ import annotations

from abl_lsp.document.entry import GRANTED, ancestry
from abl_lsp.runtime import effects
from abl_lsp.runtime.script import Ending, Run
from abl_lsp.runtime.state import ANSWERED, Agent
from abl_lsp.runtime.transfer import Passage
from abl_lsp.runtime.values import Data, Held, Unknown
from abl_lsp.schema.builtins import SYSTEM_IDENTIFIERS
from abl_lsp.semantics.crossing import LOCAL_RESULT_UNSTATED, Carried
from abl_lsp.semantics.memory import model_writers
from abl_lsp.semantics.payload import Way, return_handler
from abl_lsp.syntax.tree import Node

WRITE_COMES_BACK = "a write through a `readwrite` grant reaches the caller"
_RESULT = Unknown(reasons=("it holds the target's reply",), shown="<result>", known_parts=())
_LOCAL_RESULT = Unknown(reasons=(LOCAL_RESULT_UNSTATED,), shown="<result>", known_parts=())


def come_back(passage: Passage, run: Run) -> None:
    """Changes `passage.caller`, after a run that completed or failed, of a transfer that returns."""
    caller, target, crossing = passage.caller, passage.target, passage.crossing
    # All is read before anything is written, since the target sees some of the caller's values.
    shared = _shared(passage)
    mapped = [(found, target.read(found.source)) for found in crossing.back if found.way in (Way.MAP, Way.RETURNS)]
    result: Data = _LOCAL_RESULT
    if crossing.link.is_remote:
        result = {name: target.read(name).data for name in target.written if "." not in name}
    maps_nothing = crossing.is_delegation and bool(mapped) and all(held.data is None for _, held in mapped)
    has_failed = run.ending is Ending.FAILED or maps_nothing
    caller.doubt = crossing.doubt
    for path, held in shared:
        caller.values.put(path, held.doubted("no page says whether a write outlives a failure" if has_failed else ""))
    if has_failed:
        return
    if crossing.link.result_holder:
        caller.write(crossing.link.result_holder, Held(_RESULT, "the delegate's result"))
    handler = return_handler(caller.unit, passage.transfer.node) if caller.unit else None
    reactions = [*passage.transfer.node.all("ON_RETURN"), *filter(None, [handler])]
    targets = [*(found.name for found, _ in mapped), *effects.written_under(reactions)]
    if crossing.is_delegation or all(_is_writable(caller, path) for path in targets):
        _react(passage, reactions, mapped, result)


def _shared(passage: Passage) -> list[tuple[str, Held]]:
    """What the target wrote that the caller sees with no map, by the caller's path."""
    crossing, found = passage.crossing, []
    ways = {carried.source: carried for carried in crossing.back if carried.way is Way.WRITE}
    for path in passage.target.written:
        held = passage.target.current(path)
        if grant := next((ways[name] for name in ancestry(path) if name in ways), None):
            member = path.removeprefix(grant.source)
            found.append((grant.name + member, held.doubted(grant.doubt).assuming(WRITE_COMES_BACK)))
        elif path.startswith(GRANTED):
            found.append((path.removeprefix(GRANTED), held))
        elif (carried := crossing.unnamed_back(path)) and (held.data is not None or carried.way is Way.TREE):
            found.append((path, held.doubted(carried.doubt)))
    return found


def _is_writable(caller: Agent, path: str) -> bool:
    declared = caller.declaration(path)
    return path.partition(".")[0] not in SYSTEM_IDENTIFIERS and (declared is None or declared.access != "read")


def _react(passage: Passage, reactions: list[Node], mapped: list[tuple[Carried, Held]], result: Data) -> None:
    """CLEAR, the map, SET and the calls, in that order."""
    caller = passage.caller
    if any(reaction.child("WHEN") for reaction in reactions):
        caller.doubt = "no page says what a WHEN under ON_RETURN guards"
    for reaction in reactions:
        effects.clear(caller, reaction)
    for carried, held in mapped:
        clears = carried.way is Way.RETURNS and held.data is None and carried.source in passage.target.written
        if clears or held.data not in (None, ""):
            place = caller.world.trees.place(carried.anchor)
            returned = held._replace(origin=f"returned from {carried.source}", place=place)
            caller.write(carried.name, returned.doubted(carried.doubt or _protection(caller, carried, held)))
    for reaction in reactions:
        effects.assign(caller, reaction, {"result": result})
        for call in effects.calls_of(reaction):
            effects.run_call(caller, call)


def _protection(caller: Agent, carried: Carried, held: Held) -> str:
    is_at_risk = held.origin == ANSWERED and caller.world.view.has(model_writers, carried.name)
    return "MODEL_WRITERS drops a returned value unless a tool or an action made it" if is_at_risk else ""
