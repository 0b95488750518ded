"""Document and range formatting. The editor's tab size is not asked, since there is one style."""

from __future__ import annotations

import os

from lsprotocol import types

from abl_lsp.lsp.requests import Request, document_request

_MOST_NAMED = 3


@document_request(types.TEXT_DOCUMENT_FORMATTING)
def _format_document(request: Request, _: types.DocumentFormattingParams) -> list[types.TextEdit]:
    return _edits(request, None)


@document_request(types.TEXT_DOCUMENT_RANGE_FORMATTING)
def _format_range(request: Request, params: types.DocumentRangeFormattingParams) -> list[types.TextEdit]:
    span = request.client.span(request.member.document, params.range)
    (first, _), (last, column) = sorted((span.start, span.end))
    # A selection of whole lines ends at the start of the next one.
    stops_short = column == 0 and first < last < len(request.member.document.text.lines) - 1
    return _edits(request, range(first, last if stops_short else last + 1))


def _edits(request: Request, selected: range | None) -> list[types.TextEdit]:
    from abl_lsp.features.formatting import UnformattableError, format_file

    member, publisher = request.member, request.session.publisher
    document, name = member.document, os.path.basename(member.document.path)
    if member.is_muted:
        return []
    try:
        formatted = format_file(document, selected, document.refusal)
    except UnformattableError as error:
        publisher.inform(f"{name} is not formatted. {error}", about=document.path)
        return []
    if parts := formatted.left_alone_afterwards():
        named = "; ".join(f"line {part.line + 1}: {part.reason}" for part in parts[:_MOST_NAMED])
        more = f"; and {len(parts) - _MOST_NAMED} more" if len(parts) > _MOST_NAMED else ""
        # A notification shows only its first words until it is opened.
        publisher.inform(f"Not formatted. From {named}{more} ({name}).", about=document.path)
    else:
        publisher.inform("", about=document.path)
    changes = (edit.change for edit in formatted.edits())
    return [types.TextEdit(request.client.range(document, span), text) for span, text in changes]
