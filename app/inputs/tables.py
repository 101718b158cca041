"""Reads texts from a CSV, TSV or XLSX table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from kbgraph.common.errors import InputError
from kbgraph.common.tables import Row, Sheet, read_sheets, stored_value
from kbgraph.inputs.columns import ColumnError, Columns, NoTextError
from kbgraph.inputs.source import Item, Source
from kbgraph.runtime.batches import checked

_ROWS_SAMPLED = 30


def _is_data(header: list[str], text: int, rows: list[Row]) -> bool:
    """Whether the supposed header is a row like those below it, in which "question", say, is the kind of post."""

    def column(place: int) -> list[str]:
        return [cells[place] for _, cells in rows if place < len(cells)]

    numbered = header[0].isdecimal() and bool(rows) and all(map(str.isdecimal, column(0)))
    return numbered or (len(header) > 1 and header[text] in column(text))


def _with_columns(sheet: Sheet, columns: Columns) -> tuple[Sheet, int, int | None]:
    """The sheet, still with all its rows, and the places of its text and its id."""
    if not sheet.score:
        raise NoTextError(f"{columns.missing(sheet.header)}{sheet.doubt}")
    text, id_ = columns.find(sheet.header)
    if columns.text or sheet.score > 1:
        return sheet, text, id_
    first = list(islice(sheet.rows, _ROWS_SAMPLED))
    if _is_data(sheet.header, text, first):
        raise ColumnError("The first row looks like data. Add a header, or if it is one, name the text's --column.")
    return replace(sheet, rows=chain(first, sheet.rows)), text, id_


def _sheet_items(source: Source, sheet: Sheet, text: int, id_: int | None) -> Iterator[Item]:
    width = max(place for place, heading in enumerate(sheet.header, 1) if heading.strip())
    prefix = f"{source.name}:{sheet.title}" if sheet.title else source.name
    others = source.columns.others(sheet.header[:width], text, id_)
    for line, cells in sheet.rows:
        try:
            # A workbook leaves out the empty cells at a row's end, and cannot split a cell by mistake.
            if not sheet.title and any(map(str.strip, cells[width:])):
                raise InputError("This row has more cells than the header. Quote a text that holds the separator.")
            if not sheet.title and len(cells) <= text:
                raise InputError("This row ends before the text's column. Quote a text that holds a line break.")
            cells += [""] * (width - len(cells))
            own_id = "" if id_ is None else stored_value(cells[id_]).strip()
            other_cells = {name: cells[place] for name, place in others.items()}
            yield source.row_item(own_id or None, f"{prefix}:{line}", checked(stored_value(cells[text])), other_cells)
        except InputError as error:
            source.report(f"sheet {sheet.title}, row {line}" if sheet.title else f"line {line}", error)


def read(source: Source) -> Iterator[Item]:
    """The texts of every sheet that has the text's column."""
    passed_over: dict[str, InputError] = {}
    found = False
    for sheet in read_sheets(source.file, source.name, source.columns.score, source.on_bad_record):
        source.check_fields(sheet.header)
        try:
            with_columns = _with_columns(sheet, source.columns)
        except ColumnError as error:
            if isinstance(error, NoTextError) and not sheet.doubt:
                passed_over[sheet.title] = error
            else:
                found = True
                place = f"{source.name}, sheet {sheet.title}" if sheet.title else source.name
                source.on_bad_record(InputError(f"{place}: {error}"))
            continue
        found = True
        try:
            yield from _sheet_items(source, *with_columns)
        except ColumnError as error:
            raise InputError(f"{source.name}: {error}") from None
    for title, reason in passed_over.items():
        if not found:
            raise InputError(f"{source.name}: {reason}")
        source.reporter.say(f"{source.name}: the sheet {title!r} has no column of text, and was left out.")
