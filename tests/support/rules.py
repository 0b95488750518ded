"""Running rules and their fixes. Every fix that passes through here is held to the same promises."""

import re
from collections import Counter
from itertools import pairwise
from textwrap import dedent

from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.engine import check
from support.projects import MAIN, Members, build, edited, files_of


def findings_in(members, code=None):
    reports = [check(member) for member in members.values()]
    for report in reports:
        if report.crashes:
            raise report.crashes[0].error
    found = [finding for report in reports for finding in report.findings]
    found += members.side_findings() if isinstance(members, Members) else []
    return [finding for finding in found if code in (None, finding.code.name)]


def findings(source, code=None, **options):
    return findings_in(build(source, **options), code)


def marks(source, code=None, **options):
    """Each finding as `severity CODE underlined-text`."""
    return [f"{found.severity} {found.code.name} {found.subject}" for found in findings(source, code, **options)]


def underlined(source, code, **options):
    return [finding.subject for finding in findings(source, code, **options)]


def fixes(source, code, **options):
    """The fixes of the first finding with this code."""
    return findings(source, code, **options)[0].list_fixes()


def fixed(source, code, title="", *, causes=(), **options):
    """All the files, joined, after the first fix whose title starts so. `causes` lists codes that may newly appear."""
    files = files_of(source)
    index = next(at for at, fix in enumerate(fixes(source, code, **options)) if fix.title.startswith(title))
    after = apply_checked(files, code, index, causes, **options)
    joined = "".join(content if name == MAIN else f"# file: {name}\n{content}" for name, content in after.items())
    return joined if _has_header(source) else joined.removeprefix('AGENT: Desk\nGOAL: "Help"\n')


def _has_header(source):
    return re.search(r"^\s*(AGENT|SUPERVISOR): Desk", source, re.MULTILINE) is not None


def apply_checked(files, code, index, causes=(), **options):
    """The finding goes, no new one comes (hints aside), comments stay, and line endings make no difference."""
    before, after = _tally(build(files, **options)), _apply(files, code, index, options)
    now = _tally(build(after, **options))
    assert sum(n for (name, *_), n in now.items() if name == code) < sum(
        n for (name, *_), n in before.items() if name == code
    ), f"{code} is still there in {after}"
    new = [key for key in now - before if key[2] in ("error", "warning") and key[0] not in causes]
    assert not [key for key in new if key[:2] not in {old[:2] for old in before}], f"new findings {new} in {after}"
    for name, content in files.items():
        for comment in re.findall(r"(?<!\S)# (?!abl:).*", content):
            assert comment.rstrip() in after[name], f"lost the comment {comment!r}"
    as_crlf = _apply({name: content.replace("\n", "\r\n") for name, content in files.items()}, code, index, options)
    assert as_crlf == {name: content.replace("\n", "\r\n") for name, content in after.items()}
    unended = _apply({name: content.rstrip("\n") for name, content in files.items()}, code, index, options)
    assert {n: c.rstrip("\n") for n, c in unended.items()} == {n: c.rstrip("\n") for n, c in after.items()}
    return after


def _tally(members):
    return Counter((found.code.name, found.subject, found.severity) for found in findings_in(members))


def _apply(files, code, index, options):
    members = build(files, **options)
    edits = findings_in(members, code)[0].list_fixes()[index].edits
    for one, other in pairwise(sorted(edits, key=lambda edit: (edit.file.path, edit.span))):
        assert one.file is not other.file or one.span[2:] <= other.span[:2], "a fix's edits overlap"
    return edited(members, edits)


def text(source):
    """An expected result, dedented as sources are."""
    return dedent(source).lstrip("\n").rstrip(" ")


def turning_on(name):
    """The settings under which a code is reported. Most need none."""
    return f'[severity]\n{name} = "{CODES[name].severity}"\n' if CODES[name].is_off_by_default else ""
