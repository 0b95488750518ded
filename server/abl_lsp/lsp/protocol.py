"""pygls's protocol, changed so that every request is answered and the documents are ours."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, LanguageServerProtocol

logger = logging.getLogger(__name__)
Codes = types.ErrorCodes
# Read as plain JSON. A client's capabilities may hold values that are newer than lsprotocol, or wrong.
_UNTYPED = (types.INITIALIZE, types.INITIALIZED, types.SHUTDOWN, types.EXIT)


class Later:
    """Returned by a handler whose answer has to wait. The request can be cancelled meanwhile."""

    def __init__(self, answer: Callable[..., Coroutine[Any, Any, Any]]) -> None:
        self.answer = answer


class Protocol(LanguageServerProtocol):
    is_initialized = False

    def _register_builtin_features(self) -> None:
        """None: pygls's document store splits lines where editors do not, and its handlers leak a future per edit."""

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
        if not isinstance(method, str) or data.get("jsonrpc") != "2.0" or not isinstance(request, int | str | None):
            self._refuse(
                request if isinstance(request, int | str) else None, Codes.InvalidRequest, "Not a JSON-RPC 2.0 call."
            )
            return
        if refusal := self._refusal(method):
            if request is not None:
                self._refuse(request, *refusal)
            return
        try:
            params = self._params(method, data)
        except JsonRpcException:
            if request is not None:
                self._refuse(request, Codes.InvalidParams, f"The parameters of {method} are not valid.")
            return
        if request is None:
            self._handle_notification(method, params)
        else:
            self._answer(request, method, params)

    def _refusal(self, method: str) -> tuple[Codes, str] | None:
        if method == types.EXIT:
            return None
        if self._shutdown:
            return Codes.InvalidRequest, "The server has been shut down."
        if self.is_initialized == (method == types.INITIALIZE):
            code = Codes.InvalidRequest if self.is_initialized else Codes.ServerNotInitialized
            return code, "`initialize` must be the first request, and be sent once."
        if method not in self.fm.features and method != types.CANCEL_REQUEST:
            return Codes.MethodNotFound, f"Unknown method {method}."
        return None

    def _params(self, method: str, data: dict[str, Any]) -> Any:
        if method in _UNTYPED or self.get_message_type(method) is None:
            return data["params"] if isinstance(data.get("params"), dict) else {}
        message = self.structure_message(data)
        if isinstance(message, JsonRPCRequestMessage | JsonRPCNotification) or message.params is None:
            raise JsonRpcInvalidParams()
        return message.params

    def _answer(self, request: int | str, method: str, params: Any) -> None:
        """The handler runs at once, so that it sees the text that the request was made on."""
        try:
            result = self._get_handler(method)(params)
            if isinstance(result, Later):
                self._execute_handler(request, result.answer, partial(self._send_handler_result, msg_id=request))
            else:
                self._send_response(request, self._converter.unstructure(result))
        except JsonRpcException as error:
            self._send_response(request, error=error.to_response_error())
        except Exception as error:
            logger.exception("%s failed", method)
            self._refuse(request, Codes.InternalError, f"{method} failed: {error!r}")

    def _refuse(self, request: int | str | None, code: Codes, message: str) -> None:
        self._send_data({"jsonrpc": "2.0", "id": request, "error": {"code": code, "message": message}})
