"""The wrong and the right side of a code's example, as files."""

from __future__ import annotations

from textwrap import dedent

from abl_lsp.rules.findings import Code


def example_side(code: Code, *, wrong: bool) -> str:
    dropped = "+" if wrong else "-"
    lines = dedent(code.example).strip("\n").split("\n")
    return "\n".join(line[2:] for line in lines if not line.startswith(dropped)).rstrip()
