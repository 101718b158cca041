"""Reads a CSV, TSV or XLSX file as it was saved: with any separator, empty rows, or titles above the header."""

from collections.abc import Iterator
from typing import IO

from kbgraph.common.errors import InputError
from kbgraph.common.tables.delimited import delimited_sheets
from kbgraph.common.tables.sheets import HeaderScore, OnBadRecord, Row, Sheet, refuse
from kbgraph.common.tables.workbooks import stored_value, workbook_sheets

__all__ = ["HeaderScore", "OnBadRecord", "Row", "Sheet", "read_sheets", "stored_value"]

_ZIP = b"PK\3\4"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def read_sheets(
    file: IO[bytes], name: str, score: HeaderScore, on_bad_row: OnBadRecord = refuse, *, trim: bool = False
) -> Iterator[Sheet]:
    """Each visible sheet that has any rows. Its rows are read lazily, and leave out empty ones and repeated headers.

    Pass each cell that you use through `stored_value`. `trim` is for a caller to whom the spaces before a cell never
    matter.
    """
    magic = b""
    if file.seekable():
        magic = file.read(len(_ZIP))
        file.seek(0)
    if magic == _OLD_OFFICE:
        raise InputError(f"{name} is an old or password-protected workbook. Save it as XLSX or CSV.")
    if magic == _ZIP:
        return workbook_sheets(file, name, score)
    return delimited_sheets(file, name, score, on_bad_row, trim)
