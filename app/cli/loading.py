"""The `load` and `unload` commands."""

import json
from contextlib import closing
from dataclasses import asdict
from typing import Annotated

import typer

from kbgraph.cli.console import REPORTER, out
from kbgraph.cli.options import ReportFormat
from kbgraph.loader.reports import FileReport, LoadReport

_LINES_SHOWN = 5
_OUTCOMES = {
    "added": "added",
    "replaced": "replaces its earlier version",
    "unchanged": "already loaded, and unchanged",
    "duplicate": "the same content is already loaded from elsewhere",
    "removed": "removed, as it is not part of this load's folder or release",
    "ignored": "nothing to keep",
}


def load(
    sources: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders, zip archives or URLs.")],
    name: Annotated[
        str | None, typer.Option(help="The knowledge base. By default dbpedia, umls, or the file's or folder's name.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Start the knowledge base afresh.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Refuse a file for one bad line.")] = False,
    language: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="Keep names in this language: en by default. Repeatable.")
    ] = None,
    source: Annotated[
        list[str] | None, typer.Option(metavar="SAB", help="Keep only this UMLS vocabulary. Repeatable.")
    ] = None,
    format: Annotated[
        ReportFormat, typer.Option(help="The report as text, or as JSON with the bad lines.")
    ] = ReportFormat.TEXT,
) -> None:
    """Load DBpedia, UMLS, MeSH, an RDF or OBO vocabulary, or a table of your own terms or relations.

    A load is all or nothing. Files join what their knowledge base holds; loading a path again replaces what it brought.

    \b
    Examples:
      kbgraph load examples/dbpedia.ttl
      kbgraph load umls-2025AB-full.zip --source MSH --source SNOMEDCT_US
      kbgraph load examples/terms.csv --name clinic
      kbgraph load starter
    """
    from kbgraph.cypher.connection import open_graph
    from kbgraph.loader import loading

    with closing(open_graph(REPORTER)) as graph:
        reports = loading.load(
            graph,
            sources,
            name=name,
            replace=replace,
            strict=strict,
            language=language or "en",
            vocabularies=source or (),
            reporter=REPORTER,
        )
    if format is ReportFormat.JSON:
        print(json.dumps([asdict(report) for report in reports], indent=2))
    else:
        out.print("\n".join(line for report in reports for line in _lines(report)), soft_wrap=True)


def unload(name: Annotated[str, typer.Argument(help="A knowledge base that `kbgraph status` lists.")]) -> None:
    """Remove one knowledge base. Saved documents stay, and are joined to it again if you load it again.

    \b
    Examples:
      kbgraph unload dbpedia
      kbgraph unload starter
    """
    from kbgraph.cypher.connection import open_graph
    from kbgraph.loader import loading

    with closing(open_graph(REPORTER)) as graph:
        loading.unload(graph, name, REPORTER)
    out.print(f"Unloaded {name}." + (" `kbgraph load starter` brings it back." if name == "starter" else ""))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _lines(report: LoadReport) -> list[str]:
    counts = [
        _counted(report.concepts, "concept"),
        _counted(report.names, "name"),
        _counted(report.relations, "relation"),
    ]
    if report.type_relations:
        counts.append(_counted(report.type_relations, "semantic-type relation"))
    holds = "" if report.outcome == "not created" else f" It holds {', '.join(counts)}."
    lines = [f"{report.name}: {report.outcome}.{holds}"]
    return lines + [line for file in report.files for line in _file_lines(file)] + list(report.notes)


def _file_lines(file: FileReport) -> list[str]:
    location = "".join(letter if letter.isprintable() else "?" for letter in file.location)
    details = [] if file.outcome == "removed" else [file.note or _counted(file.statements, "statement")]
    if file.skipped:
        details.append(f"{_counted(file.skipped, 'bad line')} skipped")
    lines = [f"  {location}: {_OUTCOMES[file.outcome]}" + (f" ({', '.join(details)})" if details else "")]
    lines += [f"    line {bad.line}: {bad.reason}" for bad in file.bad_lines[:_LINES_SHOWN]]
    if file.skipped > _LINES_SHOWN:
        lines.append(f"    and {file.skipped - _LINES_SHOWN:,} more, which --format json lists")
    return lines
