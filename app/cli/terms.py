"""The `terms` command."""

import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kbgraph.classifier.evaluation.report import Report, shown
from kbgraph.cli.console import REPORTER, say
from kbgraph.cli.jobs import Inputs, Pipeline, file_digests, output_path, run_job
from kbgraph.cli.options import (
    FORMAT_HELP,
    AnalyzerName,
    AnalyzerOption,
    ColumnOption,
    FilesArgument,
    JobsOption,
    KbOption,
    ModelOption,
    OutputOption,
    OverwriteOption,
    TextOption,
)
from kbgraph.cli.reports import HtmlOption, check_targets, show_report, write_page
from kbgraph.common.errors import InputError
from kbgraph.inputs import Columns, Item
from kbgraph.outputs import FormatName, OutputFormat, choose_format, json_line
from kbgraph.terms.ranking import Count, Tally, comparison, ranking

if TYPE_CHECKING:
    from kbgraph.jobs.graph_state import GraphState


class By(StrEnum):
    FORM = "form"
    CONCEPT = "concept"


class RankingFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"
    TSV = "tsv"
    XLSX = "xlsx"


@dataclass(frozen=True, slots=True)
class _Sides:
    """One corpus or two as one stream, in which a text's id is the number of its corpus."""

    corpora: list[Inputs]

    def __iter__(self) -> Iterator[Item]:
        return ((side, text) for side, corpus in enumerate(self.corpora) for _, text in corpus)

    def fraction_read(self) -> float | None:
        return self.corpora[0].fraction_read() if len(self.corpora) == 1 else None

    def finish(self) -> None:
        for corpus in self.corpora:
            corpus.finish()


def _named(files: list[Path] | None) -> str:
    return "the text" if not files else files[0].name + (f" and {len(files) - 1} more" if files[1:] else "")


def _proposals(name: str, tally: Tally, top: int, pipeline: Pipeline, state: "GraphState", path: Path) -> Report:
    from kbgraph.outputs.sheets import delimited
    from kbgraph.terms.proposals import propose_entries

    with pipeline.connect(reporter=REPORTER) as connection, state.held(connection):
        table = propose_entries(connection, tally, top, pipeline.kbs)
    path.write_bytes(BOM_UTF8 + delimited([table.columns, *table.rows], FormatName.CSV))
    say(f"Wrote {path}. Edit it, then run `kbgraph load {path}`.")
    return Report(f"Terms of {name}", {}, [table])


def _write(report: Report, name: FormatName, path: Path | None) -> None:
    from kbgraph.outputs import sheets, terminal

    table = report.tables["terms"]
    if name == FormatName.XLSX and path:
        return sheets.write_workbook(table.columns, table.rows, path)
    if name == FormatName.JSONL:
        content = b"".join(map(json_line, table.records()))
    elif name != FormatName.TEXT:
        content = BOM_UTF8 * bool(path) + sheets.delimited([table.columns, *table.rows], name)
    elif path:
        content = terminal.table(table.columns, [list(map(shown, row)) for row in table.rows], terminal.PLAIN).encode()
    else:
        return show_report(report)
    (path.write_bytes if path else sys.stdout.buffer.write)(content)


@dataclass(frozen=True, slots=True)
class _Ranking:
    """What to make of the counts. `names` has two where there is something to compare."""

    names: tuple[str, ...]
    top: int
    by_concept: bool
    pipeline: Pipeline
    propose: "tuple[GraphState, Path] | None"  # The graph as it was before the counting, and the file to write.
    html_file: Path | None
    form: FormatName

    def __call__(self, chunks: Iterable[bytes], path: Path | None) -> None:
        from kbgraph.jobs.counting import add_up

        (first, second), (name, *others) = add_up(chunks), self.names
        if self.propose:
            report = _proposals(name, first, self.top, self.pipeline, *self.propose)
        elif others:
            report = comparison((name, others[0]), first, second, self.top, by_concept=self.by_concept)
        else:
            report = ranking(name, first, self.top, by_concept=self.by_concept)
        write_page(report, self.html_file)
        _write(report, self.form, path)


def terms(
    files: FilesArgument = None,
    text: TextOption = None,
    top: Annotated[int, typer.Option(min=1, help="How many terms to give.")] = 50,
    by: Annotated[By, typer.Option(help="Count terms as written, or by the concepts they name.")] = By.FORM,
    versus: Annotated[list[Path] | None, typer.Option(help="Compare with this second corpus. Repeatable.")] = None,
    versus_tagger: Annotated[
        str | None, typer.Option(help="Compare with a second tagger: a term model's file, `shipped`, or `kb`.")
    ] = None,
    propose: Annotated[
        Path | None, typer.Option(help="Write the frequent terms that no knowledge base has to this new CSV file.")
    ] = None,
    html_file: HtmlOption = None,
    kb: KbOption = None,
    model: ModelOption = None,
    analyzer: AnalyzerOption = AnalyzerName.BUILTIN,
    column: ColumnOption = None,
    output: OutputOption = None,
    output_format: Annotated[
        RankingFormat | None, typer.Option("--format", help=FORMAT_HELP, rich_help_panel="Files")
    ] = None,
    overwrite: OverwriteOption = False,
    jobs: JobsOption = None,
) -> None:
    """Rank the medical terms of a corpus of any size.

    \b
    Examples:
      kbgraph terms forum.jsonl --by concept --output terms.xlsx
      kbgraph terms asthma.jsonl --versus arthritis.jsonl --html chart.html
      kbgraph terms forum.jsonl --versus-tagger kb
      kbgraph terms forum.jsonl --propose vocabulary.csv
    """
    if sum(map(bool, (versus, versus_tagger, propose))) > 1:
        raise InputError("Give only one of --versus, --versus-tagger and --propose.")
    if propose and (propose.exists() or propose.suffix.lower() != ".csv"):
        raise InputError(f"--propose needs the name of a new .csv file, so that no edits are lost. Not {propose}.")
    output = output_path(output)
    name = choose_format(output_format, output, RankingFormat)
    sources = [*(files or []), *(versus or [])]
    check_targets([output], sources, overwrite=True)  # The job itself knows whether it may resume or replace this one.
    check_targets([html_file, propose], [*sources, output], overwrite=overwrite)
    columns = Columns(column, wants_id=False)
    corpora = [Inputs(files, text, columns, output), *([Inputs(versus, None, columns, output)] if versus else [])]
    from kbgraph.jobs.counting import SecondTagger, count_sides
    from kbgraph.jobs.graph_state import GraphState

    count, second = Count.UNKNOWN if propose else Count(by), None
    names = (_named(files), _named(versus)) if versus else (_named(files),)
    if versus_tagger:
        matches = Count.MATCHED_CONCEPT if by == By.CONCEPT else Count.MATCH
        second_model = None if versus_tagger in ("kb", "shipped") else versus_tagger
        second = SecondTagger(matches if versus_tagger == "kb" else count, second_model, analyzer)
        names = _named(model) if model else "shipped", versus_tagger
    pipeline = Pipeline(kb, model, analyzer)
    proposals = None
    if propose:
        with pipeline.connect(reporter=REPORTER) as connection:
            proposals = GraphState.read(connection, kb), propose
    form = OutputFormat(json_line, pack=_Ranking(names, top, by == By.CONCEPT, pipeline, proposals, html_file, name))
    rival = versus_tagger and [versus_tagger, *file_digests([Path(versus_tagger)])]
    settings = {"command": "terms", "--by or --propose": count, "--versus-tagger": rival}
    work = partial(count_sides, count=count, second=second, kbs=kb)
    run_job(_Sides(corpora), pipeline, work, form, settings, output=output, overwrite=overwrite, jobs=jobs)
