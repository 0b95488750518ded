"""Edits to a manifest in JSON or YAML that leave the rest of its text as it is."""

from __future__ import annotations

import json
import re

from abl_lsp.text import Edit, File, Span
from abl_lsp.workspace.scalars import Collection, MalformedError, Scalar, outline, scalars

_AGENTS = ("agents",)
# What YAML reads as the same text without quotes, in a block or between brackets.
_BARE = re.compile(r"(?!(?:true|false|null|yes|no|on|off)\Z)(?:[A-Za-z_]|\.+/)[\w./-]*", re.IGNORECASE)

Value = str | dict[str, str]


def replaced_value(file: File, scalar: Scalar, text: str) -> Edit:
    before = file.text.lines[scalar.span.line][: scalar.span.column]
    quote = before[-1:] if before.endswith(('"', "'")) else ""
    if quote == "'":
        return Edit(file, scalar.span, text.replace("'", "''"))
    return Edit(file, scalar.span, _json(text)[1:-1] if quote else _yaml(text))


def agent_entry(file: File, name: str, path: str) -> Edit | None:
    """The edit that lists an agent as the last one is listed. None if there is no table of agents that can take it."""
    try:
        found, collections = outline(file)
    except MalformedError:
        return None
    table = next((each for each in reversed(collections) if each.path == _AGENTS), None)
    if table is None:
        return None
    inside = [scalar for scalar in found if scalar.path[:1] == _AGENTS and len(scalar.path) > 1]
    last = [scalar for scalar in inside if scalar.path[1] == inside[-1].path[1]]
    key, value = name if table.is_map else None, _like(last, table, name, path)
    edit = (_in_brackets if table.has_brackets else _in_block)(file, table, last, key, value)
    return edit if _only_adds(edit, found, name) else None


def _like(last: list[Scalar], table: Collection, name: str, path: str) -> Value:
    """The new entry's value, in the shape of the last one's."""
    keys = [scalar.text for scalar in last if scalar.is_key and len(scalar.path) == 3]
    if last and not keys and not last[-1].is_key:
        return path if table.is_map else name
    return {"name": name, "path": path} if "name" in keys or not table.is_map else {"path": path}


def _in_brackets(file: File, table: Collection, last: list[Scalar], key: str | None, value: Value) -> Edit:
    """As JSON, which YAML reads too."""
    lines, (end_line, end_column) = file.text.lines, table.content_end
    lead, step = " " if last else "", None
    if last and end_line > table.line:
        margin = _margin(lines[end_line] if key is None else lines[last[0].span.line])
        spans_lines = last[-1].span.line < end_line
        lead, step = f"\n{margin}", margin.removeprefix(_margin(lines[table.line])) if spans_lines else None
    written = json.dumps(value, ensure_ascii=False, indent=step).replace("\n", lead)
    entry = written if key is None else f"{_json(key)}: {written}"
    return Edit(file, Span(end_line, end_column, end_line, end_column), f"{',' if last else ''}{lead}{entry}")


def _in_block(file: File, table: Collection, last: list[Scalar], key: str | None, value: Value) -> Edit:
    lines = file.text.lines
    margin = _margin(lines[table.line])
    members = [
        scalar for scalar in last if scalar.is_key and len(scalar.path) == 3 and scalar.span.line > last[0].span.line
    ]
    inner = "\n" + (_margin(lines[members[0].span.line]) if members and key else f"{margin}  ")
    body = (
        _yaml(value) if isinstance(value, str) else inner.join(f"{name}: {_yaml(text)}" for name, text in value.items())
    )
    entry = f"- {body}" if key is None else f"{_yaml(key)}:{' ' if isinstance(value, str) else inner}{body}"
    line = table.content_end[0]
    return Edit(file, Span(line, len(lines[line]), line, len(lines[line])), f"\n{margin}{entry}")


def _only_adds(edit: Edit, before: list[Scalar], name: str) -> bool:
    """The edited text says all that it did, and the rest is one entry of the table, which has the name."""
    try:
        after = scalars(File(edit.file.path, edit.file.text.apply([edit.change])))
    except MalformedError:
        return False
    added = next(
        (scalar.path[:2] for scalar in reversed(after) if scalar.path[:1] == _AGENTS and scalar.text == name), ()
    )
    kept = [(scalar.path, scalar.text) for scalar in after if scalar.path[:2] != added]
    return bool(added) and kept == [(scalar.path, scalar.text) for scalar in before]


def _margin(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _yaml(text: str) -> str:
    return text if _BARE.fullmatch(text) else _json(text)
