import pytest

from abl_lsp.schema.values import Form
from abl_lsp.semantics.options import boolean, choice
from abl_lsp.syntax.layout import DOCUMENTS
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.tree import Node


def rows_of(form):
    """One row for each distinct way of reading a value of this form."""
    seen, pending, found = set(), list(DOCUMENTS.values()), {}
    while pending:
        row = pending.pop()
        if row is not None and row not in seen:
            seen.add(row)
            pending += [*row.keys, row.item, row.named, row.line]
            if row.value and row.value.form is form:
                found.setdefault((row.value.choices, row.value.also, row.value.any_case), row)
    return list(found.values())


def written(row, text):
    node = Node(None, 0, 0, Source(None, 0, 0, text), row.name)
    node.take_row(row)
    return node


TEXTS = ("true", "false", "True", '"true"', "yes", "no", "Yes", "1", "tr", "y", "{{flag}}", "")
# By the row's `any_case` and `also`. A new kind of row has to be added here.
READINGS = {
    (True, ()): (True, False, True, True, None, None, None, None, None, None, None, None),
    (True, ("yes",)): (True, False, True, True, True, None, True, None, None, None, None, None),
    (False, ()): (True, False, False, False, False, False, False, False, None, False, None, None),
    (False, ("yes", "no")): (True, False, False, False, True, False, False, False, None, None, None, None),
}


@pytest.mark.parametrize("row", rows_of(Form.BOOLEAN), ids=repr)
def test_every_boolean_row_is_read_as_the_platform_reads_it(row):
    assert tuple(boolean(written(row, text)) for text in TEXTS) == READINGS[row.value.any_case, row.value.also]


def test_every_choice_is_read_by_its_row():
    for row in rows_of(Form.CHOICE):
        for word in filter(str.isalpha, row.value.choices + row.value.also):
            assert choice(written(row, f'"{word}"')) == word
            assert choice(written(row, word.swapcase())) == (word if row.value.any_case else None)
        assert choice(written(row, "no such word")) is None
