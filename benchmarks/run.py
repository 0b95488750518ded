"""One run of the benchmark. What is compared is run in turns, so that a busy moment falls on all sides."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.documents import AGENT_LINES, write_project

SIZES = (1_000, 10_000)

Samples = list[float]


class Run(NamedTuple):
    folder: Path
    rounds: int
    edits: int
    # The command of another build of abl-lsp. Empty if there is none to compare with.
    other_build: Sequence[str] = ()

    def project(self, agents: int = 5, lines: int = AGENT_LINES) -> Path:
        """The file of its first agent, which has so many lines."""
        folder = self.folder / f"{agents}-agents-{lines}-lines"
        return folder / "agents" / "desk-0.agent.abl" if folder.exists() else write_project(folder, agents, lines)


def in_turns(rounds: int, *jobs: Callable[[], float]) -> list[Samples]:
    return [list(samples) for samples in zip(*([job() for job in jobs] for _ in range(rounds)), strict=True)]
