"""Projects that are large in one way, for showing that ten times the input costs about ten times as much."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.client import ABL_LSP, OURS, Client, NotReal
from benchmarks.keystrokes import typing
from benchmarks.report import Table, at_most, ratio, spread, times
from benchmarks.run import Run, in_turns

Files = dict[str, str]
MAIN = "main.agent.abl"


def _agent(name: str, body: str = "") -> str:
    return f'AGENT: {name}\nGOAL: "Help with things"\n{body}'


def _granting(paths: list[str], item: str) -> str:
    declared = "".join(f'    - PATH: {path}\n      SCOPE: execution_tree\n      DEFAULT_VALUE: "x"\n' for path in paths)
    granted = "".join(f"        - {item}{path}\n" for path in paths)
    return f"MEMORY:\n  persistent:\n{declared}HANDOFF:\n  - TO: Target\n    CONTEXT:\n      memory_grants:\n{granted}"


def _grants(item: str) -> Callable[[int], Files]:
    def files(size: int) -> Files:
        paths = [f"workflow.value_{number}" for number in range(size)]
        return {MAIN: _agent("Main", _granting(paths, item)), "target.agent.abl": _agent("Target")}

    return files


def _fixable_fields(size: int) -> Files:
    fields = "".join(f"      - field_{number}:\n        required: true  # always\n" for number in range(size))
    return {MAIN: _agent("Main", f"FLOW:\n  ask:\n    REASONING: false\n    GATHER:\n{fields}    THEN: COMPLETE\n")}


def _refused_writes(size: int) -> Files:
    writes = "".join(f"      granted_memory.workflow.shared = {number}\n" for number in range(size))
    granting = _granting(["workflow.shared"], "path: ")
    callers = {f"caller-{number}.agent.abl": _agent(f"Caller_{number}", granting) for number in range(size)}
    return {MAIN: _agent("Target", f"HOOKS:\n  before_agent:\n    SET:\n{writes}"), **callers}


def _mistyped_targets(size: int) -> Files:
    def file(number: int) -> str:
        return _agent(f"Service_Desk_{number}", f"HANDOFF:\n  - TO: Servcie_Desk_{(number + 1) % size}\n")

    return {f"desk-{number}.agent.abl": file(number) for number in range(size)}


def _sensitive_ring(size: int) -> Files:
    def file(number: int) -> str:
        gathering = 'GATHER:\n  card:\n    sensitive: true\nHOOKS:\n  after_turn:\n    LOG: "{{card}}"\n'
        passing = f"HANDOFF:\n  - TO: Desk_{(number + 1) % size}\n    WHEN: card IS SET\n    PASS: [card]\n"
        return _agent(f"Desk_{number}", gathering + passing)

    return {f"desk-{number}.agent.abl": file(number) for number in range(size)}


def _command(*arguments: str, prints: str) -> Callable[[Path], float]:
    def job(folder: Path) -> float:
        started = time.perf_counter()
        done = subprocess.run([*ABL_LSP, *arguments, "--no-cache"], cwd=folder, capture_output=True, text=True)
        if done.returncode > 1 or prints not in done.stdout:
            raise NotReal(f"{' '.join(arguments)}: {done.stdout[-500:]}{done.stderr[-500:]}")
        return (time.perf_counter() - started) * 1000

    return job


def _code_actions(folder: Path) -> float:
    with Client(OURS, folder / MAIN, is_clean=False) as client:
        client.settle()
        point = {"line": client.text.count("\n") - 1, "character": 12}
        where = {"textDocument": {"uri": (folder / MAIN).as_uri()}, "range": {"start": point, "end": point}}
        started = time.perf_counter()
        if not client.request("textDocument/codeAction", {**where, "context": {"diagnostics": []}}):
            raise NotReal("no code action was offered")
        return (time.perf_counter() - started) * 1000


def _keystroke(folder: Path) -> float:
    with Client(OURS, folder / MAIN, is_clean=False) as client:
        client.settle()
        return min(client.time_change(keystroke) for keystroke in typing(client.text, r"Help with (things)", 3))


class Shape(NamedTuple):
    title: str
    action: str
    # The larger of the two sizes.
    size: int
    files: Callable[[int], Files]
    run: Callable[[Path], float]

    def time(self, parent: Path, size: int) -> float:
        """Milliseconds, on files that are written anew, since `--fix` changes them."""
        # The client's workspace is the folder above, which must not hold the other projects.
        folder = parent / f"{self.title.replace(' ', '-')}-{size}" / "project"
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in {"project.json": "{}", **self.files(size)}.items():
            (folder / name).write_text(content)
        return self.run(folder)


_FIX = _command("check", "--fix", prints="Applied")
_SENSITIVE = _command("access", "--sensitive", prints="(exposed)")
SHAPES = (
    Shape("bare grants in one list", "`--fix`", 1000, _grants(""), _FIX),
    Shape("bare grants in one list", "code actions", 1000, _grants(""), _code_actions),
    Shape("fixable fields in one step", "`--fix`", 400, _fixable_fields, _FIX),
    Shape("callers and refused writes", "`check`", 500, _refused_writes, _command("check", prints="read-only")),
    Shape("callers and refused writes", "a keystroke", 500, _refused_writes, _keystroke),
    Shape("grants on one route", "`access`", 2000, _grants("path: "), _command("access", prints="handoff from")),
    Shape("files with a mistyped target", "`check`", 1000, _mistyped_targets, _command("check", prints="Did you mean")),
    Shape("sensitive values in a ring", "`check`", 500, _sensitive_ring, _command("check", prints="value-exposed")),
    Shape("sensitive values in a ring", "`access --sensitive`", 500, _sensitive_ring, _SENSITIVE),
)


def scaling(run: Run) -> Table:
    table = Table("Ten times the input, ms", ["Input", "Action", "A tenth", "All", "Ratio"], [], [])
    for shape in SHAPES:
        jobs = (partial(shape.time, run.folder, size) for size in (shape.size // 10, shape.size))
        small, large = in_turns(run.rounds, *jobs)
        title = f"{shape.size:,} {shape.title}"
        table.rows.append([title, shape.action, spread(small), spread(large), times(ratio(large, small))])
        table.verdicts.append(at_most(f"{shape.action} on {title}, against a tenth", ratio(large, small), 12))
    return table
