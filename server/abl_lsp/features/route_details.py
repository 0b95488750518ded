"""What a graph says of a route when it is pointed at."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.semantics.circumstances import circumstances
from abl_lsp.semantics.crossing import Carried, Crossing
from abl_lsp.semantics.hand_back import hand_back
from abl_lsp.semantics.links import Link
from abl_lsp.semantics.payload import Way
from abl_lsp.semantics.routes import TransferKind
from abl_lsp.semantics.transfers import SITES

_LABELS = {Way.PASS: "PASS", Way.INPUT: "INPUT", Way.SET: "set", Way.SUMMARY: "summary"}


class Detail(NamedTuple):
    label: str
    text: str


def route_details(view: View, trees: Trees, link: Link) -> Iterator[Detail]:
    """When it is taken, what it carries besides its grants, and whether it comes back."""
    transfer = trees.source(link.anchor)
    when = circumstances(transfer.node)
    if link.is_action:
        site = f"an action in {SITES[transfer.site]}" if transfer.site else "an action"
        yield Detail("made by", ", ".join([site, *map(str, when)]))
    else:
        yield from [Detail(key, " ".join(text.split())) for key, text in when] or [Detail("WHEN", "no condition")]
    yield from payload_details(view, link)
    if link.returns is not None and link.kind is TransferKind.HANDOFF:
        yield Detail("RETURN", "true" if link.returns else "false")
    if mode := transfer.route and hand_back(view, transfer.route):
        yield Detail("HAND_BACK", mode)


def payload_details(view: View, link: Link) -> Iterator[Detail]:
    """What it carries besides its grants."""
    crossed = Crossing(view, link)
    for way, label in _LABELS.items():
        if carried := [_wording(each) for each in crossed.outward if each.way is way]:
            yield Detail(label, ", ".join(carried))
        elif way is (Way.INPUT if crossed.is_delegation else Way.PASS):
            yield Detail(label, "nothing")
    yield Detail("history", link.history)
    if crossed.doubt:
        yield Detail("unsure", crossed.doubt)


def _wording(carried: Carried) -> str:
    if carried.way is Way.SUMMARY:
        return carried.source
    return carried.name if carried.source in ("", carried.name) else f"{carried.name} = {carried.source}"
