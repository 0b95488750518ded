"""One function for each target of the commands."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from benchmarks.client import ABL_LSP, NotReal
from benchmarks.documents import AGENT_LINES
from benchmarks.report import Table, at_least, at_most, ratio, spread, times
from benchmarks.run import SIZES, Run, Samples, in_turns

_SHORT_RUNS_A_ROUND = 3


def _command(*command: str, prints: str) -> Callable[[], float]:
    def job() -> float:
        started = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        elapsed = (time.perf_counter() - started) * 1000
        if done.returncode or done.stdout.strip() != prints:
            raise NotReal(f"{' '.join(command)}: {done.stdout[:500]}{done.stderr[-500:]}")
        return elapsed

    return job


def _cold(command: Callable[[], float]) -> Callable[[], float]:
    """It finds the cache empty, and fills it unless its options say otherwise."""

    def job() -> float:
        shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"], "abl-lsp"), ignore_errors=True)
        return command()

    return job


def _checking(path: Path, files: str, *options: str, build: Sequence[str] = ABL_LSP) -> Callable[[], float]:
    return _cold(_command(*build, "check", str(path), *options, prints=f"No findings in {files}."))


def check_project(run: Run) -> Table:
    table = Table("Cold `check` on agents of 200 lines, ms", ["Build", "50 agents", "500 agents", "Ratio"], [], [])
    builds = {"this": ABL_LSP, "other": run.other_build} if run.other_build else {"this": ABL_LSP}
    jobs = (
        _checking(run.project(agents).parent.parent, f"{agents} files", build=build)
        for agents in (50, 500)
        for build in builds.values()
    )
    samples = in_turns(run.rounds * 2 + 1, *jobs)
    small, large = samples[: len(builds)], samples[len(builds) :]
    for name, few, many in zip(builds, small, large, strict=True):
        table.rows.append([name, spread(few), spread(many), times(ratio(many, few))])
    if run.other_build:
        table.rows.append(["this against other", times(ratio(*small)), times(ratio(*large)), ""])
        table.verdicts.append(at_most("cold `check` on 500 agents against the other build", ratio(*large), 1.15))
    table.verdicts.append(at_most("`check` on 500 agents against 50", ratio(large[0], small[0]), 11))
    return table


def yamllint(run: Run) -> Table:
    copy = run.folder / "to-lint"
    shutil.copytree(run.project(50).parent.parent, copy, dirs_exist_ok=True)
    files = sorted(copy.rglob("*.abl"))
    for file in files:
        # yamllint stops reading at a trailing tab.
        file.write_text("".join(f"{line.rstrip()}\n" for line in file.read_text().splitlines()))
    rules = "{extends: default, rules: {document-start: disable, line-length: disable}}"
    lints = _command(sys.executable, "-m", "yamllint", "--config-data", rules, *map(str, files), prints="")
    ours, theirs = in_turns(run.rounds, _checking(copy, "50 files"), lints)
    return Table(
        "Cold `check` beside yamllint, on 50 agents of 200 lines, ms",
        ["`check`", f"yamllint {version('yamllint')}", "Ratio"],
        [[spread(ours), spread(theirs), times(ratio(ours, theirs))]],
        [],
    )


def check_again(run: Run) -> Table:
    source, copy = run.project(500).parent.parent, run.folder / "to-check-again"
    shutil.copytree(source, copy, dirs_exist_ok=True)
    edited = copy / "agents" / "desk-100.agent.abl"
    checks = _command(*ABL_LSP, "check", str(copy), prints="No findings in 500 files.")

    def after_swapping(one: str, other: str) -> float:
        text = edited.read_text()
        old, new = (one, other) if one in text else (other, one)
        if old not in text:
            raise NotReal(f"{edited.name} has no {one!r} to edit")
        edited.write_text(text.replace(old, new))
        return checks()

    edits: dict[str, Callable[[], float]] = {
        "a step's reply": partial(after_swapping, "That is all.", "That was all."),
        # It changes facts that other files look up, so those are checked again too.
        "the history of four routes": partial(after_swapping, "last_4", "last_5"),
        "nothing": checks,
    }
    without, cold = list[float](), list[float]()
    warm: dict[str, Samples] = {name: [] for name in edits}
    for _ in range(run.rounds + 1):
        without.append(_checking(copy, "500 files", "--no-cache")())
        cold.append(_checking(copy, "500 files")())
        for name, samples in zip(edits, in_turns(_SHORT_RUNS_A_ROUND, *edits.values()), strict=True):
            warm[name] += samples
    table = Table("`check` on 500 agents with the cache, ms", ["Run", "Time", "Faster than cold by"], [], [])
    runs = {"cold": cold, "`--no-cache`": without, **{f"after changing {name}": warm[name] for name in edits}}
    table.rows.extend([name, spread(samples), times(ratio(cold, samples))] for name, samples in runs.items())
    for name in list(edits)[:2]:
        measure = f"`check` on 500 agents after changing {name} in one file, against a cold run"
        table.verdicts.append(at_least(measure, ratio(cold, warm[name]), 20))
    return table


def check_file(run: Run) -> Table:
    jobs = (
        _checking(run.project(agents=1, lines=40), "1 file"),
        _command(sys.executable, "-c", "import lsprotocol.types", prints=""),
    )
    ours, importing = (samples[1:] for samples in in_turns(run.rounds * 3 + 1, *jobs))
    return Table(
        "`check` on one file of 40 lines, ms",
        ["`check`", "`import lsprotocol.types`", "Ratio"],
        [[spread(ours), spread(importing), times(ratio(ours, importing))]],
        [at_most("`check` on one small file against importing lsprotocol", ratio(ours, importing), 0.6)],
    )


def formatting(run: Run) -> Table:
    table = Table("`format` where every file changes, ms", ["Project", "`format`", "`check`", "Ratio"], [], [])
    for agents, lines in ((500, AGENT_LINES), (5, SIZES[1])):
        source, copy = run.project(agents, lines).parent.parent, run.folder / "to-format"
        formats = _command(*ABL_LSP, "format", str(copy), prints=f"Formatted {agents} of {agents} files.")

        def on_a_fresh_copy(source: Path = source, copy: Path = copy, job: Callable[[], float] = formats) -> float:
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(source, copy)
            return job()

        ours, checking = in_turns(run.rounds, on_a_fresh_copy, _checking(source, f"{agents} files"))
        title = f"{agents} agents, the longest of {lines:,} lines"
        table.rows.append([title, spread(ours), spread(checking), times(ratio(ours, checking))])
        table.verdicts.append(at_most(f"`format` against `check` on {title}", ratio(ours, checking), 1))
    return table


def against(run: Run) -> Table:
    first, earlier = run.project(500), run.folder / "earlier"
    source = first.parent.parent
    shutil.copytree(source, earlier, dirs_exist_ok=True)
    edited = earlier / first.relative_to(source)
    edited.write_text(edited.read_text().replace("last_4", "full", 1))
    line = next(number for number, text in enumerate(edited.read_text().split("\n"), 1) if "history: full" in text)
    said = (
        f"{first}:{line}: narrower: The handoff from Desk_0 to Desk_1 has history last_4, was full.\n"
        f"Against {earlier}: narrower. 1 narrower."
    )
    compares = _command(*ABL_LSP, "access", "--against", str(earlier), str(source), prints=said)
    first_time, again, checking = in_turns(run.rounds, _cold(compares), compares, _checking(source, "500 files"))
    return Table(
        "`access --against` on 500 agents with one file changed, ms",
        ["Cold", "Cold `check`", "Ratio", "With the cache"],
        [[spread(first_time), spread(checking), times(ratio(first_time, checking)), spread(again)]],
        [at_most("`access --against` against `check`, both cold", ratio(first_time, checking), 1.5)],
    )
