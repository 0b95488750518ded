"""Where one step ends and the next begins: headers that the platform misses."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import layout_rule
from abl_lsp.rules.wording import quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.tree import Node

W217 = Code(
    "W217",
    WARNING,
    "The platform does not take a line for the step header that it is meant to be.",
    """A header is `name:` with nothing after it, two spaces in or at the margin. With other indentation, a comment or
    trailing spaces there is no such step, and its keys join the step above, replacing that step's own.""",
    """
      FLOW:
        greet:
          REASONING: false
          THEN: part
    -   part: # the last step
    +   # the last step
    +   part:
          REASONING: false
          RESPOND: "Goodbye."
    """,
)

# A tab counts as one level, and a non-breaking space has a finding of its own.
_HEADER_INDENTS = ("", "  ", "\t")


@layout_rule(Tag.STEP)
def headers_are_bare(step: Node) -> Iterator[Finding]:
    is_nested = step.parent is not None and step.parent.tag is Tag.STEP_ORDER
    if is_nested or is_half_typed(step) or step.source.text or not any(child.name for child in step.children):
        return
    text = step.chunk.lines[step.row]
    lead, comment = text[: step.column].replace("\u00a0", " "), read_line(text).comment
    causes = {
        "is not indented by two spaces": lead not in _HEADER_INDENTS,
        "has a comment after the colon": comment >= 0,
        "has spaces after the colon": comment < 0 and bool(lead) and text != text.rstrip(),
    }
    if any(causes.values()):
        cause = series((cause for cause, applies in causes.items() if applies), "and")
        message = f"{quote(step.key)} is not read as a step, because its line {cause}. Its keys join what stands above."
        yield W217.at(step.key_place, message, partial(_tidy_header, step, lead in _HEADER_INDENTS))


def _tidy_header(step: Node, keeps_indentation: bool) -> Iterator[Fix]:
    text, first = step.chunk.lines[step.row], step.children[0]
    level = "\t" if text.startswith("\t") else "  "
    lead = text[: step.column] if keeps_indentation else level
    comment = read_line(text).comment
    lines = [f"{lead}{text[comment:].rstrip()}"] if comment >= 0 else []
    lines.append(f"{lead}{text[step.column : step.key_end]}:")
    end_row = step.row if keeps_indentation else step.end_row
    for line in step.chunk.lines[step.row + 1 : end_row + 1]:
        margin = min(len(edits.indentation(first)), len(line) - len(line.lstrip()))
        lines.append(2 * level + line[margin:] if line.strip() else line)
    place = step.place._replace(column=0, end_row=end_row, end_column=len(step.chunk.lines[end_row]))
    yield Fix("Make it a step header", [edits.replace(place, "\n".join(lines))], safe=True, preferred=True)
