"""`abl-lsp check`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable
from os.path import abspath

from abl_lsp.cli import formats
from abl_lsp.cli.formats import Outcome
from abl_lsp.cli.selection import Selection
from abl_lsp.cli.terminal import Progress, UsageError, complain
from abl_lsp.project import disk
from abl_lsp.project.project import Member
from abl_lsp.rules.engine import CODES, CRASHES, check
from abl_lsp.rules.findings import ERROR, WARNING, Finding
from abl_lsp.rules.fix_all import fixed_text
from abl_lsp.rules.settings import not_a_code
from abl_lsp.text import Text

Wanted = Callable[[Finding], bool]


def check_command(options: Namespace) -> int:
    wanted = _filter(options.select, options.ignore)
    if options.diff and options.format != "text":
        raise UsageError("--diff prints a diff, so it takes no --format")
    progress = Progress()
    selection = Selection(progress)
    piped = _read_input(selection, options) if "-" in options.paths or options.stdin_filename else None
    if piped is None:
        selection.add(options.paths)
    members = sorted(selection.names, key=selection.names.__getitem__)
    outcome = Outcome(selection.names)
    has_failed = has_diff = False
    for member in members if options.fix or options.diff else ():
        text, count = fixed_text(member, wanted)
        if options.diff:
            has_diff |= bool(count)
            formats.write_diff(selection.names[member], member.document.text, text)
        elif piped is not None:
            sys.stdout.buffer.write(disk.decode(piped).encode(text) if count else piped)
        elif count and not _save(member, selection.names[member], text):
            has_failed = True
            continue
        if options.fix and count:
            outcome.fixed += count
            selection.workspace.edit(member, text)
    for done, member in enumerate(members):
        progress.report("Checking", done / len(members))
        outcome.findings += [(member, finding) for finding in check(member) if wanted(finding)]
    progress.clear()
    if not options.diff:
        formats.WRITERS[options.format](outcome, sys.stderr if piped is not None and options.fix else sys.stdout)
    _report_crashes()
    failing = (ERROR, WARNING) if options.strict else (ERROR,)
    has_findings = has_diff or any(finding.severity in failing for _, finding in outcome.findings)
    return 2 if has_failed or CRASHES else int(has_findings)


def _filter(selected: list[str], ignored: list[str]) -> Wanted:
    if unknown := [code for code in selected + ignored if code not in CODES]:
        raise UsageError(*map(not_a_code, unknown))
    return lambda finding: finding.code.name not in ignored and (not selected or finding.code.name in selected)


def _read_input(selection: Selection, options: Namespace) -> bytes:
    if options.paths not in (["-"], ["."]):
        raise UsageError("standard input cannot be checked together with other paths")
    data = sys.stdin.buffer.read()
    contents = disk.decode(data)
    member = selection.workspace.open(abspath(options.stdin_filename) if options.stdin_filename else "-", contents.text)
    member.undecodable_line = contents.undecodable_line
    if contents.refusal:
        member.document.update(contents.text, contents.refusal)
        member.project.changed(member)
    selection.read_whole(member.project)
    selection.names[member] = options.stdin_filename or "-"
    selection.check_settings()
    return data


def _save(member: Member, name: str, text: Text) -> bool:
    path = member.document.path
    contents = disk.read(path)
    if str(contents.text) != str(member.document.text):
        complain(f"{name}: not fixed, since it changed while it was being checked")
        return False
    try:
        disk.write(path, contents.encode(text))
    except OSError as error:
        complain(f"{name}: not fixed: {error.strerror}")
        return False
    return True


def _report_crashes() -> None:
    for rule, error in CRASHES.items():
        complain(f"internal error in the check {rule}; its findings are missing. Please report this:")
        sys.excepthook(type(error), error, error.__traceback__)
