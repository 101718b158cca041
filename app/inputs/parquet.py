"""Reads texts from a Parquet file."""

from collections.abc import Iterator

from kbgraph.common.errors import InputError
from kbgraph.inputs.source import Item, Source, whole_if_possible
from kbgraph.results import DocumentId
from kbgraph.runtime.batches import checked


def _cell_id(value: object) -> DocumentId:
    value = whole_if_possible(value)
    return value if isinstance(value, str | int | None) else str(value)


def _rows(source: Source) -> Iterator[tuple[object, object, dict[str, object]]]:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(source.file, buffer_size=1 << 20, pre_buffer=False)
        names = file.schema_arrow.names
        source.check_fields(names)
        text, id_ = source.columns.find(names)
        if not any(kind in str(file.schema_arrow.types[text]) for kind in ("string", "null")):
            raise InputError(f"The column {names[text]!r} does not hold strings. Name the text's with --column.")
        others = source.columns.others(names, text, id_)
        wanted = list({names[place] for place in (text, id_, *others.values()) if place is not None})
        for batch in file.iter_batches(1000, columns=wanted, use_threads=False):
            ids = [None] * len(batch) if id_ is None else batch[names[id_]].to_pylist()
            cells = {name: batch[names[place]].to_pylist() for name, place in others.items()}
            for row, (own_id, value) in enumerate(zip(ids, batch[names[text]].to_pylist(), strict=True)):
                yield own_id, value, {name: column[row] for name, column in cells.items()}
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"{source.name} is cut off, or is not a Parquet file. Write it again.") from error


def read(source: Source) -> Iterator[Item]:
    for number, (id_, text, others) in enumerate(_rows(source), 1):
        try:
            yield source.row_item(
                _cell_id(id_), f"{source.name}:{number}", checked("" if text is None else text), others
            )
        except InputError as error:
            source.report(f"row {number}", error)
