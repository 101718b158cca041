"""Reads one state of the graph, and notices when a load or an unload has ended that state.

Neo4j has no snapshot isolation, so this rests on two rules of the loader: a load is deleted only after it has been
taken out of use, and a revision of one is announced before it is committed. If a query reads a load's data and then
finds the same states still in use, the data was whole and current. Both readings go into one query, so the check costs
no round trip of its own.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import neo4j

from kbgraph.common.errors import ServerError
from kbgraph.cypher.catalogue import KnowledgeBase
from kbgraph.cypher.graph import Graph, Loads, only_reads, query_text


class StaleSnapshotError(ServerError):
    """The knowledge bases in use are no longer those of the snapshot."""

    def __init__(self, message: str = "A knowledge base was loaded or unloaded meanwhile. Try again.") -> None:
        super().__init__(message)


class Snapshot(Graph):
    """A view of a graph whose queries raise `StaleSnapshotError` once other loads than the catalogue's are in use."""

    def __init__(self, graph: Graph, catalogue: Sequence[KnowledgeBase]) -> None:
        self._handle = graph._handle
        self.catalogue = catalogue
        self._loads = {kb.state for kb in catalogue}
        self._columns: dict[str, list[str]] = {}
        self._checked_a_query = self._missed_a_query = False

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One piece of work. It ends in `StaleSnapshotError` unless it saw the newest state of the graph, whole.

        Work that sent no query, because it found everything in its caches, costs one round trip.
        """
        self._checked_a_query = self._missed_a_query = False
        try:
            yield
        except StaleSnapshotError:
            raise
        except Exception:
            self._check()  # The cause may be that a replaced load has lost its indices or a part of its data.
            raise
        if self._missed_a_query or not self._checked_a_query:
            self._check()

    def run(self, query: str, load: Loads = None, /, **parameters: Any) -> list[neo4j.Record]:
        """All rows of a named query. Adding the check needs the names of its columns, so its first run has none."""
        if columns := self._columns.get(query):
            [checked] = self._rows(query, _with_check(query_text(query, load), columns), parameters, at_once=True)
            self._compare(checked["loads"])
            self._checked_a_query = True
            pairs = (zip(columns, row, strict=True) for row in checked["rows"])
            return list(map(neo4j.Record, pairs))
        self._missed_a_query = True
        rows = super().run(query, load, **parameters)
        if rows and only_reads(query) and all(map(str.isidentifier, rows[0].keys())):
            self._columns[query] = list(rows[0].keys())
        return rows

    def stream(self, query: str, load: Loads = None, /, **parameters: Any) -> Iterator[neo4j.Record]:
        self._missed_a_query = True
        return super().stream(query, load, **parameters)

    def _check(self) -> None:
        [row] = super().run("loads_in_use")
        self._compare(row["loads"])

    def _compare(self, loads: Sequence[str]) -> None:
        if set(loads) != self._loads:
            raise StaleSnapshotError from None


def _with_check(cypher: str, columns: Sequence[str]) -> str:
    """A query with one row: the `rows` of `cypher`, and the `loads` in use. `collect` has the rows read first."""
    row = ", ".join(f"`{column}`" for column in columns)
    return f"CALL () {{\n{cypher}\n}}\nWITH collect([{row}]) AS rows\n{query_text('loads_in_use').rstrip()}, rows"
