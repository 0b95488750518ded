"""`abl-lsp explain`, `access` and `graph`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Sequence
from typing import NamedTuple

from abl_lsp.cli.selection import Selection, shown
from abl_lsp.cli.terminal import Progress, UsageError, complain, inert
from abl_lsp.document.unit import Unit
from abl_lsp.features import explain, graph, markdown
from abl_lsp.features.access import CAVEAT, HOLDER_COLUMNS, holder_cells, markdown_table, note
from abl_lsp.index.extent import Unread
from abl_lsp.index.project import Project
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules.settings import not_a_code, why_left_out
from abl_lsp.semantics.access import AccessTable, PathAccess


def explain_command(options: Namespace) -> int:
    if options.all:
        print(explain.reference())
    elif options.code is None:
        print(*_columns([(code.name, code.severity, code.summary) for code in explain.sorted_codes()]), sep="\n")
    elif code := explain.find_code(options.code):
        print(explain.explanation(code))
    elif reason := why_left_out(options.code):
        print(reason)
    else:
        raise UsageError(not_a_code(options.code))
    return 0


def _columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    return [
        "  ".join(inert(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    ]


class _Subject(NamedTuple):
    """What a report is about."""

    units: dict[Project, list[Unit]]
    left_out: list[Unread]

    @property
    def warnings(self) -> list[str]:
        """For the report itself, which is often read without the messages that came with it."""
        if not self.left_out:
            return []
        return [f"This report is incomplete: {len(self.left_out)} of the files and folders could not be read."]


def _subject(path: str) -> _Subject:
    progress = Progress()
    selection = Selection(progress)
    selection.add([path])
    progress.clear()
    subject = _Subject({}, [])
    for member in selection.members:
        subject.units.setdefault(member.project, []).extend(member.document.units)
    for member, refusal in selection.refused:
        subject.left_out.append(Unread(shown(member.document.path), refusal.message))
        # The selection has named the others.
        if member in selection.names:
            complain(f"{shown(member.document.path)} is left out. {refusal.message}")
    for warning in subject.warnings:
        complain(warning)
    return subject


def access_command(options: Namespace) -> int:
    subject, tables = _subject(options.path), []
    for project, units in subject.units.items():
        names = {unit.name for unit in units}
        # A copy sees less of its project than the other members do.
        viewer = min(project.members.values(), key=lambda member: len(member.copies))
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


def _access_text(tables: list[_Table], subject: _Subject) -> str:
    lines = []
    for root, paths, _ in tables:
        if len(tables) > 1:
            lines += [f"Project {inert(root)}", ""]
        for path in paths:
            lines.append(inert(f"{path.path} ({path.scope})") + (" SENSITIVE" if path.is_sensitive else ""))
            lines += [*(f"  {row}" for row in _columns([HOLDER_COLUMNS, *map(holder_cells, path.holders)])), ""]
    return "\n".join([*(lines or ["No memory is declared or granted."]), *subject.warnings, CAVEAT])


def _access_markdown(tables: list[_Table], subject: _Subject) -> str:
    parts = ["# Memory access", *(f"**{warning}**" for warning in subject.warnings), CAVEAT]
    for root, paths, _ in tables:
        parts.append(f"## {markdown.plain(root)}")
        for path in paths:
            mark = " **SENSITIVE**" if path.is_sensitive else ""
            parts += [f"### {markdown.code(path.path)} ({markdown.plain(path.scope)}){mark}", markdown_table(path)]
    return "\n\n".join(parts)


def _access_json(tables: list[_Table], subject: _Subject) -> str:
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
    report: dict[str, object] = {"note": CAVEAT, "paths": paths}
    if subject.left_out:
        report["incomplete"] = [{"file": path, "reason": reason} for path, reason in subject.left_out]
    return json.dumps(report, indent=2)


def graph_command(options: Namespace) -> int:
    subject, whole = _subject(options.path), graph.Graph([], [])
    for index, (project, units) in enumerate(subject.units.items()):
        part = graph.agent_graph(project, units, f"p{index}a" if index else "a")
        whole.vertices.extend(part.vertices)
        whole.edges.extend(part.edges)
    drawing, comment = (graph.dot(whole), "//") if options.format == "dot" else (graph.mermaid(whole), "%%")
    print(drawing, *(f"{comment} {warning}" for warning in subject.warnings), sep="\n")
    return 0
