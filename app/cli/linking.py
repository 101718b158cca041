"""The `link`, `tag` and `lookup` commands."""

import math
import sys
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kbgraph.cli.console import REPORTER
from kbgraph.cli.jobs import Inputs, Pipeline, output_path, run_job
from kbgraph.cli.link_saving import filed, link_filed
from kbgraph.cli.options import (
    AnalyzerName,
    AnalyzerOption,
    ColumnOption,
    FilesArgument,
    FormatOption,
    IdColumnOption,
    JobsOption,
    KbOption,
    ListingFormat,
    MinScoreOption,
    ModelOption,
    OutputOption,
    OverwriteOption,
    ResultFormatOption,
    TextOption,
    TypesOption,
)
from kbgraph.common.errors import InputError
from kbgraph.connecting import connect
from kbgraph.inputs import Columns
from kbgraph.outputs import FormatName, choose_format, json_line, result_format
from kbgraph.results import Document, TaggedText
from kbgraph.runtime.batches import Text

if TYPE_CHECKING:
    from kbgraph.api import Connection


def _link_batch(connection: "Connection", texts: Sequence[Text], **options: Any) -> list[Document]:
    return list(connection.link_many(texts, **options))


def tag_batch(connection: "Connection", texts: Sequence[Text], kbs: list[str] | None) -> list[TaggedText]:
    return list(connection.tag_many(texts, kbs=kbs))


def link(
    files: FilesArgument = None,
    text: TextOption = None,
    kb: KbOption = None,
    min_score: MinScoreOption = 0.0,
    types: TypesOption = None,
    explain: Annotated[bool, typer.Option("--explain", help="Say why each concept and topic was chosen.")] = False,
    save: Annotated[bool, typer.Option("--save", help="Store the texts and their mentions in the graph.")] = False,
    collection: Annotated[
        str | None, typer.Option(help="Save into this one. By default each table has its own.")
    ] = None,
    keep: Annotated[list[str] | None, typer.Option(help="Copy this column to the output. Repeatable.")] = None,
    model: ModelOption = None,
    analyzer: AnalyzerOption = AnalyzerName.BUILTIN,
    column: ColumnOption = None,
    id_column: IdColumnOption = None,
    output: OutputOption = None,
    output_format: ResultFormatOption = None,
    overwrite: OverwriteOption = False,
    jobs: JobsOption = None,
) -> None:
    """Find the entities of each text, their concepts, and its topic.

    \b
    Examples:
      kbgraph link examples/question.txt
      kbgraph link --text "Is asthma inherited?" --explain
      kbgraph link questions.jsonl --format jsonl > linked.jsonl
      kbgraph link forum.csv --column body --output entities.xlsx --keep date
      kbgraph link forum.csv --save --collection forum
    """
    output = output_path(output)
    name = choose_format(output_format, output)
    if explain and name not in (FormatName.TEXT, FormatName.JSONL):
        raise InputError(f"The format {name} has no place for --explain. Use text or jsonl.")
    if keep and name in (FormatName.TEXT, FormatName.BRAT, FormatName.HTML, FormatName.NIF):
        raise InputError(f"The format {name} has no place for --keep. Use csv, tsv, xlsx, jsonl or parquet.")
    if math.isnan(min_score):
        raise InputError("--min-score must be a number from 0 to 1.")
    if collection is not None and not save:
        raise InputError("--collection says where texts are saved. Add --save.")
    kept = tuple(dict.fromkeys(keep or ()))
    inputs = Inputs(files, text, Columns(column, id_column, wants_others=save or bool(kept), kept=kept), output)
    settings = {"command": "link", "--format": name, "--min-score": min_score, "--type": sorted(set(types or ()))}
    settings |= {"--explain": explain, "--save": save, "--collection": collection, "--keep": list(kept)}
    form, pipeline = result_format(name, Document, to_file=bool(output), keep=kept), Pipeline(kb, model, analyzer)
    options: dict[str, Any] = {"kbs": kb, "min_score": min_score, "types": types, "explain": explain}
    run = partial(
        run_job, pipeline=pipeline, form=form, settings=settings, output=output, overwrite=overwrite, jobs=jobs
    )
    if save or kept:
        with filed(inputs, pipeline, save, collection) as corpus:
            run(corpus, work=partial(link_filed, keep=kept, **options))
    else:
        run(inputs, work=partial(_link_batch, **options))


def tag(
    files: FilesArgument = None,
    text: TextOption = None,
    kb: KbOption = None,
    model: ModelOption = None,
    analyzer: AnalyzerOption = AnalyzerName.BUILTIN,
    column: ColumnOption = None,
    id_column: IdColumnOption = None,
    output: OutputOption = None,
    output_format: ResultFormatOption = None,
    overwrite: OverwriteOption = False,
    jobs: JobsOption = None,
) -> None:
    """Mark the medical terms of each text.

    \b
    Examples:
      kbgraph tag --text "The new inhaler gives me the shakes"
      kbgraph tag posts.jsonl --output tagged.jsonl
      kbgraph tag posts/ --format brat --output to-review
    """
    output = output_path(output)
    name = choose_format(output_format, output)
    inputs = Inputs(files, text, Columns(column, id_column), output)
    work, form = partial(tag_batch, kbs=kb), result_format(name, TaggedText, to_file=bool(output))
    settings = {"command": "tag", "--format": name}
    run_job(inputs, Pipeline(kb, model, analyzer), work, form, settings, output=output, overwrite=overwrite, jobs=jobs)


def lookup(
    term: Annotated[list[str], typer.Argument(help="A name, as a person might write it, or an id.")],
    output_format: FormatOption = ListingFormat.TEXT,
    kb: KbOption = None,
    limit: Annotated[int, typer.Option(min=1, help="The most candidates to show.")] = 10,
) -> None:
    """Show the candidates for one term, and why each scored as it did.

    \b
    Examples:
      kbgraph lookup MS
      kbgraph lookup MESH:D001249
      kbgraph lookup heart attack --kb umls
    """
    from kbgraph.cli.display import matches_table

    with connect(reporter=REPORTER) as connection:
        matches = connection.lookup(" ".join(term), kbs=kb, limit=limit)
    if output_format == ListingFormat.JSONL:
        sys.stdout.buffer.writelines(json_line(asdict(match)) for match in matches)
    else:
        sys.stdout.write(matches_table(matches))
