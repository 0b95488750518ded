"""The preview of one transfer, as rows for people. `preview_json` has the same for programs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.index.project import Member
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules.wording import did_you_mean, quote
from abl_lsp.runtime.arrival import Question, copied, questions
from abl_lsp.runtime.explanations import origin, why_unknown
from abl_lsp.runtime.gates import Gate
from abl_lsp.runtime.returning import WRITE_COMES_BACK
from abl_lsp.runtime.start import started
from abl_lsp.runtime.state import World
from abl_lsp.runtime.transfer import Attached, Delivered, Passage, Source
from abl_lsp.runtime.values import Data, Held, Need, State, Unknown, show, unknown_in
from abl_lsp.schema.builtins import VARIABLES
from abl_lsp.semantics.crossing import Carried
from abl_lsp.semantics.links import Link, links_from
from abl_lsp.semantics.payload import Way, return_assignments
from abl_lsp.semantics.scope import scope_of
from abl_lsp.spelling import nearest
from abl_lsp.syntax.source import Place

CAVEAT = "This is a model of the vendor's documentation, and was not observed on the platform."
_SOURCES = {
    Source.TREE: "from the execution tree",
    Source.CURRENT: "from the caller's current values",
    Source.STORED: "from the store",
    Source.DEFAULT: "from the default",
}
_GATE_LABELS = {"WHEN": "When", "ENABLED_WHEN": "Enabled when"}


class Row(NamedTuple):
    # Rows of one label follow each other.
    label: str
    text: str
    note: str = ""
    # None where the row is about no value. A condition that is false counts as absent.
    state: State | None = None
    is_assumed: bool = False
    place: Place | None = None
    # It is one of a list that stands below the label.
    is_listed: bool = False
    # Where its value was set.
    origin: Place | None = None


def routes_of(member: Member, unit: Unit) -> list[Link]:
    """The transfers of an agent that have a preview: its entries, and its actions that have no entry."""
    return links_from(View(member), unit)


def preview(member: Member, unit: Unit, link: Link, given: Mapping[str, Data], stored: Mapping[str, Data]) -> Passage:
    """The names and values are those of `runtime.literals`."""
    world = World(
        View(member),
        Trees(member.project),
        is_closed=False,
        given={name: Held(data, "given") for name, data in given.items()},
        stored={name: Held(data, "given") for name, data in stored.items()},
    )
    return Passage(started(world, unit), link)


def kind_of(passage: Passage) -> str:
    link = passage.crossing.link
    return f"remote {link.kind}" if link.is_remote else str(link.kind)


def values_of(passage: Passage) -> Iterator[Held]:
    """Those that the preview shows."""
    yield from (Held(gate.verdict.holds, assumed=gate.verdict.assumed) for gate in passage.gates)
    yield from (attached.held for attached in passage.granted)
    yield from (found.held for found in passage.delivered if found.carried.way is not Way.UNASKED)


def needs(passage: Passage) -> list[Need]:
    """What the author can type in to make more of it known."""
    unknown = unknown_in(held.data for held in values_of(passage))
    return list(unknown.needs) if unknown else []


def near_misses(passage: Passage) -> Iterator[str]:
    """A sentence for each typed name that nothing has and that just misses one which is still needed."""
    world, unit = passage.caller.world, passage.caller.unit
    wanted = [need.name for need in needs(passage)]
    for name in (*world.given, *world.store.paths()):
        meant = nearest(name, wanted)
        if meant and name not in VARIABLES and not (unit and scope_of(world.view, unit).defines(name)):
            yield f"Nothing here reads {quote(name)}.{did_you_mean(meant)}"


def assumptions(passage: Passage) -> list[str]:
    found = [reason for held in values_of(passage) for reason in held.assumed]
    if any(carried.is_assumed and not carried.doubt for carried in passage.crossing.back):
        found.append(WRITE_COMES_BACK)
    return list(dict.fromkeys(found))


def rows(passage: Passage) -> list[Row]:
    link, doubt = passage.crossing.link, passage.crossing.doubt
    return [
        *([Row("Unknown", doubt, state=State.UNKNOWN)] if doubt else []),
        *map(_gate, passage.gates),
        *([Row("Endpoint", link.endpoint)] if link.endpoint else []),
        *(_grant(passage, attached) for attached in passage.granted),
        *(_sent(passage, found) for found in passage.by_way(Way.PASS, Way.INPUT, Way.SET)),
        *([_summary(passage, passage.summary)] if passage.summary else []),
        _history(passage),
        *_questions(passage),
        *_unasked(passage),
        *_back(passage),
        *(Row("Assumed", reason, is_assumed=True, is_listed=True) for reason in assumptions(passage)),
    ]


def _gate(gate: Gate) -> Row:
    holds, label = gate.verdict.holds, _GATE_LABELS[gate.node.name]
    text, place = " ".join(gate.node.source.text.split()), gate.node.value_place
    if isinstance(holds, Unknown):
        return Row(label, text, f"({why_unknown(holds)})", State.UNKNOWN, place=place)
    note, state = ("(true)", State.PRESENT) if holds else ("(false: the route is not taken)", State.ABSENT)
    return Row(label, text, note, state, bool(gate.verdict.assumed), place)


def _listed(passage: Passage, label: str, name: str, carried: Carried, held: Held, *remarks: str) -> Row:
    place = passage.caller.world.trees.place(carried.anchor)
    text = name if held.data is None else f"{name} = {show(held.data)}"
    if unknown := unknown_in([held.data]):
        remarks = (*remarks[:-1], why_unknown(unknown))
    elif held.data is None:
        remarks = (*remarks[:-1], f"absent: {held.origin}")
    note = "  ".join(filter(None, remarks))
    return Row(label, text, note, held.state, bool(held.assumed), place, is_listed=True, origin=held.place)


def _grant(passage: Passage, attached: Attached) -> Row:
    granted, held, source = attached
    found = _SOURCES[source] if source else ""
    if source is Source.DEFAULT:
        found += origin(held._replace(origin=""))
    elif source is not Source.STORED:
        found += f", {origin(held)}"
    return _listed(passage, "Granted Memory", granted.gift.path, granted.carried, held, granted.gift.access, found)


def _sent(passage: Passage, found: Delivered) -> Row:
    carried, held = found
    is_renamed = carried.source != carried.name and carried.reads
    remark = f"from {' '.join(carried.source.split())}" if is_renamed else origin(held)
    return _listed(passage, "Passed", carried.name, carried, held, remark)


def _summary(passage: Passage, held: Held) -> Row:
    is_purpose = passage.crossing.is_delegation
    unknown = unknown_in([held.data])
    note = f"({why_unknown(unknown)})" if unknown else ""
    return Row(
        "Purpose" if is_purpose else "Summary", show(held.data), note, held.state, bool(held.assumed), held.place
    )


def _history(passage: Passage) -> Row:
    history = passage.history
    state = State.UNKNOWN if history.messages is None else State.PRESENT
    note = f"unknown: {history.note}" if state is State.UNKNOWN else history.note
    place = history.node.value_place if history.node else None
    return Row("History", history.mode, f"({note})" if note else "", state, history.is_assumed, place)


def _questions(passage: Passage) -> Iterator[Row]:
    if passage.target.unit is None:
        reason = "it is remote" if passage.crossing.link.is_remote else "no one file that can be read describes it"
        yield Row("Asks for", "<unknown>", f"(unknown: {reason})", State.UNKNOWN)
    yield from map(_question, questions(passage))


def _question(question: Question) -> Row:
    field, unless = question
    if unless is None:
        return Row("Asks for", field.name, place=field.place)
    return Row("Asks for", field.name, f"(unless it arrives; {why_unknown(unless)})", State.UNKNOWN, place=field.place)


def _unasked(passage: Passage) -> Iterator[Row]:
    automatic = passage.by_way(Way.CALLER_NAME, Way.UNASKED)
    ungiven = [found for found in automatic if isinstance(found.held.data, Unknown) and found.held.data.needs]
    for carried, held in automatic:
        if held.data is not None and (carried, held) not in ungiven:
            yield _listed(passage, "Unasked", carried.name, carried, held, origin(held))
    if ungiven:
        names, doubt = ", ".join(found.carried.name for found in ungiven), ungiven[0].carried.doubt
        note = f"unknown: {doubt}" if doubt else "if the caller has them"
        yield Row("Unasked", names, note, State.UNKNOWN, is_listed=True)
    for carried, held in copied(passage):
        yield _listed(passage, "Unasked", carried.name, carried, held, origin(held))._replace(place=held.place)


def _back(passage: Passage) -> Iterator[Row]:
    crossing, trees = passage.crossing, passage.caller.world.trees
    if crossing.link.returns is False:
        yield Row("Comes back", "nothing", "(the handoff does not return)", State.ABSENT)
        return
    notes = {Way.WRITE: "what the target writes through its grant", Way.RESULT: "the whole result, with the reply"}
    for carried in crossing.back:
        note = notes.get(carried.way, f"from the target's {carried.source}")
        note, state = (f"{note}; unknown: {carried.doubt}", State.UNKNOWN) if carried.doubt else (note, None)
        yield Row("Comes back", carried.name, note, state, carried.is_assumed, trees.place(carried.anchor), True)
    for line in return_assignments(passage.transfer.node):
        value = " ".join(line.value.text.split()) if line.value else ""
        yield Row("Comes back", line.name, f"set to {value} by ON_RETURN", place=line.place, is_listed=True)
    unnamed = list(crossing.all_unnamed_back())
    for carried in unnamed:
        note = f"unknown: {carried.doubt}" if carried.doubt else "execution-tree memory, if the target writes it"
        yield Row("Comes back", carried.name, note, State.UNKNOWN if carried.doubt else None, is_listed=True)
    if not (crossing.back or unnamed or return_assignments(passage.transfer.node)):
        yield Row("Comes back", "no value", "(only the conversation)", State.ABSENT)
