"""One annotation for GitHub Actions, as a workflow command."""

from __future__ import annotations

from collections.abc import Mapping

from abl_lsp.cli.streams import defused
from abl_lsp.cli.terminal import inert
from abl_lsp.text import Span

_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(level: str, path: str, span: Span, title: str, message: str) -> str:
    """A whole line, for `write_verbatim`. `path` is from the root of the repository."""
    line, column, end_line, end_column = (coordinate + 1 for coordinate in span)
    properties = {"file": path, "line": line, "endLine": end_line}
    # GitHub drops an annotation that has columns and spans lines.
    if line == end_line:
        properties |= {"col": column, "endColumn": end_column}
    # The log shows only the message, and past a step's tenth annotation there is only the log.
    return command(level, {**properties, "title": defused(title)}, f"{path}:{line}:{column}: {title}: {message}")


def command(level: str, properties: Mapping[str, object], message: str) -> str:
    """As `annotation`, for one that has no range or no file."""
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTIES)}" for name, value in properties.items())
    return inert(f"::{level} {listed}::{defused(message).translate(_IN_MESSAGES)}") + "\n"
