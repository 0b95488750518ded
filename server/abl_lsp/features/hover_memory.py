"""The table in the hover on a memory path: one row for each agent that holds it."""

from __future__ import annotations

from abl_lsp.features import markdown
from abl_lsp.features.access import HOLDER_COLUMNS, holder_cells
from abl_lsp.semantics.access import Holder, PathAccess
from abl_lsp.semantics.repeats import UNKNOWN


def holders_table(access: PathAccess, current: str) -> str:
    """The current agent comes first."""
    by_agent: dict[str, list[Holder]] = {}
    for holder in sorted(access.holders, key=lambda holder: holder.agent != current):
        by_agent.setdefault(holder.agent, []).append(holder)
    return markdown.table(HOLDER_COLUMNS, (_row(agent, holders) for agent, holders in by_agent.items()))


def _row(agent: str, holders: list[Holder]) -> tuple[str, ...]:
    """What any of its ways to the path allows. Where they differ, each way says what it gives."""
    _, reads, writes, ways = zip(*map(holder_cells, holders), strict=True)
    if len({holder.access for holder in holders}) > 1:
        ways = tuple(f"{holder.access}: {way}" for holder, way in zip(holders, ways, strict=True))
    write = _most(writes)
    how = "; ".join(map(markdown.plain, dict.fromkeys(ways)))
    return markdown.code(agent), _most(reads), "**yes**" if write == "yes" else write, how


def _most(answers: tuple[str, ...]) -> str:
    return next(answer for answer in ("yes", UNKNOWN, "no") if answer in answers)
