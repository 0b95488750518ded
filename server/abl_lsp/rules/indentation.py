"""The one finding for a slip in indentation, which takes the place of those that the slip causes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.entry import nodes_of
from abl_lsp.index.project import Member
from abl_lsp.index.trial import trial
from abl_lsp.rules.dashes import opens_an_item
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Severity
from abl_lsp.rules.wording import quote
from abl_lsp.semantics.indentation import Slip, mended, slips_in
from abl_lsp.semantics.levels import margin_of, reindent
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.source import Place

WRONG_INDENTATION = Code(
    "wrong-indentation",
    WARNING,
    "A line is indented one level too far or too little, or is off by a space.",
    """The fix moves the line and what belongs below it. This finding stands for those that the slip causes in its file,
    and is an error if one of them is. Where all of those are ignored or switched off, it is not reported either.""",
    """
      HANDOFF:
        - TO: Billing
          CONTEXT:
            history: none
    -       RETURN: true
    +     RETURN: true
    """,
)

# The vendor's codes for indentation. They name the cause already.
_SAY_SO_THEMSELVES = frozenset({"W217", "W363", "E203", "E260"})


class Blame(NamedTuple):
    """A slip's finding, and the findings that go when it is mended."""

    finding: Finding
    caused: list[Finding]


def blames(member: Member, findings: list[Finding], run_rules: Callable[[], list[Finding]]) -> Iterator[Blame]:
    """`run_rules` gives the findings of whatever text the document holds, and `findings` are those of its own."""
    document = member.document
    slips = [slip for slip in slips_in(document) if not _lacks_a_dash(document, slip)]
    caused: dict[Slip, list[Finding]] = {slip: [] for slip in slips}
    if slips and findings:
        with trial(member.project, {member: mended(document.text, slips)}):
            remaining = set(map(_identity, run_rules()))
        for finding in findings:
            if _identity(finding) not in remaining:
                caused[min(slips, key=partial(_distance, finding))].append(finding)
    for slip, own in caused.items():
        is_wrong = slip.is_evident or any(finding.severity in (ERROR, WARNING) for finding in own)
        is_named = any(found.code.name in _SAY_SO_THEMSELVES and found.place.span.line == slip.line for found in own)
        if is_wrong and not is_named:
            yield Blame(_finding(document, slip), own)


def _lacks_a_dash(document: Document, slip: Slip) -> bool:
    """ELSE would fit in the item above, and never belongs there."""
    nodes = nodes_of(document.entry_at(slip.line))
    return any(node.line == slip.line and node.key == "ELSE" and opens_an_item(node) for node in nodes)


def _identity(finding: Finding) -> tuple[str, int, str]:
    return finding.code.name, finding.place.span.line, finding.subject.strip()


def _distance(finding: Finding, slip: Slip) -> int:
    line = finding.place.span.line
    return max(slip.line - line, line - slip.lines[-1], 0)


def _finding(document: Document, slip: Slip) -> Finding:
    entry, text = document.entry_at(slip.line), document.text.lines[slip.line]
    line, row = read_line(text), slip.line - entry.line
    end = line.key_end if line.key_end > line.start else line.value_end
    subject = quote(text[line.indent : end])
    amount = "one space" if abs(slip.shift) == 1 else "one level"
    home = f"in an entry of {slip.home}" if slip.is_in_item else f"in {slip.home}"
    message = (
        f"{subject} is indented {amount} too {'little' if slip.shift > 0 else 'far'}. "
        f"It belongs {home if slip.home else 'at the start of the line'}."
    )
    title = f"{'Indent' if slip.shift > 0 else 'Outdent'} {subject} by {amount}"
    place = Place(entry, row, line.indent, row, end)
    return WRONG_INDENTATION.at(place, message, partial(_move, document, slip, title))


def _move(document: Document, slip: Slip, title: str) -> Iterator[Fix]:
    margins = zip(slip.lines, slip.margins, strict=True)
    lines = document.text.lines
    edits = [reindent(document, line, margin) for line, margin in margins if margin != margin_of(lines[line])]
    yield Fix(title, edits, safe=slip.is_harmless, preferred=True)


def in_place_of_caused(
    shown: list[Finding], found: Sequence[Blame], configured: Callable[[Finding], Finding | None]
) -> list[Finding]:
    """`shown` has both kinds, less what comments ignore. A slip stays only if something that it caused would."""
    is_shown = set(map(id, shown))
    gone, slips = set[int](), []
    for finding, caused in found:
        gone.add(id(finding))
        if (own := configured(finding)) is None:
            continue
        gone.update(map(id, caused))
        standing = [each for each in (configured(each) for each in caused if id(each) in is_shown) if each]
        is_wanted = bool(standing) or not caused
        if is_wanted and id(finding) in is_shown:
            slips.append(_standing_for(own, standing))
    return slips + [each for each in (configured(each) for each in shown if id(each) not in gone) if each]


def _standing_for(finding: Finding, others: list[Finding]) -> Finding:
    """As severe as the worst of the others, unless the settings say, and selected by their codes too."""
    code = copy(finding.code)
    code.names = (*code.names, *(name for other in others for name in other.code.names))
    if finding.severity is not finding.code.severity:
        return finding._replace(code=code)
    severities = [other.severity for other in others]
    # What the settings have lowered does not come back as a warning.
    if all(other.severity is other.code.severity for other in others):
        severities.append(finding.severity)
    return finding._replace(code=code, severity=min(severities, key=list(Severity).index))
