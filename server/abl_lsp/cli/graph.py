"""`abl-lsp graph`."""

from __future__ import annotations

from argparse import Namespace

from abl_lsp.cli.subject import subject_of
from abl_lsp.features import graph


def graph_command(options: Namespace) -> int:
    subject, whole = subject_of(options.path), graph.Graph([], [])
    for index, (project, units) in enumerate(subject.units.items()):
        part = graph.agent_graph(project, units, f"p{index}a" if index else "a")
        whole.vertices.extend(part.vertices)
        whole.edges.extend(part.edges)
    drawing, comment = (graph.dot(whole), "//") if options.format == "dot" else (graph.mermaid(whole), "%%")
    print(drawing, *(f"{comment} {warning}" for warning in subject.warnings), sep="\n")
    return 0
