"""Finds the concepts that two knowledge bases both hold, which `SAME_AS` is to join."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from kbgraph.common.normalise import name_key
from kbgraph.cypher.graph import Graph
from kbgraph.loader.assembly.assemble import count, insert_rows, run_script
from kbgraph.loader.manifest import Part, only_tables
from kbgraph.loader.scratch import Tables
from kbgraph.loader.store.bookkeeping import Stored

_OUR_IDS = """
    CREATE VIEW our_ids AS
    SELECT n, id, 0 AS rank FROM concepts
    UNION ALL SELECT n, xref, if(main, 1, 2)
    FROM xrefs LEFT JOIN (SELECT *, true AS main FROM main_xrefs) USING (n, xref);
    CREATE TABLE twins (n INTEGER, twin BIGINT, is_subject BOOLEAN);
"""
# Only the names of a user's tables have the column `blocks`.
_OUR_NAMES = """
    SELECT n, name, coalesce(list(key) FILTER (kind <> 'related' AND blocks IS NULL), [])
    FROM concepts LEFT JOIN (FROM names UNION ALL BY NAME SELECT NULL AS blocks) USING (n)
    WHERE n IN (SELECT ours FROM doubtful_pairs) GROUP BY n, name
"""
_PREFIXES = "SELECT DISTINCT split_part(id, ':', 1) AS prefix FROM our_ids WHERE contains(id, ':')"
_SHARED_IDS = "our_ids WHERE list_contains(getvariable('shared'), split_part(id, ':', 1))"
# A load with up to this many ids sends them to the server, and so is spared fetching the millions of a large load.
_FEW_IDS = 200_000

# How far two concepts' names agree.
_NO_AGREEMENT, _NAME_IS_SYNONYM, _SAME_NAME = range(3)
_Score = tuple[bool, int, int]


class Pair(NamedTuple):
    """Two concepts that share an id, by our number and their node id. `sql/pairs.sql` explains the other fields."""

    ours: int
    theirs: int
    same_id: bool
    strength: int


@dataclass(frozen=True, slots=True)
class _Names:
    preferred: str
    all: frozenset[str]


def find_twins(
    graph: Graph, tables: Tables, name: str, parts: Sequence[Part], others: Iterable[Stored]
) -> frozenset[str]:
    """Makes the table `twins`, and returns the prefixes that the assembled knowledge base can be joined on.

    A row has a concept's number, its twin's node id, and whether the concept is the subject of their `SAME_AS`.
    """
    tables.execute(_OUR_IDS)
    # One ICD code covers several diseases, and a relative IRI means something only within its file.
    found = (prefix for (prefix,) in tables.execute(_PREFIXES).fetchall())
    prefixes = frozenset(prefix for prefix in found if not prefix.startswith("ICD") and prefix != "local")
    for other in others:
        if shared := sorted(prefixes & other.prefixes):
            are_tables = only_tables(parts), only_tables(other.parts)
            _fetch_ids(graph, tables, other, shared)
            tables.execute("SET VARIABLE both_tables = ?", [all(are_tables)])
            tables.execute("SET VARIABLE either_table = ?", [any(are_tables)])
            run_script(tables, "pairs")
            insert_rows(tables, "same", _settle(graph, tables, are_tables))
            # The direction follows the names, so that it does not tell which was loaded first.
            tables.execute("INSERT INTO twins SELECT ours, theirs, ? FROM same", [name < other.entry.name])
    return prefixes


def _fetch_ids(graph: Graph, tables: Tables, other: Stored, shared: list[str]) -> None:
    tables.execute("SET VARIABLE shared = ?", [shared])
    tables.execute("CREATE OR REPLACE TABLE their_ids (node BIGINT, id TEXT, rank UTINYINT)")
    ids = None
    if count(tables, _SHARED_IDS) <= _FEW_IDS:
        ids = [id for (id,) in tables.execute(f"SELECT DISTINCT id FROM {_SHARED_IDS}").fetchall()]
    insert_rows(tables, "their_ids", graph.stream("load/export_ids", other.entry.load, prefixes=shared, ids=ids))


def _settle(graph: Graph, tables: Tables, are_tables: tuple[bool, bool]) -> Iterator[tuple[int, int]]:
    """The doubtful pairs that are joined: those in which each concept is the other's one best match.

    A pair with no strong id needs names that agree. Any number of a table's concepts may be joined to one concept, as
    a user may refer to it by several ids.
    """
    pairs = [Pair(*row) for row in tables.execute("FROM doubtful_pairs").fetchall()]
    if not pairs:
        return
    ours = _names(tables.execute(_OUR_NAMES).fetchall())
    theirs = _names(graph.run("load/concept_names", nodes=list({pair.theirs for pair in pairs})))
    scores = {}
    for pair in pairs:
        agreement = _agreement(ours[pair.ours], theirs[pair.theirs])
        if pair.strength or agreement != _NO_AGREEMENT:
            scores[pair] = pair.same_id, agreement, pair.strength
    best_of_ours = _sole_best((pair.ours, score) for pair, score in scores.items())
    best_of_theirs = _sole_best((pair.theirs, score) for pair, score in scores.items())
    ours_is_table, theirs_is_table = are_tables
    for pair, score in scores.items():
        suits_ours = theirs_is_table or best_of_ours.get(pair.ours) == score
        if suits_ours and (ours_is_table or best_of_theirs.get(pair.theirs) == score):
            yield pair.ours, pair.theirs


def _names(rows: Iterable[Sequence[Any]]) -> dict[int, _Names]:
    return {concept: _Names(name_key(name), frozenset(keys)) for concept, name, keys in rows}


def _sole_best(scores: Iterable[tuple[int, _Score]]) -> dict[int, _Score]:
    """Each concept's best score, unless it has that twice."""
    rivals = defaultdict(list)
    for concept, score in scores:
        rivals[concept].append(score)
    return {concept: max(found) for concept, found in rivals.items() if found.count(max(found)) == 1}


def _agreement(one: _Names, other: _Names) -> int:
    if one.preferred == other.preferred:
        return _SAME_NAME
    return _NAME_IS_SYNONYM if one.preferred in other.all or other.preferred in one.all else _NO_AGREEMENT
