"""Types into a document key by key, with the extension's rules for Enter and the server's indentation."""

import json
import re
from pathlib import Path

from abl_lsp.document.document import Document
from abl_lsp.features.on_type import indent_as_typed
from abl_lsp.semantics.levels import margin_of
from abl_lsp.text import Span, Text

_CONFIGURATION = Path(__file__).parents[2] / "vscode-extension" / "language-configuration.json"
_ENTER_RULES = json.loads(_CONFIGURATION.read_text())["onEnterRules"]


def typed(keys, start="", path="desk.agent.abl", triggers="-:\n"):
    """The text once the keys are typed at the end of `start`."""
    document = Document(path, Text(start))
    for key in re.findall(r"[-:\n]|[^-:\n]+", keys):
        line, last = len(document.text.lines) - 1, document.text.lines[-1]
        # Editors take back the indentation of a line that is left empty.
        column = 0 if key == "\n" and not last.strip() else len(last)
        inserted = key + _margin_after(last) if key == "\n" else key
        document.update(document.text.replace(Span(line, column, line, len(last)), inserted))
        if key in triggers:
            lines = document.text.lines
            edits = indent_as_typed(document, len(lines) - 1, len(lines[-1]), key, "  ")
            document.update(document.text.apply(edit.change for edit in edits))
    return str(document.text)


def _margin_after(line):
    action = next((rule["action"] for rule in _ENTER_RULES if re.search(rule["beforeText"], line)), {})
    return margin_of(line) + ("  " if action.get("indent") == "indent" else "") + action.get("appendText", "")
