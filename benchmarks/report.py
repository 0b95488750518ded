"""Samples, targets, and the Markdown that shows them."""

from __future__ import annotations

import json
import math
import os
import platform
import subprocess
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.client import PEER_SCRIPT


class Verdict(NamedTuple):
    measure: str
    result: str
    target: str


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: list[list[str]]
    verdicts: list[Verdict]


def ratio(above: Sequence[float], below: Sequence[float]) -> float:
    return median(above) / median(below)


def times(factor: float) -> str:
    return f"{factor:.2f}x" if factor < 3 else f"{factor:.1f}x"


def at_least(measure: str, factor: float, target: float) -> Verdict:
    return Verdict(measure, times(factor), f"at least {target:g}x")


def at_most(measure: str, factor: float, target: float) -> Verdict:
    return Verdict(measure, times(factor), f"at most {target:g}x")


def spread(samples: Sequence[float]) -> str:
    """The median, and in brackets the 95th percentile by nearest rank."""
    p95 = sorted(samples)[math.ceil(len(samples) * 0.95) - 1]
    digits = int(p95 < 100)
    return f"{median(samples):,.{digits}f} ({p95:,.{digits}f})"


def markdown(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, cells)) for cells in zip(columns, *rows, strict=True)]
    lines = [columns, ["-" * width for width in widths], *rows]
    return "\n".join([f"### {title}", "", *(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines), ""])


def targets(verdicts: Sequence[Verdict]) -> str:
    return markdown("Targets", ["Measure", "Result", "Target"], verdicts)


def machine() -> str:
    models = [line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name")]
    processor = models[0].partition(":")[2].strip() if models else platform.machine()
    node = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout.strip()
    peer = json.loads((PEER_SCRIPT.parent.parent / "package.json").read_text())["version"]
    return (
        f"{processor}, {len(os.sched_getaffinity(0))} cores (load {os.getloadavg()[0]:.1f}), {platform.system()}, "
        f"Python {platform.python_version()}. The peer is yaml-language-server {peer} on Node {node}."
    )
