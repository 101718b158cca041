"""Every failure as a status and one line, `{"detail": "..."}`, that names the cause and quotes none of the text."""

import json
import logging
import time
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from kbgraph.common.errors import InputError, KbgraphError

log = logging.getLogger("kbgraph.service")

_QUIET_SECONDS = 60
_MOST_PROBLEMS = 3
_NOT_JSON = "The body is not UTF-8 JSON, or is nested too deeply."


def refusal(error: HTTPException) -> Response:
    body = json.dumps({"detail": error.detail})
    return Response(body, error.status_code, error.headers, media_type="application/json")


def _problem(error: Mapping[str, Any]) -> str:
    # A place in angle brackets is a branch of a union, which means nothing to the sender.
    place = ".".join(str(part)[:40] for part in error["loc"][1:] if not str(part).startswith("<"))
    return f"{place or 'body'}: {error['msg']}"


def _invalid(request: Request, error: RequestValidationError) -> HTTPException:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return HTTPException(400, f"The body is not JSON: {first['ctx']['error']} (character {first['loc'][1]}).")
    if isinstance(error.body, bytes):
        return HTTPException(415, "Send JSON, with the header `Content-Type: application/json`.")
    return HTTPException(422, "; ".join(map(_problem, error.errors()[:_MOST_PROBLEMS])) + ".")


def install_refusals(app: FastAPI) -> None:
    last_logged = -float("inf")

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        # FastAPI raises 400 only for a body that it cannot decode.
        return refusal(HTTPException(400, _NOT_JSON) if error.status_code == 400 else error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return refusal(_invalid(request, error))

    @app.exception_handler(KbgraphError)
    async def failed(request: Request, error: KbgraphError) -> Response:
        nonlocal last_logged
        if isinstance(error, InputError):
            return refusal(HTTPException(422, str(error)))
        # The cause names addresses and files, so it goes to the operator, and not once for every request.
        if time.monotonic() - last_logged > _QUIET_SECONDS:
            last_logged = time.monotonic()
            log.error("Answering 503 until Neo4j is back. The cause: %s", error)
        return refusal(HTTPException(503, "Neo4j is not answering. Try again shortly.", {"Retry-After": "5"}))
