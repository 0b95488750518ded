"""`abl-lsp check`."""

from __future__ import annotations

import codecs
import sys
from argparse import Namespace
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from abl_lsp.baseline import Baseline
from abl_lsp.cli import fixing
from abl_lsp.cli.baseline import Ledger
from abl_lsp.cli.finder import reads_input
from abl_lsp.cli.outcome import Outcome
from abl_lsp.cli.selection import Selection
from abl_lsp.cli.side_files import side_findings
from abl_lsp.cli.streams import Input, Output, Streams
from abl_lsp.cli.terminal import Progress, UsageError, complain, count
from abl_lsp.crashes import Crash
from abl_lsp.index.project import Member
from abl_lsp.rules.catalogue import CODES, is_code
from abl_lsp.rules.engine import within_limits
from abl_lsp.rules.files import UNREADABLE_FILE
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding
from abl_lsp.rules.settings import not_a_code
from abl_lsp.workspace.contents import decode, read

Wanted = Callable[[Code], bool]
# These have no place for the summary, so what it says of the baseline goes to standard error.
_WITHOUT_SUMMARY = ("json", "sarif")


class _Checked(NamedTuple):
    member: Member
    name: str
    findings: list[Finding]


def check_command(options: Namespace, streams: Streams) -> int:
    is_wanted = _filter(options.select, options.extend_select, options.ignore)
    _refuse_clashes(options)
    selection = Selection(Progress(), options.cache)
    piped = _select(selection, options, streams.input)
    _turn_on(selection, options.select + options.extend_select)
    paths = (options.paths or ["."]) if piped is None else []
    outcome, report, unsaved = Outcome(selection.names, selection.workspace), streams.output, set()
    ledger = Ledger(selection, paths, is_wanted)
    replaced = _choose_baseline(ledger, options)

    repairs = {}
    if options.fix or options.diff:
        repairs = fixing.repair_in_memory(selection, lambda finding: is_wanted(finding.code), outcome.crashes)
    if options.diff:
        _write_diff(selection, repairs, piped, streams.output)
    elif options.fix and piped is not None:
        streams.output.write_verbatim(_fixed_input(repairs, piped))
        report = streams.errors
    else:
        unsaved = {member for member, repair in repairs.items() if not fixing.save(selection, member, repair.original)}
    outcome.fixed = sum(repair.fixes for member, repair in repairs.items() if member not in unsaved)

    checked = _check_all(selection, paths, is_wanted, outcome.crashes)
    if replaced and not outcome.crashes:
        outcome.remarks = ledger.write(
            options.write_baseline, replaced, ((file.member, file.findings) for file in checked)
        )
    for member, name, findings in checked:
        if new := ledger.new_among(member, findings):
            outcome.add_file(member, name, new if options.statistics else within_limits(new))
    if not replaced and not outcome.crashes:
        outcome.remarks = ledger.remarks()
    if options.diff:
        print(f"--fix would apply {count(outcome.fixed, 'fix')}. After that: {outcome.tally()}", file=sys.stderr)
    else:
        _write_report(outcome, options, report)
    if outcome.crashes:
        selection.cache.turn_off()
        _report_crashes(outcome.crashes)

    if unsaved or outcome.crashes:
        return 2
    failing = (ERROR, WARNING) if options.strict else (ERROR,)
    has_failed = any(finding.severity in failing for _, finding in outcome.findings)
    return 1 if has_failed or (options.diff and repairs) else 0


def _refuse_clashes(options: Namespace) -> None:
    if options.diff and options.format != "text":
        raise UsageError("--diff prints a diff, so it takes no --format")
    if options.diff and (options.statistics or options.write_baseline is not None):
        raise UsageError("--diff prints a diff, so it takes neither --statistics nor --write-baseline")
    if options.statistics and options.format not in ("text", "json"):
        raise UsageError("--statistics comes as text or as JSON")
    if options.write_baseline is not None and reads_input(options.paths, options.stdin_filename):
        raise UsageError("--write-baseline records the findings of files, not of standard input")


def _choose_baseline(ledger: Ledger, options: Namespace) -> Baseline | None:
    """Gives the baseline that `--write-baseline` is to replace, if it was asked for."""
    if options.baseline is not None:
        ledger.overrule(ledger.read(options.baseline))
    elif options.no_baseline or options.write_baseline is not None:
        ledger.overrule(None)
    else:
        ledger.follow_settings()
    return None if options.write_baseline is None else ledger.read(options.write_baseline, to_replace=True)


def _write_report(outcome: Outcome, options: Namespace, stream: Output) -> None:
    if options.statistics:
        from abl_lsp.cli import statistics

        statistics.write(outcome, stream, as_json=options.format == "json")
    else:
        import_module(f"abl_lsp.cli.formats.{options.format}").write(outcome, stream)
    if outcome.remarks and options.format in _WITHOUT_SUMMARY:
        complain(" ".join(outcome.remarks))


def _filter(selected: list[str], added: list[str], ignored: list[str]) -> Wanted:
    if unknown := [code for code in selected + added + ignored if not is_code(code)]:
        raise UsageError(*map(not_a_code, unknown))
    # A selection says nothing of a file that could not be checked for it.
    wanted, unwanted = {*selected, *added, UNREADABLE_FILE.name} if selected else set(), set(ignored)
    return lambda code: unwanted.isdisjoint(code.names) and not (wanted and wanted.isdisjoint(code.names))


def _turn_on(selection: Selection, names: list[str]) -> None:
    """A flag that names a code which is off by default turns it on, unless the settings say `off`."""
    codes = (CODES[name] for name in names if name in CODES)
    if levels := {code.name: code.severity.value for code in codes if code.is_off_by_default}:
        for member in selection.names:
            member.config = member.config.with_default_levels(levels)


def _select(selection: Selection, options: Namespace, source: Input) -> bytes | None:
    """Gives what standard input held, if that is what is checked."""
    if not reads_input(options.paths, options.stdin_filename):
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


def _check_all(selection: Selection, paths: list[str], is_wanted: Wanted, crashes: list[Crash]) -> list[_Checked]:
    members, checked = selection.members, []
    for done, member in enumerate(members):
        selection.progress.report("Checking", done / len(members))
        report = selection.cache.check(member)
        checked.append(_Checked(member, selection.names[member], report.findings))
        crashes += report.crashes
    selection.progress.clear()
    # A file that was not asked for may have crashed too, and left its facts out.
    for project in {member.project for member in members}:
        crashes += (crash for member in project.members.values() for crash in member.crashes)
    checked += map(_Checked._make, side_findings(selection, paths))
    return [file._replace(findings=[found for found in file.findings if is_wanted(found.code)]) for file in checked]


def _report_crashes(crashes: list[Crash]) -> None:
    for rule, error in dict(crashes).items():
        complain(f"internal error in the check {rule}, so this report is incomplete. Please report this:")
        sys.excepthook(type(error), error, error.__traceback__)
