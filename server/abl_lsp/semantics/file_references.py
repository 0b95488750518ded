"""Where a unit names another file by its path."""

from __future__ import annotations

from abl_lsp.document.unit import Unit
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.tools import imports
from abl_lsp.syntax.source import Source


def file_references(unit: Unit) -> list[Source]:
    """The paths of its `file:` imports and its roster's REFs, without quotes. `imported_path` says where one leads."""
    libraries = [line.file for line in imports(unit) if line.file and line.path]
    entries = (node for roster in unit.nodes(Tag.ROSTER) for node in roster.walk() if node.name == "REF")
    return libraries + [node.source.unquoted() for node in entries if node.value and "{{" not in node.value]
