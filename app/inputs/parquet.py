"""Reads texts from a Parquet file."""

from collections.abc import Iterator

from kbgraph.common.errors import InputError
from kbgraph.inputs.source import Item, Source, whole_if_possible
from kbgraph.results import DocumentId
from kbgraph.runtime.batches import checked


def _cell_id(value: object) -> DocumentId:
    value = whole_if_possible(value)
    return value if isinstance(value, str | int | None) else str(value)


def _rows(source: Source) -> Iterator[tuple[object, object]]:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(source.file, buffer_size=1 << 20, pre_buffer=False)
        names = file.schema_arrow.names
        source.check_fields(names)
        text, id_ = source.columns.find(names)
        if not any(kind in str(file.schema_arrow.types[text]) for kind in ("string", "null")):
            raise InputError(f"The column {names[text]!r} does not hold strings. Name the text's with --column.")
        wanted = [names[text]] if id_ in (None, text) else [names[text], names[id_]]
        for batch in file.iter_batches(1000, columns=wanted, use_threads=False):
            ids = [None] * len(batch) if id_ is None else batch[names[id_]].to_pylist()
            yield from zip(ids, batch[names[text]].to_pylist(), strict=True)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"{source.name} is cut off, or is not a Parquet file. Write it again.") from error


def read(source: Source) -> Iterator[Item]:
    for number, (id_, text) in enumerate(_rows(source), 1):
        try:
            yield f"{source.name}:{number}" if id_ is None else _cell_id(id_), checked("" if text is None else text)
        except InputError as error:
            source.report(f"row {number}", error)
