"""Rows as an XLSX workbook. XlsxWriter makes the empty sheets, but to fill them it takes longer than linking does."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import chain, islice
from math import isfinite
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from kbgraph.common.characters import encodable
from kbgraph.results.cells import Cell

_SHEET_ROWS = 1_048_576
_SHEET_BYTES = 2_000_000_000
"""A larger sheet would need ZIP64, which some spreadsheet programs refuse."""
_CELL_CHARACTERS = 32_767
_EXACT_DIGITS = 10**15
_CELLS_REMEMBERED = 8_192
"""Concepts repeat, and so most cells do."""
# Excel writes what XML cannot hold as _x001B_, and so must escape text that looks like that.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

_letters = cache(xl_col_to_name)


def write_workbook(header: Sequence[str], rows: Iterable[Sequence[Cell]], path: Path) -> None:
    """Rows beyond a sheet's limit go on to the next sheet."""
    rest, sheets = iter(rows), 0
    with path.open("wb") as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        while (first := list(islice(rest, 1))) or not sheets:
            sheets += 1
            name = f"xl/worksheets/sheet{sheets}.xml"
            with book.open(name, "w") as sheet:
                _fill(sheet, _empty_workbook(len(header), sheets).read(name), header, chain(first, rest))
        empty = _empty_workbook(len(header), sheets)
        for name in empty.namelist():
            if name not in book.namelist():
                book.writestr(name, empty.read(name))


def _empty_workbook(width: int, sheets: int) -> ZipFile:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for _ in range(sheets):
            sheet = book.add_worksheet()
            sheet.set_column(0, width - 1, 16)
            sheet.freeze_panes(1, 0)
            sheet.write_blank(0, 0, None, bold)  # This makes bold the workbook's style 1.
    return ZipFile(content)


def _fill(sheet: IO[bytes], empty: bytes, header: Sequence[str], rows: Iterator[Sequence[Cell]]) -> None:
    """Writes the empty sheet with as many of the rows as it holds."""
    # The sheet's size is not known yet, and need not be stated.
    head, tail = re.split(rb"<sheetData>.*</sheetData>", re.sub(rb"<dimension [^>]*/>", b"", empty))
    content = lru_cache(_CELLS_REMEMBERED, typed=True)(_cell_xml)

    def row_xml(line: str, row: Sequence[Cell]) -> bytes:
        cells = [f'<c r="{_letters(at)}{line}{content(cell)}' for at, cell in enumerate(row) if cell is not None]
        return f'<row r="{line}">{"".join(cells)}</row>'.encode()

    with io.BufferedWriter(sheet, 1 << 18) as file:
        size = file.write(head + b"<sheetData>" + row_xml("1", header).replace(b"<c ", b'<c s="1" '))
        for line, row in enumerate(rows, 2):
            size += file.write(row_xml(str(line), row))
            if line == _SHEET_ROWS or size > _SHEET_BYTES:
                break
        file.write(b"</sheetData>" + tail)


def _cell_xml(cell: str | float) -> str:
    """What follows a cell's address. Text is never a formula, and a long id is text, as Excel would round it."""
    if isinstance(cell, bool):
        return f'" t="b"><v>{cell:d}</v></c>'
    if not isinstance(cell, str) and abs(cell) < _EXACT_DIGITS and isfinite(cell):
        return f'"><v>{cell}</v></c>'
    text = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", encodable(str(cell)[:_CELL_CHARACTERS]))
    return f'" t="inlineStr"><is><t xml:space="preserve">{escape(text, quote=False)}</t></is></c>'
