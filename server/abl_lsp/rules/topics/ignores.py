"""`# abl: ignore[CODE]` and `# abl: ignore-file[CODE]`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from abl_lsp.model.document import Document
from abl_lsp.rules.edits import replace
from abl_lsp.rules.findings import CODES, WARNING, Code, Finding, Fix
from abl_lsp.rules.wording import change_to, did_you_mean, nearest, quote
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.source import Place, Source
from abl_lsp.text import Edit, Span

UNUSED_IGNORE = Code(
    "unused-ignore",
    WARNING,
    "An ignore comment silences nothing.",
    """The finding that it was written for is gone, or the code is misspelt. A comment covers the next key or list item
    and all that is nested below it, and must stand on a line of its own.""",
    """
    - # abl: ignore[E322]
      PERSONA: "Brief"
    """,
)

_DIRECTIVE = re.compile(r"#\s*abl:\s*ignore(-file)?\[([^\]]*)\]")
_CODE = re.compile(r"[^\s,]+")


class _Ignore(NamedTuple):
    code: str
    place: Place
    comment: Source
    lines: range


def apply_ignores(document: Document, findings: list[Finding], all_rules_ran: bool) -> list[Finding]:
    comments = [comment for entry in document.entries for comment in entry.directives]
    if not comments:
        return findings
    by_code: dict[str, list[_Ignore]] = {}
    kept: list[Finding] = []
    for comment in comments:
        ignores = list(_read(document, comment))
        for ignore in ignores:
            by_code.setdefault(ignore.code, []).append(ignore)
        if not ignores:
            message = "This comment ignores nothing. Write `# abl: ignore[CODE]` or `# abl: ignore-file[CODE]`."
            kept.append(UNUSED_IGNORE.at(comment.place, message))
    used: set[Place] = set()

    def survives(finding: Finding) -> bool:
        line = finding.place.span.line
        covering = [ignore.place for ignore in by_code.get(finding.code.name, ()) if line in ignore.lines]
        used.update(covering)
        return not covering

    kept += filter(survives, findings)
    unused = [
        _unused(ignore)
        for code, ignores in by_code.items()
        for ignore in ignores
        if ignore.place not in used and code != UNUSED_IGNORE.name and (all_rules_ran or code not in CODES)
    ]
    return kept + list(filter(survives, unused))


def _read(document: Document, comment: Source) -> Iterator[_Ignore]:
    if match := _DIRECTIVE.match(comment.text):
        lines = range(len(document.text.lines)) if match[1] else _covered(document, comment.place.span.line)
        for code in _CODE.finditer(comment.text, *match.span(2)):
            yield _Ignore(code[0], comment.place_of(*code.span()), comment, lines)


def _covered(document: Document, comment_line: int) -> range:
    lines = document.text.lines
    start = next((line for line in range(comment_line, len(lines)) if not read_line(lines[line]).is_empty), None)
    if start is None:
        return range(0)
    entry = document.entry_at(start)
    node = next((node for top in entry.root.children for node in top.walk() if node.line == start), None)
    sections = [] if entry.is_child or node is None else document.unit_at(start).sections(entry.section_name)
    section = next((section for section in sections if section.head is node), None)
    return range(comment_line, (section.end_line if section else node.end_line if node else start) + 1)


def _unused(ignore: _Ignore) -> Finding:
    if ignore.code in CODES:
        return UNUSED_IGNORE.at(ignore.place, f"There is no {ignore.code} here to ignore.", partial(_removal, ignore))
    guess = nearest(ignore.code, CODES)
    message = f"{quote(ignore.code)} is not a diagnostic code.{did_you_mean(guess)}"
    return UNUSED_IGNORE.at(
        ignore.place, message, change_to(ignore.place, guess) if guess else partial(_removal, ignore)
    )


def _removal(ignore: _Ignore) -> Iterator[Fix]:
    """Never safe: the comment may hold the author's reason, and a run on fewer files sees fewer findings."""
    comment = ignore.comment
    match = _DIRECTIVE.match(comment.text)
    assert match is not None
    others = [code for code in _CODE.findall(match[2]) if code != ignore.code]
    line = comment.place.span.line
    whole = Edit(comment.chunk.file, Span(line, 0, line + 1, 0), "")
    edit = replace(comment.place_of(*match.span(2)), ", ".join(others)) if others else whole
    yield Fix(f"Stop ignoring {ignore.code}", [edit], preferred=True)


def ignore_fixes(document: Document, finding: Finding) -> Iterator[Fix]:
    """Comments that silence a finding, here or in the whole file."""
    name = finding.code.name
    if document.refusal is not None or finding.code is UNUSED_IGNORE or name == "unreadable-file":
        return
    line = finding.place.span.line
    entry = document.entry_at(line)
    # Above the key, since a comment inside a `|` block or a bracket would become text.
    holders = [node for top in entry.root.children for node in top.walk() if node.line <= line <= node.end_line]
    line = max((node.line for node in holders if not node.inline), default=line)
    yield Fix(f"Ignore {name} here", [_add_comment(document, line, "ignore", name)])
    yield Fix(f"Ignore {name} in this file", [_add_comment(document, 0, "ignore-file", name)])


def _add_comment(document: Document, line: int, verb: str, name: str) -> Edit:
    lines = document.text.lines
    near = max(line - 1, 0) if verb == "ignore" else 0
    match = _DIRECTIVE.search(lines[near])
    if match and bool(match[1]) == (verb == "ignore-file") and not lines[near][: match.start()].strip():
        return Edit(document, Span(near, match.end(2), near, match.end(2)), f", {name}" if match[2].strip() else name)
    start = int(lines[line].startswith("\ufeff"))
    lead = lines[line][start : read_line(lines[line]).indent]
    return Edit(document, Span(line, start, line, start), f"{lead}# abl: {verb}[{name}]\n")
