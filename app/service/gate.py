"""What every request passes through: access, limits on size, number and time, and the headers that guard the page."""

import asyncio
import logging
import traceback
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kbgraph.runtime.batches import LONGEST_TEXT
from kbgraph.service.access import check_request
from kbgraph.service.places import Place, Places, overloaded
from kbgraph.service.refusals import refusal

log = logging.getLogger("kbgraph.service")

_PUBLIC = ("/", "/health", "/docs", "/openapi.json")
_PUBLIC_FOLDERS = ("/static/", "/static-docs/")
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
# Swagger UI starts from a script in its page, which shows nothing of any request until the user sends one.
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


@dataclass(frozen=True, slots=True)
class Limits:
    """`requests` and `held_bytes` count all that is being received, waiting or worked on."""

    body_bytes: int = LONGEST_TEXT
    requests: int = 256
    held_bytes: int = 4 * LONGEST_TEXT
    receive_seconds: float = 30
    answer_seconds: float = 60


def replaying(body: bytes, receive: Receive) -> Receive:
    """Gives a body that has been read already, in one message."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


class Gate:
    """ASGI middleware. Where it can, it refuses a request before reading the body, which costs next to nothing."""

    def __init__(self, app: ASGIApp, token: str | None, limits: Limits) -> None:
        self._app, self._token, self._limits = app, token, limits
        self._places = Places(limits.requests, limits.held_bytes)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path, started = scope["path"], False

        async def send_guarded(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                policy = _DOCS_POLICY if path == "/docs" else _POLICY
                message["headers"] = [*message["headers"], *_HEADERS, (b"content-security-policy", policy.encode())]
            await send(message)

        try:
            headers = Headers(scope=scope)
            public = scope["method"] in ("GET", "HEAD") and (path in _PUBLIC or path.startswith(_PUBLIC_FOLDERS))
            check_request(headers, self._token, public=public)
            with suppress(ClientDisconnect):
                await (self._app(scope, receive, send_guarded) if public else self._admit(scope, receive, send_guarded))
            return
        except HTTPException as error:
            problem = error
        except Exception as error:
            # An exception's message may quote the text, so only its type and place are logged.
            place = "".join(traceback.format_tb(error.__traceback__, limit=-10))
            log.error("%s at\n%s", type(error).__name__, place.rstrip())
            problem = HTTPException(500, "This is a fault in kbgraph. The service's log shows where.")
        if not started:
            await refusal(problem)(scope, receive, send_guarded)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, limits = Request(scope, receive), self._limits
        place = asyncio.timeout(limits.receive_seconds)
        try:
            body = await self._body(request, place)
            async with asyncio.timeout(limits.answer_seconds):
                await self._app(scope, replaying(body, receive), send)
        except TimeoutError:
            message = f"There was no answer in {limits.answer_seconds:g} s. Neo4j may be stalled; try again."
            raise HTTPException(503, message, {"Retry-After": "5"}) from None
        finally:
            self._places.release(place)

    async def _body(self, request: Request, place: Place) -> bytes:
        declared = int(request.headers.get("content-length", 0))
        self._check_size(declared)
        body = bytearray()
        try:
            async with place:
                self._places.begin_upload(place, declared)
                async for chunk in request.stream():
                    body += chunk
                    self._check_size(len(body))
                    self._places.continue_upload(place, len(body))
                self._places.finish_upload(place)
        except TimeoutError:
            if not self._places.is_uploading(place):
                raise overloaded() from None
            message = f"The body did not arrive in {self._limits.receive_seconds:g} s."
            raise HTTPException(408, message, {"Connection": "close"}) from None
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if size > self._limits.body_bytes:
            raise HTTPException(413, f"The body is over the limit of {self._limits.body_bytes:,} bytes. Split it up.")
