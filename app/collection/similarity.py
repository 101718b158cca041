"""`similar`: Neo4j's indices propose saved texts, which are ranked by meaning, wording, topic and what they ask."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from kbgraph.collection.encoder import Encoder, Vector
from kbgraph.collection.records import SavedDocument, from_properties
from kbgraph.collection.scope import Scope
from kbgraph.common.characters import encodable
from kbgraph.common.errors import ServerError
from kbgraph.cypher.graph import Graph
from kbgraph.results import Document, DocumentId

# How many candidates each index gives, beyond the limit. The first comparison with one costs about 5 ms.
_BY_WORDS, _BY_CONCEPTS = 40, 15
_MOST_WORDS = 200
"""Lucene refuses a query of over 1,024 words, and a question is told by far fewer."""
_WORD = re.compile(r"[^\W_]{1,40}(?:'[a-z]{1,2})?")

WEIGHTS = {"meaning": 0.86, "wording": 0.08, "concepts": 0.03, "asks": 0.03}
"""They add up to 1, and were chosen on the tuning half of the question pairs: see benchmarks/similar.py."""


@dataclass(frozen=True, slots=True)
class Reasons:
    """`meaning` is the cosine of the two texts' vectors. `wording` is the full-text score, as a share of the best.

    `topics`, `concepts` and `asks` are what the two have in common. `concepts` holds those that are not `topics`.
    """

    meaning: float
    wording: float
    topics: tuple[str, ...]
    concepts: tuple[str, ...]
    asks: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class SimilarText:
    """`score` is at most 1. It orders the texts, and is no probability."""

    id: str | None
    text: str
    score: float
    why: Reasons
    collection: str
    key: str
    columns: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class SimilarTexts:
    """A text, and the saved ones that are most like it, best first."""

    id: DocumentId
    text: str
    asks: tuple[str, ...]
    similar: tuple[SimilarText, ...]

    def to_dict(self) -> dict[str, Any]:
        """The object that `similar --format jsonl` prints."""
        return asdict(self)


def lucene_words(text: str) -> str:
    """Words in lower case and nothing else, so that no text can be taken for Lucene's syntax."""
    return " ".join(list(dict.fromkeys(_WORD.findall(encodable(text).lower().replace("’", "'"))))[:_MOST_WORDS])


class _Question:
    """What a question is about: its concepts' names by id, without those that it denies."""

    def __init__(self, document: Document, negated: bool) -> None:
        entities = [entity for entity in document.entities if negated or not entity.negated]
        self.document, self._negated = document, negated
        self.names = {concept.id: concept.name for entity in entities for concept in entity.concepts}
        self.topics = {concept.id for entity in entities if entity.topic for concept in entity.concepts}

    def compare(self, saved: SavedDocument, meaning: float, wording: float) -> SimilarText:
        mentions = [one for one in saved.mentions if one.concept_id and (self._negated or not one.negated)]
        ids, topics = {one.concept_id for one in mentions}, {one.concept_id for one in mentions if one.topic}
        shared, shared_topics = [id_ for id_ in self.names if id_ in ids], self.topics & topics
        asks = tuple(type_ for type_ in self.document.asks if type_ in saved.asks)
        parts = {
            "meaning": max(meaning, 0),
            "wording": wording,
            # Dice's coefficient, in which a topic counts twice.
            "concepts": _dice(
                len(shared) + len(shared_topics), len(self.names), len(self.topics), len(ids), len(topics)
            ),
            "asks": _dice(len(asks), len(self.document.asks), len(saved.asks)),
        }
        topic_names = self._names([id_ for id_ in shared if id_ in shared_topics])
        others = tuple(name for name in self._names(shared) if name not in topic_names)
        why = Reasons(round(meaning, 3), round(wording, 3), topic_names, others, asks)
        score = round(sum(WEIGHTS[name] * value for name, value in parts.items()), 4)
        return SimilarText(saved.id, saved.text, min(score, 1.0), why, saved.collection, saved.key, saved.columns)

    def _names(self, ids: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.names[id_] for id_ in ids))


def _dice(shared: int, *sizes: int) -> float:
    return 2 * shared / max(sum(sizes), 1)


def _candidates(graph: Graph, question: _Question, scope: Scope, limit: int) -> list[tuple[dict[str, Any], float]]:
    """Each candidate's node, and its full-text score."""
    words, topics = lucene_words(question.document.text), sorted(question.topics)
    rows = scope.run(
        graph,
        "documents/similar_candidates",
        words=[words] if words else [],
        concepts=list(question.names),
        topics=topics,
        first_type=next(iter(question.document.asks), None),
        by_words=_BY_WORDS + limit,
        by_concepts=_BY_CONCEPTS,
    )
    if words and len(rows) < _BY_WORDS:  # A text can mean the same in wholly other words.
        rows = scope.run(graph, "documents/any_candidates", topics=topics, most=_BY_WORDS) + rows
    return list({node["key"]: (node, wording) for node, wording in rows}.values())


def _vectors(graph: Graph, encoder: Encoder, nodes: Sequence[dict[str, Any]]) -> list[Vector]:
    """A saved text is encoded when it is first a candidate, and its node then keeps the vector."""
    if new := [node for node in nodes if "vector" not in node]:
        for node in new:
            node["vector"] = encoder.encode(node["text"]).astype("<f2").tobytes()
        with suppress(ServerError):  # A user who may only read gets the same answer, more slowly.
            kept = [{name: node[name] for name in ("key", "digest", "vector")} for node in new]
            graph.run("documents/save_vectors", vectors=sorted(kept, key=lambda node: node["key"]))
    return [np.frombuffer(node["vector"], "<f2") for node in nodes]


def similar(graph: Graph, encoder: Encoder, document: Document, scope: Scope, limit: int) -> SimilarTexts:
    """A saved text is not given as similar to itself: the one with the same id and text is left out."""
    question, itself = _Question(document, scope.negated), (str(document.id), document.text)
    found = [
        pair for pair in _candidates(graph, question, scope, limit) if (pair[0].get("id"), pair[0]["text"]) != itself
    ]
    own = encoder.encode(document.text).astype(np.float64)
    best_wording = max((wording for _, wording in found), default=0) or 1
    ranked = [
        question.compare(from_properties(node), min(float(own @ vector), 1.0), wording / best_wording)
        for (node, wording), vector in zip(found, _vectors(graph, encoder, [node for node, _ in found]), strict=True)
    ]
    ranked.sort(key=lambda text: (-text.score, text.key))
    return SimilarTexts(document.id, document.text, document.asks, tuple(ranked[:limit]))
