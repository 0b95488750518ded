"""`abl-lsp check`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable

from abl_lsp.cli import fixing, formats
from abl_lsp.cli.formats import Outcome
from abl_lsp.cli.selection import Selection
from abl_lsp.cli.terminal import Progress, UsageError, complain, count
from abl_lsp.crashes import Crash
from abl_lsp.rules.catalogue import is_code
from abl_lsp.rules.engine import check
from abl_lsp.rules.findings import ERROR, WARNING, Finding
from abl_lsp.rules.settings import not_a_code
from abl_lsp.workspace import disk

Wanted = Callable[[Finding], bool]


def check_command(options: Namespace) -> int:
    wanted = _filter(options.select, options.ignore)
    if options.diff and options.format != "text":
        raise UsageError("--diff prints a diff, so it takes no --format")
    selection = Selection(Progress())
    piped = _select(selection, options)
    outcome, report, unsaved = Outcome(selection.names), sys.stdout, []
    repairs = fixing.repair_in_memory(selection, wanted, outcome.crashes) if options.fix or options.diff else {}
    if options.diff:
        for member, repair in repairs.items():
            stored = disk.read(member.document.path) if piped is None else disk.decode(piped)
            fixing.write_diff(selection.names[member], stored._replace(text=repair.original), member.document.text)
    elif options.fix and piped is not None:
        (member,) = selection.members
        sys.stdout.buffer.write(disk.decode(piped).encode(member.document.text) if repairs else piped)
        report = sys.stderr
    else:
        unsaved = [member for member, repair in repairs.items() if not fixing.save(selection, member, repair.original)]
    outcome.fixed = sum(repair.fixes for member, repair in repairs.items() if member not in unsaved)

    for done, member in enumerate(selection.members):
        selection.progress.report("Checking", done / len(selection.names))
        findings, crashes = check(member)
        outcome.findings += [(member, finding) for finding in findings if wanted(finding)]
        outcome.crashes += crashes
    selection.progress.clear()
    if options.diff:
        print(f"--fix would apply {count(outcome.fixed, 'fix')}. After that: {outcome.tally()}", file=sys.stderr)
    else:
        formats.WRITERS[options.format](outcome, report)
    # A file that was not asked for may have crashed too, and left its facts out.
    for project in {member.project for member in selection.members}:
        outcome.crashes += (crash for member in project.members.values() for crash in member.crashes)
    _report_crashes(outcome.crashes)
    if unsaved or outcome.crashes:
        return 2
    failing = (ERROR, WARNING) if options.strict else (ERROR,)
    return int(bool(options.diff and repairs) or any(finding.severity in failing for _, finding in outcome.findings))


def _filter(selected: list[str], ignored: list[str]) -> Wanted:
    if unknown := [code for code in selected + ignored if not is_code(code)]:
        raise UsageError(*map(not_a_code, unknown))
    return lambda finding: finding.code.name not in ignored and (not selected or finding.code.name in selected)


def _select(selection: Selection, options: Namespace) -> bytes | None:
    """Gives what standard input held, if that is what is checked."""
    if "-" not in options.paths and not options.stdin_filename:
        selection.add(options.paths or ["."])
        return None
    if options.paths not in (["-"], []):
        raise UsageError("standard input cannot be checked together with other paths")
    data = sys.stdin.buffer.read()
    selection.add_piped(disk.decode(data), options.stdin_filename)
    return data


def _report_crashes(crashes: list[Crash]) -> None:
    for rule, error in dict(crashes).items():
        complain(f"internal error in the check {rule}, so this report is incomplete. Please report this:")
        sys.excepthook(type(error), error, error.__traceback__)
