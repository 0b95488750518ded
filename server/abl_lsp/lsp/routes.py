"""Our own requests for the preview panel. The run-time model is imported at the first, to keep start-up short."""

from __future__ import annotations

from typing import Any

from abl_lsp.lsp.requests import Request, document_request


@document_request("abl/preview")
def _preview(request: Request, params: dict[str, Any]) -> dict[str, Any] | None:
    from abl_lsp.lsp.previews import shown

    request.need_project()
    return shown(request, params)


@document_request("abl/previewAsTest")
def _preview_as_test(request: Request, params: dict[str, Any]) -> dict[str, Any] | None:
    from abl_lsp.lsp.previews import saved

    request.need_project()
    return saved(request, params)
