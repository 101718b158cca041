"""The one writer: assembled tables become the nodes, relationships and indices of a load that is not yet in use.

A batch travels as one list for each column, which the driver packs and the server unpacks far faster than rows.
"""

import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kbgraph.common.progress import Reporter
from kbgraph.cypher.graph import Graph
from kbgraph.loader.assembly.assemble import count, insert_rows
from kbgraph.loader.records import TypeRelation
from kbgraph.loader.scratch import Tables
from kbgraph.loader.semantic_types import SEMANTIC_TYPES
from kbgraph.loader.store.bookkeeping import Turn, commit, join_documents

# Small enough for a transaction to die in the server's young heap.
_BATCH = 2_000
_WRITERS = 2
# DuckDB is asked for this many concepts at once, as each query has a fixed cost.
_PAGE = 25 * _BATCH

Columns = dict[str, list[Any]]
Advance = Callable[[int], None]

# But for `label`, the columns are named as a concept's properties are.
_CONCEPTS = """
    SELECT id, name, nullif(type, '') AS type, if(type <> '', upper(type[1]) || type[2:], NULL) AS label,
           semantic_types, xrefs, main_xrefs, definition, url, ingredients, broader
    FROM (FROM concepts WHERE {chosen})
    LEFT JOIN (FROM (SELECT key AS n, type FROM types) WHERE {chosen}) USING (n)
    LEFT JOIN (SELECT n, list_sort(list(tui)) AS semantic_types FROM tuis WHERE {chosen} GROUP BY n) USING (n)
    LEFT JOIN (SELECT n, list_sort(list(xref)) AS xrefs FROM xrefs WHERE {chosen} GROUP BY n) USING (n)
    LEFT JOIN (SELECT n, list_sort(list(xref)) AS main_xrefs FROM main_xrefs WHERE {chosen} GROUP BY n) USING (n)
    LEFT JOIN (FROM definitions WHERE {chosen}) USING (n)
    LEFT JOIN (FROM details WHERE {chosen}) USING (n)
    ORDER BY n
"""
# The order is that of the concepts, so that the server works through its store page by page. A window and a sort each
# spill well alone, and together run out of memory.
_PLACE_NAMES = "CREATE TABLE placed AS SELECT *, min(n) OVER (PARTITION BY key) AS first FROM names"
_NAMES = "SELECT * EXCLUDE (first) FROM placed ORDER BY first, key"
_TYPES = "SELECT n AS subject, 'HAS_TYPE' AS predicate, node AS other FROM tuis JOIN type_nodes USING (tui) ORDER BY n"
_RELATIONS = "SELECT subject, predicate, object, source FROM relations ORDER BY subject"
_SAME_AS_TO = "SELECT n AS subject, 'SAME_AS' AS predicate, twin AS other FROM twins WHERE is_subject ORDER BY n"
_SAME_AS_FROM = "SELECT twin AS other, 'SAME_AS' AS predicate, n AS object FROM twins WHERE NOT is_subject ORDER BY n"


class Counts(NamedTuple):
    concepts: int
    names: int
    relations: int


def count_records(tables: Tables) -> Counts:
    return Counts(
        count(tables, "concepts"), count(tables, "(SELECT DISTINCT key FROM names)"), count(tables, "relations")
    )


def concept_rows(tables: Tables, chosen: str) -> pa.Table:
    """The concepts whose number `n` meets this SQL condition."""
    return tables.sql(_CONCEPTS.format(chosen=chosen)).to_arrow_table()


def begin_load(graph: Graph, kb: str, types: Mapping[str, str], network: Sequence[TypeRelation]) -> str:
    """Registers a new load, with its Semantic Network of these `types`, and returns its id."""
    load, places = secrets.token_hex(6), {tui: place for place, tui in enumerate(types)}
    rows = [(places[row.subject], row.predicate, places[row.object]) for row in network]
    given = {"id": load, "kb": kb, "types": list(types), "type_names": list(types.values()), "network": rows}
    commit(graph, ("load/begin", None, given))
    return load


def write_load(turn: Turn, tables: Tables, load: str, kb: str, counts: Counts, reporter: Reporter) -> None:
    """Writes a load with its indices, and joins the saved documents to it.

    A concept is found again by its node's id, which needs no index. Element ids would do as well, but a large load's
    do not fit in memory, and joining them on disk is slow.
    """
    total = sum(counts) + count(tables, "tuis") + count(tables, "twins")
    with reporter.task(f"Writing {kb}", total, "records") as advance:
        nodes = _write_concepts(turn, tables, load, kb, counts.concepts, advance)
        tables.execute(_PLACE_NAMES)
        # Only the names of a user's tables have the columns `near` and `blocks`.
        _drain(_write(turn, "load/write_names", load, _name_batches(tables, nodes), advance, near=[], blocks=[]))
        tables.execute("DROP TABLE placed")
        # The server fills these while the relations are written, in one scan if they are made together.
        commit(turn.graph, *((f"load/create_{index}_index", load, {}) for index in ("id", "key", "text")))
        _find_type_nodes(turn, tables)
        queries = _TYPES, _RELATIONS, _SAME_AS_TO, _SAME_AS_FROM
        rows = (batch for query in queries for batch in tables.sql(query).to_arrow_reader(_BATCH))
        _drain(_write(turn, "load/write_relationships", None, (_ends(batch, nodes) for batch in rows), advance))
    with reporter.task(f"Indexing {kb}"):
        turn.graph.run("load/await_indices", load)
        join_documents(turn.graph, load, kb)


def _ends(batch: pa.RecordBatch, nodes: pa.Array) -> Columns:
    """`subject` and `object` are concepts' numbers. Where one is missing, `other` is a node outside the load."""
    names = batch.schema.names
    ends = {end: nodes.take(batch[end]) if end in names else batch["other"] for end in ("subject", "object")}
    sources = batch["source"] if "source" in names and batch["source"].null_count < len(batch) else pa.array([])
    return {name: one.to_pylist() for name, one in {**ends, "predicate": batch["predicate"], "source": sources}.items()}


def _write_concepts(turn: Turn, tables: Tables, load: str, kb: str, total: int, advance: Advance) -> pa.Array:
    """Returns the id of each concept's node."""
    tables.execute("CREATE OR REPLACE TABLE types AS FROM types ORDER BY key")
    pages = (concept_rows(tables, f"n BETWEEN {start} AND {start + _PAGE - 1}") for start in range(0, total, _PAGE))
    batches = (batch.to_pydict() for page in pages for batch in page.to_batches(_BATCH))
    results = _write(turn, "load/write_concepts", load, batches, advance, kb=kb)
    return pa.array(np.fromiter(chain.from_iterable(result[0]["nodes"] for result in results), np.int64))


def _name_batches(tables: Tables, nodes: pa.Array) -> Iterator[Columns]:
    """Yields batches that list each key once, with the bounds of its rows in the other columns. No key is split."""

    def columns(rows: pa.RecordBatch) -> Columns:
        runs = pc.run_end_encode(rows["key"])
        keys = {"key": runs.values.to_pylist(), "bounds": [0, *runs.run_ends.to_pylist()]}
        return keys | {"node": nodes.take(rows["n"]).to_pylist()} | rows.drop_columns(["key", "n"]).to_pydict()

    held: list[pa.RecordBatch] = []
    for batch in tables.sql(_NAMES).to_arrow_reader(_BATCH):
        # The last key may go on in the next batch.
        last = batch["key"].index(batch["key"][-1]).as_py()
        if last:
            yield columns(pa.concat_batches([*held, batch[:last]]))
            held = []
        held.append(batch[last:])
    if held:
        yield columns(pa.concat_batches(held))


def _find_type_nodes(turn: Turn, tables: Tables) -> None:
    used = [[tui, SEMANTIC_TYPES.get(tui, tui)] for (tui,) in tables.sql("SELECT DISTINCT tui FROM tuis").fetchall()]
    tables.execute("CREATE TABLE type_nodes (tui TEXT, node BIGINT)")
    insert_rows(tables, "type_nodes", turn.graph.run("load/semantic_types", types=used) if used else ())


def _drain(results: Iterable[object]) -> None:
    deque(results, maxlen=0)


def _write(
    turn: Turn, query: str, load: str | None, batches: Iterable[Columns], advance: Advance, **given: Any
) -> Iterator[list[Any]]:
    """Each batch's result, in order. The next batch is made ready while the server writes the ones before it."""
    sent: deque[tuple[Columns, Future[list[Any]]]] = deque()

    def oldest() -> list[Any]:
        batch, future = sent.popleft()
        result = future.result()
        advance(len(next(iter(batch.values()))))
        # The driver's reference cycles would keep the columns until the next full collection.
        for column in batch.values():
            column.clear()
        return result

    with ThreadPoolExecutor(_WRITERS) as pool:
        for batch in batches:
            turn.confirm()
            sent.append((batch, pool.submit(commit, turn.graph, (query, load, given | batch))))
            if len(sent) > _WRITERS:
                yield oldest()
        while sent:
            yield oldest()
