"""The rows of a user's table, as the values of each kind of column that the loader knows."""

import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from kbgraph.common.errors import InputError
from kbgraph.common.normalise import name_key
from kbgraph.common.tables import Sheet, read_sheets, stored_value
from kbgraph.loader.identifiers import written_xref
from kbgraph.loader.inputs.streams import Stream

_SIZE_LIMIT_BYTES = 100_000_000
# In characters. Cutting a cell to this spares normalising a whole definition to learn that it is no heading.
_LONGEST_HEADING = 50
_HEADINGS = {
    "id": "id, concept id, term id, identifier, curie, code, iri, uri",
    "vocabulary id": "cui, umls cui, umls id, mesh id, mesh code",
    "name": "name, term, label, preferred name, preferred term, preferred label, concept name, term name",
    "concept": "concept",
    "synonyms": "synonym, alias, aliases, other name, alternative name, alt label, lay term, abbreviation",
    "type": "type, entity type, semantic type, tui",
    "xrefs": "xref, cross reference, same as",
    "parents": "parent, parent id, broader, is a",
    "definition": "definition",
    "action": "action",
    "near": "near",
    "subject": "subject, subject name, subject label",
    "subject id": "subject id",
    "relation": "relation, relationship, predicate, relation type, relationship type",
    "object": "object, object name, object label",
    "object id": "object id",
    "source": "source",
}
_SINGLE_VALUED = ("id", "name", "definition", "action", "relation", "source")
_LIST_SEPARATOR = re.compile(r"[|;\r\n]")
_SPACE = re.compile(r"[\s\x00-\x1f]+")


def _heading_key(heading: str) -> str:
    words = heading[:_LONGEST_HEADING].lower().replace("(s)", "")
    return name_key(words).rstrip("0123456789 ").replace(" ", "").removesuffix("s")


_COLUMNS = {_heading_key(heading): column for column, all in _HEADINGS.items() for heading in all.split(", ")}


@dataclass(frozen=True, slots=True)
class Row:
    """`row["synonyms"]` lists the values in the columns of that kind. `place` says where the row is, for messages."""

    sheet: str
    line: int
    place: str
    values: dict[str, list[str]]

    def __getitem__(self, column: str) -> list[str]:
        return self.values.get(column, [])

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}.")


@dataclass(frozen=True, slots=True)
class Table:
    """One sheet of terms or of relations. `headings` are those of the columns that are read, in normalised form."""

    title: str
    headings: frozenset[str]
    rows: list[Row]

    @property
    def holds_relations(self) -> bool:
        return _are_relations([_COLUMNS[heading] for heading in self.headings])


class NoTermsError(InputError):
    """A table has neither a column of terms nor the columns of relations."""


def read_tables(stream: Stream) -> list[Table]:
    """Each sheet that has a column of terms, or the columns of relations. An empty file has none."""
    content = bytearray()
    for chunk in stream.chunks():
        content += chunk
        if len(content) > _SIZE_LIMIT_BYTES:
            raise stream.refusal(f"is over {_SIZE_LIMIT_BYTES // 10**6} MB, the limit for a table. Split it")
    if not content.strip():
        return []
    sheets = list(read_sheets(io.BytesIO(content), stream.source.location, _score, trim=True))
    if not any(sheet.score for sheet in sheets):
        raise NoTermsError(
            f"{stream.source.location} has no column of terms. Head one `name` or `synonyms` or, for a table of "
            f"relations, head three `subject`, `relation` and `object`.{sheets[0].doubt if sheets else ''}"
        )
    return [Table(sheet.title, _headings(sheet.header), list(_rows(stream, sheet))) for sheet in sheets if sheet.score]


def _headings(cells: list[str]) -> frozenset[str]:
    return frozenset(map(_heading_key, cells)).intersection(_COLUMNS)


def _columns(cells: list[str]) -> list[str]:
    """Each cell's kind of column, or the empty string for one that is not read."""
    return [_COLUMNS.get(_heading_key(cell), "") for cell in cells]


def _are_relations(columns: list[str]) -> bool:
    return {"subject", "relation", "object"} <= {column.removesuffix(" id") for column in columns}


def _score(cells: list[str]) -> int:
    """How many known columns a row names, or 0 if it cannot be the header of terms or of relations."""
    columns = [column for column in _columns(cells) if column]
    return len(columns) if {"name", "synonyms", "concept"} & set(columns) or _are_relations(columns) else 0


@cache
def _missing_values() -> frozenset[str]:
    lines = files("kbgraph.loader.formats").joinpath("missing_values.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(line for line in lines if not line.startswith("# "))


def _rows(stream: Stream, sheet: Sheet) -> Iterator[Row]:
    columns, rows, missing = _columns(sheet.header), list(sheet.rows), _missing_values()
    # "NA" may be a real name, so in a column of names it is a missing value only if the sheet writes it again.
    uses = Counter(cell.strip() for _, cells in rows for cell in cells if cell.strip() in missing)
    place = stream.source.location + (f", sheet {sheet.title!r}" if sheet.title else "")
    for line, cells in rows:
        if stream.source.format == "csv" and any(map(str.strip, cells[len(columns) :])):
            raise stream.refusal(
                f"has more cells at line {line} than in its header. Quote a term that holds a separator"
            )
        values: dict[str, list[str]] = defaultdict(list)
        for column, cell in zip(columns, cells, strict=False):
            try:
                cell = unicodedata.normalize("NFC", stored_value(cell)).strip() if column else ""
            except InputError as error:
                raise InputError(f"{place}, line {line}: {error}") from error
            if not cell or (cell in missing and (column not in ("name", "synonyms") or uses[cell] > 1)):
                continue
            if column == "vocabulary id" or (column == "concept" and written_xref(cell)):
                column, cell = "id", written_xref(cell) or cell
            elif column == "concept":
                column = "name"
            parts = [cell] if column in _SINGLE_VALUED else _LIST_SEPARATOR.split(cell)
            values[column] += filter(None, (_SPACE.sub(" ", part).strip() for part in parts))
        yield Row(sheet.title, line, f"{place}, line {line}", values)
