"""Writes and reads saved documents. Nothing is stored unless the user asks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from kbgraph.collection.records import EARLIER, SHORT_KEY, SavedDocument, from_properties, to_properties
from kbgraph.common.errors import InputError
from kbgraph.cypher.catalogue import KnowledgeBase, on_one_state
from kbgraph.cypher.graph import Graph
from kbgraph.loader.store.bookkeeping import Step, commit

DOCUMENTS_AT_ONCE = 1_000
"""In one transaction. Larger ones are no faster, and hold more of the server's memory."""


@dataclass(frozen=True, slots=True)
class Collection:
    """A named set of saved texts. `tables` are the paths of the tables that were saved into it."""

    name: str
    texts: int
    tables: tuple[str, ...]


def create_constraints(graph: Graph) -> None:
    graph.run("documents/document_constraint")
    graph.run("documents/collection_constraint")


def write_documents(
    graph: Graph,
    documents: Sequence[SavedDocument],
    tables: Mapping[str, Sequence[str]] | None = None,
    superseded: Sequence[str] = (),
) -> None:
    """Store documents with their mentions in one transaction, so that each is saved whole or not at all.

    `tables` gives each collection's tables, and `superseded` the keys of documents that these take the place of.
    """
    rows = list({document.key: to_properties(document) for document in documents}.values())
    names = sorted({document.collection for document in documents})
    collections = [{"name": name, "tables": list((tables or {}).get(name, ()))} for name in names]
    steps: list[Step] = [("documents/lock_collections", None, {"collections": collections})]
    if superseded:
        steps.append(("documents/forget_documents", None, {"keys": list(superseded)}))
    steps.append(("documents/save_documents", None, {"documents": rows}))

    def write(catalogue: list[KnowledgeBase]) -> None:
        keys = {kb: [row["key"] for row in rows if kb.name in row["mention_kbs"]] for kb in catalogue}
        joins = [("documents/join_mentions", kb.load, {"keys": keys[kb], "kb": kb.name}) for kb in keys if keys[kb]]
        commit(graph, *steps, *joins)

    # A load that finishes meanwhile has not seen these documents, so they are joined to it here.
    if rows:
        on_one_state(graph, write)


def saved_count(graph: Graph) -> int:
    [row] = graph.run("documents/saved_count")
    return int(row["texts"])


def collections(graph: Graph) -> list[Collection]:
    rows = graph.run("documents/collections", earlier=EARLIER)
    return [Collection(row["name"], row["texts"], tuple(row["tables"])) for row in rows]


def check_collection(graph: Graph, name: str | None) -> None:
    """A mistyped name must not pass for an empty collection."""
    if name is None or name in {row["name"] for row in graph.run("documents/collection_names")}:
        return
    if name not in (names := [collection.name for collection in collections(graph)]):
        raise InputError(f"No collection is named {name!r} (saved: {', '.join(names) or 'none'}).")


def saved_documents(graph: Graph, collection: str | None = None) -> Iterator[SavedDocument]:
    check_collection(graph, collection)
    rows = graph.stream("documents/saved_documents", collection=collection, earlier=EARLIER)
    return (from_properties(row["document"]) for row in rows)


def saved_keys(graph: Graph, collection: str | None = None) -> list[str]:
    check_collection(graph, collection)
    rows = graph.run("documents/saved_keys", names=None, collection=collection, earlier=EARLIER, short=SHORT_KEY)
    return [row["key"] for row in rows]


def in_batches(keys: Sequence[str]) -> Iterator[Sequence[str]]:
    return (keys[first : first + DOCUMENTS_AT_ONCE] for first in range(0, len(keys), DOCUMENTS_AT_ONCE))


def documents_by_key(graph: Graph, keys: Sequence[str]) -> list[SavedDocument]:
    rows = graph.run("documents/saved_by_key", keys=list(keys), earlier=EARLIER)
    return [from_properties(row["document"]) for row in rows]
