"""`# abl: ignore[CODE]` and `# abl: ignore-file[CODE]`."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.entry import Entry, nodes_of
from abl_lsp.document.unit import digest
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.common_codes import UNUSED_IGNORE
from abl_lsp.rules.edits import replace
from abl_lsp.rules.findings import Finding, Fix
from abl_lsp.rules.left_out import RETIRED
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.spelling import nearest
from abl_lsp.syntax.directives import Directive, read_directive
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.source import Place, Source
from abl_lsp.text import Edit, Span


class _Ignore(NamedTuple):
    code: str
    place: Place
    directive: Directive
    lines: range


@digest
def _directives(entry: Entry) -> Sequence[Directive]:
    return entry.directives


def apply_ignores(document: Document, findings: list[Finding], all_rules_ran: bool) -> list[Finding]:
    directives = [directive for unit in document.units for directive in _directives(unit)]
    ignores: list[_Ignore] = []
    own: list[Finding] = []
    for directive, covered in _coverage(document, directives):
        lines = range(len(document.text.lines)) if directive.covers_file else covered
        ignores += (_Ignore(code.text, code.place, directive, lines) for code in directive.codes)
        if not directive.codes:
            message = "This comment ignores nothing. Write `# abl: ignore[CODE]` or `# abl: ignore-file[CODE]`."
            own.append(UNUSED_IGNORE.at(directive.place, message))
    if ignores:
        # Until the whole project is read, a finding that is missing may yet come.
        unused = [ignore for ignore in _unused(ignores, findings) if all_rules_ran or ignore.code not in CODES]
        own += (_report(ignore, guesses=index < UNUSED_IGNORE.limit) for index, ignore in enumerate(unused))
        findings = _not_covered(findings, ignores)
    return findings + _not_covered([*own, *_trailing(findings)], ignores)


def _coverage(document: Document, comments: list[Directive]) -> Iterator[tuple[Directive, range]]:
    """From each comment to the end of the next key or item. The comments are in the order of the text."""
    lines = document.text.lines
    start = -1
    last_lines: dict[int, int] = {}
    section_ends = _section_ends(document) if comments else {}
    for comment in comments:
        line = comment.place.span.line
        if start < line:
            start = next((at for at in range(line, len(lines)) if not read_line(lines[at]).is_empty), len(lines))
            if start < len(lines) and start not in last_lines:
                for node in nodes_of(document.entry_at(start)):
                    last_lines.setdefault(node.line, node.end_line)
        yield comment, range(line, section_ends.get(start, last_lines.get(start, start)) + 1)


def _section_ends(document: Document) -> dict[int, int]:
    """By the line of the header. A section's items are entries of their own, and not nodes below the header's."""
    return {
        section.head.line: section.end_line
        for unit in document.units
        for name in {entry.section_name for entry in unit.entries}
        for section in unit.sections(name)
    }


def _unused(ignores: list[_Ignore], findings: list[Finding]) -> Iterator[_Ignore]:
    found = sorted((name, finding.place.span.line) for finding in findings for name in finding.code.names)
    for ignore in ignores:
        first, after = (bisect_left(found, (ignore.code, line)) for line in (ignore.lines.start, ignore.lines.stop))
        if first == after and ignore.code != UNUSED_IGNORE.name and ignore.code not in RETIRED:
            yield ignore


def _not_covered(findings: list[Finding], ignores: list[_Ignore]) -> list[Finding]:
    starts = sorted((ignore.code, ignore.lines.start, ignore.lines.stop) for ignore in ignores)
    # For each ignore, how far it or an earlier one of its code reaches.
    reach = list(accumulate(((code, stop) for code, _, stop in starts), max))

    def is_covered(code: str, line: int) -> bool:
        begun = bisect_left(starts, (code, line + 1))
        return begun > 0 and reach[begun - 1] > (code, line)

    return [
        finding
        for finding in findings
        if not any(is_covered(name, finding.place.span.line) for name in finding.code.names)
    ]


def _trailing(findings: list[Finding]) -> Iterator[Finding]:
    """Other linters take a comment at the end of the line, so say why this one had no effect."""
    for chunk, row in dict.fromkeys((finding.place.chunk, finding.place.row) for finding in findings):
        text = chunk.lines[row]
        if "abl:" not in text or (line := read_line(text)).comment <= line.start:
            continue
        directive = read_directive(Source(chunk, row, line.comment, text[line.comment :].rstrip()))
        if directive and directive.is_closed:
            message = "An ignore comment works only on a line of its own. Move it above this line."
            yield UNUSED_IGNORE.at(directive.place, message)


def _report(ignore: _Ignore, *, guesses: bool) -> Finding:
    if ignore.code in CODES:
        return UNUSED_IGNORE.at(ignore.place, f"There is no {ignore.code} here to ignore.", partial(_removal, ignore))
    guess = nearest(ignore.code, CODES) if guesses else None
    message = f"{quote(ignore.code)} is not a diagnostic code.{did_you_mean(guess)}"
    return UNUSED_IGNORE.at(
        ignore.place, message, change_to(ignore.place, guess) if guess else partial(_removal, ignore)
    )


def _removal(ignore: _Ignore) -> Iterator[Fix]:
    """Never safe: the comment may hold the author's reason, and a run on fewer files sees fewer findings."""
    directive = ignore.directive
    others = [code.text for code in directive.codes if code.text != ignore.code]
    if others and directive.code_list:
        edit = replace(directive.code_list.place, ", ".join(others))
    else:
        line = directive.place.span.line
        edit = Edit(directive.place.file, Span(line, 0, line + 1, 0), "")
    yield Fix(f"Stop ignoring {ignore.code}", [edit], preferred=True)


def ignore_fixes(document: Document, finding: Finding) -> Iterator[Fix]:
    """Comments that silence a finding, here or in the whole file."""
    name = finding.code.name
    if document.refusal is not None or finding.code is UNUSED_IGNORE or name == "unreadable-file":
        return
    line = finding.place.span.line
    # Above the key, since a comment inside a `|` block or a bracket would become text.
    holders = [node for node in nodes_of(document.entry_at(line)) if node.line <= line <= node.end_line]
    line = max((node.line for node in holders if not node.inline), default=line)
    yield Fix(f"Ignore {name} here", [_add_comment(document, line, name, covers_file=False)])
    yield Fix(f"Ignore {name} in this file", [_add_comment(document, 0, name, covers_file=True)])


def _add_comment(document: Document, line: int, name: str, *, covers_file: bool) -> Edit:
    """The edit that adds a code to the comment above the line, or else writes a new comment there."""
    near = max(line - 1, 0)
    for directive in document.entry_at(near).directives:
        listed = directive.code_list if directive.is_closed else None
        if listed and directive.covers_file == covers_file and directive.place.span.line == near:
            end = listed.place_of(len(listed.text), len(listed.text))
            return replace(end, f", {name}" if listed.text.strip() else name)
    lines, verb = document.text.lines, "ignore-file" if covers_file else "ignore"
    start = int(lines[line].startswith("\ufeff"))
    lead = lines[line][start : read_line(lines[line]).indent]
    return Edit(document, Span(line, start, line, start), f"{lead}# abl: {verb}[{name}]\n")
