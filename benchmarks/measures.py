"""One function for each target. What is compared is run in turns, so that a busy moment falls on all sides."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from benchmarks.client import ABL_LSP, HERE, OURS, OURS_IN_WASM, PEER, PEER_AT_ONCE, Client, NotReal, Server
from benchmarks.documents import AGENT_LINES, write_project
from benchmarks.keystrokes import CHOICES, NAMES, Keystroke, typing
from benchmarks.report import Table, Verdict, at_least, at_most, ratio, spread, times
from benchmarks.scaling import SHAPES

SIZES = (1_000, 10_000)
_WARM_UP = 2
_KEYSTROKES_A_ROUND = 10
_STARTS_A_ROUND = 5
_SHORT_RUNS_A_ROUND = 3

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


@contextmanager
def _started(*pairs: tuple[Server, Path]) -> Iterator[list[Client]]:
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(server, file)) for server, file in pairs]
        for client in clients:
            client.settle()
        yield clients


def _type_in_turns(
    clients: Sequence[Client], timed: Callable[[Client, Keystroke], float], pattern: str, presses: int
) -> list[Samples]:
    samples: list[Samples] = [[] for _ in clients]
    for keystroke in typing(clients[0].text, pattern, _WARM_UP + presses):
        for client, own in zip(clients, samples, strict=True):
            if keystroke.is_new:
                own.append(timed(client, keystroke))
            else:
                client.time_diagnostics(keystroke)
            # What a server does after its answer must not run during another's turn.
            client.settle(0.015)
    return [own[_WARM_UP:] for own in samples]


def diagnostics(run: Run) -> Table:
    columns = ["Lines", "Edit in", OURS.name, PEER_AT_ONCE.name, "Faster by", PEER.name, "Faster by"]
    table = Table("Keystroke to diagnostics, ms", columns, [], [])
    for lines, target in zip(SIZES, (6, 17), strict=True):
        factors = []
        with _started(*((server, run.project(lines=lines)) for server in (OURS, PEER_AT_ONCE, PEER))) as clients:
            for place, pattern in NAMES.items():
                ours, *peers = _type_in_turns(
                    clients, Client.time_diagnostics, pattern, run.rounds * _KEYSTROKES_A_ROUND
                )
                factors.append(ratio(peers[0], ours))
                compared = [cell for peer in peers for cell in (spread(peer), times(ratio(peer, ours)))]
                table.rows.append([f"{lines:,}", place, spread(ours), *compared])
        measure = f"keystroke to diagnostics, faster than the peer without its delay, {lines:,} lines"
        table.verdicts.append(at_least(measure, min(factors), target))
    return table


def completion(run: Run) -> Table:
    table = Table("Keystroke to completion, ms", ["Lines", "Edit in", OURS.name, PEER.name, "Faster by"], [], [])
    for lines, target in zip(SIZES, (15, 25), strict=True):
        factors = []
        with _started(*((server, run.project(lines=lines)) for server in (OURS, PEER))) as clients:
            for place, pattern in CHOICES.items():
                ours, peer = _type_in_turns(clients, Client.time_completion, pattern, run.rounds * 3)
                factors.append(ratio(peer, ours))
                table.rows.append([f"{lines:,}", place, spread(ours), spread(peer), times(factors[-1])])
        measure = f"keystroke to completion, faster than the peer, {lines:,} lines"
        table.verdicts.append(at_least(measure, min(factors), target))
    return table


def _in_turns(rounds: int, *jobs: Callable[[], float]) -> list[Samples]:
    return [list(samples) for samples in zip(*([job() for job in jobs] for _ in range(rounds)), strict=True)]


def _starts(run: Run, lines: int, *, to_completion: bool = False) -> list[Samples]:
    """Ours, the peer's without its delay, and the peer's."""
    file = run.project(lines=lines)
    cursor = next(typing(file.read_text(), NAMES["step"], 1)).cursor if to_completion else None

    def starting(server: Server) -> float:
        with Client(server, file, completes_at=cursor) as client:
            return client.start_up

    jobs = (partial(starting, server) for server in (OURS, PEER_AT_ONCE, PEER))
    # The first start of each fills the system's file cache.
    return [samples[1:] for samples in _in_turns(run.rounds * _STARTS_A_ROUND + 1, *jobs)]


def start(run: Run) -> Table:
    table = Table(
        "Start, ms", ["Lines", "To the first", OURS.name, PEER_AT_ONCE.name, "Ratio", PEER.name, "Ratio"], [], []
    )
    for lines, target in zip(SIZES, (0.75, 1.25), strict=True):
        for first in ("diagnostics", "completion"):
            ours, at_once, peer = _starts(run, lines, to_completion=first == "completion")
            compared = [cell for other in (at_once, peer) for cell in (spread(other), times(ratio(ours, other)))]
            table.rows.append([f"{lines:,}", first, spread(ours), *compared])
            if first == "diagnostics":
                measure = f"start to first diagnostics against the peer's time, {lines:,} lines"
                table.verdicts.append(at_most(measure, ratio(ours, peer), target))
    return table


def memory(run: Run) -> Table:
    table = Table("Peak memory after some typing and completion, MB", ["Lines", OURS.name, PEER.name, "Ratio"], [], [])
    for lines, target in zip(SIZES, (0.4, 0.3), strict=True):
        with _started(*((server, run.project(lines=lines)) for server in (OURS, PEER))) as clients:
            for pattern in CHOICES.values():
                _type_in_turns(clients, Client.time_completion, pattern, 1)
            ours, peer = (client.megabytes("VmHWM") for client in clients)
        table.rows.append([f"{lines:,}", f"{ours:.0f}", f"{peer:.0f}", times(ours / peer)])
        table.verdicts.append(at_most(f"peak memory against the peer, {lines:,} lines", ours / peer, target))
    return table


def wasm(run: Run) -> Table:
    packages = sorted((HERE.parent / "dist").glob("*.vsix"), key=lambda file: file.stat().st_mtime)
    if not packages or not all(Path(part).exists() for part in OURS_IN_WASM.command[1:]):
        raise NotReal("The extension is not built. `make bench` builds it.")
    table = Table(
        "WebAssembly against Python at 1,000 lines, ms", ["Measure", "Python", "WebAssembly", "Ratio"], [], []
    )
    servers, file = (OURS, OURS_IN_WASM), run.project(lines=SIZES[0])

    def starting(server: Server) -> float:
        with Client(server, file) as client:
            return client.start_up

    def compare(measure: str, native: Samples, ours: Samples) -> float:
        table.rows.append([measure, spread(native), spread(ours), times(ratio(ours, native))])
        return ratio(ours, native)

    starts = _in_turns(run.rounds * _STARTS_A_ROUND + 1, *(partial(starting, server) for server in servers))
    slower = compare("start to first diagnostics", *(samples[1:] for samples in starts))
    table.verdicts.append(at_most("WebAssembly against Python, start", slower, 4))
    with _started(*((server, file) for server in servers)) as clients:
        typed = partial(_type_in_turns, clients, Client.time_diagnostics, presses=run.rounds * _KEYSTROKES_A_ROUND)
        slower = max(compare(f"keystroke in {place}", *typed(pattern)) for place, pattern in NAMES.items())
    table.verdicts.append(at_most("WebAssembly against Python, keystroke, worst edit", slower, 2.5))
    with zipfile.ZipFile(packages[-1]) as vsix:
        ours = (entry for entry in vsix.infolist() if "/dist/wasm/" in entry.filename or "/dist/web." in entry.filename)
        added = sum(entry.compress_size for entry in ours) / 1e6
    table.verdicts.append(Verdict("added to the `.vsix`", f"{added:.1f} MB", "at most 10 MB"))
    return table


def project(run: Run) -> Table:
    rows, factors = [], []
    with _started((OURS, run.project(5)), (OURS, run.project(500))) as clients:
        if not clients[1].request("workspace/symbol", {"query": "Desk_499"}):
            raise NotReal("the large project has not been read")
        for place, pattern in NAMES.items():
            small, large = _type_in_turns(clients, Client.time_diagnostics, pattern, run.rounds * _KEYSTROKES_A_ROUND)
            factors.append(ratio(large, small))
            rows.append([place, spread(small), spread(large), times(factors[-1])])
    return Table(
        "Keystroke to diagnostics by size of project, ms",
        ["Edit in", "5 agents", "500 agents", "Ratio"],
        rows,
        [at_most("keystroke among 500 agents against 5, worst edit", max(factors), 2)],
    )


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
    samples = _in_turns(run.rounds * 2 + 1, *jobs)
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
    ours, theirs = _in_turns(run.rounds, _checking(copy, "50 files"), lints)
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
        for name, samples in zip(edits, _in_turns(_SHORT_RUNS_A_ROUND, *edits.values()), strict=True):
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
    ours, importing = (samples[1:] for samples in _in_turns(run.rounds * 3 + 1, *jobs))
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

        ours, checking = _in_turns(run.rounds, on_a_fresh_copy, _checking(source, f"{agents} files"))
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
    first_time, again, checking = _in_turns(run.rounds, _cold(compares), compares, _checking(source, "500 files"))
    return Table(
        "`access --against` on 500 agents with one file changed, ms",
        ["Cold", "Cold `check`", "Ratio", "With the cache"],
        [[spread(first_time), spread(checking), times(ratio(first_time, checking)), spread(again)]],
        [at_most("`access --against` against `check`, both cold", ratio(first_time, checking), 1.5)],
    )


def growth(run: Run) -> Table:
    with _started((OURS, run.project(lines=SIZES[0]))) as (client,):
        # One edit of each kind first: what the first of them loads is no leak.
        for pattern in NAMES.values():
            _type_in_turns([client], Client.time_diagnostics, pattern, 1)
        before = client.megabytes("VmRSS")
        for pattern in NAMES.values():
            for keystroke in typing(client.text, pattern, -(-run.edits // len(NAMES))):
                client.time_diagnostics(keystroke)
        after = client.megabytes("VmRSS")
    grown = after - before
    return Table(
        f"Memory over {run.edits:,} edits at 1,000 lines, MB",
        ["Before", "After", "Growth"],
        [[f"{size:.1f}" for size in (before, after, grown)]],
        [Verdict(f"growth of memory in {run.edits:,} edits", f"{grown:.1f} MB", "less than 5 MB")],
    )


def scaling(run: Run) -> Table:
    table = Table("Ten times the input, ms", ["Input", "Action", "A tenth", "All", "Ratio"], [], [])
    for shape in SHAPES:
        jobs = (partial(shape.time, run.folder, size) for size in (shape.size // 10, shape.size))
        small, large = _in_turns(run.rounds, *jobs)
        title = f"{shape.size:,} {shape.title}"
        table.rows.append([title, shape.action, spread(small), spread(large), times(ratio(large, small))])
        table.verdicts.append(at_most(f"{shape.action} on {title}, against a tenth", ratio(large, small), 12))
    return table


MEASURES = {
    measure.__name__.replace("_", "-"): measure
    for measure in (
        diagnostics,
        completion,
        start,
        memory,
        wasm,
        project,
        check_project,
        check_again,
        check_file,
        yamllint,
        formatting,
        against,
        growth,
        scaling,
    )
}
