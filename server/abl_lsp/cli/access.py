"""`abl-lsp access`."""

from __future__ import annotations

import json
from argparse import Namespace
from typing import NamedTuple

from abl_lsp.cli.finder import shown
from abl_lsp.cli.subject import Subject, subject_of
from abl_lsp.cli.terminal import UsageError, columns, inert
from abl_lsp.features import markdown
from abl_lsp.features.access import CAVEAT, HOLDER_COLUMNS, holder_cells, markdown_table, note
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.semantics.access import AccessTable, PathAccess


def access_command(options: Namespace) -> int:
    if options.format == "github":
        raise UsageError("access has --format github only with --against")
    if options.sensitive:
        from abl_lsp.cli.sensitive import sensitive_command

        return sensitive_command(options)
    subject, tables = subject_of(options), []
    for project, members in subject.members.items():
        names = {name for member in members for _, name in member.document.outline}
        viewer = project.viewer
        paths = [
            path
            for path in AccessTable(View(viewer)).all_paths()
            if any(holder.agent in names for holder in path.holders)
        ]
        tables.append(_Table(shown(project.root or viewer.document.path), paths, Trees(project)))
    print({"text": _access_text, "markdown": _access_markdown, "json": _access_json}[options.format](tables, subject))
    return 0


class _Table(NamedTuple):
    root: str
    paths: list[PathAccess]
    trees: Trees


def _access_text(tables: list[_Table], subject: Subject) -> str:
    lines = []
    for root, paths, _ in tables:
        if len(tables) > 1:
            lines += [f"Project {inert(root)}", ""]
        for path in paths:
            lines.append(inert(f"{path.path} ({path.scope})") + (" SENSITIVE" if path.is_sensitive else ""))
            lines += [*(f"  {row}" for row in columns([HOLDER_COLUMNS, *map(holder_cells, path.holders)])), ""]
    return "\n".join([*(lines or ["No memory is declared or granted."]), *subject.warnings, CAVEAT])


def _access_markdown(tables: list[_Table], subject: Subject) -> str:
    parts = ["# Memory access", *(f"**{warning}**" for warning in subject.warnings), CAVEAT]
    for root, paths, _ in tables:
        parts.append(f"## {markdown.plain(root)}")
        for path in paths:
            mark = " **SENSITIVE**" if path.is_sensitive else ""
            parts += [f"### {markdown.code(path.path)} ({markdown.plain(path.scope)}){mark}", markdown_table(path)]
    return "\n\n".join(parts)


def _access_json(tables: list[_Table], subject: Subject) -> str:
    paths = [
        {
            "project": root,
            "path": path.path,
            "scope": path.scope,
            "sensitive": path.is_sensitive,
            "holders": [
                {
                    "agent": holder.agent,
                    "access": holder.access,
                    "by": holder.by,
                    "through": holder.through,
                    "note": note(holder),
                    "file": shown(trees.place(holder.anchor).file.path),
                    "line": trees.place(holder.anchor).span.line + 1,
                }
                for holder in path.holders
            ],
        }
        for root, listed, trees in tables
        for path in listed
    ]
    return json.dumps({"note": CAVEAT, "paths": paths, **subject.json_fields}, indent=2)
