"""Writes the answer to a question about saved texts: for a person, as a table or as a page."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kbgraph.cli.console import say
from kbgraph.cli.jobs import output_path
from kbgraph.cli.options import FORMAT_HELP
from kbgraph.common.characters import encodable
from kbgraph.outputs import FormatName, choose_format, json_line
from kbgraph.results.cells import Row

if TYPE_CHECKING:
    from kbgraph.classifier.evaluation.report import Report
    from kbgraph.outputs.terminal import Screen

ROWS_SHOWN = 25
"""How many a terminal gets by default. A file gets all."""

_FOR_SPANS = FormatName.BRAT, FormatName.NIF
AnswerFormat = StrEnum("AnswerFormat", [one.name for one in FormatName if one not in _FOR_SPANS])  # type: ignore[misc]

AnswerFormatOption = Annotated[AnswerFormat | None, typer.Option("--format", help=FORMAT_HELP, case_sensitive=False)]
AnswerFileOption = Annotated[Path | None, typer.Option("--output", "-o", help="Write here.")]
PageOption = Annotated[Path | None, typer.Option("--html", help="Also write a page with the table and its charts.")]
ReplaceOption = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]


@dataclass(frozen=True, slots=True)
class Answer:
    """One answer in each of its shapes. Only the shapes that are asked for are made."""

    records: Iterable[Mapping[str, Any]]
    header: Sequence[str]
    rows: Callable[[], Iterable[Row]]
    text: Callable[["Screen"], str]
    report: Callable[[], "Report"]


class Destination:
    """Where an answer goes. A file that cannot be written is refused before any work."""

    def __init__(
        self,
        name: AnswerFormat | None,
        output: Path | None,
        page: Path | None,
        overwrite: bool,
        sources: Iterable[Path] = (),
    ) -> None:
        from kbgraph.cli.reports import check_targets

        self._output, self._page = output_path(output), page
        self._format = choose_format(name, self._output, AnswerFormat)
        check_targets([self._output, page], sources, overwrite=overwrite)

    def limit(self, given: int | None) -> int | None:
        return given or (ROWS_SHOWN if self._format == FormatName.TEXT and not self._output else None)

    def write(self, answer: Answer) -> None:
        from kbgraph.cli.reports import write_page
        from kbgraph.outputs import sheets

        if self._page:
            write_page(answer.report(), self._page)
        if self._output is None:
            sys.stdout.buffer.write(self._encoded(answer))
            sys.stdout.flush()
            return
        if self._format == FormatName.XLSX:
            sheets.write_workbook(answer.header, answer.rows(), self._output)
        elif self._format == FormatName.PARQUET:
            _write_parquet(answer, self._output)
        else:
            self._output.write_bytes(self._encoded(answer))
        say(f"Wrote {self._output}.")

    def _encoded(self, answer: Answer) -> bytes:
        from kbgraph.outputs import sheets, terminal

        if self._format == FormatName.JSONL:
            return b"".join(map(json_line, answer.records))
        if self._format == FormatName.TEXT:
            return answer.text(terminal.PLAIN if self._output else terminal.screen()).encode()
        if self._format == FormatName.HTML:
            from kbgraph.classifier.evaluation.page import report_page

            return report_page(answer.report()).encode()
        form = sheets.sheet_format(self._format, answer.header, list, to_file=bool(self._output))
        return form.head + form.encode(list(answer.rows()))


def _write_parquet(answer: Answer, path: Path) -> None:
    import pyarrow
    from pyarrow import parquet

    rows = [[encodable(cell) if isinstance(cell, str) else cell for cell in row] for row in answer.rows()]
    columns = [pyarrow.array([row[place] for row in rows]) for place in range(len(answer.header))]
    parquet.write_table(pyarrow.table(columns, names=list(answer.header)), path)


def number_of_texts(number: int) -> str:
    return f"{number:,} text{'s' * (number != 1)}"
