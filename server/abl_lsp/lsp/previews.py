"""A preview and its test, in the form that the panel takes."""

from __future__ import annotations

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from abl_lsp.document.document import Document
from abl_lsp.features.bookmarks import Bookmark, Located, Traits, bookmark, follow, transfer_at, transfer_near
from abl_lsp.features.preview import CAVEAT, Row, kind_of, needs, preview, rows
from abl_lsp.features.preview_form import Form, Typed, as_test, link_of, read_form, warnings
from abl_lsp.features.route_test_text import UnrecordableError
from abl_lsp.lsp.client import Client
from abl_lsp.lsp.requests import Request
from abl_lsp.lsp.route_tests import workspace_edit

_Json = dict[str, Any]


def shown(request: Request, params: _Json) -> _Json | None:
    """The preview; None if there is no such route."""
    client, document = request.client, request.member.document
    located, form = _read(document, params)
    link = located and link_of(request.member, located)
    if located is None or link is None:
        return None
    caller, transfer = located
    passage = preview(request.member, caller, link, form.given, form.stored)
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


def saved(request: Request, params: _Json) -> _Json | None:
    """The test's file, and the edit that adds it; None if there is no such route."""
    session, client, member = request
    # The test goes at the end of a file that may be closed, and may have changed.
    session.refresh(member.project)
    located, form = _read(member.document, params)
    link = located and link_of(member, located)
    if link is None:
        return None
    try:
        addition = as_test(member, link, form, str(params.get("name") or f"{link.caller} to {link.target}"))
    except UnrecordableError as error:
        raise JsonRpcException(f"The test was not saved. {error}", types.LSPErrorCodes.RequestFailed) from None
    edit = workspace_edit(client, addition)
    if edit is None:
        raise JsonRpcException("This editor cannot create the test's file.", types.LSPErrorCodes.RequestFailed)
    return {"uri": client.uri(addition.edit.file.path), "edit": edit}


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
