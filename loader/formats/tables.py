"""One's own terms, from a CSV, TSV or XLSX file as a spreadsheet saves it."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from kbgraph.common.errors import InputError
from kbgraph.common.normalise import name_key
from kbgraph.common.tables import Sheet, read_sheets
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.loader.entity_types import name_type
from kbgraph.loader.facts import Facts
from kbgraph.loader.identifiers import curie, written_xref
from kbgraph.loader.inputs.streams import Stream, printable
from kbgraph.loader.semantic_types import SEMANTIC_TYPES

_SIZE_LIMIT = 100_000_000
_HEADINGS = {
    "id": "id, concept id, term id, identifier, cui, umls cui, curie, code, iri, uri",
    "name": "name, term, label, preferred name, preferred term, preferred label, concept name, term name",
    "concept": "concept",
    "synonyms": "synonym, alias, aliases, other name, alternative name, alt label, lay term, abbreviation",
    "type": "type, entity type, semantic type, tui",
    "xrefs": "xref, cross reference, same as",
    "parents": "parent, parent id, broader, is a",
    "definition": "definition",
}
_LIST = re.compile(r"[|;\r\n]")
_TUIS = {key: tui for tui, name in SEMANTIC_TYPES.items() for key in (name_key(name), name_key(tui))}

Entry = dict[str, list[str]]


def _heading_key(heading: str) -> str:
    return name_key(heading.lower().replace("(s)", "")).rstrip("0123456789 ").replace(" ", "").removesuffix("s")


_COLUMNS = {_heading_key(heading): column for column, all in _HEADINGS.items() for heading in all.split(", ")}


class NoTermsError(InputError):
    """A table has no column of terms."""


def add_terms(stream: Stream, facts: Facts) -> None:
    """Adds the terms of each sheet that has a column of them."""
    content = bytearray()
    for chunk in stream.chunks():
        content += chunk
        if len(content) > _SIZE_LIMIT:
            raise stream.refusal(f"is over {_SIZE_LIMIT // 10**6} MB, the limit for a table. Split it")
    if not content.strip():
        return
    sheets = read_sheets(io.BytesIO(content), stream.source.location, _score, trim=True)
    tables = [sheet for sheet in sheets if sheet.score]
    if not tables:
        raise NoTermsError(
            f"{stream.source.location} has no column of terms. Head one `name` or `synonyms`; "
            "`id`, `type`, `xrefs`, `parents` and `definition` are optional."
        )
    entries = [entry for sheet in tables for entry in _entries(stream, sheet)]
    prefix = re.sub(r"[\s:]+", "_", PurePath(stream.source.location).name.partition(".")[0])
    concepts = [_id(entry["id"][0], prefix) if entry["id"] else _term_id(entry["name"][0]) for _, entry in entries]
    # A parent may be given by its id or by its name.
    known = {
        text.lower(): concept
        for concept, (_, entry) in zip(concepts, entries, strict=True)
        for text in entry["name"] + entry["id"]
    }
    named: set[str] = set()
    for concept, (line, entry) in zip(concepts, entries, strict=True):
        if entry["id"] and not concept.startswith(prefix + ":"):
            facts.add("reference", concept)
        for name in entry["name"]:
            facts.add("name", concept, "synonym" if concept in named else "proposed", name)
            named.add(concept)
        for parent in entry["parents"]:
            elsewhere = _id(parent, prefix) if ":" in parent else written_xref(parent) or _term_id(parent)
            facts.add("relation", concept, "IS_A", known.get(parent.lower(), elsewhere))
        _add_details(concept, entry, facts, f"{stream.source.location}, line {line}")


def _columns(cells: list[str]) -> list[str]:
    return [_COLUMNS.get(_heading_key(cell[:50]), "") for cell in cells]


def _score(cells: list[str]) -> int:
    """How many columns a row names, if it names one of terms."""
    columns = [column for column in _columns(cells) if column]
    return len(columns) if {"name", "synonyms", "concept"} & set(columns) else 0


def _entries(stream: Stream, sheet: Sheet) -> Iterator[tuple[int, Entry]]:
    """Each row under the header that names something, as the values of each kind of column."""
    header = sheet.header
    columns = _columns(header)
    for line, cells in sheet.rows:
        if stream.source.format == "csv" and any(map(str.strip, cells[len(header) :])):
            raise stream.refusal(
                f"has more cells at line {line} than in its header. Quote a term that holds a separator"
            )
        entry: Entry = defaultdict(list)
        for column, cell in zip(columns, cells, strict=False):
            if column == "concept":
                column = "id" if written_xref(cell) else "name"
            values = [cell] if column in ("id", "name", "definition") else _LIST.split(cell)
            entry[column] += filter(None, (" ".join(value.split()) for value in values))
        if entry["name"] or (entry["id"] and entry["synonyms"]):
            stream.statements += 1
            yield line, entry
        elif entry["synonyms"]:
            stream.skip(line, "the row has synonyms, but no name or id for them to belong to")
        elif entry["id"]:
            stream.skip(line, "the row has an id, but no name or synonym")


def _id(text: str, prefix: str) -> str:
    if text[:4].lower() == "dbr:":
        return curie("http://dbpedia.org/resource/" + text[4:].replace(" ", "_"))
    return written_xref(text) or (curie(text) if ":" in text else f"{prefix}:{text}")


def _term_id(name: str) -> str:
    return "term:" + name.lower().replace(" ", "_")


def _add_details(concept: str, entry: Entry, facts: Facts, place: str) -> None:
    for synonym in entry["synonyms"]:
        facts.add("name", concept, "synonym", synonym)
    for definition in entry["definition"]:
        facts.add("definition", concept, "", definition)
    for xref in [*entry["id"][1:], *(part.strip() for cell in entry["xrefs"] for part in cell.split(","))]:
        if code := written_xref(xref) or (":" in xref and curie(xref)):
            facts.add("xref", concept, "", code)
    for stated in entry["type"]:
        key = name_key(stated)
        if key in _TUIS and key not in ENTITY_TYPES:
            facts.add("tui", concept, "", _TUIS[key])
        elif type := key if key in ENTITY_TYPES else name_type(stated):
            facts.add("type", concept, "", type)
        else:
            raise InputError(f"{place}: '{printable(stated)}' is not a type. Use one of {', '.join(ENTITY_TYPES)}.")
