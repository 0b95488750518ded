"""The `# abl:` comments."""

import pytest

from abl_lsp.syntax.directives import read_directive
from abl_lsp.syntax.source import Chunk, Source


def directive(text):
    return read_directive(Source(Chunk(None, (text,), 2), 0, 0, text))


@pytest.mark.parametrize(
    ("text", "covers_file", "codes"),
    [
        ("#abl:ignore[E322 , W1 x] see [this]", False, [("E322", 12), ("W1", 19), ("x", 22)]),
        ("# abl: ignore-file[E322]", True, [("E322", 19)]),
        ("# abl: ignore[E322", False, []),
        ("# abl: ignore E322", False, []),
    ],
)
def test_reads_the_codes(text, covers_file, codes):
    found = directive(text)
    assert (found.covers_file, [(code.text, code.column) for code in found.codes]) == (covers_file, codes)


@pytest.mark.parametrize("text", ["# plain", "# see abl: ignore[E322]", "// abl: ignore[E322]"])
def test_other_comments_are_none(text):
    assert directive(text) is None
