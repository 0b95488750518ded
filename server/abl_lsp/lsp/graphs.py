"""Our own requests for the graph panel."""

from __future__ import annotations

import os
from typing import Any

from abl_lsp.features.graph import agent_graph
from abl_lsp.lsp.requests import Request, document_request


@document_request("abl/graph")
def _graph(request: Request, _: dict[str, Any]) -> dict[str, Any]:
    request.need_project()
    client, project = request.client, request.member.project
    vertices, edges = agent_graph(project)
    return {
        "project": os.path.basename(project.root or request.member.document.path),
        "nodes": [
            {"id": id_, "name": name, "kind": kind, "location": place and client.location(place)}
            for id_, name, kind, place in vertices
        ],
        "edges": [
            {
                "source": source,
                "target": target,
                "kind": kind,
                "grants": [grant._asdict() for grant in grants],
                "location": client.location(place),
            }
            for source, target, kind, grants, place in edges
        ],
    }
