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


def _units_by_project(path: str) -> dict[Project, list[Unit]]:
    progress = Progress()
    selection = Selection(progress)
    selection.add([path])
    progress.clear()
    found: dict[Project, list[Unit]] = {}
    for member in selection.members:
        found.setdefault(member.project, []).extend(member.document.units)
    for project in found:
        for member in project.members.values():
            refusal = member.document.refusal
            if refusal is not None and refusal.may_hide_abl:
                complain(f"{shown(member.document.path)} is left out. {refusal.message}")
    return found


def access_command(options: Namespace) -> int:
    tables = []
    for project, units in _units_by_project(options.path).items():
        names = {unit.name for unit in units}
        paths = [
            path
            for path in AccessTable(View(project.by_path[units[0].file.path])).all_paths()
            if any(holder.agent in names for holder in path.holders)
        ]
        tables.append(_Table(shown(project.root), paths, Trees(project)))
    print({"text": _access_text, "markdown": _access_markdown, "json": _access_json}[options.format](tables))
    return 0


class _Table(NamedTuple):
    root: str
    paths: list[PathAccess]
    trees: Trees


def _access_text(tables: list[_Table]) -> str:
    lines = []
    for root, paths, _ in tables:
        lines += [f"Project {inert(root)}", ""] * (len(tables) > 1)
        for path in paths:
            lines.append(inert(f"{path.path} ({path.scope})") + " SENSITIVE" * path.is_sensitive)
            lines += [*(f"  {row}" for row in _columns([HOLDER_COLUMNS, *map(holder_cells, path.holders)])), ""]
    return "\n".join([*(lines or ["No memory is declared or granted."]), CAVEAT])


def _access_markdown(tables: list[_Table]) -> str:
    parts = ["# Memory access", CAVEAT]
    for root, paths, _ in tables:
        parts.append(f"## {markdown.plain(root)}")
        for path in paths:
            heading = (
                f"### {markdown.code(path.path)} ({markdown.plain(path.scope)})" + " **SENSITIVE**" * path.is_sensitive
            )
            parts += [heading, markdown_table(path)]
    return "\n\n".join(parts)


def _access_json(tables: list[_Table]) -> str:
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
    return json.dumps({"note": CAVEAT, "paths": paths}, indent=2)


def graph_command(options: Namespace) -> int:
    whole = graph.Graph([], [])
    for index, (project, units) in enumerate(_units_by_project(options.path).items()):
        part = graph.agent_graph(project, units, f"p{index}a" if index else "a")
        whole.vertices.extend(part.vertices)
        whole.edges.extend(part.edges)
    print(graph.dot(whole) if options.format == "dot" else graph.mermaid(whole))
    return 0
