"""Follows sensitive values to their exits: the unmasked first, then the certain, then the nearest."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from abl_lsp.index.view import View
from abl_lsp.semantics.contents import Shape
from abl_lsp.semantics.moves import Exit, Move, Moves, Unnamed
from abl_lsp.semantics.sensitivity import SourceFact

# Against the budget, this many steps of an exit's path count as much as one move.
_STEPS_PER_MOVE = 20


class Followed:
    """Some sources that are followed as one value: an exit is found once, by the best way from any of them."""

    def __init__(self, view: View) -> None:
        self.moves = Moves(view)
        self.exits: list[Exit] = []
        # It may have more exits than the budget let it find.
        self.is_cut_short = False


class _Waiting(NamedTuple):
    is_masked: bool
    is_doubtful: bool
    length: int
    order: int
    value: Followed
    move: Move


class Trace:
    """All values share one queue, so a budget is spent on the ways that matter most."""

    def __init__(self, view: View, groups: Iterable[Sequence[SourceFact]]) -> None:
        self._queue: list[_Waiting] = []
        self._order = count()
        self._spent = 0
        self.values: list[Followed] = []
        for sources in groups:
            value = Followed(view)
            self.values.append(value)
            self._add(value, (move for source in sources for move in value.moves.start(source)))

    def find_certain(self) -> None:
        """Follows only the certain ways of unmasked values, which is linear for each value."""
        while self._queue and not (self._queue[0].is_masked or self._queue[0].is_doubtful):
            self._make_next(may_go_on=True)

    def find_all(self, budget: int) -> None:
        """After `budget` moves it takes only the exits that are already in sight."""
        while self._queue:
            self._make_next(may_go_on=self._spent < budget)

    def _add(self, value: Followed, moves: Iterable[Move]) -> None:
        for move in moves:
            if isinstance(move, Exit):
                rank = move.is_masked, bool(move.doubt), len(move.path)
            elif isinstance(move, Unnamed):
                rank = move.held.shape is Shape.MASKED, True, len(move.held.steps)
            else:
                rank = move.shape is Shape.MASKED, bool(move.doubt), len(move.steps)
            self._spent += 1
            heapq.heappush(self._queue, _Waiting(*rank, next(self._order), value, move))

    def _make_next(self, *, may_go_on: bool) -> None:
        *_, value, move = heapq.heappop(self._queue)
        if isinstance(move, Exit):
            self._take(value, move)
        elif may_go_on:
            self._add(value, value.moves.after(move))
        else:
            value.is_cut_short = True

    def _take(self, value: Followed, found: Exit) -> None:
        outlet = found.outlet
        is_first_there = value.moves.is_new("receiver", outlet.kind, outlet.to)
        if (is_first_there or not outlet.is_implied) and value.moves.is_new("exit", outlet, found.path[-1]):
            value.exits.append(found)
            self._spent += len(found.path) // _STEPS_PER_MOVE
