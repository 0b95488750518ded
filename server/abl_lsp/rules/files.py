"""What is wrong with a file as a whole, or with the characters in it."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.document import Document
from abl_lsp.document.entry import Entry, Problem
from abl_lsp.document.unit import digest
from abl_lsp.index.project import Member
from abl_lsp.rules.edits import replace
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.source import Chunk, Place

LIMIT_EXCEEDED = Code(
    "limit-exceeded",
    ERROR,
    "A file or value is too large or too deep to be checked.",
    """The limits are 5 MB and 1,000 agents for a file, 64 levels of brackets, indentation or `? :`, 400 operators in
    one chain, and 65,536 characters for one expression or inline list. The rest of the file or project is still
    checked. A long chain of `==` and `OR` can be written with `IN [...]`.""",
    f"""
      COMPLETE:
    -   - WHEN: {"(" * 65}input IS SET{")" * 65}
    +   - WHEN: input IS SET
    """,
    limit=5,
)
NOT_ABL = Code(
    "not-abl",
    WARNING,
    "The file is binary, or in another language.",
    """OpenEdge ABL uses the same file extension and has nothing else in common. Add such files to `exclude` in
    `abl-lsp.toml`.""",
    """
      # file: report.abl
    - DEFINE VARIABLE total AS INTEGER NO-UNDO.
    + AGENT: Report
    + GOAL: "Sum up the day"
    """,
)
MERGE_CONFLICT = Code(
    "merge-conflict",
    ERROR,
    "The file holds the markers of a merge conflict.",
    "Nothing else in the file is checked until the conflict is resolved. Routes to its agents stay valid.",
    """
    - <<<<<<< ours
      PERSONA: "Brief"
    - =======
    - PERSONA: "Chatty"
    - >>>>>>> theirs
    """,
)
UNREADABLE_FILE = Code(
    "unreadable-file",
    ERROR,
    "A file or folder cannot be opened, or a file has bytes that are not UTF-8 text.",
    """UTF-8 is read with or without a byte-order mark, and UTF-16 and UTF-32 with one. A file in another encoding is
    still checked, but `--fix` and rename leave it alone, since writing it back would destroy those bytes. A file
    with NUL bytes, such as UTF-16 without a mark, is not checked at all. While anything is unread, no name is reported
    as missing from the project, and rename is refused. List a folder that holds no ABL under `exclude`.""",
    "",
)
NON_BREAKING_SPACE = Code(
    "non-breaking-space",
    WARNING,
    "Lines are indented with non-breaking spaces.",
    """Text copied from a web page or a chat often has U+00A0 in place of spaces. It looks the same, but the platform
    documents only spaces and tabs as indentation. The fix replaces them throughout the file.""",
    """
      LIMITATIONS:
    - \u00a0\u00a0- "No refunds"
    +   - "No refunds"
    """,
)
CURLY_QUOTES = Code(
    "curly-quotes",
    WARNING,
    "Typographic quotes stand where straight ones are meant.",
    """Word processors turn straight quotes into curly ones. To ABL those are ordinary characters: they become part of
    the text, and they break a condition. Curly quotes inside a string or a `|` block are fine.""",
    """
      COMPLETE:
    -   - WHEN: input == \u201cbye\u201d
    +   - WHEN: input == "bye"
    """,
)

_REFUSALS = {code.name: code for code in (LIMIT_EXCEEDED, NOT_ABL, MERGE_CONFLICT, UNREADABLE_FILE)}


def file_findings(member: Member) -> Iterator[Finding]:
    document = member.document
    if document.refusal is not None:
        code, message, line = document.refusal
        yield _REFUSALS[code].at(_whole_line(document, line), message)
        return
    if member.undecodable_line is not None:
        message = "This line has bytes that are not UTF-8. Save the file as UTF-8."
        yield UNREADABLE_FILE.at(_whole_line(document, member.undecodable_line), message)
    if not document.is_yaml:
        yield from _non_breaking_spaces(document)
        yield from _curly_quotes(document)


def _whole_line(document: Document, line: int) -> Place:
    chunk = Chunk(document, (document.text.lines[line],), 2)
    chunk.line = line
    return Place(chunk, 0, 0, 0, min(len(chunk.lines[0]), 80))


@digest
def _curled(entry: Entry) -> list[Problem]:
    return [problem for problem in entry.problems if problem.code == CURLY_QUOTES.name]


def non_breaking_indents(entry: Entry) -> Iterator[tuple[Place, str]]:
    """Each indentation that has a non-breaking space."""
    for row, text in enumerate(entry.lines):
        if "\u00a0" in text and "\u00a0" in text[: (end := read_line(text).start)]:
            yield Place(entry, row, 0, row, end), text[:end]


_odd_indents = digest(non_breaking_indents)


def _non_breaking_spaces(document: Document) -> Iterator[Finding]:
    def fixes() -> Iterator[Fix]:
        edits = [replace(place, lead.replace("\u00a0", " ")) for place, lead in leads]
        yield Fix("Replace them with spaces", edits, safe=True, preferred=True)

    if leads := [lead for unit in document.units for lead in _odd_indents(unit)]:
        (place, _), *rest = leads
        others = f", as are {len(rest)} more" if rest else ""
        message = f"This line is indented with non-breaking spaces (U+00A0){others}. Use ordinary spaces."
        yield NON_BREAKING_SPACE.at(place, message, fixes)


def _curly_quotes(document: Document) -> Iterator[Finding]:
    if quotes := [quote for unit in document.units for quote in _curled(unit)]:
        yield CURLY_QUOTES.at(
            min((quote.place for quote in quotes), key=lambda place: place.span),
            f"Curly quotes do not delimit a string; this file has {len(quotes)} where straight ones are meant.",
            lambda: [
                Fix(
                    "Straighten them",
                    [replace(quote.place, quote.replacement) for quote in quotes],
                    safe=True,
                    preferred=True,
                )
            ],
        )
