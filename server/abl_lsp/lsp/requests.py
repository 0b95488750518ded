"""How a request finds its handler and its document, and waits for the project where it needs to."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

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
        if not self.session.scheduler.is_indexed(self.member):
            raise _NotIndexedError


class _NotIndexedError(Exception):
    pass


SessionAnswer = Callable[[Session, Any], Any]
DocumentAnswer = Callable[[Request, Any], Any]


class Handler(NamedTuple):
    methods: tuple[str, ...]
    answer: SessionAnswer


def session_request(*methods: str) -> Callable[[SessionAnswer], Handler]:
    """For a request that is about no one document."""
    return lambda answer: Handler(methods, answer)


def document_request(*methods: str) -> Callable[[DocumentAnswer], Handler]:
    """For a request about a document. One that the workspace does not hold is answered with null."""
    return lambda answer: Handler(methods, partial(_serve, answer))


def answers_in(*modules: ModuleType) -> dict[str, SessionAnswer]:
    """The handlers that these modules define, by method."""
    handlers = [value for module in modules for value in vars(module).values() if isinstance(value, Handler)]
    return {method: handler.answer for handler in handlers for method in handler.methods}


def _uri_of(params: Any) -> str:
    if isinstance(params, dict):
        return str(params.get("uri"))
    return str((getattr(params, "text_document", None) or params.item).uri)


def _serve(answer: DocumentAnswer, session: Session, params: Any) -> Any:
    uri, scheduler = _uri_of(params), session.scheduler
    member = session.member(uri)
    try:
        if member is not None:
            return answer(Request(session, session.client, member), params)
        if scheduler.is_indexed(None):
            return None
    except _NotIndexedError:
        pass
    # Our own requests come as plain JSON, and hold no position that could go stale.
    has_positions = not isinstance(params, dict)
    asked_on = member.document.text if member is not None and member.is_open and has_positions else None

    async def answer_once_indexed() -> Any:
        await scheduler.wait_until(lambda: scheduler.is_indexed(session.member(uri)))
        now = session.member(uri)
        if now is None:
            return None
        if asked_on is not None and now.document.text is not asked_on:
            raise JsonRpcException(
                "The document changed while its project was being read.", types.LSPErrorCodes.ContentModified
            )
        return answer(Request(session, session.client, now), params)

    return Later(answer_once_indexed)
