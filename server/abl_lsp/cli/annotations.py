"""One annotation for GitHub Actions, as a workflow command."""

from __future__ import annotations

from abl_lsp.cli.streams import defused
from abl_lsp.cli.terminal import inert
from abl_lsp.text import Span

_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(level: str, path: str, span: Span, title: str, message: str) -> str:
    """A whole line, for `write_verbatim`. `path` is from the root of the repository."""
    line, column, end_line, end_column = (coordinate + 1 for coordinate in span)
    properties = [f"file={path.translate(_IN_PROPERTIES)}", f"line={line}", f"endLine={end_line}"]
    # GitHub drops an annotation that has columns and spans lines.
    if line == end_line:
        properties += [f"col={column}", f"endColumn={end_column}"]
    properties.append(f"title={defused(title).translate(_IN_PROPERTIES)}")
    # The log shows only the message, and past a step's tenth annotation there is only the log.
    logged = defused(f"{path}:{line}:{column}: {title}: {message}")
    return inert(f"::{level} {','.join(properties)}::{logged.translate(_IN_MESSAGES)}") + "\n"
