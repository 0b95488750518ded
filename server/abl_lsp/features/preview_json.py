"""The preview of one transfer, for programs."""

from __future__ import annotations

from collections.abc import Callable

from abl_lsp.features.preview import CAVEAT, assumptions, needs
from abl_lsp.runtime.arrival import copied, questions
from abl_lsp.runtime.explanations import cause_of
from abl_lsp.runtime.transfer import Delivered, Passage
from abl_lsp.runtime.values import Held, State, Truth, Unknown, as_json, unknown_in
from abl_lsp.semantics.payload import Way, return_assignments


def preview_json(passage: Passage, shown: Callable[[str], str]) -> dict[str, object]:
    """`shown` gives the name by which a file is reported."""
    link, place, history = passage.crossing.link, passage.transfer.place, passage.history
    automatic = [found for found in passage.by_way(Way.CALLER_NAME, Way.UNASKED) if found.held.data is not None]
    return {
        "from": link.caller,
        "to": link.target,
        "kind": link.kind,
        "remote": link.is_remote,
        "endpoint": link.endpoint or None,
        "file": shown(place.file.path),
        "line": place.span.line + 1,
        "allowed": _answer(passage.allowed),
        "conditions": [
            {"key": node.name, "text": node.source.text, "holds": _answer(holds), "reason": _reason(Held(holds))}
            for node, (holds, _) in passage.gates
        ],
        "history": history.mode,
        "messages": _count(history.messages),
        "summary": as_json(passage.summary.data) if passage.summary else None,
        "summary_state": passage.summary.state if passage.summary else State.ABSENT,
        "passed": list(map(_delivered, passage.by_way(Way.PASS, Way.INPUT, Way.SET))),
        "granted": [
            {"path": granted.gift.path, "access": granted.gift.access, **_value(held), "origin": source}
            for granted, held, source in passage.granted
        ],
        "unasked": list(map(_delivered, [*automatic, *copied(passage)])),
        "asks_for": [{"name": field.name, "certain": unless is None} for field, unless in questions(passage)],
        "returns": link.returns,
        "returned": _returned(passage),
        "needs": [need._asdict() for need in needs(passage)],
        "assumed": assumptions(passage),
        "note": CAVEAT,
    }


def _count(messages: str | None) -> int | str | None:
    return int(messages) if messages and messages.isdecimal() and len(messages) < 16 else messages


def _answer(holds: Truth) -> bool | None:
    return None if isinstance(holds, Unknown) else holds


def _reason(held: Held) -> str | None:
    if unknown := unknown_in([held.data]):
        return cause_of(unknown)
    return held.origin if held.data is None else None


def _value(held: Held) -> dict[str, object]:
    return {
        "state": held.state,
        "value": as_json(held.data) if held.state is State.PRESENT else None,
        "reason": _reason(held),
        "set_at": held.place.span.line + 1 if held.place else None,
        "assumed": bool(held.assumed),
    }


def _delivered(found: Delivered) -> dict[str, object]:
    carried, held = found
    return {"name": carried.name, "by": carried.way, "source": carried.source or None, **_value(held)}


def _returned(passage: Passage) -> list[dict[str, object]]:
    crossing = passage.crossing
    found: list[dict[str, object]] = [
        {"name": way.name, "by": way.way, "source": way.source or None, "certain": not way.doubt}
        for way in (*crossing.back, *crossing.all_unnamed_back())
    ]
    for line in return_assignments(passage.transfer.node) if crossing.link.returns is not False else ():
        found.append({"name": line.name, "by": Way.SET, "source": line.value and line.value.text, "certain": True})
    return found
