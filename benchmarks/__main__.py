"""`python -m benchmarks`, from the repository's root. `make bench` installs what it needs first."""

from __future__ import annotations

import argparse
import compileall
import os
import shlex
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import report
from benchmarks.client import HERE, PEER_SCRIPT, NotReal
from benchmarks.command_measures import against, check_again, check_file, check_project, formatting, yamllint
from benchmarks.run import Run
from benchmarks.scaling import scaling
from benchmarks.server_measures import completion, diagnostics, growth, memory, project, start, wasm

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


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Measure abl-lsp against its targets.")
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"{', '.join(MEASURES)} (default: all)")
    parser.add_argument("--rounds", type=int, default=2, help="the number of samples grows with it (default: 2)")
    parser.add_argument("--edits", type=int, default=10_000, help="for the measure growth (default: 10000)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the projects there, to profile with")
    parser.add_argument(
        "--other-build",
        type=shlex.split,
        default=[],
        metavar="COMMAND",
        help="the abl-lsp command of another build, for the measure check-project to compare with",
    )
    options = parser.parse_args()
    if unknown := [name for name in options.measures if name not in MEASURES]:
        parser.error(f"no such measure: {', '.join(unknown)}. There are {', '.join(MEASURES)}.")
    if min(options.rounds, options.edits) < 1:
        parser.error("--rounds and --edits must be at least 1")
    if options.other_build and not shutil.which(options.other_build[0]):
        parser.error(f"no such command: {options.other_build[0]}")
    if sys.platform != "linux":
        parser.error("memory and idleness are read from /proc, so this needs Linux")
    if not PEER_SCRIPT.exists():
        parser.error("the peer is not installed: run `npm ci` in benchmarks/")
    return options


def main() -> None:
    options = _options()
    # As pip does on installing. A checkout may have no bytecode, and every start would then pay for compiling.
    compileall.compile_dir(HERE.parent / "server", quiet=1)
    print(report.machine(), "Times are medians, with the 95th percentile in brackets.\n", sep="\n", flush=True)
    verdicts = []
    with TemporaryDirectory(prefix="abl-benchmark-") as scratch:
        # The commands inherit it, so none of them touches the user's own cache.
        os.environ["XDG_CACHE_HOME"] = scratch
        run = Run(Path(options.keep or scratch).resolve(), options.rounds, options.edits, options.other_build)
        for name in options.measures or MEASURES:
            try:
                table = MEASURES[name](run)
            except NotReal as error:
                sys.exit(f"{name} cannot be measured. {error}")
            print(report.markdown(table.title, table.columns, table.rows), flush=True)
            verdicts += table.verdicts
    print(report.targets(verdicts))


if __name__ == "__main__":
    main()
