"""Changes a few concepts of a large load in place, where writing all of it again would take minutes.

The knowledge base is assembled from all its facts, as for any load. A fingerprint of each concept, kept from the last
time, shows which ones now come out differently. The graph ends up as if it had been written whole.
"""

import secrets
from collections.abc import Collection, Sequence
from pathlib import Path

from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.cypher.graph import Graph
from kbgraph.loader.assembly.assemble import count, insert_rows, run_script
from kbgraph.loader.formats.reading import facts_path
from kbgraph.loader.scratch import Tables, view_parquet
from kbgraph.loader.semantic_types import SEMANTIC_TYPES
from kbgraph.loader.store import bookkeeping
from kbgraph.loader.store.bookkeeping import Step, Stored
from kbgraph.loader.store.writer import concept_rows

FEWEST_CONCEPTS = 20_000
"""A smaller knowledge base is written whole within seconds."""

# A revision is one transaction, which must fit in the server's heap. That of a user's own server may be small.
_MOST_RECORDS, _MOST_ON_OWN_SERVER = 200_000, 50_000

_CHANGES = """
    CREATE TABLE changed AS SELECT n, id FROM fingerprints ANTI JOIN held_fingerprints USING (id, fingerprint);
    CREATE TABLE gone AS SELECT id FROM held_fingerprints ANTI JOIN concepts USING (id);
"""
_RECORDS = """(
    SELECT n FROM changed UNION ALL SELECT n FROM names UNION ALL SELECT n FROM tuis
    UNION ALL SELECT subject FROM relations
) SEMI JOIN changed USING (n)"""
_NAMES = "SELECT id, key, text, kind FROM names JOIN changed USING (n)"
_RELATIONS = """
    SELECT changed.id AS subject, predicate, concepts.id AS object, source
    FROM relations JOIN changed ON changed.n = subject JOIN concepts ON concepts.n = object
"""
_TWINS = "(SELECT id, twin, is_subject FROM twins JOIN concepts USING (n))"


def keep_fingerprints(graph: Graph, tables: Tables, work: Path) -> str:
    """Makes the table `fingerprints`, stores it in the graph, and returns the id that it is kept under."""
    run_script(tables, "fingerprints")
    path = facts_path(work, kept := secrets.token_hex(8))
    tables.sql("SELECT id, fingerprint FROM fingerprints").write_parquet(str(path), compression="zstd")
    bookkeeping.keep_records(graph, kept, path)
    return kept


def revision_steps(
    graph: Graph, tables: Tables, old: Stored, borrowed: Collection[str], work: Path
) -> list[Step] | None:
    """The queries that turn the load `old` into these tables; None if it has to be written whole.

    That is so if too much has changed, or if a change reaches beyond the load: to the saved documents, or to a table
    that has `borrowed` the concepts with these ids.
    """
    path, load = facts_path(work, old.fingerprints), old.entry.load
    if not bookkeeping.fetch_records(graph, old.fingerprints, path):
        return None
    view_parquet(tables, "held_fingerprints", [path])
    tables.execute(_CHANGES)
    most = _MOST_RECORDS if graph.password_file else _MOST_ON_OWN_SERVER
    if count(tables, _RECORDS) + count(tables, "gone") > most:
        return None
    changed, gone = (_column(tables, f"SELECT id FROM {table}") for table in ("changed", "gone"))
    held = graph.run("revise/held_concepts", load, ids=changed + gone)
    touched = {*changed, *gone, *_column(tables, "SELECT xref FROM xrefs SEMI JOIN changed USING (n)")}
    if not touched.union(*(row["xrefs"] for row in held)).isdisjoint(borrowed):
        return None
    if not {row["id"] for row in held if row["is_mentioned"]}.isdisjoint(gone):
        return None
    if bookkeeping.orphaned_documents(graph, load, old.entry.name):
        return None
    return [*_concept_steps(tables, old, changed, gone), *_twin_steps(graph, tables, load)]


def _concept_steps(tables: Tables, old: Stored, changed: Sequence[str], gone: Sequence[str]) -> list[Step]:
    concepts = concept_rows(tables, "n IN (SELECT n FROM changed)").to_pylist()
    labels = [type_.capitalize() for type_ in ENTITY_TYPES]
    typings = tables.sql("SELECT id, tui FROM tuis JOIN changed USING (n)").fetchall()
    queries = {
        "clear_concepts": {"ids": [*changed, *gone]},
        "delete_concepts": {"ids": gone},
        "write_concepts": {"concepts": concepts, "kb": old.entry.name, "type_labels": labels},
        "write_names": tables.sql(_NAMES).to_arrow_table().to_pydict(),
        "write_relations": tables.sql(_RELATIONS).to_arrow_table().to_pydict(),
        "write_types": {"rows": [[id, tui, SEMANTIC_TYPES.get(tui, tui)] for id, tui in typings]},
    }
    steps: list[Step] = [(f"revise/{query}", old.entry.load, given) for query, given in queries.items()]
    return [*steps, ("load/delete_semantic_types", None, {})]


def _twin_steps(graph: Graph, tables: Tables, load: str) -> list[Step]:
    """A new holder of an id can part an unchanged concept from its twin, so all joins are compared."""
    tables.execute("CREATE TABLE held_twins (id TEXT, twin BIGINT)")
    insert_rows(tables, "held_twins", graph.stream("revise/same_as", load))
    parted = tables.sql(f"FROM held_twins ANTI JOIN {_TWINS} USING (id, twin)").fetchall()
    joined = tables.sql(f"FROM {_TWINS} ANTI JOIN held_twins USING (id, twin)").fetchall()
    return [("revise/delete_same_as", load, {"rows": parted}), ("revise/write_same_as", load, {"rows": joined})]


def _column(tables: Tables, query: str) -> list[str]:
    return [value for (value,) in tables.sql(query).fetchall()]
