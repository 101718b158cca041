"""The one writer: assembled tables become the nodes, relationships and indices of a load that is not yet in use.

A batch travels as one list for each column, which the driver packs and the server unpacks far faster than rows.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from kbgraph.common.progress import Reporter
from kbgraph.loader.assembly.assemble import count
from kbgraph.loader.scratch import Tables
from kbgraph.loader.semantic_types import SEMANTIC_TYPES
from kbgraph.loader.store.bookkeeping import Turn, commit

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
# One join or sort to a statement, as each spills well alone and several together run out of memory. The order is that
# of the concepts, so that the server works through its store page by page.
_PLACE_NAMES = """
    CREATE TABLE placed AS SELECT *, min(n) OVER (PARTITION BY key) AS first FROM names;
    CREATE OR REPLACE TABLE names AS SELECT * EXCLUDE (n) FROM placed JOIN nodes USING (n);
    DROP TABLE placed;
"""
_NAMES = "SELECT * EXCLUDE (first) FROM names ORDER BY first, key"
_PLACE_TYPES = """
    CREATE OR REPLACE TABLE typed AS
    SELECT n, nodes.node, type_nodes.node AS target FROM tuis JOIN type_nodes USING (tui) JOIN nodes USING (n)
"""
_TYPES = "SELECT node AS subject, 'HAS_TYPE' AS predicate, target AS object FROM typed ORDER BY n"
_PLACE_RELATIONS = """
    CREATE OR REPLACE TABLE relations AS
        SELECT subject AS n, predicate, node AS object, source FROM relations JOIN nodes ON nodes.n = relations.object;
    CREATE OR REPLACE TABLE relations AS
        SELECT n, node AS subject, predicate, object, source FROM relations JOIN nodes USING (n);
"""
_RELATIONS = "SELECT subject, predicate, object, source FROM relations ORDER BY n"
_SAME_AS = """
    SELECT if(is_subject, node, twin) AS subject, 'SAME_AS' AS predicate, if(is_subject, twin, node) AS object
    FROM twins JOIN nodes USING (n) ORDER BY n
"""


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


def write_load(turn: Turn, tables: Tables, load: str, kb: str, counts: Counts, reporter: Reporter) -> None:
    """Writes a load, and starts its indices.

    Nodes are found again by their element ids, in the table `nodes`, since that needs no index.
    """
    with reporter.task(f"Writing {kb}", sum(counts) + count(tables, "tuis"), "records") as advance:
        _write_concepts(turn, tables, load, kb, counts.concepts, advance)
        tables.execute(_PLACE_NAMES)
        # Only the names of a user's tables have the columns `near` and `blocks`.
        _drain(_write(turn, "load/write_names", load, _name_batches(tables), advance, near=[], blocks=[]))
        # The server fills these while the relations are written, in one scan if they are made together.
        commit(turn.graph, *((f"load/create_{index}_index", load, {}) for index in ("id", "key", "text")))
        _write_types(turn, tables, advance)
        tables.execute(_PLACE_RELATIONS)
        _write_relationships(turn, tables, _RELATIONS, advance)
        _write_relationships(turn, tables, _SAME_AS, lambda amount: None)


def _write_relationships(turn: Turn, tables: Tables, query: str, advance: Advance) -> None:
    """Writes a query's rows of `subject`, `predicate` and `object`: two element ids and a relationship type.

    The query may also give each one's `source`.
    """
    batches = (_without_empty_sources(batch) for batch in tables.sql(query).to_arrow_reader(_BATCH))
    _drain(_write(turn, "load/write_relationships", None, batches, advance))


def _without_empty_sources(batch: pa.RecordBatch) -> Columns:
    columns: Columns = batch.to_pydict()
    return columns if any(columns.get("source", ())) else columns | {"source": []}


def _write_concepts(turn: Turn, tables: Tables, load: str, kb: str, total: int, advance: Advance) -> None:
    tables.execute(
        "CREATE OR REPLACE TABLE types AS FROM types ORDER BY key; CREATE TABLE nodes (n INTEGER, node TEXT)"
    )
    starts = range(0, total, _PAGE)
    pages = (concept_rows(tables, f"n BETWEEN {start} AND {start + _PAGE - 1}") for start in starts)
    batches = (batch.to_pydict() for page in pages for batch in page.to_batches(_BATCH))
    results = _write(turn, "load/write_concepts", load, batches, advance, kb=kb)
    written, done = chain.from_iterable(result[0]["nodes"] for result in results), 0
    while nodes := list(islice(written, _PAGE)):
        tables.from_arrow(pa.table({"n": range(done, done + len(nodes)), "node": nodes})).insert_into("nodes")
        done += len(nodes)


def _name_batches(tables: Tables) -> Iterator[Columns]:
    """Yields batches that list each key once, with the bounds of its rows in the other columns. No key is split."""

    def columns(rows: pa.RecordBatch) -> Columns:
        runs = pc.run_end_encode(rows["key"])
        keys = {"key": runs.values.to_pylist(), "bounds": [0, *runs.run_ends.to_pylist()]}
        return keys | rows.drop_columns("key").to_pydict()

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


def _write_types(turn: Turn, tables: Tables, advance: Advance) -> None:
    used = [[tui, SEMANTIC_TYPES.get(tui, tui)] for (tui,) in tables.sql("SELECT DISTINCT tui FROM tuis").fetchall()]
    if used:
        tuis, nodes = zip(*turn.graph.run("load/semantic_types", types=used), strict=True)
        tables.register("type_nodes", pa.table({"tui": tuis, "node": nodes}))
        tables.execute(_PLACE_TYPES)
        _write_relationships(turn, tables, _TYPES, advance)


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
