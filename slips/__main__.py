"""`python -m slips`."""

from __future__ import annotations

import argparse
import shutil
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from slips.checkers import Checker, CheckFailedError, Command, InProcess
from slips.kinds import slips_in
from slips.report import table
from slips.sample import VALID_EXAMPLES, Sample
from slips.slip import Kind, Slip
from slips.trials import Trial, try_each


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m slips", description="Measure how many slips are reported.")
    parser.add_argument("projects", nargs="*", type=Path, help="folders of valid projects (default: the examples)")
    parser.add_argument("--misses", action="store_true", help="list the slips that were not reported")
    parser.add_argument("--seed", type=int, default=0, help="chooses the misspellings, and the sample")
    parser.add_argument("--sample", type=int, metavar="N", help="try at most N slips of each kind")
    parser.add_argument("--command", metavar="PATH", help="measure this abl-lsp, and not the source tree")
    options = parser.parse_args(arguments)
    command = options.command and shutil.which(options.command)
    if options.command and not command:
        parser.error(f"{options.command}: no such command")
    if options.sample is not None and options.sample < 1:
        parser.error("--sample must be 1 or more")
    samples = [_read(folder, parser) for folder in options.projects or VALID_EXAMPLES]

    chosen = _choose(samples, options.seed, options.sample)
    trials: list[Trial] = []
    for sample, slips in chosen.items():
        with TemporaryDirectory() as folder:
            checker: Checker = InProcess(sample.files)
            if command:
                checker = Command(sample.files, str(Path(command).absolute()), Path(folder))
            if own := checker.findings():
                print(f"{sample.folder}: findings before any slip, which do not count: {len(own)}", file=sys.stderr)
            trials += try_each(sample, slips, checker)
    print(table(trials))
    if options.misses:
        print("", *(trial.description for trial in trials if not trial.is_reported), sep="\n")
    return 0


def _read(folder: Path, parser: argparse.ArgumentParser) -> Sample:
    try:
        sample = Sample(folder)
    except (OSError, UnicodeError) as error:
        parser.error(f"{folder}: {error}")
    if not sample.parts:
        parser.error(f"{folder}: no .abl file found")
    return sample


def _choose(samples: list[Sample], seed: int, most: int | None) -> dict[Sample, list[Slip]]:
    """Each project's slips; with a limit, that many of each kind from all the projects together."""
    by_kind: dict[Kind, list[tuple[Sample, Slip]]] = {}
    for sample in samples:
        for slip in slips_in(sample, seed):
            by_kind.setdefault(slip.kind, []).append((sample, slip))
    chosen: dict[Sample, list[Slip]] = {sample: [] for sample in samples}
    for made in by_kind.values():
        for sample, slip in Random(seed).sample(made, most) if most and most < len(made) else made:
            chosen[sample].append(slip)
    return chosen


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except CheckFailedError as error:
        sys.exit(f"error: {error}")
