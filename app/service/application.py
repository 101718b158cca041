"""Puts the service together, as an ASGI application."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from kbgraph.api import Connection
from kbgraph.service.gate import Gate, Limits
from kbgraph.service.refusals import install_refusals
from kbgraph.service.routes import Operations, refusals
from kbgraph.service.saved import SavedOperations
from kbgraph.service.shortcut import Shortcut

_STATIC = Path(__file__).resolve().with_name("static")
_DEFAULT_LIMITS = Limits()


def create_application(
    connection: Connection,
    *,
    kbs: Sequence[str] | None = None,
    token: str | None = None,
    browser_url: str | None = None,
    saved: bool = False,
    limits: Limits = _DEFAULT_LIMITS,
) -> FastAPI:
    operations = Operations(connection, kbs, browser_url)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        batching = asyncio.create_task(operations.batcher.run())
        yield
        batching.cancel()

    app = FastAPIOffline(
        title="kbgraph",
        summary="Link consumer health questions to concepts, and find their topics.",
        version=version("kbgraph"),
        lifespan=lifespan,
        redoc_url=None,
        static_url="/static-docs",
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        # FastAPI would hand refused bodies and exceptions' messages to any OpenTelemetry exporter.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.include_router(operations.router())
    app.include_router(SavedOperations(connection, kbs, allowed=saved).router())
    down = refusals({503: "Neo4j is not answering."})
    app.get("/health", responses=down, openapi_extra={"security": []})(operations.health)
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    install_refusals(app)
    app.add_middleware(Shortcut, operations=operations.shortcuts())
    app.add_middleware(Gate, token=token, limits=limits)
    if token:
        specification = app.openapi()
        specification["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        specification["security"] = [{"token": []}]
    return app
