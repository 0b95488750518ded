"""The wording for a route, branch or completion that an earlier one hides."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.findings import Code, Finding, Fix, Related
from abl_lsp.rules.wording import quote
from abl_lsp.semantics.logic import both, can_hold, negation, tests_in
from abl_lsp.semantics.precedence import Hidden, Member
from abl_lsp.syntax.tree import Node


def hiding_findings(code: Code, noun: str, hidden: Iterable[Hidden], caveat: str = "") -> Iterator[Finding]:
    """One for each member that hides others: at its own condition if it takes everything, else at the first of them."""
    by_hider: dict[Node, list[Hidden]] = {}
    for found in hidden:
        by_hider.setdefault(found.by[-1].node, []).append(found)
    for group in by_hider.values():
        later, hiders = group[0]
        if hiders[0].is_catch_all and len(set(tests_in(hiders[0].condition))) > 1:
            # It holds by mistake, and has that finding.
            continue
        if hiders[0].is_catch_all:
            what = f"{noun} for {quote(later.node.value)}" if later.node.value else later.node.name
            more = f", nor {len(group) - 1} more" if group[1:] else ""
            message = f"This always holds, so the {what} is never reached{more}.{caveat}"
            related = [Related(found.member.node.value_place, "Hidden.") for found in group[:8]]
            yield code.at(hiders[0].node.value_place, message, partial(_reorder, group), related=related)
            continue
        cause = "an earlier one" if hiders[1:] else quote(hiders[0].node.value) + " above it"
        message = f"This {noun} is never reached: whenever its condition holds, so does {cause}.{caveat}"
        related = [Related(hider.node.value_place, "Matches first.") for hider in hiders]
        related += [Related(found.member.node.value_place, "Hidden too.") for found in group[1:8]]
        yield code.at(later.node.value_place, message, partial(_reorder, group), related=related)


def _reorder(group: list[Hidden]) -> Iterator[Fix]:
    """Move the broader member below those that it hides, if that leaves it a case and PRIORITY has no say."""
    broad, *others = group[0].by
    item, last = _item(broad), _item(group[-1].member)
    keeps_a_case = can_hold(both(broad.condition, *(negation(found.member.claim) for found in group)))
    if not others and keeps_a_case and broad.rank is None and not (item.inline or last.inline):
        moved = [edits.insert_after(last, edits.with_comments(item, edits.lines_of(item))), *edits.take(item)]
        yield Fix("Move the broader condition down", moved, preferred=True)


def _item(member: Member) -> Node:
    line = member.node
    return line.parent if line.parent is not None and line.parent.is_item else line
