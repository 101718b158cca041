"""Records in columns: the form in which every reader hands them on, and in which each file's are kept.

| role          | subject      | predicate                     | object                    |
|---------------|--------------|-------------------------------|---------------------------|
| name          | concept      | a name kind, label, proposed  | text                      |
| type          | concept      |                               | entity type; "" for none  |
| tui           | concept      |                               | TUI                       |
| xref          | concept      | "main" for a main heading     | CURIE                     |
| definition    | concept      |                               | text                      |
| url           | concept      |                               | a page's address          |
| ingredient    | concept      |                               | an ingredient's name      |
| broader       | concept      |                               | CURIE                     |
| relation      | concept      | relationship type             | concept                   |
| class         | concept      |                               | its RDF class             |
| redirect      | page         |                               | the page it leads to      |
| disambiguates | page         |                               | a page it lists           |
| label         | concept      | a name kind                   | a SKOS-XL label           |
| label_text    | SKOS-XL label|                               | text                      |
| hidden        | not a concept, whatever names it has                                     |
| reference     | an id that another knowledge base may hold                               |
| lookalike     | an own id    |                               | the CURIE it looks like   |
| end           | a stand-in   | its id if it is not found     | an id or name, as written |
| placeholder   | concept      |                               | its name, if it has none  |
| rule          | concept      | action, then "|" and each word| text                      |
| mesh          | a MeSH id    | a predicate of MeSH RDF       | its value                 |
| semantic_type | TUI          |                               | name                      |
| type_relation | TUI          | relation                      | TUI                       |
| type_rule     | type's name  | relation, "|", link status    | type's name               |
| symmetric     | a relation between semantic types that is its own inverse                |

A concept with no preferred name takes its label (`rdfs:label`) as one, or else a proposed name. An `end` is the end of
a relation that a table does not itself define. A `rule` is a name that blocks a link, or that needs a word nearby.

A fifth column, `source`, names who states a relation, and is otherwise empty. Files that were kept before it was added
lack it.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from types import TracebackType
from typing import Self, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from kbgraph.common.errors import InputError
from kbgraph.common.vocabulary import ENTITY_TYPES, NAME_KINDS
from kbgraph.loader.records import Concept, Name, Record, Relation, SemanticType, TypeRelation

_SCHEMA = pa.schema([(column, pa.string()) for column in ("role", "subject", "predicate", "object", "source")])
_WIDTH = len(_SCHEMA)
_ROWS_PER_GROUP = 100_000

Column: TypeAlias = pa.Array | pa.ChunkedArray


def map_distinct(function: Callable[[str], object], column: Column, result: pa.DataType) -> pa.Array:
    """The function of each text in a column. It is called once for each distinct one."""
    coded = _whole(column).dictionary_encode()
    return pa.array(list(map(function, coded.dictionary.to_pylist())), result).take(coded.indices)


def _whole(column: Column) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


class Facts:
    """Collects facts in memory."""

    def __init__(self) -> None:
        self._cells: list[str] = []
        self._batches: list[pa.RecordBatch] = []

    def add(self, role: str, subject: str, predicate: str = "", object: str = "", source: str = "") -> None:
        self._cells += (role, subject, predicate, object, source)
        if len(self._cells) == _WIDTH * _ROWS_PER_GROUP:
            self.extend(self._pack())

    def add_columns(self, role: str | Column, subject: Column, predicate: str | Column, object: Column) -> None:
        """Adds a fact for each row of these columns. A plain text stands for a column that holds nothing else."""
        given = role, subject, predicate, object, ""
        columns = [pa.repeat(column, len(subject)) if isinstance(column, str) else _whole(column) for column in given]
        self.extend(pa.record_batch(columns, schema=_SCHEMA))

    def extend(self, batch: pa.RecordBatch) -> None:
        self._batches.append(batch)

    def take(self) -> pa.RecordBatch:
        """All that was collected, which is then forgotten."""
        batches, self._batches = [*self._batches, self._pack()], []
        return pa.concat_batches(batches)

    def _pack(self) -> pa.RecordBatch:
        cells, self._cells = self._cells, []
        columns = [pa.array(cells[column::_WIDTH], pa.string()) for column in range(_WIDTH)]
        return pa.record_batch(columns, schema=_SCHEMA)

    def add_records(self, records: Iterable[Record]) -> None:
        for record in records:
            match record:
                case Name(concept, text, kind) if kind in NAME_KINDS:
                    self.add("name", concept, kind, text)
                case Relation(subject, predicate, target, source) if predicate:
                    self.add("relation", subject, predicate, target, source)
                case Concept(type=type) if type is None or type in ENTITY_TYPES:
                    self._add_concept(record)
                case SemanticType(tui, name):
                    self.add("semantic_type", tui, "", name)
                case TypeRelation(subject, predicate, target) if predicate:
                    self.add("type_relation", subject, predicate, target)
                case _:
                    raise InputError(f"Cannot load {record!r}: its kind, type or predicate is not one that is known.")

    def _add_concept(self, concept: Concept) -> None:
        if concept.type or not concept.semantic_types:
            self.add("type", concept.id, "", concept.type or "")
        for role, values in (
            ("tui", concept.semantic_types),
            ("xref", concept.xrefs),
            ("definition", [concept.definition]),
            ("url", [concept.url]),
            ("ingredient", concept.ingredients),
            ("broader", concept.broader),
        ):
            for value in filter(None, values):
                self.add(role, concept.id, "", value)


class FactWriter(Facts):
    """Passes facts on to a Parquet file, a row group at a time."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.count = 0
        self._file = pq.ParquetWriter(path, _SCHEMA, compression="zstd", use_dictionary=["role", "predicate", "source"])

    def extend(self, batch: pa.RecordBatch) -> None:
        super().extend(batch)
        if sum(map(len, self._batches)) >= _ROWS_PER_GROUP:
            self._flush()

    def _flush(self) -> None:
        batch = self.take()
        self._file.write_batch(batch)
        self.count += len(batch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        with self._file:
            if error is None:
                self._flush()
