"""`abl-lsp graph`."""

from __future__ import annotations

from argparse import Namespace

from abl_lsp.cli.subject import Subject, subject_of
from abl_lsp.cli.terminal import UsageError, complain
from abl_lsp.features.flow_chart import NoFlowError, agent_with_flow, flow_chart, flow_warnings
from abl_lsp.features.graph import Graph, agent_graph
from abl_lsp.features.graph_formats import dot, mermaid


def graph_command(options: Namespace) -> int:
    subject = subject_of(options)
    graph, warnings = (_agents(subject), []) if options.flow is None else _flow(subject, options.flow)
    for warning in warnings:
        complain(warning)
    drawing, comment = (dot(graph), "//") if options.format == "dot" else (mermaid(graph), "%%")
    print(drawing, *(f"{comment} {warning}" for warning in [*subject.warnings, *warnings]), sep="\n")
    return 0


def _agents(subject: Subject) -> Graph:
    whole = Graph([], [])
    for index, (project, members) in enumerate(subject.members.items()):
        part = agent_graph(project, {member.document.path for member in members}, f"p{index}a" if index else "a")
        whole.vertices.extend(part.vertices)
        whole.edges.extend(part.edges)
    return whole


def _flow(subject: Subject, agent: str) -> tuple[Graph, list[str]]:
    """The graph, and what may be missing from it."""
    try:
        project, unit = agent_with_flow(agent, [member for members in subject.members.values() for member in members])
    except NoFlowError as error:
        raise UsageError(str(error)) from None
    return flow_chart(project, unit), flow_warnings(unit)
