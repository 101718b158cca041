"""`find`: the saved texts that mention some concepts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from neo4j import Record

from kbgraph.collection.scope import Scope, check_limit
from kbgraph.cypher.graph import Graph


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
        return asdict(self)


class FoundTexts(list[FoundText]):
    """`total` counts those beyond the limit too."""

    total = 0


def _mention(stored: Mapping[str, Any]) -> FoundMention:
    values = {field.name: stored[field.name] for field in fields(FoundMention)}
    if values["score"] < 0:
        values["score"] = None
    return FoundMention(**values)


def _found(row: Record) -> FoundText:
    mentions = sorted(map(_mention, row["mentions"]), key=lambda mention: (mention.start, mention.end, mention.kb))
    place = row["collection"], row["key"]
    return FoundText(row["id"], row["text"], *place, dict(row["columns"]), tuple(row["asks"]), tuple(mentions))


def find(graph: Graph, terms: Sequence[Sequence[str]], scope: Scope, limit: int | None) -> FoundTexts:
    """Each term is given as the ids of its concepts."""
    check_limit(limit)
    rows = scope.run(graph, "documents/find", terms=terms, limit=limit)
    found = FoundTexts(map(_found, rows))
    found.total = rows[0]["total"] if rows else 0
    return found


def find_cypher(graph: Graph, terms: Sequence[Sequence[str]], scope: Scope, limit: int | None) -> str:
    return scope.cypher(graph, "documents/find", terms=terms, limit=limit)
