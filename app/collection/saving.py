"""Stores, lists and deletes documents and their mentions in the graph. Nothing is stored unless the user asks."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from kbgraph.common.errors import InputError
from kbgraph.cypher.catalogue import KnowledgeBase, on_one_state
from kbgraph.cypher.graph import Graph
from kbgraph.results import Document, DocumentId

SHORT_KEY = 12
"""This many characters of a key pick out its document."""

_CAPTION = 60


@dataclass(frozen=True, slots=True)
class SavedDocument:
    """`key` tells apart documents that share an id or have none."""

    key: str
    id: str | None
    text: str


def _storable(text: str) -> str:
    """Half an emoji cannot be sent to Neo4j. One character stands in for it, which keeps the offsets."""
    return text.encode(errors="replace").decode()


def _properties(document: Document) -> dict[str, Any]:
    mentions = [(entity, concept) for entity in document.entities for concept in entity.concepts]
    return {
        # The text is part of the key, so that two texts with one id do not overwrite each other.
        "key": hashlib.sha256(json.dumps([document.id, document.text]).encode()).hexdigest(),
        "id": None if document.id is None else _storable(str(document.id)),
        "text": _storable(document.text),
        # Neo4j Browser captions a node with its name.
        "name": _storable(" ".join(document.text.lstrip()[:_CAPTION].split())),
        "mention_kbs": [concept.kb for _, concept in mentions],
        "mention_concepts": [concept.id for _, concept in mentions],
        "mention_starts": [entity.start for entity, _ in mentions],
        "mention_ends": [entity.end for entity, _ in mentions],
        "mention_topics": [entity.topic for entity, _ in mentions],
    }


def save_documents(graph: Graph, documents: Sequence[Document]) -> None:
    """Saving a document again replaces its mentions."""
    rows = list({row["key"]: row for row in map(_properties, documents)}.values())
    graph.run("documents/document_constraint")

    def save(catalogue: list[KnowledgeBase]) -> None:
        graph.run("documents/save_documents", documents=rows)
        for knowledge_base in catalogue:
            graph.run(
                "documents/save_mentions",
                knowledge_base.load,
                keys=[row["key"] for row in rows],
                kb=knowledge_base.name,
            )

    # A load that finishes meanwhile has not seen these documents, so they are saved again, and joined to it.
    on_one_state(graph, save)


def any_saved(graph: Graph) -> bool:
    [row] = graph.run("documents/any_saved")
    return bool(row["any_saved"])


def saved_documents(graph: Graph) -> Iterator[SavedDocument]:
    return (SavedDocument(**row) for row in graph.stream("documents/saved_documents"))


def forget_documents(graph: Graph, ids: Sequence[DocumentId]) -> int:
    """Delete the documents that have these ids or keys, and count them. If one is unknown, none is deleted."""
    names = [_storable(str(id_)) for id_ in ids]
    rows = graph.run("documents/saved_keys", names=names, short=SHORT_KEY)
    if unknown := set(names) - {row["name"] for row in rows}:
        raise InputError(f"No saved document has the id or key {min(unknown)!r}. `kbgraph saved` lists them.")
    return _forget(graph, [row["key"] for row in rows])


def forget_all_documents(graph: Graph) -> int:
    return _forget(graph, None)


def _forget(graph: Graph, keys: list[str] | None) -> int:
    [row] = graph.run("documents/forget_documents", keys=keys)
    return int(row["deleted"])
