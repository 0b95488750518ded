"""An editor gets the lenses whose commands it has."""

import pytest

from lsp.in_process import Editor
from lsp.samples import DESK, DESK_TEXT, SHOP, write

PREVIEW, FLOW = "abl.previewRoute", "abl.showFlow"


@pytest.mark.parametrize("commands", [[], [PREVIEW], [FLOW], [PREVIEW, FLOW]])
def test_only_lenses_that_the_editor_can_run(tmp_path, commands):
    write(tmp_path, SHOP)
    with Editor(tmp_path, initializationOptions={"commands": commands}) as editor:
        editor.open(DESK, DESK_TEXT + "FLOW:\n  greet:\n    THEN: COMPLETE\n")
        uri = editor.uri(DESK)
        lenses = editor.request("textDocument/codeLens", {"textDocument": {"uri": uri}})["result"]
        offered = editor.reply(1)["result"]["capabilities"]
    arguments = {PREVIEW: {"uri": uri, "line": 8, "from": "Desk", "to": "Billing"}, FLOW: {"uri": uri, "agent": "Desk"}}
    assert [(lens["command"]["command"], lens["command"]["arguments"]) for lens in lenses] == [
        (command, [arguments[command]]) for command in commands
    ]
    assert ("codeLensProvider" in offered) == bool(commands)
