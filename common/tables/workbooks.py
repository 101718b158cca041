"""The rows of an XLSX workbook."""

import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, islice
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from kbgraph.common.errors import InputError
from kbgraph.common.tables.cell_formats import as_shown
from kbgraph.common.tables.sheets import HEADER_ROWS, HeaderScore, Row, Sheet, find_header, new_sheet

_LARGEST_WORKBOOK = 2_000_000_000
"""In bytes, unpacked. A workbook's strings are held in memory."""
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, ParseError, OSError)


class _NoValue(str):
    """An empty cell that should have had a value. That matters only in a column that the caller uses."""

    cause: str

    @classmethod
    def because(cls, cause: str) -> "_NoValue":
        cell = cls()
        cell.cause = cause
        return cell


_NOT_CALCULATED = _NoValue.because(
    "A formula in this row has no stored value. Open the workbook in a spreadsheet program, and save it again."
)
_FAILED = _NoValue.because("A cell in this row shows an error, such as #NAME? or #N/A. Mend its formula.")


def stored_value(cell: str) -> str:
    """Returns a cell of any sheet, or raises `InputError` if it is a formula that failed or was never calculated."""
    if isinstance(cell, _NoValue):
        raise InputError(cell.cause)
    return cell


def _open(file: IO[bytes], *, values: bool) -> Any:
    import openpyxl

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About styles and extensions, which are not read here.
        return openpyxl.load_workbook(file, read_only=True, data_only=values)


def _cells_by_row(sheet: Any) -> Iterator[tuple[int, Any]]:
    # Some programs record a sheet's size wrongly, and rows beyond it would be lost.
    sheet.reset_dimensions()
    return enumerate(sheet.rows, 1)


def _rows(sheet: Any, formulas: Callable[[], Any]) -> Iterator[Row]:
    """openpyxl gives either values or formulas, so a cell with no value is looked up in a second reading."""
    from openpyxl.cell.read_only import EMPTY_CELL
    from openpyxl.utils.escape import unescape

    second_reading, written_line, written = None, 0, ()
    for line, row in _cells_by_row(sheet):
        cells: list[str] = []
        for place, cell in enumerate(row):
            if cell.data_type == "e":
                cells.append(_FAILED)
            elif isinstance(cell.value, str):
                cells.append(unescape(cell.value))
            elif cell.value is not None:
                cells.append(as_shown(cell.value, cell.number_format or "General"))
            elif cell is EMPTY_CELL or cell.data_type != "n":  # A formula that gave "" has the type of a string.
                cells.append("")
            else:
                second_reading = second_reading or _cells_by_row(formulas()[sheet.title])
                while written_line < line:
                    written_line, written = next(second_reading)
                cells.append(_NOT_CALCULATED if written[place].data_type == "f" else "")
        if any(cell.strip() or isinstance(cell, _NoValue) for cell in cells):
            yield line, cells


def _sheet(title: str, rows: Iterator[Row], score: HeaderScore) -> Sheet | None:
    if not (first := list(islice(rows, HEADER_ROWS))):
        return None
    lines = {0, *(line for line, _ in first)}
    return new_sheet(title, find_header(first, score, lambda line: line - 1 not in lines), chain(first, rows))


def workbook_sheets(file: IO[bytes], name: str, score: HeaderScore) -> Iterator[Sheet]:
    """Each visible sheet that has any rows."""
    damaged = InputError(f"{name} is cut off, or is not an XLSX workbook. Save it again.")
    formulas = cache(lambda: _open(file, values=False))

    def rows(sheet: Any) -> Iterator[Row]:
        try:
            yield from _rows(sheet, formulas)
        except _DAMAGED as error:
            raise damaged from error

    try:
        if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > _LARGEST_WORKBOOK:
            raise InputError(f"{name} unpacks to over {_LARGEST_WORKBOOK // 10**9} GB, the limit. Save it as CSV.")
        worksheets = _open(file, values=True).worksheets
    except _DAMAGED as error:
        raise damaged from error
    for worksheet in worksheets:
        if worksheet.sheet_state == "visible" and (sheet := _sheet(worksheet.title, rows(worksheet), score)):
            yield sheet
