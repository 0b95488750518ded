"""Our own requests for the graph panel."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from abl_lsp.index.facts import Anchor
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.lsp.requests import Request, document_request
from abl_lsp.rules.wording import series
from abl_lsp.semantics.links import Link
from abl_lsp.semantics.units import unreadable_files

if TYPE_CHECKING:
    from abl_lsp.features.graph import Graph, Location

# The features are imported on first use, since most sessions draw no graph.


@document_request("abl/graph")
def _graph(request: Request, _: dict[str, Any]) -> dict[str, Any]:
    from abl_lsp.features.graph import agent_graph

    request.need_project()
    return _answer(request, agent_graph(request.member.project))


@document_request("abl/flow")
def _flow(request: Request, params: dict[str, Any]) -> dict[str, Any]:
    from abl_lsp.features.flow_chart import NoFlowError, agent_with_flow, flow_chart, flow_warnings

    request.need_project()
    try:
        project, unit = agent_with_flow(str(params.get("agent", "")), [request.member])
    except NoFlowError as error:
        return {"problem": str(error)}
    return _answer(request, flow_chart(project, unit), flow_warnings(unit))


def _answer(request: Request, graph: Graph, warnings: Sequence[str] = ()) -> dict[str, Any]:
    from abl_lsp.features.flow_chart import has_flow
    from abl_lsp.features.route_details import payload_details, route_details

    client, project = request.client, request.member.project
    view, trees = View(request.member), Trees(project)

    def location(at: Location) -> object:
        return client.location(trees.place(at) if isinstance(at, Anchor) else at)

    def details(link: Link) -> list[dict[str, str]]:
        # In a flow the caption says the rest, and says it of the very action.
        rows = payload_details(view, link) if graph.is_flow else route_details(view, trees, link)
        return [row._asdict() for row in rows]

    if unread := [project.extent.shown(path) for path in dict.fromkeys(view.lookup(unreadable_files))]:
        warnings = [f"This graph is incomplete: {series(unread, 'and', 4)} could not be read.", *warnings]
    return {
        "project": os.path.basename(project.root or request.member.document.path),
        "nodes": [
            {
                "id": vertex.id,
                "name": vertex.name,
                "kind": vertex.kind,
                "location": vertex.at and location(vertex.at),
                "hasFlow": isinstance(vertex.at, Anchor) and has_flow(trees.unit(vertex.at)),
                "note": vertex.note,
            }
            for vertex in graph.vertices
        ],
        "edges": [
            {
                "source": edge.source,
                "target": edge.target,
                "kind": edge.kind,
                "grants": [grant._asdict() for grant in edge.grants],
                "location": location(edge.at),
                "caption": list(edge.caption),
                "returns": edge.returns,
                "details": list(map(details, edge.links)),
            }
            for edge in graph.edges
        ],
        "warnings": list(warnings),
    }
