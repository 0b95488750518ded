"""Code lenses. Their commands run in the editor, so each goes only to one that says it has the command."""

from __future__ import annotations

from lsprotocol import types

from abl_lsp.features.lenses import flow_lenses, route_lenses
from abl_lsp.lsp.client import Client
from abl_lsp.lsp.requests import Request, document_request
from abl_lsp.syntax.source import Place

_PREVIEW_ROUTE, _SHOW_FLOW = "abl.previewRoute", "abl.showFlow"


def can_run_any(client: Client) -> bool:
    return _has(client, _PREVIEW_ROUTE) or _has(client, _SHOW_FLOW)


def _has(client: Client, command: str) -> bool:
    return command in client.listed("initializationOptions.commands")


@document_request(types.TEXT_DOCUMENT_CODE_LENS)
def _lenses(request: Request, _: types.CodeLensParams) -> list[types.CodeLens]:
    client, document = request.client, request.member.document
    uri, lenses = client.uri(document.path), []

    def add(place: Place, title: str, command: str, argument: dict[str, object]) -> None:
        lenses.append(types.CodeLens(client.range_of(place), types.Command(title, command, arguments=[argument])))

    if _has(client, _PREVIEW_ROUTE):
        for place, caller, target in route_lenses(document):
            route = {"uri": uri, "line": place.span.line, "from": caller, "to": target}
            add(place, "Preview route", _PREVIEW_ROUTE, route)
    if _has(client, _SHOW_FLOW):
        for place, agent in flow_lenses(document):
            add(place, "Show flow", _SHOW_FLOW, {"uri": uri, "agent": agent})
    return lenses
