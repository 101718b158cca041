"""Results as typed, nested Arrow columns, for Parquet and for Spark."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from kbgraph.common.characters import encodable
from kbgraph.results import Document, Result

_SPAN = [("start", pa.int32()), ("end", pa.int32())]
_CONCEPT = pa.struct(
    [
        ("id", pa.string()),
        ("kb", pa.string()),
        ("name", pa.string()),
        ("score", pa.float64()),
        *_SPAN,
        ("semantic_types", pa.list_(pa.string())),
        ("xrefs", pa.list_(pa.string())),
        ("broader", pa.list_(pa.string())),
        ("ingredients", pa.list_(pa.string())),
        ("url", pa.string()),
    ]
)
_ENTITY = pa.struct(
    [
        *_SPAN,
        ("text", pa.string()),
        ("type", pa.string()),
        ("topic", pa.bool_()),
        ("topic_score", pa.float64()),
        ("negated", pa.bool_()),
        ("hypothetical", pa.bool_()),
        ("experiencer", pa.string()),
        ("corrected", pa.string()),
        ("concepts", pa.list_(_CONCEPT)),
    ]
)
ENTITIES = pa.list_(_ENTITY)
TERMS = pa.list_(pa.struct([*_SPAN, ("text", pa.string())]))

_ROW_GROUP_BYTES = 16 << 20


def _schema(kind: type[Result], keep: Sequence[str]) -> Any:
    entities = [("entities", ENTITIES)] if kind is Document else []
    asks = [("asks", pa.list_(pa.string()))] if kind is Document else []
    columns = [("columns", pa.struct([(name, pa.string()) for name in keep]))] if keep else []
    return pa.schema([("id", pa.string()), ("text", pa.string()), *entities, ("terms", TERMS), *asks, *columns])


def _mended(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mended(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_mended, value))
    return encodable(value) if isinstance(value, str) else value


def encode(results: Sequence[Result], kind: type[Result], keep: Sequence[str] = ()) -> bytes:
    """Ids become strings, as one file may have numbers and the next names."""
    records = [result.to_dict() | {"id": str(result.id)} for result in results]
    schema = _schema(kind, keep)
    try:
        batch = pa.RecordBatch.from_pylist(records, schema)
    except UnicodeEncodeError:
        batch = pa.RecordBatch.from_pylist(_mended(records), schema)
    return bytes(batch.serialize())


def write_parquet(chunks: Iterable[bytes], path: Path | None, kind: type[Result], keep: Sequence[str] = ()) -> None:
    from pyarrow import parquet

    assert path
    schema = _schema(kind, keep)
    with path.open("wb") as file, parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        group, size = [], 0
        for chunk in chunks:
            group.append(pa.ipc.read_record_batch(chunk, schema))
            if (size := size + len(chunk)) >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))
