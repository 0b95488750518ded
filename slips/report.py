"""The shares reported, as a Markdown table."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

from slips.kinds import TOPICS
from slips.trials import Trial


def table(trials: Sequence[Trial]) -> str:
    rows = ["| Slip | Made | Reported | Share |", "|---|--:|--:|--:|"]
    shares = []
    for topic in TOPICS:
        rows.append(_row(f"**{topic.title}**", [trial for trial in trials if isinstance(trial.kind, topic.kinds)]))
        for kind in topic.kinds:
            of_kind = [trial for trial in trials if trial.kind is kind]
            rows.append(_row(kind.value, of_kind))
            if of_kind:
                shares.append(fmean(trial.is_reported for trial in of_kind))
    rows.append(_row("**All slips**", trials))
    rows.append(f"| **Mean of the {len(shares)} kinds** | | | {_percent(sum(shares), len(shares))} |")
    return "\n".join(rows)


def _row(title: str, trials: Sequence[Trial]) -> str:
    reported = sum(trial.is_reported for trial in trials)
    return f"| {title} | {len(trials)} | {reported} | {_percent(reported, len(trials))} |"


def _percent(part: float, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{int(100 * part / whole)}%" if whole else "-"
