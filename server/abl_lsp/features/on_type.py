"""Indentation as you type: a dash, a key's colon and Enter each move the line to where it can stand."""

from __future__ import annotations

from abl_lsp.document.document import Document
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.levels import is_prose, levels_at, margin_of, reindent
from abl_lsp.semantics.placement import level_meant
from abl_lsp.syntax.lines import read_line
from abl_lsp.text import Edit


def indent_as_typed(document: Document, line: int, column: int, typed: str, step: str) -> list[Edit]:
    """The cursor stands behind the character that was `typed`. `step` is what the editor indents a block by."""
    if document.refusal is not None or document.is_yaml:
        return []
    lines = document.text.lines
    if typed == "\n":
        # Editors drop an answer that the next keystroke overtakes, and some keys show their place only when finished.
        return _after_enter(document, line, step) if line else []
    shape = read_line(lines[line])
    opens_an_item = typed == "-" and shape.has_dash and column == shape.indent + 1
    ends_a_key = typed == ":" and shape.key_end > shape.start and column == shape.key_end + 1
    if not (opens_an_item or ends_a_key):
        return []
    margin = margin_meant(document, line, step)
    return [] if margin is None else [reindent(document, line, margin)]


def _after_enter(document: Document, line: int, step: str) -> list[Edit]:
    finished, fresh = document.text.lines[line - 1 : line + 1]
    margin = None if read_line(finished).is_empty else margin_meant(document, line - 1, step, is_finished=True)
    if margin is None:
        return []
    deeper = margin_of(fresh)[len(margin_of(finished)) :]
    return [reindent(document, line - 1, margin), reindent(document, line, margin + deeper)]


def margin_meant(document: Document, line: int, step: str = "  ", *, is_finished: bool = False) -> str | None:
    """The indentation that a line should have. None if it has it, or is prose, or fits nowhere."""
    text = document.text.lines[line].lstrip("\ufeff")
    if is_prose(document, line) or _heads_a_step(document, line):
        return None
    level = level_meant(levels_at(document, line, step), text, is_finished)
    return None if level is None or level.margin == margin_of(text) else level.margin


def _heads_a_step(document: Document, line: int) -> bool:
    """One at the margin, where a step may stand, that has its keys already."""
    steps = document.entry_at(line).tagged.get(Tag.STEP, ())
    return any(step.line == line and step.column == 0 and step.children and not step.key.isupper() for step in steps)
