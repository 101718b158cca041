"""A user's own terms and relations, from a CSV, TSV or XLSX file, become facts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import PurePath

from kbgraph.common.normalise import name_key
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.loader.entity_types import name_type
from kbgraph.loader.facts import Facts
from kbgraph.loader.formats.table_ids import RowIds, term_id, written_id
from kbgraph.loader.formats.table_rows import Row, Table, read_tables
from kbgraph.loader.identifiers import curie, relationship_type, written_xref
from kbgraph.loader.inputs.streams import Stream, printable
from kbgraph.loader.semantic_types import SEMANTIC_TYPES

_TUIS = {key: tui for tui, name in SEMANTIC_TYPES.items() for key in (name_key(name), name_key(tui))}


@dataclass(frozen=True, slots=True)
class Contents:
    """What a file turned out to hold. `looks_up_names` is true if it needs the names of other knowledge bases."""

    has_terms: bool
    looks_up_names: bool


def add_tables(stream: Stream, facts: Facts) -> Contents:
    """Adds each sheet of terms and each sheet of relations."""
    tables = read_tables(stream)
    terms = [row for table in tables if not table.holds_relations for row in _term_rows(stream, table)]
    writer = _Writer(stream.source.location, tables, terms, facts)
    for row in terms:
        writer.add_term(row)
    for row in (row for table in tables if table.holds_relations for row in _relation_rows(stream, table)):
        writer.add_relations(row)
    return Contents(bool(terms), writer.looks_up_names)


def _term_rows(stream: Stream, table: Table) -> Iterator[Row]:
    for row in table.rows:
        if row["name"] or (row["synonyms"] and (row["id"] or _blocks(row))):
            stream.statements += 1
            yield row
        elif row["synonyms"]:
            stream.skip(row.line, "the row has synonyms, but no name or id for them to belong to")
        elif row["id"]:
            stream.skip(row.line, "the row has an id, but no name or synonym")


def _relation_rows(stream: Stream, table: Table) -> Iterator[Row]:
    for row in table.rows:
        cells = {"subject": _ends(row, "subject"), "relation": row["relation"], "object": _ends(row, "object")}
        lacking = [column for column, values in cells.items() if not values]
        if not lacking:
            stream.statements += 1
            yield row
        elif len(lacking) < len(cells):
            stream.skip(row.line, f"the row has no {' and no '.join(lacking)}")


def _ends(row: Row, column: str) -> list[str]:
    return row[f"{column} id"] or row[column]


def _blocks(row: Row) -> bool:
    action = name_key(row["action"][0]) if row["action"] else "link"
    if action not in ("link", "block"):
        raise row.refusal(
            f"'{printable(row['action'][0])}' is not an action. Write link or block or, if the column means something "
            "else, give it another heading"
        )
    return action == "block"


def _near(row: Row) -> list[str]:
    words = [word.strip() for cell in row["near"] for word in cell.split(",") if word.strip()]
    if wordless := [word for word in words if not name_key(word)]:
        raise row.refusal(f"'{printable(wordless[0])}' in the column `near` is not a word")
    return words


class _Writer:
    """Turns one file's rows into facts. It knows the file's concepts, by id and by name."""

    def __init__(self, location: str, tables: Sequence[Table], terms: Sequence[Row], facts: Facts) -> None:
        defining = [row for row in terms if row["name"] and not _blocks(row)]
        self.looks_up_names = False
        self._facts = facts
        self._file_name = PurePath(location).name
        self._ids = RowIds(location, tables, defining)
        self._by_name = {name.lower(): self._ids.of(row) for row in defining for name in row["name"]}
        self._by_id = {text.lower(): self._ids.of(row) for row in terms for text in row["id"] if not _blocks(row)}
        self._named: set[str] = set()
        self._ends: set[str] = set()

    def add_term(self, row: Row) -> None:
        facts, words = self._facts, row["name"] + row["synonyms"]
        blocks, near = _blocks(row), _near(row)
        if blocks and not row["id"]:
            concept = "blocked:" + term_id(words[0]).partition(":")[2]
            facts.add("type", concept)
        else:
            concept = self._ids.of(row)
            self._add_identity(concept, row)
        if blocks or near:
            facts.add("placeholder", concept, "", words[0])
            # Beside an id and synonyms, a name says which concept is meant, and is not itself to be blocked.
            for text in (row["synonyms"] or words) if blocks and row["id"] else words:
                facts.add("rule", concept, "|".join(["block" if blocks else "link", *near]), text)
        else:
            for name in row["name"]:
                facts.add("name", concept, "synonym" if concept in self._named else "proposed", name)
                self._named.add(concept)
            for synonym in row["synonyms"]:
                facts.add("name", concept, "synonym", synonym)
        if not blocks:
            _add_details(concept, row, facts)
            for parent in row["parents"]:
                facts.add("relation", concept, "IS_A", self._end(parent, row), self._file_name)

    def add_relations(self, row: Row) -> None:
        written = row["relation"][0]
        # A relation is written as words, or as the id of a predicate.
        type = relationship_type(curie(written), "" if ":" in written and " " not in written else written)
        source = row["source"][0] if row["source"] else self._file_name
        for subject, target in product(_ends(row, "subject"), _ends(row, "object")):
            ends = self._end(subject, row), self._end(target, row)
            self._facts.add("relation", ends[0], "IS_A" if type == "ISA" else type, ends[1], source)

    def _add_identity(self, concept: str, row: Row) -> None:
        if not row["id"]:
            return
        if not concept.startswith(self._ids.prefix + ":"):
            self._facts.add("reference", concept)
        elif (code := written_xref(row["id"][0])) and code != concept:
            self._facts.add("lookalike", concept, "", code)
            self.looks_up_names = True

    def _end(self, text: str, row: Row) -> str:
        """One end of a relation: a concept of this file, or else a stand-in that is looked up at each build."""
        if concept := self._ids.own(text, row) or self._by_id.get(text.lower()) or self._by_name.get(text.lower()):
            return concept
        stand_in = "?" + text
        if text not in self._ends:
            is_id = " " not in text or written_xref(text) or text.lower().startswith("dbr:")
            self._facts.add("end", stand_in, (is_id and written_id(text)) or term_id(text), text)
            self._ends.add(text)
            self.looks_up_names = True
        return stand_in


def _add_details(concept: str, row: Row, facts: Facts) -> None:
    for definition in row["definition"]:
        facts.add("definition", concept, "", definition)
    for xref in [*row["id"][1:], *(part.strip() for cell in row["xrefs"] for part in cell.split(","))]:
        if code := written_xref(xref) or (":" in xref and curie(xref)):
            facts.add("xref", concept, "", code)
    for stated in row["type"]:
        key = name_key(stated)
        if key in _TUIS and key not in ENTITY_TYPES:
            facts.add("tui", concept, "", _TUIS[key])
        elif type := key if key in ENTITY_TYPES else name_type(stated):
            facts.add("type", concept, "", type)
        else:
            raise row.refusal(f"'{printable(stated)}' is not a type. Use one of {', '.join(ENTITY_TYPES)}")
