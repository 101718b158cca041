"""Takes a well-formed request straight to its operation. FastAPI's routing would add half to HTTP's cost."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import orjson
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from kbgraph.common.errors import KbgraphError
from kbgraph.service.gate import replaying

Operation = tuple[TypeAdapter[Any], Callable[[Any], Awaitable[Response]]]
"""The type of a body, and what answers it."""


class Shortcut:
    """ASGI middleware behind the gate, which hands on each body whole.

    A request that is not plainly right goes on to FastAPI, which has the same operations and words the refusals.
    """

    def __init__(self, app: ASGIApp, operations: Mapping[str, Operation]) -> None:
        self._app, self._operations = app, operations

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        operation = scope.get("method") == "POST" and self._operations.get(scope["path"])
        if not operation or Headers(scope=scope).get("content-type", "").partition(";")[0] != "application/json":
            return await self._app(scope, receive, send)
        (body_type, answer), content = operation, (await receive())["body"]
        try:
            body = body_type.validate_python(orjson.loads(content))
        except (orjson.JSONDecodeError, ValidationError):
            return await self._app(scope, replaying(content, receive), send)
        try:
            response = await answer(body)
        except KbgraphError as error:
            response = await scope["app"].exception_handlers[KbgraphError](Request(scope), error)
        await response(scope, receive, send)
