"""Lists in which the first match wins: which of their members an earlier one hides."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from abl_lsp.semantics.logic import NEVER, Formula, Test, always_holds, both, can_hold, negation, tests_in
from abl_lsp.syntax.tree import Node

# A member is compared with this many of the earlier ones that test the same things.
_MOST_RIVALS = 12


class Member(NamedTuple):
    """A route, branch or completion, with all that is worked out from its condition alone."""

    # The line of its condition.
    node: Node
    # It can only match while this holds.
    condition: Formula
    # While this holds it is certain to match, and to end the search.
    claim: Formula
    # A route's PRIORITY.
    rank: float | None
    is_catch_all: bool
    # It can only hide a member that mentions one of its clues. That spares comparing each pair.
    clues: frozenset[Hashable]
    mentions: frozenset[Hashable]


class Hidden(NamedTuple):
    member: Member
    # The earlier members that take every case of it between them.
    by: list[Member]


def member(node: Node, condition: Formula, claim: Formula | None = None, rank: float | None = None) -> Member:
    claim = condition if claim is None else claim
    return Member(node, condition, claim, rank, *_traits(condition, claim))


@lru_cache(maxsize=256)
def _traits(condition: Formula, claim: Formula) -> tuple[bool, frozenset[Hashable], frozenset[Hashable]]:
    """Cached, since most edits of an entry leave its conditions as they were."""
    tests = list(tests_in(condition))
    mentions = frozenset[Hashable]([*tests, *(test.subject for test in tests)])
    return always_holds(claim), _clues(claim), mentions


def _clues(formula: Formula) -> frozenset[Hashable]:
    """A test for one text, where the formula needs it; otherwise the subjects."""
    if isinstance(formula, Test):
        return frozenset([formula if formula.operator == "==" and formula.operand_type is str else formula.subject])
    if formula.operator == "NOT":
        return frozenset(test.subject for test in tests_in(formula))
    of_parts = [_clues(part) for part in formula.parts]
    if formula.operator == "OR":
        return frozenset().union(*of_parts)
    return min(filter(None, of_parts), key=lambda clues: any(isinstance(c, str) for c in clues), default=frozenset())


def hidden_members(members: Iterable[Member]) -> Iterator[Hidden]:
    """Those that can hold, but never while no earlier one does."""
    catch_alls: list[Member] = []
    by_clue: dict[Hashable, list[Member]] = {}
    for later in members:
        if catch_alls or not later.mentions.isdisjoint(by_clue):
            related = (one for clue in later.mentions for one in by_clue.get(clue, ())[-_MOST_RIVALS:])
            in_order = sorted({one.node: one for one in related}.values(), key=lambda one: one.node.line)
            rivals = [one for one in catch_alls[:_MOST_RIVALS] + in_order if comes_first(one, later)]
            if hiders := _hiders(later, rivals[:_MOST_RIVALS]):
                yield Hidden(later, hiders)
                continue
        if later.is_catch_all:
            catch_alls.append(later)
        for clue in later.clues:
            by_clue.setdefault(clue, []).append(later)


def comes_first(earlier: Member, later: Member) -> bool:
    """Whether it is first by PRIORITY too: the vendor's pages differ on whether that or the position decides."""
    if earlier.rank is None or later.rank is None:
        return earlier.rank is later.rank
    return earlier.rank <= later.rank


def _hiders(later: Member, rivals: list[Member]) -> list[Member]:
    def leave_it_a_case(earlier: list[Member]) -> bool:
        return can_hold(both(later.condition, *(negation(one.claim) for one in earlier)))

    if not rivals or leave_it_a_case(rivals) or later.condition == NEVER or not can_hold(later.condition):
        return []
    if alone := next((one for one in rivals if not leave_it_a_case([one])), None):
        return [alone]
    for one in rivals:
        if not leave_it_a_case(others := [other for other in rivals if other is not one]):
            rivals = others
    return rivals
