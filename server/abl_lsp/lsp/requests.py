"""How a request finds its document, and waits for the project where it needs to."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from abl_lsp.index.project import Member
from abl_lsp.lsp.client import Client
from abl_lsp.lsp.protocol import Later
from abl_lsp.lsp.session import Session


class Request(NamedTuple):
    session: Session
    client: Client
    member: Member

    def at(self, position: types.Position) -> tuple[Member, int, int]:
        return self.member, *self.client.point(self.member.document, position)

    def need_project(self) -> None:
        """Ends the handler if the project is still being read. It is run again afterwards."""
        if not self.session.is_indexed(self.member):
            raise _NotIndexedError


class _NotIndexedError(Exception):
    pass


Handler = TypeVar("Handler", bound=Callable[[Request, Any], Any])
HANDLERS: dict[str, Callable[[Session, Any], Any]] = {}


def document_request(method: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS[method] = lambda session, params: _serve(handler, session, params)
        return handler

    return register


def _uri_of(params: Any) -> str:
    if isinstance(params, dict):
        return str(params.get("uri"))
    return str((getattr(params, "text_document", None) or params.item).uri)


def _serve(handler: Callable[[Request, Any], Any], session: Session, params: Any) -> Any:
    uri = _uri_of(params)
    member = session.member(uri)
    try:
        if member is not None:
            return handler(Request(session, session.client, member), params)
        if session.is_indexed(None):
            return None
    except _NotIndexedError:
        pass
    text = member.document.text if member is not None and member.is_open else None

    async def answer() -> Any:
        await session.wait_until(lambda: session.is_indexed(session.member(uri)))
        now = session.member(uri)
        if now is not None and text is not None and now.document.text is not text and not isinstance(params, dict):
            raise JsonRpcException(
                "The document changed while its project was being read.", types.LSPErrorCodes.ContentModified
            )
        return now and handler(Request(session, session.client, now), params)

    return Later(answer)
