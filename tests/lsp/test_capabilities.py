"""The capabilities are written as JSON, so no type checker sees a misspelt name."""

import json

import pytest
from lsprotocol import types

from abl_lsp.lsp.client import Client
from abl_lsp.lsp.converter import converter
from abl_lsp.lsp.server import _capabilities

ABLE = {
    "initializationOptions": {"commands": ["abl.showFlow"]},
    "capabilities": {
        "textDocument": {
            "rename": {"prepareSupport": True},
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
        }
    },
}


@pytest.mark.parametrize("params", [{}, ABLE], ids=["bare", "able"])
def test_the_protocol_knows_every_name(params):
    sent = json.loads(json.dumps(_capabilities(Client(params))))
    assert converter().unstructure(converter().structure(sent, types.ServerCapabilities)) == sent
