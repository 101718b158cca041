"""The `relink` command."""

import pickle
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kbgraph.cli.console import REPORTER, say
from kbgraph.cli.jobs import Pipeline, run_job
from kbgraph.cli.options import (
    AnalyzerName,
    AnalyzerOption,
    CollectionOption,
    FormatOption,
    JobsOption,
    KbOption,
    ListingFormat,
    MinScoreOption,
    ModelOption,
    TypesOption,
)
from kbgraph.inputs import Item
from kbgraph.outputs import OutputFormat, json_line

if TYPE_CHECKING:
    from kbgraph.api import Connection
    from kbgraph.collection.relinking import RelinkReport

_CHANGES_SHOWN = 30


@dataclass(slots=True)
class _SavedKeys:
    """A job's input. Each key stands in place of an id, and the worker fetches its text."""

    keys: Sequence[str]
    read: int = 0

    def __iter__(self) -> Iterator[Item]:
        for key in self.keys:
            self.read += 1
            yield key, ""

    def fraction_read(self) -> float:
        return self.read / max(len(self.keys), 1)

    def finish(self) -> None:
        pass


def _relink_batch(
    connection: "Connection", batch: Sequence[tuple[str, str]], apply: bool, **options: Any
) -> "list[RelinkReport]":
    from kbgraph.collection.relinking import relink_batch

    return [relink_batch(connection.graph, partial(connection.link_many, **options), [key for key, _ in batch], apply)]


def _relink(keys: Sequence[str], pipeline: Pipeline, jobs: int | None, **options: Any) -> "RelinkReport":
    from kbgraph.collection.relinking import added_up

    reports: list[RelinkReport] = []
    form = OutputFormat(pickle.dumps, pack=lambda chunks, _: reports.extend(pickle.loads(one)[0] for one in chunks))
    work = partial(_relink_batch, kbs=pipeline.kbs, **options)
    run_job(_SavedKeys(keys), pipeline, work, form, {}, output=None, overwrite=False, jobs=jobs)
    return added_up(reports)


def relink(
    collection: CollectionOption = None,
    yes: Annotated[bool, typer.Option("--yes", help="Store the new results without asking.")] = False,
    kb: KbOption = None,
    min_score: MinScoreOption = 0.0,
    types: TypesOption = None,
    model: ModelOption = None,
    analyzer: AnalyzerOption = AnalyzerName.BUILTIN,
    output_format: FormatOption = ListingFormat.TEXT,
    jobs: JobsOption = None,
) -> None:
    """Link the saved texts again, after a load, a correction or an upgrade. Shows first what would change.

    \b
    kbgraph relink
    kbgraph relink --collection forum --yes
    """
    pipeline = Pipeline(kb, model, analyzer)
    with pipeline.connect(reporter=REPORTER) as connection:
        run = partial(_relink, connection.saved_keys(collection), pipeline, jobs, min_score=min_score, types=types)
    report = run(apply=yes)
    _show_changes(report, output_format)
    say(f"{report.changed:,} of {report.texts:,} saved texts {'changed' if yes else 'would change'}.")
    if yes or not report.changed:
        return
    if sys.stdin.isatty() and typer.confirm("Store the new results?", err=True):
        run(apply=True)
    else:
        say("Nothing was stored. Add --yes to store the new results.")


def _show_changes(report: "RelinkReport", output_format: ListingFormat) -> None:
    from kbgraph.outputs import terminal

    if output_format == ListingFormat.JSONL:
        sys.stdout.buffer.writelines(json_line(asdict(change)) for change in report.changes)
    elif shown := report.changes[:_CHANGES_SHOWN]:
        rows = [(one.words, one.before or "-", one.after or "-", f"{one.texts:,}") for one in shown]
        sys.stdout.write(terminal.table(("Words", "Before", "After", "Texts"), rows, terminal.screen()))
        if more := len(report.changes) - len(shown):
            print(f"And {more:,} rarer changes, which --format jsonl lists.")
    sys.stdout.flush()
