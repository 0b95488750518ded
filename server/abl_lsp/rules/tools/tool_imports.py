"""Tools that an agent takes from a library."""

from __future__ import annotations

import os
from collections.abc import Iterator

from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules.common_codes import SYNTAX_ERROR
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding
from abl_lsp.rules.scopes import entry_rule, project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.toolbox import Library, libraries, library_at
from abl_lsp.semantics.tools import Import, imports
from abl_lsp.semantics.units import sees_everything
from abl_lsp.spelling import nearest
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.tree import Node

_WITH_A_LIBRARY = """
    TOOLS:
      ...
    # file: tools/loans.tools.abl
    TOOLS:
      find_loan(card: string) -> object
"""
REMOVED_IMPORT = Code(
    "removed-import",
    ERROR,
    "Tools are imported with `FROM ... USE`, which the platform has removed.",
    "Write the tool's signature in the agent's TOOLS. The project's tool of that name then supplies the rest.",
    framed(_WITH_A_LIBRARY, '- FROM "../tools/loans.tools.abl" USE find_loan\n+ find_loan(card: string) -> object'),
)
UNKNOWN_IMPORT = Code(
    "unknown-import",
    WARNING,
    "A `file:` import names a library or a tool that does not exist.",
    "The path starts from the folder of the agent's file. A path that leads out of the project is not checked.",
    framed(
        _WITH_A_LIBRARY,
        '- file: "../tools/loans.tools.abl" [find_lone]\n+ file: "../tools/loans.tools.abl" [find_loan]',
    ),
)


@entry_rule(Tag.TOOL)
def line_is_a_signature(tool: Node) -> Iterator[Finding]:
    if tool.key or tool.parts or tool.expanded or not tool.value:
        return
    if tool.source.text.startswith("FROM "):
        message = "`FROM ... USE` has been removed. Write each tool's signature in TOOLS."
        yield REMOVED_IMPORT.at(tool.source.place_of(0, len("FROM")), message)
    else:
        yield SYNTAX_ERROR.at(tool.source.place, "Expected a tool signature: `name(parameter: type) -> type`.")


@project_rule()
def imports_exist(unit: Unit, view: View) -> Iterator[Finding]:
    folder = os.path.dirname(unit.file.path)
    for line in imports(unit):
        if line.file is None or not line.path:
            continue
        library = library_at(view, line.path)
        if library is None and _would_be_seen(line.path, view):
            yield _missing_library(line.file, folder, view)
        elif library is not None and library.is_whole:
            yield from _missing_tools(line, library, view)


def _would_be_seen(path: str, view: View) -> bool:
    """Whether a library at this path would be in the project."""
    is_in_reach = path.lower().endswith(".abl") and view.extent.would_hold(path) and not view.config.exclude.cover(path)
    return is_in_reach and sees_everything(view)


def _missing_library(written: Source, folder: str, view: View) -> Finding:
    paths = {_stem(path): path for path in view.keys(libraries)}
    stem = _stem(written.text)
    path = paths.get(stem) or paths.get(nearest(stem, paths) or "")
    guess = os.path.relpath(path, folder).replace(os.sep, "/") if path else None
    message = f"There is no tool library at {quote(written.text)}.{did_you_mean(guess)}"
    return UNKNOWN_IMPORT.at(written.place, message, change_to(written.place, guess))


def _stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0]


def _missing_tools(line: Import, library: Library, view: View) -> Iterator[Finding]:
    offered = set(library.tools)
    for name in line.names:
        if name.text not in offered:
            guess = nearest(name.text, library.tools)
            message = f"{quote(view.extent.shown(line.path))} has no tool {quote(name.text)}.{did_you_mean(guess)}"
            yield UNKNOWN_IMPORT.at(name.place, message, change_to(name.place, guess))
