"""Prints a report, and writes it as JSON and HTML."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from kbgraph.classifier.evaluation.report import Report, Table, shown
from kbgraph.cli.console import err, out
from kbgraph.cli.options import ReportFormat
from kbgraph.common.errors import InputError
from kbgraph.outputs import refuse_to_replace

ReportFormatOption = Annotated[ReportFormat, typer.Option("--format", help="Tables for a person, or one JSON object.")]
JsonOption = Annotated[Path | None, typer.Option("--json", help="Also write the tables to this JSON file.")]
ReplaceOption = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]
HtmlOption = Annotated[Path | None, typer.Option("--html", help="Also write a page with the tables and plots.")]


def check_targets(targets: Iterable[Path | None], sources: Iterable[Path | None], *, overwrite: bool) -> None:
    """Refuses, before any long work, a file that cannot be written, that this run uses, or that would be lost."""
    taken = {source.resolve() for source in sources if source}
    for target in filter(None, targets):
        if target.is_dir() or not target.parent.is_dir():
            cause = "it is a folder" if target.is_dir() else f"there is no folder {target.parent}"
            raise InputError(f"Cannot write {target}: {cause}. Give another path.")
        if target.resolve() in taken:
            raise InputError(f"Cannot write {target}: this command uses that file already. Give another path.")
        if not overwrite:
            refuse_to_replace(target)
        taken.add(target.resolve())


def _show_table(table: Table) -> None:
    from kbgraph.cli.display import new_table, printable

    out.print(f"\n{printable(table.title)}", style="bold", soft_wrap=True)
    grid = new_table(*map(printable, table.columns))
    for at, column in enumerate(grid.columns):
        column.justify = "left" if any(isinstance(row[at], str) for row in table.rows) else "right"
    for row in table.rows:
        grid.add_row(*(printable(shown(cell)) for cell in row))
    out.print(grid if table.rows else "None.")
    if table.note:
        out.print(table.note, style="dim")


def show_report(report: Report) -> None:
    from kbgraph.cli.display import printable

    out.print(printable(report.title), style="bold", soft_wrap=True)
    for name, value in report.facts.items():
        out.print(printable(f"{name}: {shown(value)}"), soft_wrap=True)
    for table in report.tables.values():
        _show_table(table)


def write_page(report: Report, path: Path | None) -> None:
    if path:
        from kbgraph.classifier.evaluation.page import report_page

        path.write_text(report_page(report), encoding="utf-8")
        err.print(f"Wrote {path}.")


def publish(report: Report, output_format: ReportFormat, json_file: Path | None, html_file: Path | None) -> None:
    # The files come first: a closed pipe must not cost them.
    as_json = json.dumps(report.to_dict(), indent=2) + "\n"
    if json_file:
        json_file.write_text(as_json, encoding="utf-8")
        err.print(f"Wrote {json_file}.")
    write_page(report, html_file)
    if output_format == ReportFormat.JSON:
        sys.stdout.write(as_json)
    else:
        show_report(report)
