"""What ties one knowledge base to another: shared ids, and a table's names for concepts that another holds."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from kbgraph.cypher.graph import Graph
from kbgraph.loader.assembly.assemble import Tables
from kbgraph.loader.identifiers import written_xref
from kbgraph.loader.store.bookkeeping import Stored, Turn
from kbgraph.loader.store.writer import write_relationships

_OUR_IDS = """
    CREATE VIEW our_ids AS
    SELECT n, id, true AS own FROM concepts UNION ALL SELECT n, xref, false FROM xrefs
"""
# An id counts if one concept on each side has it; one that has it as its own id outranks those with an xref to it.
# A concept that the ids of one vocabulary would join to several is joined to none of them.
_SAME = """
    WITH ours AS (FROM our_ids SEMI JOIN their_ids USING (id)
                  QUALIFY count(*) OVER (PARTITION BY id ORDER BY own DESC) = 1),
    theirs AS (FROM their_ids SEMI JOIN our_ids USING (id)
               QUALIFY count(*) OVER (PARTITION BY id ORDER BY own DESC) = 1),
    pairs AS (SELECT DISTINCT n, node, split_part(id, ':', 1) AS prefix FROM ours JOIN theirs USING (id)),
    single AS (FROM pairs QUALIFY count(*) OVER (PARTITION BY n, prefix) = 1
                              AND count(*) OVER (PARTITION BY node, prefix) = 1)
    SELECT DISTINCT nodes.node AS {}, 'SAME_AS' AS predicate, single.node AS {} FROM single JOIN nodes USING (n)
"""
# A table loaded into the very knowledge base that holds its concept has nothing to borrow.
_REFERENCES = """
    SELECT subject FROM facts WHERE role = 'reference'
    EXCEPT SELECT subject FROM facts WHERE role = 'name' AND predicate = 'preferred'
"""
_TYPED_REFERENCES = """
    SELECT subject FROM facts SEMI JOIN (FROM facts WHERE role = 'reference') USING (subject)
    WHERE role IN ('type', 'tui')
"""
_PREFIXES = "SELECT DISTINCT split_part(id, ':', 1) AS prefix FROM our_ids WHERE contains(id, ':')"
# A small load sends its ids to the server, and so is spared fetching the millions of a large one.
_FEW = 200_000
_SHARED_IDS = "SELECT id FROM our_ids WHERE list_contains($1, split_part(id, ':', 1)) LIMIT $2"


def join_same_concepts(turn: Turn, tables: Tables, name: str, others: Iterable[Stored]) -> frozenset[str]:
    """Writes `SAME_AS` between a written load and the others, and gives the prefixes that it can be joined on."""
    tables.execute(_OUR_IDS)
    # One ICD code covers several diseases, and a relative IRI means something only within its file.
    found = (prefix for (prefix,) in tables.execute(_PREFIXES).fetchall())
    prefixes = frozenset(prefix for prefix in found if not prefix.startswith("ICD") and prefix != "local")
    for other in others:
        if shared := sorted(prefixes & other.prefixes):
            tables.execute("CREATE OR REPLACE TABLE their_ids (node TEXT, id TEXT, own BOOLEAN)")
            few = [id for (id,) in tables.execute(_SHARED_IDS, [shared, _FEW + 1]).fetchall()]
            wanted = {"prefixes": shared, "ids": few if len(few) <= _FEW else None}
            _insert(tables, "their_ids", turn.graph.stream("load/export_ids", other.entry.load, **wanted))
            # The direction follows the names, so that it does not tell which was loaded first.
            ends = ("subject", "object") if name < other.entry.name else ("object", "subject")
            write_relationships(turn, tables, _SAME.format(*ends), lambda amount: None)
    return prefixes


def borrow(graph: Graph, tables: Tables, lenders: Sequence[Stored]) -> list[str]:
    """Fills `borrowed` with the name, type and ids of each concept that a table refers to.

    Gives the ids of well-known vocabularies that no lender holds.
    """
    wanted = {id for (id,) in tables.execute(_REFERENCES).fetchall()}
    stated = {id for (id,) in tables.execute(_TYPED_REFERENCES).fetchall()}
    facts = []
    for query in ("load/concepts_by_id", "load/concepts_by_xref"):
        for lender in lenders:
            ids = [id for id in wanted if id.partition(":")[0] in lender.prefixes]
            for id, concept in graph.stream(query, lender.entry.load, ids=ids) if ids else ():
                wanted.remove(id)
                facts += [("title", id, "", concept["name"]), ("xref", id, "", concept["id"])]
                facts += [("xref", id, "", xref) for xref in concept.get("xrefs", ())]
                if id not in stated:
                    facts += [("type", id, "", concept.get("type", "other"))]
                    facts += [("tui", id, "", tui) for tui in concept.get("semantic_types", ())]
    _insert(tables, "borrowed", facts)
    return sorted(filter(written_xref, wanted))


def _insert(tables: Tables, table: str, rows: Iterable[Sequence[Any]]) -> None:
    remaining = iter(rows)
    while batch := list(islice(remaining, 20_000)):
        columns = {str(place): list(column) for place, column in enumerate(zip(*batch, strict=True))}
        tables.from_arrow(pa.table(columns)).insert_into(table)
