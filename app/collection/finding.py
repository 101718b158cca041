"""`find`: the saved texts that mention some concepts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from neo4j import Record

from kbgraph.collection.scope import Scope, checked_limit
from kbgraph.cypher.graph import Graph
from kbgraph.results.entities import fields_of


@dataclass(frozen=True, slots=True)
class FoundMention:
    """`score` is None for a mention that was saved in format 1 and is no longer linked in the same way."""

    start: int
    end: int
    text: str
    concept_id: str
    concept_name: str
    kb: str
    score: float | None
    topic: bool
    negated: bool
    hypothetical: bool
    experiencer: str


@dataclass(frozen=True, slots=True)
class FoundText:
    """`mentions` are those that matched, in text order."""

    id: str | None
    text: str
    collection: str
    key: str
    columns: Mapping[str, str]
    asks: tuple[str, ...]
    mentions: tuple[FoundMention, ...]

    def to_dict(self) -> dict[str, Any]:
        """The object that `find --format jsonl` prints."""
        return fields_of(self) | {"mentions": list(map(fields_of, self.mentions))}


class FoundTexts(list[FoundText]):
    """`total` counts those beyond the limit too."""

    total = 0


def _mention(stored: Mapping[str, Any]) -> FoundMention:
    values = {name: stored[name] for name in FoundMention.__slots__}
    return FoundMention(**values | {"score": None} if values["score"] < 0 else values)


def _found(row: Record) -> FoundText:
    mentions = sorted(map(_mention, row["mentions"]), key=lambda mention: (mention.start, mention.end, mention.kb))
    place = row["collection"], row["key"]
    return FoundText(row["id"], row["text"], *place, dict(row["columns"]), tuple(row["asks"]), tuple(mentions))


def _parameters(terms: Sequence[Sequence[str]], limit: int | None) -> dict[str, Any]:
    return {"terms": list(dict.fromkeys(map(tuple, terms))), "limit": checked_limit(limit)}


def find(graph: Graph, terms: Sequence[Sequence[str]], scope: Scope, limit: int | None) -> FoundTexts:
    """Each term is given as the ids of its concepts."""
    rows = scope.run(graph, "documents/find", **_parameters(terms, limit))
    found = FoundTexts(map(_found, rows))
    found.total = rows[0]["total"] if rows else 0
    return found


def find_cypher(graph: Graph, terms: Sequence[Sequence[str]], scope: Scope, limit: int | None) -> str:
    return scope.cypher(graph, "documents/find", **_parameters(terms, limit))
