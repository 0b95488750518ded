"""pygls's protocol with our own dispatch, so that every request is answered and the documents are ours."""

from __future__ import annotations

import asyncio
import json
import logging
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

logger = logging.getLogger(__name__)
Codes = types.ErrorCodes
RequestId = int | str
# Read as plain JSON. A client's capabilities may hold values that are newer than lsprotocol, or wrong.
_UNTYPED = (types.INITIALIZE, types.INITIALIZED, types.SHUTDOWN, types.EXIT, types.CANCEL_REQUEST)


class Later:
    """Returned by a handler whose answer has to wait. The request can be cancelled meanwhile."""

    def __init__(self, answer: Callable[[], Coroutine[Any, Any, Any]]) -> None:
        self.answer = answer


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.is_initialized = self.is_shut_down = False
        self.handlers: dict[str, Callable[[Any], Any]] = {types.CANCEL_REQUEST: self._cancel}
        self.on_crash: Callable[[str, Exception], None] = lambda method, error: logger.error(method, exc_info=error)
        self.on_closed_output: Callable[[], None] = lambda: None
        self._waiting: dict[RequestId, asyncio.Task[Any]] = {}

    def _register_builtin_features(self) -> None:
        """None: pygls's document store splits lines where editors do not, and its handlers leak a future per edit."""

    def shut_down(self) -> None:
        self.is_shut_down = True
        for task in self._waiting.values():
            task.cancel()

    def receive(self, body: bytes) -> None:
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            self._refuse(None, Codes.ParseError, "The message is not valid JSON.")
            return
        if not isinstance(data, dict):
            self._refuse(None, Codes.InvalidRequest, "A message must be a JSON object.")
        elif "method" in data or not ("result" in data or "error" in data):
            self._receive_call(data)
        else:
            self._receive_response(data)

    def _receive_response(self, data: dict[str, Any]) -> None:
        error = types.ResponseError(Codes.UnknownErrorCode, str(data["error"])) if data.get("error") else None
        if isinstance(data.get("id"), str):
            self._handle_response(data["id"], data.get("result"), error)

    def _receive_call(self, data: dict[str, Any]) -> None:
        method, request = data.get("method"), data.get("id")
        if not isinstance(request, RequestId | None):
            self._refuse(None, Codes.InvalidRequest, "An id must be a whole number or a string.")
        elif not isinstance(method, str) or data.get("jsonrpc") != "2.0":
            self._refuse(request, Codes.InvalidRequest, "Not a JSON-RPC 2.0 call.")
        elif request is None:
            self._notice(method, data.get("params"))
        else:
            # The handler runs at once, so that it sees the text that the request was made on.
            self._answer(request, method, partial(self._call, method, data.get("params")))

    def _call(self, method: str, params: object) -> Any:
        if method != types.EXIT and self.is_shut_down:
            raise JsonRpcException("The server has been shut down.", Codes.InvalidRequest)
        if method != types.EXIT and self.is_initialized == (method == types.INITIALIZE):
            code = Codes.InvalidRequest if self.is_initialized else Codes.ServerNotInitialized
            raise JsonRpcException("`initialize` must be the first request, and be sent once.", code)
        if method not in self.handlers:
            raise JsonRpcException(f"Unknown method {method}.", Codes.MethodNotFound)
        return self.handlers[method](self._typed(method, params))

    def _typed(self, method: str, params: object) -> Any:
        if method in _UNTYPED or method not in types.METHOD_TO_TYPES:
            return params if isinstance(params, dict) else {}
        kind: Any = types.METHOD_TO_TYPES[method][2]
        try:
            return self._converter.structure(params, kind)
        except Exception:
            raise JsonRpcException(f"The parameters of {method} are not valid.", Codes.InvalidParams) from None

    def _notice(self, method: str, params: object) -> None:
        try:
            self._call(method, params)
        except JsonRpcException as refusal:
            # There is no reply to say it in.
            if refusal.code == Codes.InvalidParams:
                logger.warning(refusal.message)
        except Exception as error:
            self.on_crash(method, error)

    def _answer(self, request: RequestId, method: str, work: Callable[[], Any]) -> None:
        try:
            result = work()
            if isinstance(result, Later):
                task = self._waiting[request] = asyncio.create_task(result.answer())
                task.add_done_callback(lambda _: self._answer_late(request, method, task))
            else:
                self._send_data({"jsonrpc": "2.0", "id": request, "result": self._converter.unstructure(result)})
        except JsonRpcException as refusal:
            self._refuse(request, refusal.code, refusal.message)
        except Exception as error:
            self.on_crash(method, error)
            self._refuse(request, Codes.InternalError, f"{method} failed: {error!r}")

    def _answer_late(self, request: RequestId, method: str, task: asyncio.Task[Any]) -> None:
        self._waiting.pop(request, None)
        if task.cancelled():
            self._refuse(request, types.LSPErrorCodes.RequestCancelled, "The request was cancelled.")
        else:
            self._answer(request, method, task.result)

    def _cancel(self, params: dict[str, Any]) -> None:
        """Most requests are answered before their cancellation arrives, which is no fault."""
        request = params.get("id")
        if isinstance(request, RequestId) and request in self._waiting:
            self._waiting[request].cancel()

    def _refuse(self, request: RequestId | None, code: int, message: str) -> None:
        self._send_data({"jsonrpc": "2.0", "id": request, "error": {"code": code, "message": message}})

    def _send_data(self, data: Any) -> None:
        """Raises on what cannot be serialised. pygls would drop it, and leave the request unanswered."""
        assert self.writer is not None
        body = json.dumps(data, default=self._serialize_message, separators=(",", ":")).encode()
        try:
            self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        except OSError:
            self.on_closed_output()
