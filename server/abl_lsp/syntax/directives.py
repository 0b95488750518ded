"""The `# abl:` comments, read by grammar/directives.peg."""

from __future__ import annotations

from typing import NamedTuple

from parsimonious.exceptions import ParseError

from abl_lsp.syntax import peg
from abl_lsp.syntax.source import Place, Source


class Directive(NamedTuple):
    comment: Source
    # What follows the `[` of `ignore` or `ignore-file`, up to any `]`. None if the comment says neither.
    code_list: Source | None = None
    is_closed: bool = False
    covers_file: bool = False
    # Empty until the list is closed.
    codes: tuple[Source, ...] = ()

    @property
    def place(self) -> Place:
        return self.comment.place

    def is_in_list(self, column: int) -> bool:
        if self.code_list is None or column < self.code_list.column:
            return False
        return not self.is_closed or column <= self.code_list.place.end_column


def read_directive(comment: Source) -> Directive | None:
    """None unless the comment starts with `# abl:`."""
    if "abl:" not in comment.text:
        return None
    try:
        tree = peg.grammar("directives")["directive"].parse(comment.text)
    except ParseError:
        return None
    found = {match.expr_name: match for match in peg.find(tree, {"whole_file", "code_list", "closer"})}
    if "code_list" not in found:
        return Directive(comment)
    listed, is_closed = found["code_list"], "closer" in found
    codes = tuple(comment.slice(code.start, code.end) for code in peg.find(listed, {"code"})) if is_closed else ()
    return Directive(comment, comment.slice(listed.start, listed.end), is_closed, "whole_file" in found, codes)
