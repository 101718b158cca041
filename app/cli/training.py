"""The `train` and `evaluate` commands."""

from pathlib import Path
from typing import Annotated

import typer

from kbgraph.classifier.corpora.tasks import Part, Task
from kbgraph.cli.console import REPORTER, err
from kbgraph.cli.options import AnalyzerName, AnalyzerOption, KbOption, ReportFormat
from kbgraph.cli.reports import HtmlOption, JsonOption, ReplaceOption, ReportFormatOption, check_targets, publish
from kbgraph.common.errors import InputError
from kbgraph.connecting import connect

TaskOption = Annotated[Task | None, typer.Option(help="What the spans are. By default the corpus's format says.")]
LabelOption = Annotated[list[str] | None, typer.Option(help="Use only the spans with this label. Repeatable.")]


def train(
    corpora: Annotated[list[Path], typer.Argument(help="JSONL, brat, CoNLL, PubTator, or one of NLM's corpora.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The model's file. By default topics.npz, terms.npz or ranker.npz."),
    ] = None,
    task: TaskOption = None,
    label: LabelOption = None,
    kb: KbOption = None,
    analyzer: AnalyzerOption = AnalyzerName.BUILTIN,
    overwrite: ReplaceOption = False,
) -> None:
    """Train a topic model, a term model or a ranker, for use with --model.

    \b
    Examples:
      kbgraph train gard.xml my-questions.jsonl --output topics.npz
      kbgraph train brat-folder --label Drug --label Symptom --output terms.npz
      kbgraph train corrected-links.jsonl --task linking
    """
    from kbgraph import training

    read = training.read_corpora(corpora, task, label)
    kind = "ranker" if task == Task.LINKING else Task.TOPICS if read[0].task == Task.TOPICS else Task.TERMS
    target = output or Path(f"{kind}.npz")
    check_targets([target], corpora, overwrite=overwrite)
    with connect(analyzer=analyzer, reporter=REPORTER) as connection:
        fit = training.train_ranker if task == Task.LINKING else training.train
        fit(connection, read, kbs=kb, reporter=REPORTER).save(target)
    err.print(f"Wrote the {kind} model. Use it with --model {target}")


def evaluate(
    corpus: Annotated[Path, typer.Argument(help="A labelled file or folder, in any format that `train` reads.")],
    task: TaskOption = None,
    also: Annotated[list[Path] | None, typer.Option(help="Train on this corpus too. Repeatable.")] = None,
    test: Annotated[Path | None, typer.Option(help="Then train on everything, and score this second corpus.")] = None,
    model: Annotated[Path | None, typer.Option(help="Score this model, and train none.")] = None,
    shipped: Annotated[bool, typer.Option("--shipped", help="Score the shipped model, and train none.")] = False,
    folds: Annotated[int | None, typer.Option(min=2, help="By default 10 for topics and 5 for terms.")] = None,
    part: Annotated[Part | None, typer.Option(help="Score only this half of the texts.")] = None,
    ablations: Annotated[
        bool, typer.Option("--ablations", help="Add each knowledge base alone, no span rules and no disambiguator.")
    ] = False,
    label: LabelOption = None,
    kb: KbOption = None,
    analyzer: AnalyzerOption = AnalyzerName.BUILTIN,
    output_format: ReportFormatOption = ReportFormat.TEXT,
    json_file: JsonOption = None,
    html_file: HtmlOption = None,
    overwrite: ReplaceOption = False,
) -> None:
    """Score topics, terms, linking, spelling, or negation and experiencer, on a labelled corpus.

    \b
    Examples:
      kbgraph evaluate gard.xml --ablations --html kmap.html
      kbgraph evaluate bear.jsonl --test meqsum.csv --json adept.json
      kbgraph evaluate CDR_DevelopmentSet.txt
      kbgraph evaluate my-questions.jsonl --shipped
    """
    from kbgraph import evaluation
    from kbgraph.classifier.model_files import open_models, shipped_models
    from kbgraph.jobs.graph_state import GraphState
    from kbgraph.training import read_corpora

    if model and shipped:
        raise InputError("Give --model or --shipped, not both.")
    paths = [corpus, *(also or []), *([test] if test else [])]
    check_targets([json_file, html_file], [*paths, model], overwrite=overwrite)
    models = shipped_models() if shipped else open_models(model) if model else None
    first, *others = read_corpora(paths, task, label)
    second = others.pop() if test else None
    plan = evaluation.Plan(first, others, second, models, folds, part, ablations, kb)
    with connect(analyzer=analyzer, reporter=REPORTER) as connection, GraphState.read(connection, kb).held(connection):
        report = evaluation.evaluate(connection, plan, REPORTER)
    publish(report, output_format, json_file, html_file)
