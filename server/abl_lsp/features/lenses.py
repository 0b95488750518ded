"""Where the code lenses of a document go: on each route, and on each agent's FLOW."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit, digest
from abl_lsp.semantics.transfers import transfers
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node


class RouteLens(NamedTuple):
    place: Place
    caller: str
    target: str


class FlowLens(NamedTuple):
    place: Place
    agent: str


def route_lenses(document: Document) -> Iterator[RouteLens]:
    for agent in _agents(document):
        for transfer in transfers(agent):
            if not transfer.is_action:
                yield RouteLens(transfer.node.key_place, agent.name, transfer.target)


def flow_lenses(document: Document) -> Iterator[FlowLens]:
    for agent in _agents(document):
        if heads := _flow_heads(agent):
            yield FlowLens(heads[0].key_place, agent.name)


def _agents(document: Document) -> list[Unit]:
    return [unit for unit in document.units if unit.owner is Owner.AGENT and unit.name and not unit.is_opaque]


@digest
def _flow_heads(entry: Entry) -> list[Node]:
    """A digest, since the section itself would be gathered anew after each edit of a step."""
    return entry.root.children[:1] if entry.section_name == "FLOW" and not entry.is_child else []
