"""Our own requests for the preview panel. The run-time model is imported at the first, to keep start-up short."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pygls.exceptions import JsonRpcInvalidParams

from abl_lsp.document.document import Document
from abl_lsp.features.bookmarks import Bookmark, Located, Traits, bookmark, follow, transfer_at, transfer_near
from abl_lsp.lsp.client import Client
from abl_lsp.lsp.requests import Request, document_request

if TYPE_CHECKING:
    from abl_lsp.features.preview import Row
    from abl_lsp.features.preview_form import Form

_Json = dict[str, Any]


@document_request("abl/preview")
def _preview(request: Request, params: _Json) -> _Json | None:
    from abl_lsp.features.preview import CAVEAT, kind_of, needs, rows
    from abl_lsp.features.preview_form import passage_of, warnings

    request.need_project()
    client, document = request.client, request.member.document
    located, form = _read(document, params)
    passage = located and passage_of(request.member, located, form)
    if located is None or passage is None:
        return None
    caller, transfer = located
    return {
        "route": {
            "uri": client.uri(document.path),
            "from": caller.name,
            "to": transfer.target,
            "bookmark": bookmark(document, located)._asdict(),
        },
        "kind": kind_of(passage),
        "location": client.location(transfer.place),
        "rows": [_row(client, row) for row in rows(passage)],
        "wanted": [{"store": where, "name": name} for name, where in needs(passage) if where in ("given", "stored")],
        "mistakes": [
            {"store": field.store, "name": field.name, "message": message} for field, message in form.mistakes.items()
        ],
        "warnings": list(warnings(passage)),
        "caveat": CAVEAT,
    }


def _row(client: Client, row: Row) -> _Json:
    return {
        "label": row.label,
        "text": row.text,
        "note": row.note,
        "state": row.state,
        "assumed": row.is_assumed,
        "location": row.place and client.location(row.place),
        "origin": row.origin and client.location(row.origin),
    }


def _read(document: Document, params: _Json) -> tuple[Located | None, Form]:
    """The route that a request names, and the values that it gives."""
    from abl_lsp.features.preview_form import Typed, read_form

    try:
        fields = [Typed(*(str(field[key]) for key in Typed._fields)) for field in params.get("values", ())]
        mark = _bookmark(params["bookmark"]) if "bookmark" in params else None
        line = max(int(params.get("line", 0)), 0)
    except (LookupError, TypeError, ValueError) as error:
        raise JsonRpcInvalidParams("The route's line, bookmark or values cannot be read.") from error
    if mark:
        located = follow(document, mark)
    elif "to" in params:
        located = transfer_near(document, line, str(params.get("from")), str(params["to"]))
    else:
        located = transfer_at(document, line)
    return located, read_form(fields)


def _bookmark(sent: _Json) -> Bookmark:
    traits = [Traits(*map(str, each)) for each in sent["traits"]]
    if sent["position"] not in range(len(traits)):
        raise ValueError(sent["position"])
    return Bookmark(traits, int(sent["position"]))
