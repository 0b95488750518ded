import pytest
from lsprotocol import types

from lsp.samples import DESK, DESK_TEXT, SHOP, range_of, write
from lsp.stdio import connected

# Python ends a line at each of the first three, and editors do not.
ODD = "\u2028\x85\x0c é€😀"
TEXT = DESK_TEXT.replace("Help", ODD) + f'COMPLETE:\n  - WHEN: input == "{ODD}" AND ABZ(workflow.total) > 1\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_positions_go_both_ways_in_the_editors_encoding(tmp_path, encoding):
    write(tmp_path, SHOP)
    general = types.GeneralClientCapabilities(position_encodings=["utf-7", encoding, "utf-16"])
    async with connected(tmp_path, types.ClientCapabilities(general=general)) as editor:
        assert editor.encoding == encoding
        (found,) = await editor.open(DESK, TEXT)
        assert found["range"] == range_of(TEXT, "ABZ", encoding)
        assert await editor.replace(DESK, "ABZ", "ABS") == []

        path = range_of(TEXT, "workflow.total", encoding)
        assert (await editor.ask_about(DESK, "hover", "ABS(work"))["range"] == path
        tokens = await editor.ask_about(DESK, "semanticTokens/range", range=path)
        assert path["start"]["character"] in {sum(tokens["data"][1 : end * 5 : 5]) for end in range(20)}
