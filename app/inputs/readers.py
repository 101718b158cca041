"""One reader for each kind of file. Each yields ids and texts, and reports a bad record with its place."""

import json
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import IO, Any

from kbgraph.common.decoding import open_text, readable
from kbgraph.common.errors import InputError
from kbgraph.common.progress import Reporter
from kbgraph.common.tables import OnBadRecord, Sheet, read_sheets
from kbgraph.inputs.columns import Columns, NoTextError
from kbgraph.results import DocumentId
from kbgraph.runtime.batches import LONGEST_TEXT, checked

Item = tuple[DocumentId, str]

_MOST_BYTES = 12 * LONGEST_TEXT  # an emoji escaped in JSON takes twelve
_TOO_LONG = f"The text is over the limit of {LONGEST_TEXT:,} characters. Split it up."


@dataclass(frozen=True, slots=True)
class Source:
    """An open file, and how to read it."""

    file: IO[bytes]
    name: str
    columns: Columns
    on_bad_record: OnBadRecord
    reporter: Reporter

    def report(self, place: str, error: InputError) -> None:
        self.on_bad_record(InputError(f"{self.name}, {place}: {error}"))


def whole_text(source: Source) -> Iterator[Item]:
    try:
        with open_text(source.file) as file:
            text = readable(file.read(LONGEST_TEXT + 1))
        if len(text) > LONGEST_TEXT:
            raise InputError(_TOO_LONG)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    yield source.name, text


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("This is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not JSON ({getattr(error, 'msg', 'too large')}). Write one object a line.") from None


@lru_cache(maxsize=64)
def _fields(keys: tuple[str, ...], columns: Columns) -> tuple[str, str | None]:
    # A record's other ids, such as its author's, are no reason to refuse it.
    own = [
        key
        for key in keys
        if columns.id or key == columns.text or not key.lower().endswith("id") or len(key.strip()) == 2
    ]
    text, id_ = columns.find(own, "field")
    return own[text], None if id_ is None else own[id_]


def _record(line: bytes, columns: Columns) -> Item:
    if len(line) == _MOST_BYTES:
        raise InputError(_TOO_LONG)
    record = _parsed(line)
    if not isinstance(record, dict) or not record:
        raise InputError('This record has no "text". Write lines such as {"id": "q1", "text": "..."}.')
    text, id_ = _fields(tuple(record), columns)
    if isinstance(value := record.get(id_), bool) or not isinstance(value, str | int | None):
        raise InputError("The id must be a string or a whole number.")
    return value, checked(record[text])


def json_lines(source: Source) -> Iterator[Item]:
    number = 0
    while line := source.file.readline(_MOST_BYTES):
        number += 1
        if number == 1 and line.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise InputError(f"{source.name} is UTF-16, and JSON Lines must be UTF-8. Save it as UTF-8.")
        try:
            if line.removeprefix(BOM_UTF8).strip():
                id_, text = _record(line, source.columns)
                yield f"{source.name}:{number}" if id_ is None else id_, text
        except InputError as error:
            source.report(f"line {number}", error)
        while len(line) == _MOST_BYTES and not line.endswith(b"\n"):
            line = source.file.readline(_MOST_BYTES)


def _sheet_items(source: Source, sheet: Sheet, text: int, id_: int | None) -> Iterator[Item]:
    width = max(place for place, heading in enumerate(sheet.header, 1) if heading.strip())
    prefix = f"{source.name}:{sheet.title}" if sheet.title else source.name
    for line, cells in sheet.rows:
        try:
            # A workbook leaves out the empty cells at a row's end, and cannot split a cell by mistake.
            if not sheet.title and any(map(str.strip, cells[width:])):
                raise InputError("This row has more cells than the header. Quote a text that holds the separator.")
            if not sheet.title and len(cells) <= text:
                raise InputError("This row ends before the text's column. Quote a text that holds a line break.")
            cells += [""] * (width - len(cells))
            yield (id_ is not None and cells[id_].strip()) or f"{prefix}:{line}", checked(cells[text])
        except InputError as error:
            source.report(f"sheet {sheet.title}, row {line}" if sheet.title else f"line {line}", error)


def table(source: Source) -> Iterator[Item]:
    """Every sheet that has the text's column."""
    passed_over: dict[str, InputError] = {}
    found = False
    for sheet in read_sheets(source.file, source.name, source.columns.score, source.on_bad_record):
        try:
            text, id_ = source.columns.find(sheet.header)
        except NoTextError as error:
            passed_over[sheet.title] = error
            continue
        except InputError as error:
            raise InputError(f"{source.name}: {error}") from None
        found = True
        yield from _sheet_items(source, sheet, text, id_)
    for title, reason in passed_over.items():
        if not found:
            raise InputError(f"{source.name}: {reason}")
        source.reporter.say(f"{source.name}: the sheet {title!r} has no column of text, and was left out.")


def _cell_id(value: object) -> DocumentId:
    # pandas turns a column of whole numbers into floats as soon as one is missing.
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str | int | None) else str(value)


def _parquet_rows(source: Source) -> Iterator[tuple[object, object]]:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(source.file, buffer_size=1 << 20, pre_buffer=False)
        names = file.schema_arrow.names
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


def parquet_table(source: Source) -> Iterator[Item]:
    for number, (id_, text) in enumerate(_parquet_rows(source), 1):
        try:
            yield f"{source.name}:{number}" if id_ is None else _cell_id(id_), checked("" if text is None else text)
        except InputError as error:
            source.report(f"row {number}", error)
