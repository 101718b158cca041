"""Reads each source into a file of facts."""

import re
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePath

from kbgraph.loader.facts import Facts, FactWriter
from kbgraph.loader.formats.obo_graphs import add_graphs, is_obo_graphs
from kbgraph.loader.formats.ontologies import add_ontology
from kbgraph.loader.formats.rdf_files import add_rdf
from kbgraph.loader.formats.syntaxes import is_obo, refuse_unread_syntax
from kbgraph.loader.formats.table_rows import NoTermsError
from kbgraph.loader.formats.tables import add_tables
from kbgraph.loader.formats.umls import add_table
from kbgraph.loader.inputs.sources import UMLS_TABLES, Source
from kbgraph.loader.inputs.streams import Stream
from kbgraph.loader.manifest import Part
from kbgraph.loader.records import Record
from kbgraph.loader.reports import FileReport

# Raise this when a reader gets other facts from the same file. Loading the file again then replaces its records.
_READERS_VERSION = 2

_LICENCES = {
    "dbpedia": "CC BY-SA 3.0",
    "umls": "UMLS Metathesaurus License",
    "mesh": "free to use, courtesy of the U.S. National Library of Medicine",
}
# These publishers put the release in the name of the file or its folder.
_RELEASES = {
    "dbpedia": re.compile(r"20\d\d[-.]\d\d(?:[-.]\d\d)?"),
    "umls": re.compile(r"(?i)20\d\dA[A-D]"),
    "mesh": re.compile(r"(?i)(?<=mesh)20\d\d"),
}


@dataclass(frozen=True, slots=True)
class Options:
    """What a user may choose about reading."""

    strict: bool
    languages: tuple[str, ...]
    vocabularies: frozenset[str]


def facts_path(work: Path, records: str) -> Path:
    return work / f"{records}.parquet"


def read_source(
    source: Source, options: Options, work: Path, advance: Callable[[int], None]
) -> tuple[Part, FileReport]:
    """Writes a source's facts into `work`."""
    stream, records = Stream(source, options.strict, advance), secrets.token_hex(8)
    family, version, licence, note = "", "", "", ""
    read_with: object = ()
    looks_up_names = False
    with FactWriter(facts_path(work, records)) as facts:
        if source.format in UMLS_TABLES:
            add_table(stream, facts, options.languages, options.vocabularies, work)
            family, read_with = "umls", (source.format, options.languages, sorted(options.vocabularies))
            if source.format == "MRREL":
                read_with = read_with, "without inverses"
        elif source.format in ("csv", "xlsx"):
            try:
                contents = add_tables(stream, facts)
                family, looks_up_names = "table" if contents.has_terms else "relations", contents.looks_up_names
            except NoTermsError:
                if source.named:
                    raise
                note = "it has no column headed `name` or `synonyms`"
        else:
            family, version, licence = _add_vocabulary(stream, facts, options.languages)
            read_with = options.languages
    stream.refuse_if_mostly_bad()
    note = "it is empty" if stream.empty else note
    stream.digest.update(repr((_READERS_VERSION, read_with)).encode())
    if family in _RELEASES:
        releases = _RELEASES[family].findall("/".join(PurePath(source.location).parts[-3:]))
        version, licence = releases[-1].upper() if releases else "", _LICENCES[family]
    slot = source.format if source.format in UMLS_TABLES else source.location
    kept, digest = records if facts.count else "", stream.digest.hexdigest()
    return (
        Part(slot, source.location, source.origin, digest, kept, family, version, licence, looks_up_names),
        FileReport(source.location, "added", stream.statements, stream.skipped, tuple(stream.bad_lines), note),
    )


def _add_vocabulary(stream: Stream, facts: Facts, languages: tuple[str, ...]) -> tuple[str, str, str]:
    """Adds an ontology or other RDF in any syntax, and returns its family, version and licence."""
    chunks, format = stream.chunks(), stream.source.format
    head = next(chunks, b"")
    if format == "obo" or (format == "owl" and is_obo(head)):
        return "", *add_ontology(stream, chain([head], chunks), facts)
    refuse_unread_syntax(stream, head)
    if format == "json-ld" and is_obo_graphs(head):
        return "", *add_graphs(stream, chain([head], chunks), facts)
    summary = add_rdf(stream, head, chunks, facts, languages)
    return summary.family, summary.version, summary.licence


def read_records(records: Iterable[Record], version: str, licence: str, work: Path) -> Part:
    """Writes records that a program made into `work`."""
    id = secrets.token_hex(8)
    with FactWriter(facts_path(work, id)) as facts:
        facts.add_records(records)
    return Part("records", "records", "records", id, id, "records", version, licence)
