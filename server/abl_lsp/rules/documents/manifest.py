"""What is wrong in a project's manifest, and locale catalogs that cannot be read."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from abl_lsp.index.view import View
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote
from abl_lsp.semantics.toolbox import shared_tools
from abl_lsp.semantics.units import agents, is_missing, profiles
from abl_lsp.spelling import nearest
from abl_lsp.syntax.source import Chunk, Place
from abl_lsp.text import File, Span
from abl_lsp.workspace.scalars import Scalar
from abl_lsp.workspace.side_files import Catalog, Flaw, Manifest

_DESK = """
      AGENT: Desk
      GOAL: "Help\""""

MALFORMED_MANIFEST = Code(
    "malformed-manifest",
    WARNING,
    "The project's manifest cannot be read.",
    """`project.json` must be one JSON object, with no comments and no comma after a last item. It still marks the
    project's folder, but its entry agent and its paths are unknown. An empty file is fine.""",
    f"""{_DESK}
      # file: project.json
    - {{"entry_agent": "Desk",}}
    + {{"entry_agent": "Desk"}}
    """,
)
UNKNOWN_ENTRY_AGENT = Code(
    "unknown-entry-agent",
    WARNING,
    "The manifest's `entry_agent` is no agent of the project.",
    """Sessions start in this agent, and its name must match exactly. List an agent that exists only on the platform
    under `[external]` in `abl-lsp.toml`.""",
    f"""{_DESK}
      # file: project.json
    - {{"entry_agent": "Dsek"}}
    + {{"entry_agent": "Desk"}}
    """,
)
MISSING_LISTED_FILE = Code(
    "missing-listed-file",
    WARNING,
    "The manifest lists a file that does not exist.",
    """Each `path` under `agents`, `tools` and `behavior_profiles` starts from the manifest's folder. One that leads out
    of the project is not checked.""",
    f"""{_DESK}
      # file: project.json
    - {{"agents": {{"Desk": {{"path": "agents/reception.agent.abl"}}}}}}
    + {{"agents": {{"Desk": {{"path": "agents/desk.agent.abl"}}}}}}
    """,
)
MALFORMED_CATALOG = Code(
    "malformed-catalog",
    WARNING,
    "A locale catalog cannot be read.",
    "Each `locales/<locale>/*.json` must be one JSON object. While one is not, no locale key is called unknown.",
    f"""{_DESK}
      # file: locales/de/_shared.json
    - {{"WELCOME": "Willkommen}}
    + {{"WELCOME": "Willkommen"}}
    """,
)


def catalog_findings(catalog: Catalog) -> Iterator[Finding]:
    if catalog.flaw:
        message = f"{catalog.flaw.reason} Locale keys are not checked."
        yield MALFORMED_CATALOG.at(_line_of(catalog.file, catalog.flaw), message)


def manifest_findings(manifest: Manifest, view: View) -> Iterator[Finding]:
    file, entry = manifest.file, manifest.entry_agent
    if manifest.flaw:
        message = f"{manifest.flaw.reason} The entry agent and the listed files are not checked."
        yield MALFORMED_MANIFEST.at(_line_of(file, manifest.flaw), message)
    for number, listed in enumerate(manifest.missing):
        place, guess = _place(file, listed.span), _present_path(listed, view) if number < MOST_GUESSES else None
        message = f"There is no file at {quote(listed.text)}.{did_you_mean(guess)}"
        yield MISSING_LISTED_FILE.at(place, message, change_to(place, guess if _needs_no_escape(guess) else None))
    # An agent whose file is gone has that finding.
    gone = {listed.path[1] for listed in manifest.missing}
    if entry and entry.text not in gone and is_missing(view, entry.text):
        place, guess = _place(file, entry.span), nearest(entry.text, view.keys(agents))
        message = f"The entry agent {quote(entry.text)} is not an agent of this project.{did_you_mean(guess)}"
        yield UNKNOWN_ENTRY_AGENT.at(place, message, change_to(place, guess if _needs_no_escape(guess) else None))


def _present_path(listed: Scalar, view: View) -> str | None:
    """Where the project has what the manifest lists under this name."""
    table, name, _ = map(str, listed.path)
    if table == "tools":
        paths = [tool.anchor.address.path for tool in view.lookup(shared_tools, name)]
    else:
        paths = [unit.path for unit in view.lookup(agents if table == "agents" else profiles, name)]
    return os.path.relpath(paths[0], view.root).replace(os.sep, "/") if paths else None


def _needs_no_escape(text: str | None) -> bool:
    return text is not None and json.dumps(text, ensure_ascii=False) == f'"{text}"' and "'" not in text


def _line_of(file: File, flaw: Flaw) -> Place:
    """The last line with text, if the flaw is that the file ends too soon."""
    lines = file.text.lines
    line = next((number for number in range(min(flaw.line, len(lines) - 1), 0, -1) if lines[number].strip()), 0)
    start = len(lines[line]) - len(lines[line].lstrip())
    return _place(file, Span(line, start, line, min(len(lines[line]), start + 80)))


def _place(file: File, span: Span) -> Place:
    chunk = Chunk(file, tuple(file.text.lines[span.line : span.end_line + 1]), 2)
    chunk.line = span.line
    return Place(chunk, 0, span.column, span.end_line - span.line, span.end_column)
