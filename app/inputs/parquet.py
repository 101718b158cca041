"""Reads texts from a Parquet file."""

from collections.abc import Iterator
from typing import Any

from kbgraph.common.errors import InputError
from kbgraph.inputs.source import Item, Source, whole_if_possible
from kbgraph.results import DocumentId
from kbgraph.results.origins import cell_text
from kbgraph.runtime.batches import checked

MAGIC = b"PAR1\x15"
"""How a file begins: the format's mark, and the first byte of a page's header."""

_TEXT_TYPES = "string", "large_string", "string_view", "binary", "large_binary", "binary_view", "null"


def _value(cell: Any) -> object:
    """Bytes that are not UTF-8 stay bytes, and a date that Python cannot hold is given as it is stored."""
    try:
        value = cell.as_py()
        return value.decode() if isinstance(value, bytes) else value
    except UnicodeDecodeError as error:
        return error.object
    except (OverflowError, KeyError, ValueError):
        return getattr(cell, "value", None)


def _values(column: Any) -> list[object]:
    """Hive and Impala store strings as bytes. A cell that cannot be converted must not cost its neighbours."""
    try:
        return [value.decode() if isinstance(value, bytes) else value for value in column.to_pylist()]
    except (OverflowError, KeyError, ValueError):
        return list(map(_value, column))


def _cell_id(value: object) -> DocumentId:
    value = whole_if_possible(value)
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    return (value.hex() if isinstance(value, bytes) else cell_text(value).strip()) or None


def _cell_text(value: object) -> str:
    if isinstance(value, bytes):
        raise InputError("The text is not UTF-8. Write the file again, with strings in that column.")
    return checked("" if value is None else value)


def _rows(source: Source) -> Iterator[tuple[object, object, dict[str, object]]]:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(source.file, buffer_size=1 << 20, pre_buffer=False)
        names = file.schema_arrow.names
        source.check_fields(names)
        text, id_ = source.columns.find(names)
        kind = file.schema_arrow.types[text]
        if str(kind.value_type if pyarrow.types.is_dictionary(kind) else kind) not in _TEXT_TYPES:
            raise InputError(f"The column {names[text]!r} does not hold strings. Name the text's with --column.")
        others = source.columns.others(names, text, id_)
        wanted = {place for place in (text, id_, *others.values()) if place is not None}
        # Columns are picked by name, so a file in which two share one is read whole.
        picked = [names[place] for place in wanted] if len(set(names)) == len(names) else None
        for batch in file.iter_batches(1000, columns=picked, use_threads=False):
            cells = {place: _values(batch[names[place] if picked else place]) for place in wanted}
            for row, value in enumerate(cells[text]):
                own_id = None if id_ is None else cells[id_][row]
                yield own_id, value, {name: cells[place][row] for name, place in others.items()}
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"{source.name} is cut off, or is not a Parquet file. Write it again.") from error


def read(source: Source) -> Iterator[Item]:
    if not source.file.seekable():
        raise InputError(f"{source.name} is Parquet, which cannot be read from a pipe. Name the file.")
    for number, (id_, text, others) in enumerate(_rows(source), 1):
        try:
            yield source.row_item(_cell_id(id_), f"{source.name}:{number}", _cell_text(text), others)
        except InputError as error:
            source.report(f"row {number}", error)
