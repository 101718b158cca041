"""The service's operations. Text comes only in bodies, as addresses end up in logs and histories."""

import asyncio
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Path, Query, Response
from fastapi.openapi.models import Example
from pydantic import TypeAdapter

from kbgraph.api import Connection
from kbgraph.collection.exploring import Neighbourhood
from kbgraph.common.errors import ServerError
from kbgraph.lookup import Match
from kbgraph.outputs import json_line
from kbgraph.runtime.batches import Text
from kbgraph.service import schemas
from kbgraph.service.batching import Batcher
from kbgraph.service.corrections import corrections_table
from kbgraph.service.drawing import drawing
from kbgraph.service.shortcut import Operation

_HEALTH_SECONDS = 5
# Swagger UI fills in a parameter from named examples only.
_ASTHMA = {"asthma": Example(summary="Asthma", value="MESH:D001249")}


@dataclass(frozen=True, slots=True)
class Linking:
    """A request's options for linking. Only requests with equal options share a batch."""

    explain: bool
    min_score: float
    types: frozenset[str]


def refusals(reasons: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": schemas.Refusal, "description": reason} for status, reason in reasons.items()}


ANY_REFUSALS = refusals(
    {
        401: "The service has a token, and the request does not.",
        403: "The request comes from another site's page, or names another host.",
        429: "Too many requests are waiting.",
        503: "Neo4j is not answering.",
    }
)
_INVALID = refusals({422: "A value is missing, unknown or out of range."})
BODY_REFUSALS = _INVALID | refusals(
    {
        400: "The body is not JSON.",
        408: "The body came too slowly.",
        413: "The body is too large.",
        415: "The content type is not application/json.",
    }
)


class Operations:
    """Owns the threads that keep the linker and the driver off the event loop."""

    def __init__(self, connection: Connection, kbs: Sequence[str] | None, browser_url: str | None) -> None:
        self._connection, self._kbs, self._browser_url = connection, kbs, browser_url
        self.batcher = Batcher(self._work)
        self._prober = ThreadPoolExecutor(1, "health")

    def router(self) -> APIRouter:
        router = APIRouter(responses=ANY_REFUSALS)
        post = partial(router.post, responses=BODY_REFUSALS)
        post("/link", response_model=schemas.Document | list[schemas.Document])(self.link)
        post("/tag", response_model=schemas.TaggedText | list[schemas.TaggedText])(self.tag)
        post("/lookup")(self.lookup)
        router.get("/concepts/{id:path}", responses=_INVALID | refusals({404: "No concept has that id."}))(self.concept)
        post("/graph")(self.graph)
        table: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}, **BODY_REFUSALS}
        router.post("/corrections", responses=table, response_class=Response)(self.corrections)
        router.get("/knowledge-bases")(self.knowledge_bases)
        return router

    def shortcuts(self) -> dict[str, Operation]:
        """The operations that clients call at a high rate."""
        return {"/link": (TypeAdapter(schemas.LinkBody), self.link), "/tag": (TypeAdapter(schemas.TagBody), self.tag)}

    async def link(self, body: Annotated[schemas.LinkBody, Body()]) -> Response:
        """The entities, concepts and topics of a `text`, or of each of several `texts`."""
        return await self._batched(Linking(body.explain, body.min_score, frozenset(body.types)), body)

    async def tag(self, body: Annotated[schemas.TagBody, Body()]) -> Response:
        """The medical terms of a `text`, or of each of several `texts`."""
        return await self._batched(None, body)

    async def lookup(self, body: schemas.LookupBody) -> list[Match]:
        """The candidates for one term, best first, and why each scored as it did."""
        return await asyncio.to_thread(self._connection.lookup, body.term, kbs=self._kbs, limit=body.limit)

    async def concept(
        self,
        id: Annotated[str, Path(max_length=1_000, description="An id or an xref.", openapi_examples=_ASTHMA)],
        limit: Annotated[int, Query(ge=0, le=1_000, description="The most neighbours for each relation.")] = 25,
    ) -> list[Neighbourhood]:
        """A concept and its neighbours, once for each knowledge base that has the id."""
        if found := await asyncio.to_thread(self._connection.concept, id, kbs=self._kbs, limit=limit):
            return found
        raise HTTPException(404, "No concept has that id. POST /lookup finds a concept by its name.")

    async def graph(self, body: schemas.GraphBody) -> schemas.Drawing:
        """Concepts, the paths of one or two steps between them, and a parent of each that has none."""
        return await asyncio.to_thread(drawing, self._connection.graph, body, self._kbs, self._browser_url)

    async def corrections(self, body: schemas.CorrectionsBody) -> Response:
        """Corrections of wrong links, as a table for `kbgraph load`. Nothing is stored or changed."""
        return Response(corrections_table(body.corrections), media_type="text/csv")

    async def knowledge_bases(self) -> list[schemas.KnowledgeBase]:
        """The knowledge bases that texts are linked to."""
        loaded = await asyncio.to_thread(self._connection.knowledge_bases)
        used = (asdict(kb) for kb in loaded if not self._kbs or kb.name in self._kbs)
        return [schemas.KnowledgeBase.model_validate(kb, extra="ignore") for kb in used]

    async def health(self) -> schemas.Health:
        """Whether Neo4j answers. This needs no token, and does not wait behind other requests."""
        try:
            async with asyncio.timeout(_HEALTH_SECONDS):
                await asyncio.wrap_future(self._prober.submit(self._connection.knowledge_bases))
        except TimeoutError:
            raise ServerError(f"Neo4j gave no answer in {_HEALTH_SECONDS} s.") from None
        return schemas.Health()

    async def _batched(self, task: Linking | None, body: schemas.OneText | schemas.ManyTexts) -> Response:
        results = await self.batcher.submit(task, body.items)
        content = results[0] if isinstance(body, schemas.OneText) else b"[%s]" % b",".join(results)
        return Response(content, media_type="application/json")

    def _work(self, linking: Linking | None, texts: Sequence[Text]) -> Iterator[bytes]:
        """Link the texts, or tag them if `linking` is None."""
        if linking is None:
            return (json_line(tagged.to_dict()) for tagged in self._connection.tag_many(texts, kbs=self._kbs))
        documents = self._connection.link_many(texts, kbs=self._kbs, **asdict(linking))
        return (json_line(document.to_dict()) for document in documents)
