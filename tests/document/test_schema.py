"""The rows of the schema guard themselves."""

import pytest

from abl_lsp.schema.keys import Key


def test_two_rows_cannot_share_a_spelling():
    with pytest.raises(ValueError, match="two rows for 'mode'"):
        Key("BLOCK", keys=(Key("mode"), Key("kind|mode")))


def test_extending_replaces_a_row_of_the_same_name():
    block = Key("BLOCK", keys=(Key("mode", "old"), Key("kind"))).extended(Key("mode", "new"))
    assert [(key.name, key.help) for key in block.keys] == [("kind", ""), ("mode", "new")]


def test_a_copy_takes_locals_as_a_new_row_does():
    assert Key("BLOCK").but(locals="item index").locals == {"item", "index"}
