"""The rows of a CSV or TSV file."""

import importlib.util
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

from kbgraph.common.decoding import open_text, readable
from kbgraph.common.errors import InputError
from kbgraph.common.tables.sheets import (
    HEADER_ROWS,
    Header,
    HeaderScore,
    OnBadRecord,
    Row,
    Sheet,
    find_header,
    new_sheet,
)

_SEPARATORS = "\t,;|"
"""A tab comes first, so that a single column keeps its commas."""
_LINES_SAMPLED = 200
_LONGEST_LINE = 10_000_000
"""In characters, and for a cell too. It bounds the memory that a file with no line ends can take."""
_STRAY_QUOTE = "This row has a stray quote mark. Put the whole cell in quotes, and double those inside it."
_JOINING_QUOTE = (
    "A quote mark here would join this row with lines that look like rows of their own, so they were read as such. "
    "If it is text, put its cell in quotes and double it. If the lines are one cell, save the table as XLSX."
)


def _private_csv() -> Any:
    """A copy of the standard parser. Its limit on a cell's size belongs to the module, and `csv`'s is the caller's."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(_LONGEST_LINE)
    return module


_CSV = _private_csv()


@dataclass(frozen=True, slots=True)
class _Record:
    """The lines that a parser took for one row. `cells` is None if their quote marks are malformed."""

    line: int
    lines: list[str]
    cells: list[str] | None


class _Parser:
    """Yields records, and can take back lines that a stray quote mark swallowed."""

    def __init__(self, lines: Iterable[str], separator: str, skip_spaces: bool = True) -> None:
        self._lines, self._again = iter(lines), deque[str]()
        self._options = {"delimiter": separator, "skipinitialspace": skip_spaces, "strict": True}
        self._taken: list[str] = []
        self._line = 1

    def _feed(self) -> Iterator[str]:
        while line := self._again.popleft() if self._again else next(self._lines, ""):
            self._taken.append(line)
            yield line

    def __iter__(self) -> Iterator[_Record]:
        reader = _CSV.reader(self._feed(), **self._options)
        while True:
            self._taken = []
            try:
                cells = next(reader)
            except StopIteration:
                return
            except _CSV.Error:
                cells, reader = None, _CSV.reader(self._feed(), **self._options)
            self._line += len(self._taken)
            yield _Record(self._line - len(self._taken), self._taken, cells)

    def take_back(self, lines: list[str]) -> None:
        self._again.extendleft(reversed(lines))
        self._line -= len(lines)


def _lines(file: IO[bytes], name: str) -> Iterator[str]:
    with open_text(file) as text:
        while line := text.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise InputError(f"{name} has a line of over {_LONGEST_LINE:,} characters, the limit for a table.")
            yield line


def _is_empty(cells: list[str]) -> bool:
    return not "".join(cells).replace("\0", "").strip()


def _header_under(records: list[_Record], in_cells: set[int], score: HeaderScore) -> tuple[Header, int] | None:
    """The header that one separator gives, and how many rows from there on that separator splits."""
    rows = [(one.line, one.cells) for one in records if one.cells and one.line not in in_cells]
    rows = [row for row in rows if not _is_empty(row[1])][:HEADER_ROWS]
    if not rows:
        return None
    gaps = {one.line + 1 for one in records if one.cells is not None and _is_empty(one.cells)}
    header = find_header(rows, score, gaps.__contains__)
    below = [len(cells) > 1 for line, cells in rows if line > header.line]
    if len(header.cells) == 1:
        return header, 0
    # A line of prose may split into something like a header. Then most rows below it do not split.
    if header.line > rows[0][0] and 2 * sum(below) <= len(below) and (below or header.score < 2):
        return None
    return header, 1 + sum(below)


def find_separator(sample: list[str], score: HeaderScore) -> tuple[str, Header] | None:
    """The separator that gives a file's first lines the best header, and that header. None if they hold no row."""
    parsed = {separator: list(_Parser(sample, separator)) for separator in _SEPARATORS}
    # What one separator shows to be inside a quoted cell, another would take for a row.
    in_cells = {
        line
        for records in parsed.values()
        for one in records
        if one.cells or one.line + len(one.lines) > _LINES_SAMPLED
        for line in range(one.line + 1, one.line + len(one.lines))
    }
    found = {mark: result for mark in _SEPARATORS if (result := _header_under(parsed[mark], in_cells, score))}
    if not found:
        return None
    best = max(found, key=lambda mark: (found[mark][0].score, found[mark][1]))
    return best, found[best][0]


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell.strip(' "')))


class _Body:
    """The rows below a header. A quote mark that is part of a text must not join rows, or cost other rows."""

    def __init__(
        self, name: str, separator: str, header: Header, typed: bool, trim: bool, on_bad_row: OnBadRecord
    ) -> None:
        """`typed` says that the file has a space after each separator. Otherwise such a space is text."""
        self._name, self._separator, self._header, self._on_bad_row = name, separator, header, on_bad_row
        self._skip_spaces = typed or trim
        # Prose has a space after a comma, and most tables have none.
        self._between_cells = re.compile(re.escape(separator) + ("" if typed or separator == "\t" else "(?! )"))

    def _unquoted(self, line: str) -> list[str]:
        return self._between_cells.split(line.rstrip("\r\n"))

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether each line would be a row like the first, if quote marks were plain text."""
        width = len(self._header.cells)
        first, *others = [self._unquoted(line) for line in lines if line.strip()]
        if width == 1 or any(len(cells) != width for cells in (first, *others)):
            return False
        plain = [at for at, cell in enumerate(first) if '"' not in cell]
        return any(all(_shape(cells[at]) == _shape(first[at]) for cells in others) for at in plain)

    def _cells(self, record: _Record, parser: _Parser) -> list[str]:
        first, *rest = record.lines
        if record.cells is not None and not (rest and self._are_rows(record.lines)):
            return record.cells
        if record.cells is not None:
            parser.take_back(rest)
            raise InputError(f"line {record.line}: {_JOINING_QUOTE}")
        # Many programs write TSV with no quoting. A last line with no end may be cut off instead.
        if self._separator == "\t" and first.endswith(("\r", "\n")) and self._are_rows(record.lines):
            parser.take_back(rest)
            return self._unquoted(first)
        if rest and not self._are_rows(record.lines[:2]):
            raise InputError(f"line {record.line} to line {record.line + len(rest)}: {_STRAY_QUOTE}")
        parser.take_back(rest)
        raise InputError(f"line {record.line}: {_STRAY_QUOTE}")

    def rows(self, lines: Iterator[str]) -> Iterator[Row]:
        parser = _Parser(lines, self._separator, self._skip_spaces)
        for record in parser:
            try:
                cells = self._cells(record, parser) if record.line > self._header.line else []
            except InputError as error:
                self._on_bad_row(InputError(f"{self._name}, {error}"))
                continue
            try:
                readable("".join(cells))
            except InputError as error:
                self._on_bad_row(InputError(f"{self._name}, line {record.line}: {error}"))
                continue
            if not _is_empty(cells):
                yield record.line, cells


def delimited_sheets(
    file: IO[bytes], name: str, score: HeaderScore, on_bad_row: OnBadRecord, trim: bool
) -> Iterator[Sheet]:
    """The file's one sheet, unless it is empty."""
    lines = _lines(file, name)
    sample: list[str] = []
    while not "".join(sample[-_LINES_SAMPLED:]).strip() and (more := list(islice(lines, _LINES_SAMPLED))):
        sample += more
    if not (found := find_separator(sample, score)):
        if any(line.strip(f'{_SEPARATORS}" \r\n') for line in sample):
            raise InputError(f"{name} has no header that can be read. Check its first lines for a stray quote mark.")
        return
    separator, header = found
    try:
        readable("".join(header.cells if header.score else sample))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    as_written = next(iter(_Parser(sample[header.line - 1 :], separator, skip_spaces=False))).cells or []
    typed = any(cell.startswith(" ") for cell in as_written[1:])
    body = _Body(name, separator, header, typed, trim, on_bad_row)
    yield new_sheet("", header, body.rows(chain(sample, lines)))
