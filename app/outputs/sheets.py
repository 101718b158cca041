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
from typing import Any

from kbgraph.common.characters import without_controls
from kbgraph.outputs import FormatName, OutputFormat, json_line
from kbgraph.results.cells import Cell, Row

ToRows = Callable[[Sequence[Any]], Iterable[Row]]

_FORMULA = re.compile(r"(?!-[0-9]+\Z)\s*[=+\-@]|[\t\r]")


def _inert(cell: Cell) -> Cell:
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell


def delimited(rows: Iterable[Sequence[Cell]], name: FormatName) -> bytes:
    """An apostrophe goes before a cell that a spreadsheet would run as a formula."""
    text = io.StringIO()
    csv.writer(text, "excel-tab" if name == FormatName.TSV else "excel").writerows(map(_inert, row) for row in rows)
    return without_controls(text.getvalue()).encode()


def write_workbook(header: Sequence[str], rows: Iterable[Sequence[Cell]], path: Path) -> None:
    from kbgraph.outputs import workbook  # XlsxWriter is slow to import.

    workbook.write_workbook(header, rows, path)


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
