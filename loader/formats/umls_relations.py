"""MRREL becomes facts: one for each relation, however often the table states it.

A row says what its second concept is to its first. Each comes twice, once each way round, and again for every atom and
every vocabulary that agrees.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from kbgraph.loader.facts import Facts
from kbgraph.loader.scratch import scratch_database, view_parquet

_SCHEMA = pa.schema([(column, pa.string()) for column in ("CUI", "REL", "CUI2", "RELA", "SUPPRESS")])
_ROWS_AT_ONCE = 100_000

# Siblings follow from parents, qualifiers are MeSH's indexing rules, and XR means "not related".
_STATED = """
    CREATE VIEW stated AS
    SELECT if(backward, CUI, CUI2) AS subject, predicate, if(backward, CUI2, CUI) AS object, SUPPRESS
    FROM (
        SELECT *, REL IN ('CHD', 'RN') AND RELA IN ('', 'isa') AS upward,
               REL IN ('PAR', 'RB') AND RELA IN ('', 'inverse_isa') AS downward,
               downward OR (NOT upward AND RELA = '' AND CUI < CUI2) AS backward,
               CASE WHEN upward OR downward THEN if(RELA = '' AND REL IN ('RN', 'RB'), 'NARROWER_THAN', 'IS_A')
                    WHEN RELA = '' THEN 'RELATED_TO' ELSE upper(RELA) END AS predicate
        FROM mrrel WHERE CUI <> CUI2 AND REL NOT IN ('SIB', 'AQ', 'QB', 'XR')
    )
"""
_CHECKSUMS = "SELECT predicate, sum(hash(subject, object)), sum(hash(object, subject)) FROM stated GROUP BY ALL"
_RELATIONS = """
    SELECT 'UMLS:' || subject, predicate, 'UMLS:' || object FROM (
        SELECT DISTINCT subject, predicate, object FROM stated
        WHERE NOT list_contains($suppressed, SUPPRESS) AND predicate IN (SELECT unnest($kept))
          AND (subject < object OR predicate NOT IN (SELECT unnest($symmetric)))
    )
"""


def add_relations(blocks: Iterable[pa.Table], facts: Facts, suppressed: list[str], work: Path) -> None:
    """Adds MRREL's rows, but for those whose SUPPRESS is among `suppressed`."""
    path = work / "mrrel.parquet"
    with pq.ParquetWriter(path, _SCHEMA, use_dictionary=["REL", "RELA", "SUPPRESS"], write_statistics=False) as file:
        for rows in blocks:
            file.write_table(rows.select(_SCHEMA.names))
    with scratch_database(work) as tables:
        view_parquet(tables, "mrrel", [path])
        tables.execute(_STATED)
        checksums = tables.execute(_CHECKSUMS).fetchall()
        symmetric = [predicate for predicate, forward, backward in checksums if forward == backward]
        given = {"suppressed": suppressed, "kept": list(_without_inverses(checksums)), "symmetric": symmetric}
        for batch in tables.sql(_RELATIONS, params=given).to_arrow_reader(_ROWS_AT_ONCE):
            facts.add_columns("relation", *batch.columns)
    path.unlink()


def _without_inverses(checksums: list[tuple[str, int, int]]) -> Iterator[str]:
    """The predicates to keep, given a checksum of each one's pairs of concepts, and one of those pairs turned round.

    Two predicates are inverses if one has exactly the other's pairs, turned round. So no list of inverses is needed,
    and nothing is lost from a table that states some relations one way only.
    """
    holding = defaultdict(list)
    for predicate, forward, _ in checksums:
        holding[forward].append(predicate)
    for predicate, forward, backward in checksums:
        ours, inverses = holding[forward], holding[backward]
        if len(ours) != len(inverses) or min(map(_preference, ours)) <= min(map(_preference, inverses)):
            yield predicate


def _preference(predicate: str) -> tuple[bool, bool, int, str]:
    """Of two inverses the lower is kept: HAS_INGREDIENT before INGREDIENT_OF, MAY_TREAT before MAY_BE_TREATED_BY."""
    words = predicate.split("_")
    return "HAS" not in words, words[0] == "INVERSE" or words[-1] in ("BY", "OF"), len(words), predicate
