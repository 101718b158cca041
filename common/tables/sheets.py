"""A sheet of any kind of table, and the rule that finds its header."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from kbgraph.common.errors import InputError

Row = tuple[int, list[str]]
"""A row's first line and its cells."""

HeaderScore = Callable[[list[str]], int]
"""How many of the columns that the caller wants a row would name, if it were the header."""

OnBadRecord = Callable[[InputError], None]

HEADER_ROWS = 30
"""The header is looked for among this many rows, which is more than any export puts above it."""


def refuse(error: InputError) -> None:
    raise error


@dataclass(frozen=True, slots=True)
class Header:
    """If no row can be the header that the caller wants, this is the table's first row, with a `score` of 0.

    `rival` is then the line of a later row that has such headings, but may as well be data.
    """

    line: int
    cells: list[str]
    score: int
    rival: int | None = None


@dataclass(frozen=True, slots=True)
class Sheet:
    """`title` is empty for a text file. `doubt` is a sentence to add to the refusal of a header with no score."""

    title: str
    score: int
    header: list[str]
    rows: Iterator[Row]
    doubt: str = ""


def filled(cells: Iterable[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _may_be_header(rows: Sequence[Row], place: int, score: int, after_gap: bool) -> bool:
    """Whether the rows above this one can only be titles, and not a header and its data."""
    width = filled(rows[place][1])
    widest_above = max((filled(cells) for _, cells in rows[:place]), default=0)
    if 2 * widest_above <= width:
        return True
    # One cell may look like a heading by chance, as "question" does in a column of kinds. Two need less support.
    if score >= min(width, 2) and after_gap:
        return True
    below_labelled_values = widest_above == 2 < width  # Such as "Exported by" and a name.
    return score > 2 or (score == 2 and (width == 2 or below_labelled_values))


def find_header(rows: Sequence[Row], score: HeaderScore, after_gap: Callable[[int], bool]) -> Header:
    """The header among a table's first rows. `after_gap` tells whether an empty row stands above a line."""
    scores = [score(cells) for _, cells in rows]
    scoring = [place for place, points in enumerate(scores) if points]
    if found := [at for at in scoring if _may_be_header(rows, at, scores[at], after_gap(rows[at][0]))]:
        best = found[0]
        # A title such as "Comment", or a row of group headings, may score too. The header below it is much wider.
        for place in found[1:]:
            alone = filled(rows[best][1]) == 1 and rows[best][1][0].strip()
            wider = filled(rows[place][1]) >= 2 * filled(rows[best][1])
            if wider and (scores[place] > scores[best] or alone):
                best = place
        return Header(*rows[best], scores[best])
    widest = max(filled(cells) for _, cells in rows)
    first = next(row for row in rows if 2 * filled(row[1]) > widest)
    return Header(*first, 0, rows[scoring[0]][0] if scoring else None)


def new_sheet(title: str, header: Header, rows: Iterable[Row]) -> Sheet:
    """The sheet whose body is those of `rows` that lie below the header."""
    # Files that were joined end to end repeat the header, and its byte order mark.
    repeats = header.cells, ["\ufeff" + header.cells[0], *header.cells[1:]]
    body = (row for row in rows if row[0] > header.line and row[1] not in repeats)
    unit = "row" if title else "line"
    doubt = (
        f" The header was taken to be {unit} {header.line}. If it is {unit} {header.rival}, delete the rows above that."
    )
    return Sheet(title, header.score, header.cells, body, doubt if header.rival else "")
