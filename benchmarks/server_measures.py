"""One function for each target of the server."""

from __future__ import annotations

import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.client import HERE, OURS, OURS_IN_WASM, PEER, PEER_AT_ONCE, Client, NotReal, Server
from benchmarks.keystrokes import CHOICES, NAMES, Keystroke, typing
from benchmarks.report import Table, Verdict, at_least, at_most, ratio, spread, times
from benchmarks.run import SIZES, Run, Samples, in_turns

_WARM_UP = 2
_KEYSTROKES_A_ROUND = 10
_STARTS_A_ROUND = 5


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


def _starts(run: Run, lines: int, *, to_completion: bool = False) -> list[Samples]:
    """Ours, the peer's without its delay, and the peer's."""
    file = run.project(lines=lines)
    cursor = next(typing(file.read_text(), NAMES["step"], 1)).cursor if to_completion else None

    def starting(server: Server) -> float:
        with Client(server, file, completes_at=cursor) as client:
            return client.start_up

    jobs = (partial(starting, server) for server in (OURS, PEER_AT_ONCE, PEER))
    # The first start of each fills the system's file cache.
    return [samples[1:] for samples in in_turns(run.rounds * _STARTS_A_ROUND + 1, *jobs)]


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

    starts = in_turns(run.rounds * _STARTS_A_ROUND + 1, *(partial(starting, server) for server in servers))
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
