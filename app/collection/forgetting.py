"""Deletes saved documents, and has the local server erase what is left of them in its files."""

from collections import defaultdict
from collections.abc import Sequence

from kbgraph.collection import saving, text_index
from kbgraph.collection.records import EARLIER, SHORT_KEY
from kbgraph.common.characters import encodable
from kbgraph.common.errors import InputError
from kbgraph.common.progress import SILENT, Reporter
from kbgraph.cypher.graph import Graph
from kbgraph.cypher.server.local import LocalServer
from kbgraph.loader.store.bookkeeping import taking_turns
from kbgraph.results import DocumentId


def _local_server(graph: Graph) -> LocalServer | None:
    return LocalServer(graph.password_file.parent) if graph.password_file else None


def owe_erasure(graph: Graph) -> None:
    """Call this before text is deleted or replaced. The server's next start then erases it, come what may."""
    if server := _local_server(graph):
        text_index.drop(graph)
        server.erasure_file.touch()


def erase(graph: Graph, reporter: Reporter = SILENT) -> None:
    """Rid the local server's files of deleted text, by restarting it. A user's own server is left as it is."""
    from kbgraph.cypher.server.launch import restart_to_erase

    if server := _local_server(graph):
        with taking_turns(graph, reporter):  # A restart would break off a load.
            owe_erasure(graph)
        restart_to_erase(server, reporter)


def _keys_of(graph: Graph, ids: Sequence[DocumentId], collection: str | None) -> list[str]:
    saving.check_collection(graph, collection)
    names = [encodable(str(id_)) for id_ in ids]
    rows = graph.run("documents/saved_keys", names=names, collection=collection, earlier=EARLIER, short=SHORT_KEY)
    holders = defaultdict(set)
    for row in rows:
        holders[row["name"]].add(row["collection"])
    for name in names:
        if not holders[name]:
            raise InputError(f"No saved document has the id or key {name!r}. `kbgraph saved` lists them.")
        if len(holders[name]) > 1:
            listed = ", ".join(sorted(holders[name]))
            raise InputError(f"The id {name!r} is in several collections ({listed}). Name one with --collection.")
    return list({row["key"] for row in rows})


def delete_documents(graph: Graph, ids: Sequence[DocumentId] | None, collection: str | None = None) -> int:
    """Delete the documents that have these ids or keys, or with None all of them, and count them.

    If an id is unknown, none is deleted.
    """
    keys = saving.saved_keys(graph, collection) if ids is None else _keys_of(graph, ids, collection)
    if keys:
        owe_erasure(graph)
    for batch in saving.in_batches(keys):
        graph.run("documents/forget_documents", keys=batch)
    graph.run("documents/forget_collections")
    return len(keys)
