"""Reads each source into a file of facts."""

import re
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath

from kbgraph.loader.facts import FactWriter
from kbgraph.loader.formats.ontologies import add_ontology
from kbgraph.loader.formats.rdf_files import add_rdf
from kbgraph.loader.formats.tables import NoTermsError, add_terms
from kbgraph.loader.formats.umls import add_table
from kbgraph.loader.inputs.sources import UMLS_TABLES, Source
from kbgraph.loader.inputs.streams import Stream
from kbgraph.loader.manifest import Part
from kbgraph.loader.records import Record
from kbgraph.loader.reports import FileReport

EMPTY = "it is empty"

_LICENCES = {"dbpedia": "CC BY-SA 3.0", "umls": "UMLS Metathesaurus License"}
_RELEASES = {"dbpedia": re.compile(r"20\d\d[-.]\d\d(?:[-.]\d\d)?"), "umls": re.compile(r"(?i)20\d\dA[A-D]")}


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
    with FactWriter(facts_path(work, records)) as facts:
        if source.format in UMLS_TABLES:
            add_table(stream, facts, options.languages, options.vocabularies)
            family, read_with = "umls", (source.format, options.languages, sorted(options.vocabularies))
        elif source.format == "obo":
            version, licence = add_ontology(stream, facts)
        elif source.format in ("csv", "xlsx"):
            family = "table"
            try:
                add_terms(stream, facts)
            except NoTermsError:
                if source.named:
                    raise
                note = "it has no column headed `name` or `synonyms`"
        else:
            family = "dbpedia" if add_rdf(stream, facts, options.languages) else ""
            read_with = options.languages
    stream.refuse_if_mostly_bad()
    note = EMPTY if stream.empty else note
    stream.digest.update(repr(read_with).encode())
    if family in _RELEASES:
        releases = _RELEASES[family].findall("/".join(PurePath(source.location).parts[-3:]))
        version, licence = releases[-1].upper() if releases else "", _LICENCES[family]
    slot = source.format if source.format in UMLS_TABLES else source.location
    kept = records if facts.count else ""
    return (
        Part(slot, source.location, source.origin, stream.digest.hexdigest(), kept, family, version, licence),
        FileReport(source.location, "added", stream.statements, stream.skipped, tuple(stream.bad_lines), note),
    )


def read_records(records: Iterable[Record], version: str, licence: str, work: Path) -> Part:
    """Writes records that a program made into `work`."""
    id = secrets.token_hex(8)
    with FactWriter(facts_path(work, id)) as facts:
        facts.add_records(records)
    return Part("records", "records", "records", id, id, "records", version, licence)
