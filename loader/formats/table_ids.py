"""Decides which concept each row of a table is about, so that rows are never merged by accident."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from kbgraph.common.normalise import name_key
from kbgraph.loader.formats.table_rows import Row, Table
from kbgraph.loader.identifiers import curie, written_xref
from kbgraph.loader.inputs.streams import printable

_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")


def term_id(name: str) -> str:
    """The id of a concept that has only a name."""
    return "term:" + name.lower().replace(" ", "_")


def written_id(text: str) -> str | None:
    """The CURIE of an id that is written with its prefix, as an IRI, or as a bare CUI or MeSH id."""
    if text[:4].lower() == "dbr:":
        return curie("http://dbpedia.org/resource/" + text[4:].replace(" ", "_"))
    return written_xref(text) or (curie(text) if ":" in text else None)


class RowIds:
    """The ids of one file's rows. An id without a prefix is the file's own, and takes the file's name as its prefix.

    `defining` are the rows that give a concept its name.
    """

    def __init__(self, location: str, tables: Sequence[Table], defining: Sequence[Row]) -> None:
        self.prefix = re.sub(r"[\s:]+", "_", PurePath(location).name.partition(".")[0])
        # For each own id, the sheets that define it, and for each of those the rows that do.
        self._own: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in defining:
            if row["id"] and ":" not in row["id"][0]:
                self._own[row["id"][0]][row.sheet].append(row)
        self._numbered_apart = self._sheets_numbered_apart({table.title: table.headings for table in tables})

    def of(self, row: Row) -> str:
        """The concept that a row is about."""
        if not row["id"]:
            return term_id(row["name"][0])
        text = row["id"][0]
        if _ROUNDED_NUMBER.fullmatch(text):
            raise row.refusal(
                f"A spreadsheet has rounded the id to {text}. Format the column as text, and type it again"
            )
        return self.own(text, row) or written_id(text) or f"{self.prefix}:{text}"

    def own(self, text: str, row: Row) -> str | None:
        """The concept of this file that `row` means by an id, if the file defines that id."""
        if text not in self._own:
            # pandas writes 17 as 17.0 in a column that has empty cells, as one of parents does.
            text = text.removesuffix(".0")
        sheets = list(self._own.get(text, ()))
        if not sheets:
            return None
        apart = [sheet for sheet in sheets if sheet in self._numbered_apart]
        if not apart:
            return f"{self.prefix}:{text}"
        if row.sheet not in apart and len(apart) > 1:
            raise row.refusal(
                f"The id '{printable(text)}' is used on the sheets {apart[0]!r} and {apart[1]!r}, so it could mean "
                "either. Give each concept an id of its own"
            )
        sheet = row.sheet if row.sheet in apart else apart[0]
        return f"{self.prefix}:{sheet.replace(' ', '_')}/{text}"

    def _sheets_numbered_apart(self, headings: dict[str, frozenset[str]]) -> set[str]:
        """The sheets that use one id for different things.

        Sheets with the same columns are lists of their own. With other columns, one may be meant to add to the other.
        """
        apart = set()
        for text, sheets in self._own.items():
            first, *others = sheets.values()
            for rows in others:
                if _name_keys(first) & _name_keys(rows):
                    continue
                if headings[first[0].sheet] != headings[rows[0].sheet]:
                    raise rows[0].refusal(
                        f"The id '{printable(text)}' is '{printable(rows[0]['name'][0])}' here, and "
                        f"'{printable(first[0]['name'][0])}' on the sheet {first[0].sheet!r}. Give each concept an id "
                        "of its own or, if these are more names for the same concepts, head their column `synonyms`"
                    )
                apart |= {first[0].sheet, rows[0].sheet}
        return apart


def _name_keys(rows: Sequence[Row]) -> set[str]:
    return {name_key(name) for row in rows for name in row["name"]}
