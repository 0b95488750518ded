"""pygls's protocol with our own dispatch, so that every request is answered and the documents are ours.

It deals in the bodies of messages. Carrying them is left to the host.
"""

from __future__ import annotations

import asyncio
import json
import logging
from collections import deque
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

logger = logging.getLogger(__name__)
Codes = types.ErrorCodes
RequestId = int | str
# Read as plain JSON. A client's capabilities may hold values that are newer than lsprotocol, or wrong.
_UNTYPED = (types.INITIALIZE, types.INITIALIZED, types.SHUTDOWN, types.EXIT)


class Later:
    """Returned by a handler whose answer has to wait. The request can be cancelled meanwhile."""

    def __init__(self, answer: Callable[[], Coroutine[Any, Any, Any]]) -> None:
        self.answer = answer


class _Job(NamedTuple):
    run: Callable[[], None]
    is_request: bool = False


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.is_initialized = self.is_shut_down = False
        self.handlers: dict[str, Callable[[Any], Any]] = {}
        self.on_crash: Callable[[str, Exception], None] = lambda method, error: logger.error(method, exc_info=error)
        self.send: Callable[[bytes], None] = lambda body: None
        self._inbox: deque[_Job] = deque()
        # The requests in the inbox, each with whether it has been cancelled.
        self._unstarted: dict[RequestId, bool] = {}
        self._waiting: dict[RequestId, asyncio.Task[Any]] = {}

    def _register_builtin_features(self) -> None:
        """None: pygls's document store splits lines where editors do not, and its handlers leak a future per edit."""

    def shut_down(self) -> None:
        self.is_shut_down = True
        for task in self._waiting.values():
            task.cancel()

    def receive(self, *bodies: bytes) -> None:
        """Messages are handled in their order. Only a cancellation goes ahead, to reach a request that is waiting."""
        for body in bodies:
            self._enqueue(self._job_for(body))

    def after_the_last_message(self, action: Callable[[], None]) -> None:
        self._enqueue(_Job(action))

    def _enqueue(self, job: _Job) -> None:
        if not self._inbox:
            asyncio.get_running_loop().call_soon(self._work)
        self._inbox.append(job)

    def _work(self) -> None:
        """Pauses after a request, since the next one may have been cancelled meanwhile."""
        job = None
        try:
            while self._inbox and not (job and job.is_request):
                job = self._inbox.popleft()
                job.run()
        finally:
            if self._inbox:
                asyncio.get_running_loop().call_soon(self._work)

    def _job_for(self, body: bytes) -> _Job:
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            return _Job(partial(self._refuse, None, Codes.ParseError, "The message is not valid JSON."))
        if not isinstance(data, dict):
            return _Job(partial(self._refuse, None, Codes.InvalidRequest, "A message must be a JSON object."))
        if "method" not in data and ("result" in data or "error" in data):
            return _Job(partial(self._receive_response, data))
        method, request, params = data.get("method"), data.get("id"), data.get("params")
        if not isinstance(request, RequestId | None):
            return _Job(partial(self._refuse, None, Codes.InvalidRequest, "An id must be a whole number or a string."))
        if not isinstance(method, str) or data.get("jsonrpc") != "2.0":
            return _Job(partial(self._refuse, request, Codes.InvalidRequest, "Not a JSON-RPC 2.0 call."))
        if request is not None:
            self._unstarted[request] = False
            return _Job(partial(self._start, request, method, params), is_request=True)
        if method == types.CANCEL_REQUEST and isinstance(params, dict):
            self._cancel(params.get("id"))
        return _Job(partial(self._notice, method, params))

    def _receive_response(self, data: dict[str, Any]) -> None:
        error = types.ResponseError(Codes.UnknownErrorCode, str(data["error"])) if data.get("error") else None
        if isinstance(data.get("id"), str):
            self._handle_response(data["id"], data.get("result"), error)

    def _start(self, request: RequestId, method: str, params: object) -> None:
        if self._unstarted.pop(request, False):
            self._refuse_as_cancelled(request)
        else:
            # The handler runs at once, so that it sees the text that the request was made on.
            self._answer(request, method, partial(self._call, method, params))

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
            self._refuse_as_cancelled(request)
        else:
            self._answer(request, method, task.result)

    def _cancel(self, request: object) -> None:
        """Most requests are answered before their cancellation arrives, which is no fault."""
        if not isinstance(request, RequestId):
            return
        if request in self._unstarted:
            self._unstarted[request] = True
        elif request in self._waiting:
            self._waiting[request].cancel()

    def _refuse_as_cancelled(self, request: RequestId) -> None:
        self._refuse(request, types.LSPErrorCodes.RequestCancelled, "The request was cancelled.")

    def _refuse(self, request: RequestId | None, code: int, message: str) -> None:
        self._send_data({"jsonrpc": "2.0", "id": request, "error": {"code": code, "message": message}})

    def _send_data(self, data: Any) -> None:
        """Raises on what cannot be serialised. pygls would drop it, and leave the request unanswered."""
        self.send(json.dumps(data, default=self._serialize_message, separators=(",", ":")).encode())
