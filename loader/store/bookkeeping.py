"""The loader's own bookkeeping in the graph: the lock, each file's kept records, the switch and the sweep."""

import json
import random
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import neo4j
from neo4j.exceptions import ClientError, GqlError, TransientError

from kbgraph.common.errors import ServerError
from kbgraph.common.progress import Reporter
from kbgraph.common.vocabulary import STARTER
from kbgraph.cypher.catalogue import KnowledgeBase, knowledge_bases
from kbgraph.cypher.graph import Graph, query_text
from kbgraph.cypher.server.deleting import delete_nodes
from kbgraph.loader.manifest import Part, has_table

_BLOB = 1 << 20
_RETRIES = 30
_DOCUMENTS_JOINED_AT_ONCE = 1_000
# A load of up to this many concepts is deleted within seconds.
_LARGE = 100_000

Step = tuple[str, str | None, Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Stored:
    """A knowledge base with what only the loader needs of it.

    `prefixes` are those of its ids and xrefs, and `since` is when it was first loaded. `fingerprints` is the id under
    which its concepts' fingerprints are kept, or empty if it is always written whole.
    """

    entry: KnowledgeBase
    parts: tuple[Part, ...]
    prefixes: frozenset[str]
    since: float
    fingerprints: str = ""

    @property
    def borrows(self) -> bool:
        """Whether it holds a user's table, which may refer to concepts of other knowledge bases."""
        return has_table(self.parts)


@dataclass(frozen=True, slots=True)
class Turn:
    """The sole right to load into a graph. `lock` is a transaction that is never committed."""

    graph: Graph
    lock: neo4j.Transaction

    def confirm(self) -> None:
        """Fails if the lock was lost with its connection, as another loader may then have swept this one's work."""
        try:
            self.lock.run(query_text("load/confirm_lock")).consume()
        except GqlError as error:
            raise ServerError("The connection to Neo4j was lost during the load. Run the load again.") from error


def stored_knowledge_bases(graph: Graph) -> dict[str, Stored]:
    stored, entries = {}, {entry.name: entry for entry in knowledge_bases(graph)}
    for (kb,) in graph.run("load/manifests"):
        entry = entries[kb["name"]]
        entry.check_format()
        parts = tuple(Part(**part) for part in json.loads(kb["files"]))
        stored[entry.name] = Stored(entry, parts, frozenset(kb["prefixes"]), kb["since"], kb.get("fingerprints", ""))
    return stored


def commit(graph: Graph, *steps: Step, announcement: Step | None = None) -> list[neo4j.Record]:
    """Runs queries in one transaction, again if it loses a deadlock, and gives the last one's rows.

    The server commits only when told to, so a killed loader's batch cannot land after the next load's sweep.
    `announcement` is committed by itself just before, while the transaction holds its locks.
    """
    for attempt in range(_RETRIES + 1):
        with graph.session() as session:
            try:
                with session.begin_transaction() as transaction:
                    results = [
                        list(transaction.run(query_text(name, load), dict(given))) for name, load, given in steps
                    ]
                    if announcement:
                        commit(graph, announcement)
                return results[-1]
            except TransientError as error:
                if attempt == _RETRIES or "Deadlock" not in (error.code or ""):
                    raise
        time.sleep(random.uniform(0, 0.02 * attempt))
    raise AssertionError("the last attempt returns or raises")


@contextmanager
def taking_turns(graph: Graph, reporter: Reporter) -> Iterator[Turn]:
    """Waits until no other client is loading, and keeps others waiting.

    The lock is an uncommitted node under a uniqueness constraint, so the server frees it when its holder dies.
    """
    _create_lock_constraint(graph)
    notice = threading.Timer(3, reporter.say, ["Waiting for another load to finish."])
    with graph.session() as session:
        transaction = session.begin_transaction(timeout=0)
        try:
            notice.start()
            transaction.run(query_text("load/lock")).consume()
            notice.cancel()
            # On a cluster, this gives the leader's bookmark, so that the reads below see all that the last loader did.
            commit(graph, ("load/confirm_lock", None, {}))
            yield Turn(graph, transaction)
        finally:
            notice.cancel()
            transaction.close()


def _create_lock_constraint(graph: Graph) -> None:
    for attempt in range(_RETRIES + 1):
        with graph.session() as session:
            try:
                session.run(query_text("load/lock_constraint")).consume()
                return
            except (ClientError, TransientError) as error:
                # Two first loads may race to create it.
                if attempt == _RETRIES or not any(word in (error.code or "") for word in ("Schema", "Deadlock")):
                    raise
        time.sleep(random.uniform(0, 0.2))


def keep_records(graph: Graph, records: str, path: Path) -> None:
    """Stores a file's facts in the graph, where any client finds them when the knowledge base is next built."""
    with path.open("rb") as file:
        for piece, data in enumerate(map(bytearray, iter(partial(file.read, _BLOB), b""))):
            commit(graph, ("load/keep_records", None, {"id": records, "piece": piece, "data": data}))
            # The driver leaves parameters in reference cycles, and a gigabyte of them is too few objects to collect.
            data.clear()


def fetch_records(graph: Graph, records: str, path: Path) -> bool:
    """Writes what was kept under this id to `path`, and returns whether there was anything."""
    with path.open("wb") as file:
        for piece, data in graph.stream("load/fetch_records", id=records):
            file.seek(piece * _BLOB)
            file.write(data)
    return path.stat().st_size > 0


def switch(turn: Turn, arriving: Sequence[Stored], leaving: Sequence[str] = (), revision: Sequence[Step] = ()) -> None:
    """Puts finished loads into use, and takes unloaded knowledge bases out of it, in one transaction.

    `revision` changes the load of the one arriving knowledge base, in that same transaction.
    """
    before = {kb.name: kb for kb in knowledge_bases(turn.graph)}
    after = {name: kb for name, kb in before.items() if name not in leaving}
    after |= {stored.entry.name: stored.entry for stored in arriving}
    properties = [
        asdict(stored.entry)
        | {"files": json.dumps([asdict(part) for part in stored.parts]), "since": stored.since}
        | {"records": [*(part.records for part in stored.parts), stored.fingerprints]}
        | {"prefixes": sorted(stored.prefixes), "fingerprints": stored.fingerprints}
        for stored in arriving
    ]
    steps: list[Step] = [("load/switch", None, {"arriving": properties})] if arriving else []
    steps += [("load/switch_off", None, {"name": name}) for name in leaving]
    if (network := _network_in_use(after)) != _network_in_use(before):
        steps += [("load/clear_network", None, {}), ("load/use_network", None, {"id": network})]
    turn.confirm()
    # Readers can see a part of a transaction while it is being committed, so they are told to wait for a revision.
    announcement: Step | None = ("revise/announce", None, {"id": arriving[0].entry.load}) if revision else None
    commit(turn.graph, *revision, *steps, announcement=announcement)
    if revision:
        turn.graph.run("revise/settle")


def _network_in_use(loaded: Mapping[str, KnowledgeBase]) -> str | None:
    """The load whose Semantic Network counts: NLM's if it is loaded, else the starter's."""
    networks = [kb for kb in loaded.values() if kb.type_relations]
    return min(networks, key=lambda kb: (kb.name == STARTER, kb.name != "umls", kb.name)).load if networks else None


def join_documents(graph: Graph, load: str, kb: str) -> None:
    """Joins saved documents to a load's concepts."""
    # Asking first spares the server from planning the join, which takes longer than a small load's writing.
    if not graph.run("load/any_document"):
        return
    keys = [row["key"] for row in graph.run("load/unjoined_documents", load, kb=kb)]
    for first in range(0, len(keys), _DOCUMENTS_JOINED_AT_ONCE):
        batch = keys[first : first + _DOCUMENTS_JOINED_AT_ONCE]
        commit(graph, ("documents/join_mentions", load, {"keys": batch, "kb": kb}))


def orphaned_documents(graph: Graph, load: str, kb: str) -> int:
    """How many saved documents mention a concept that the load lacks."""
    if not graph.run("load/any_document"):
        return 0
    [row] = graph.run("load/orphaned_documents", load, kb=kb)
    return int(row["documents"])


def sweep(turn: Turn, reporter: Reporter, *, in_background: bool = False) -> None:
    """Deletes every load and every file's records that are not in use: what was replaced, and what was cut short.

    With `in_background`, a large load on the local server is only retired, for the watcher to delete.
    """
    graph, is_watched = turn.graph, turn.graph.password_file is not None
    unused = graph.run("load/unused", is_watched=is_watched)
    turn.confirm()
    for load, name, successor in unused:
        if successor:
            # A document may have been saved between the first joining and the switch.
            join_documents(graph, successor, name)
        commit(graph, *((f"load/drop_{index}_index", load, {}) for index in ("text", "key", "id")))
        if in_background and is_watched and graph.run("load/count_concepts", load)[0]["concepts"] > _LARGE:
            commit(graph, ("load/retire", None, {"id": load, "retired": True}))
            reporter.say(f"The unused data of {name} is being deleted in the background.")
            continue
        with reporter.task(f"Deleting unused data of {name}"):
            delete_nodes(graph, load)
        turn.confirm()
        commit(graph, ("load/delete_semantic_types", None, {}), ("load/forget", None, {"id": load}))
    graph.run("load/delete_records")
