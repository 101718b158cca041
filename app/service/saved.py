"""`find`, `count` and `similar` over HTTP. They give out saved text, so they answer only if the service was told to."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Response
from pydantic import Field

from kbgraph.api import Connection
from kbgraph.collection.counting import ConceptCount
from kbgraph.collection.finding import FoundText
from kbgraph.collection.similarity import SimilarTexts
from kbgraph.outputs import json_line
from kbgraph.service.routes import ANY_REFUSALS, BODY_REFUSALS, refusals
from kbgraph.service.schemas import Body, EntityType, OneText, QuestionType

T = TypeVar("T")

_MOST_ROWS = 10_000
_QUESTIONS_AT_ONCE = 2
"""A question reads much of the graph. More at once would only slow the linking of other requests."""

Name = Annotated[str, Field(min_length=1, max_length=1_000)]


class ScopeBody(Body):
    collection: Name | None = None
    where: dict[Name, str | list[str]] = Field({}, max_length=20, description="A column's value, or any of several.")
    asks: QuestionType | None = None
    topic: bool = Field(False, description="Only mentions that are their text's topic.")
    experiencer: Literal["self", "other"] | None = None
    negated: bool = Field(False, description="Count denials too.")


class FindBody(ScopeBody):
    terms: list[Name] = Field(min_length=1, max_length=20, description="Terms or ids.", examples=[["asthma"]])
    limit: int = Field(100, ge=1, le=_MOST_ROWS)


class CountBody(ScopeBody):
    types: list[EntityType] = Field([], fail_fast=True)
    under: Name | None = Field(None, description="Only this term or id, and what is narrower.")
    with_: Name | None = Field(None, alias="with", description="Count co-mentions with this term or id.")
    by: Name | None = Field(None, description="Split by this saved column, or by month if it holds dates.")
    limit: int = Field(100, ge=1, le=_MOST_ROWS, description="The most concepts.")


class SimilarBody(ScopeBody, OneText):
    limit: int = Field(5, ge=1, le=100)


class Found(Body):
    total: int = Field(description="How many texts match, with those beyond the limit.")
    texts: list[FoundText]


class Counted(Body):
    total: int = Field(description="How many texts were asked about.")
    concepts: list[ConceptCount]


def _json(value: object) -> Response:
    return Response(json_line(value), media_type="application/json")


class SavedOperations:
    """Owns the threads that the questions run in."""

    def __init__(self, connection: Connection, kbs: Sequence[str] | None, allowed: bool) -> None:
        self._connection, self._kbs, self._allowed = connection, kbs, allowed
        self._threads = ThreadPoolExecutor(_QUESTIONS_AT_ONCE, "saved")

    def router(self) -> APIRouter:
        responses = ANY_REFUSALS | BODY_REFUSALS | refusals({404: "The service was started without --saved."})
        router = APIRouter(responses=responses, dependencies=[Depends(self._check)], include_in_schema=self._allowed)
        router.post("/find", response_model=Found)(self.find)
        router.post("/count", response_model=Counted)(self.count)
        router.post("/similar", response_model=SimilarTexts)(self.similar)
        return router

    async def find(self, body: FindBody) -> Response:
        """The saved texts that mention all of the terms, or anything narrower."""
        found = await self._ask(self._connection.find, *body.terms, **body.model_dump(exclude={"terms"}))
        return _json({"total": found.total, "texts": [text.to_dict() for text in found]})

    async def count(self, body: CountBody) -> Response:
        """How many saved texts mention each concept, or anything narrower."""
        counts = await self._ask(self._connection.count, **body.model_dump())
        return _json({"total": counts.total, "concepts": [row.to_dict() for row in counts]})

    async def similar(self, body: SimilarBody) -> Response:
        """The saved texts that ask the same as this one, best first. This one is not stored."""
        return _json((await self._ask(self._connection.similar, **body.model_dump())).to_dict())

    async def _check(self) -> None:
        if not self._allowed:
            raise HTTPException(404, "This service does not give out saved texts. Start it with --saved.")

    async def _ask(self, question: Callable[..., T], *terms: str, **options: Any) -> T:
        return await asyncio.wrap_future(self._threads.submit(partial(question, *terms, kbs=self._kbs, **options)))
