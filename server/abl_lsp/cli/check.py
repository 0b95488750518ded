"""`abl-lsp check`."""

from __future__ import annotations

import codecs
import sys
from argparse import Namespace
from collections.abc import Callable
from importlib import import_module

from abl_lsp.cli import fixing
from abl_lsp.cli.outcome import Outcome
from abl_lsp.cli.selection import Selection
from abl_lsp.cli.side_files import add_side_findings
from abl_lsp.cli.streams import Input, Output, Streams
from abl_lsp.cli.terminal import Progress, UsageError, complain, count
from abl_lsp.crashes import Crash
from abl_lsp.index.project import Member
from abl_lsp.rules.catalogue import is_code
from abl_lsp.rules.engine import check
from abl_lsp.rules.files import UNREADABLE_FILE
from abl_lsp.rules.findings import ERROR, WARNING, Finding
from abl_lsp.rules.settings import not_a_code
from abl_lsp.workspace.contents import decode, read

Wanted = Callable[[Finding], bool]


def check_command(options: Namespace, streams: Streams) -> int:
    wanted = _filter(options.select, options.ignore)
    if options.diff and options.format != "text":
        raise UsageError("--diff prints a diff, so it takes no --format")
    selection = Selection(Progress())
    piped = _select(selection, options, streams.input)
    outcome, report, unsaved = Outcome(selection.names), streams.output, set()

    repairs = fixing.repair_in_memory(selection, wanted, outcome.crashes) if options.fix or options.diff else {}
    if options.diff:
        _write_diff(selection, repairs, piped, streams.output)
    elif options.fix and piped is not None:
        streams.output.write_verbatim(_fixed_input(repairs, piped))
        report = streams.errors
    else:
        unsaved = {member for member, repair in repairs.items() if not fixing.save(selection, member, repair.original)}
    outcome.fixed = sum(repair.fixes for member, repair in repairs.items() if member not in unsaved)

    _check_all(selection, wanted, outcome)
    if piped is None:
        add_side_findings(selection, options.paths or ["."], wanted, outcome)
    if options.diff:
        print(f"--fix would apply {count(outcome.fixed, 'fix')}. After that: {outcome.tally()}", file=sys.stderr)
    else:
        import_module(f"abl_lsp.cli.formats.{options.format}").write(outcome, report)
    _report_crashes(outcome.crashes)

    if unsaved or outcome.crashes:
        return 2
    failing = (ERROR, WARNING) if options.strict else (ERROR,)
    has_failed = any(finding.severity in failing for _, finding in outcome.findings)
    return 1 if has_failed or (options.diff and repairs) else 0


def _filter(selected: list[str], ignored: list[str]) -> Wanted:
    if unknown := [code for code in selected + ignored if not is_code(code)]:
        raise UsageError(*map(not_a_code, unknown))
    # A selection says nothing of a file that could not be checked for it.
    wanted, unwanted = {*selected, UNREADABLE_FILE.name} if selected else set(), set(ignored)
    return lambda found: unwanted.isdisjoint(found.code.names) and not (wanted and wanted.isdisjoint(found.code.names))


def _select(selection: Selection, options: Namespace, source: Input) -> bytes | None:
    """Gives what standard input held, if that is what is checked."""
    if "-" not in options.paths and not options.stdin_filename:
        selection.add(options.paths or ["."])
        return None
    if options.paths not in (["-"], []):
        raise UsageError("standard input cannot be checked together with other paths")
    data = source.read()
    selection.add_piped(decode(data), options.stdin_filename)
    return data


def _write_diff(
    selection: Selection, repairs: dict[Member, fixing.Repair], piped: bytes | None, stream: Output
) -> None:
    from abl_lsp.cli import diff

    changes = []
    for member, repair in repairs.items():
        document = member.document
        stored = read(selection.workspace.files, document.path) if piped is None else decode(piped)
        changes.append(diff.Change(document.path, repair.original, document.text, stored.mark == codecs.BOM_UTF8))
    diff.write(changes, stream)


def _fixed_input(repairs: dict[Member, fixing.Repair], piped: bytes) -> bytes:
    """In the encoding that it came in. With nothing to fix, the very bytes."""
    if not repairs:
        return piped
    (member,) = repairs
    return decode(piped).encode(member.document.text)


def _check_all(selection: Selection, wanted: Wanted, outcome: Outcome) -> None:
    members = selection.members
    for done, member in enumerate(members):
        selection.progress.report("Checking", done / len(members))
        findings, crashes = check(member)
        outcome.findings += [(member, finding) for finding in findings if wanted(finding)]
        outcome.crashes += crashes
    selection.progress.clear()
    # A file that was not asked for may have crashed too, and left its facts out.
    for project in {member.project for member in members}:
        outcome.crashes += (crash for member in project.members.values() for crash in member.crashes)


def _report_crashes(crashes: list[Crash]) -> None:
    for rule, error in dict(crashes).items():
        complain(f"internal error in the check {rule}, so this report is incomplete. Please report this:")
        sys.excepthook(type(error), error, error.__traceback__)
