"""`abl-lsp test`."""

from __future__ import annotations

from argparse import Namespace

from abl_lsp.cli.selection import Selection
from abl_lsp.cli.streams import Streams
from abl_lsp.cli.terminal import Progress, complain
from abl_lsp.cli.test_reports import WRITERS, Run
from abl_lsp.runtime.coverage import coverage_of
from abl_lsp.runtime.results import Result, Status
from abl_lsp.runtime.route_tests import run_file
from abl_lsp.schema.route_tests import is_test_name
from abl_lsp.workspace.names import has_source_suffix


def _may_hold_tests(path: str) -> bool:
    """It is a file of them, or a folder, which is selected only if it could not be listed."""
    return is_test_name(path) or not has_source_suffix(path)


def test_command(options: Namespace, streams: Streams) -> int:
    selection = Selection(Progress(), options.cache)
    selection.add([options.path])
    files = [member for member in selection.members if _may_hold_tests(member.document.path)]
    results: list[Result] = []
    for done, member in enumerate(files):
        selection.progress.report("Testing", done / len(files))
        results += run_file(member)
    selection.progress.clear()
    projects = dict.fromkeys(member.project for member in selection.members)
    exercised = {each for result in results for each in result.exercised}
    coverage = coverage_of(projects, exercised) if options.coverage else None
    names = {member.document.path: name for member, name in selection.names.items()}
    WRITERS[options.format](Run(results, coverage, options.strict, names), streams.output)

    if options.strict and not options.coverage:
        complain("--strict has no effect without --coverage")
    # The selection has named the others.
    for member, refusal in selection.refused:
        if member in selection.names and member not in files:
            complain(f"{selection.names[member]} is left out. {refusal.message}")
    if not results:
        complain(f"{options.path}: no route test found. They start with `TEST:`, in files named *.abltest")
        return 2
    lacks_cover = coverage is not None and bool(coverage.gaps or selection.refused)
    has_failed = any(result.status is not Status.PASS for result in results)
    return 1 if has_failed or (options.strict and lacks_cover) else 0
