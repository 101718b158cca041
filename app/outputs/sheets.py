"""Rows as CSV, TSV or XLSX, in which users' text stays text."""

import csv
import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kbgraph.common.characters import encodable, without_controls
from kbgraph.outputs import FormatName, OutputFormat, json_line
from kbgraph.results.cells import Cell, Row

ToRows = Callable[[Sequence[Any]], Iterable[Row]]

_FORMULA = re.compile(r"(?!-[0-9]+\Z)\s*[=+\-@]|[\t\r]")
_SHEET_ROWS = 1_048_576
_EXACT_DIGITS = 10**15


def _inert(cell: Cell) -> Cell:
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell


def delimited(rows: Iterable[Sequence[Cell]], name: FormatName) -> bytes:
    """An apostrophe goes before a cell that a spreadsheet would run as a formula."""
    text = io.StringIO()
    csv.writer(text, "excel-tab" if name == FormatName.TSV else "excel").writerows(map(_inert, row) for row in rows)
    return without_controls(text.getvalue()).encode()


def write_workbook(header: Sequence[str], rows: Iterable[Sequence[Cell]], path: Path) -> None:
    """Rows beyond a sheet's limit go on to the next sheet."""
    import xlsxwriter

    # The library's scratch files hold users' text, so they go beside the output and not to a shared folder.
    with TemporaryDirectory(dir=path.parent, prefix=".kbgraph-") as scratch, path.open("wb") as file:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        bold = book.add_format({"bold": True})

        def new_sheet() -> Any:
            sheet = book.add_worksheet()
            sheet.set_column(0, len(header) - 1, 16)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, header, bold)
            return sheet

        sheet, line = new_sheet(), 0
        for row in rows:
            if (line := line + 1) == _SHEET_ROWS:
                sheet, line = new_sheet(), 1
            for column, cell in enumerate(row):
                # Excel would round a long id, such as a tweet's.
                if isinstance(cell, str) or (cell and abs(cell) >= _EXACT_DIGITS):
                    _write_text(sheet, line, column, encodable(str(cell)))
                elif isinstance(cell, bool):
                    sheet.write_boolean(line, column, cell)
                elif cell is not None:
                    sheet.write_number(line, column, cell)
        book.close()


def _write_text(sheet: Any, line: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup, and would not escape it.
        sheet.write_rich_string(line, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(line, column, text)


def _encode_delimited(results: Sequence[Any], to_rows: ToRows, name: FormatName) -> bytes:
    return delimited(to_rows(results), name)


def _encode_cells(results: Sequence[Any], to_rows: ToRows) -> bytes:
    return json_line(list(to_rows(results)))


def _pack_workbook(chunks: Iterable[bytes], path: Path | None, header: Sequence[str]) -> None:
    assert path
    write_workbook(header, chain.from_iterable(map(json.loads, chunks)), path)


def sheet_format(name: FormatName, header: Sequence[str], to_rows: ToRows, *, to_file: bool) -> OutputFormat:
    if name == FormatName.XLSX:
        return OutputFormat(partial(_encode_cells, to_rows=to_rows), pack=partial(_pack_workbook, header=header))
    # Excel reads a file as UTF-8 only if it has the mark. The next command in a pipe does not want one.
    mark = BOM_UTF8 if to_file else b""
    return OutputFormat(partial(_encode_delimited, to_rows=to_rows, name=name), mark + delimited([header], name))
