"""Each run is a process of its own, since this one has imported lsprotocol in the plain way."""

import json
import subprocess
import sys

DESCRIBE = """
import json, sys
if sys.argv[1] == "lazy":
    import abl_lsp.lsp
import attrs
from lsprotocol import types
from abl_lsp.lsp.converter import converter

made = converter()
classes = {name: kind for name, kind in vars(types).items() if "__attrs_attrs__" in getattr(kind, "__dict__", ())}
finished = [name for name, kind in classes.items() if isinstance(vars(kind)["__attrs_attrs__"], tuple)]
span = {"start": {"line": 1, "character": 2}, "end": {"line": 3, "character": 4}}
change = {"textDocument": {"uri": "a", "version": 2}, "contentChanges": [{"range": span, "text": "x"}, {"text": "y"}]}
action = {"title": "t", "isPreferred": True, "edit": {"documentChanges": [
    {"kind": "create", "uri": "b"},
    {"textDocument": {"uri": "b", "version": None}, "edits": [{"range": span, "newText": "z"}]},
]}}
read = [made.structure(change, types.DidChangeTextDocumentParams), made.structure(action, types.CodeAction)]
built = types.Diagnostic(types.Range(types.Position(0, 1), types.Position(0, 2)), "m", types.DiagnosticSeverity.Hint)
try:
    types.Position(-1, 0)
except ValueError as error:
    refusal = str(error)
print(json.dumps({
    "finished": len(finished),
    "same": {
        "messages": [[repr(value), made.unstructure(value)] for value in (*read, built)],
        "comparisons": [types.Position(0, 1) < types.Position(1, 0), built == attrs.evolve(built)],
        "refusal": refusal,
        "fields": {
            name: [[field.name, str(field.type), repr(field.default)] for field in attrs.fields(kind)]
            for name, kind in classes.items()
        },
    },
}))
"""


def described(way):
    return json.loads(subprocess.run([sys.executable, "-c", DESCRIBE, way], capture_output=True, check=True).stdout)


def test_lazy_and_plain_types_have_the_same_fields_and_serialise_alike():
    lazy, plain = described("lazy"), described("plain")
    assert lazy["same"] == plain["same"]
    assert lazy["finished"] < 10 < 500 < plain["finished"]
