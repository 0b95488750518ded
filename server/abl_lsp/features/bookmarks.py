"""Finding a transfer again after its file has changed, with no record of the edits.

Neither its line nor its two agents will do: another route slides into a deleted one's place, and a pair may have two.
"""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.unit import Unit
from abl_lsp.semantics.transfers import Transfer, distinct_transfers, transfers


class Located(NamedTuple):
    caller: Unit
    transfer: Transfer


class Traits(NamedTuple):
    """What tells a transfer from its neighbours. It is still the same one after an edit to one of these."""

    caller: str
    kind: str
    target: str
    condition: str


class Bookmark(NamedTuple):
    # Of every transfer of the file, as it was.
    traits: list[Traits]
    position: int


def transfer_at(document: Document, line: int) -> Located | None:
    """The route or action that has this line. For an action that takes a route, that route."""
    caller = document.unit_at(line)
    for transfer in transfers(caller):
        if transfer.node.line <= line <= transfer.node.end_line:
            taken = next(each for each in transfers(caller) if _pair(each) == _pair(transfer))
            return Located(caller, taken if transfer.is_action else transfer)
    return None


def transfer_near(document: Document, line: int, caller: str, target: str) -> Located | None:
    """The nearest between these agents, since a lens or a graph may be an edit behind."""
    between = [each for each in _located(document) if (each.caller.name, each.transfer.target) == (caller, target)]
    return min(between, key=lambda each: _distance(each.transfer, line), default=None)


def bookmark(document: Document, located: Located) -> Bookmark:
    everything = _located(document)
    position = next(at for at, each in enumerate(everything) if each.transfer.node is located.transfer.node)
    return Bookmark(list(map(_traits, everything)), position)


def follow(document: Document, mark: Bookmark) -> Located | None:
    """The marked transfer as it is now; None if it is gone."""
    everything, wanted = _located(document), mark.traits[mark.position]
    now = list(map(_traits, everything))
    twins = [at for at, traits in enumerate(now) if traits == wanted]
    if len(twins) >= mark.traits.count(wanted):
        return everything[twins[mark.traits[: mark.position].count(wanted)]]
    new = Counter(now) - Counter(mark.traits)
    edited = [at for at, traits in enumerate(now) if traits in new and _differences(traits, wanted) == 1]
    nearest = min(edited + twins, key=lambda at: abs(at - mark.position), default=None)
    return None if nearest is None else everything[nearest]


def _located(document: Document) -> list[Located]:
    return [Located(unit, transfer) for unit in document.units for transfer in distinct_transfers(unit)]


def _pair(transfer: Transfer) -> tuple[str, str]:
    return transfer.kind, transfer.target


def _distance(transfer: Transfer, line: int) -> int:
    return max(transfer.node.line - line, line - transfer.node.end_line, 0)


def _traits(located: Located) -> Traits:
    transfer = located.transfer
    return Traits(located.caller.name, transfer.kind, transfer.target, transfer.node.get("WHEN"))


def _differences(one: Traits, other: Traits) -> int:
    return sum(mine != theirs for mine, theirs in zip(one, other, strict=True))
