"""The `votes` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from kbgraph.classifier.evaluation.report import Cell, Report
from kbgraph.cli.console import err
from kbgraph.cli.jobs import Inputs
from kbgraph.cli.options import ColumnOption, ReportFormat
from kbgraph.cli.reports import HtmlOption, JsonOption, ReplaceOption, ReportFormatOption, check_targets, publish
from kbgraph.common.errors import InputError
from kbgraph.inputs import Columns


def _cut(files: list[Path], folder: Path, size: int, column: ColumnOption) -> None:
    from kbgraph.terms.crowd_batches import write_batches

    inputs = Inputs(files, None, Columns(column, None))
    count = write_batches(inputs, folder, size)
    err.print(f"Wrote {count:,} task page{'s' * (count > 1)} to {folder}. Give `kbgraph votes` the answers.")
    inputs.finish()


def _experts_beside(files: list[Path]) -> list[Path]:
    """pico-crowd keeps each task's experts next to its crowd."""
    names = [file.with_name(file.name.replace("_crowd.", "_expert.")) for file in files if file.match("*_crowd.json")]
    return [file for file in names if file.exists()]


def votes(
    files: Annotated[list[Path], typer.Argument(help="Annotators' answers. With --batches, the texts to annotate.")],
    batches: Annotated[Path | None, typer.Option(help="Cut the texts into task pages, in this new folder.")] = None,
    batch_size: Annotated[int, typer.Option(min=1, help="Sentences in a batch.")] = 100,
    column: ColumnOption = None,
    experts: Annotated[list[Path] | None, typer.Option(help="Experts' answers, to sweep against. Repeatable.")] = None,
    threshold: Annotated[
        int | None, typer.Option(min=1, help="Votes that make a word medical. By default two in five.")
    ] = None,
    dawid_skene: Annotated[bool, typer.Option("--dawid-skene", help="Weigh each worker by their record.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write terms and votes as JSONL, for `kbgraph train`.")
    ] = None,
    output_format: ReportFormatOption = ReportFormat.TEXT,
    json_file: JsonOption = None,
    html_file: HtmlOption = None,
    overwrite: ReplaceOption = False,
) -> None:
    """Give a corpus to annotators, and turn their marks into labels.

    \b
    Examples:
      kbgraph votes posts.jsonl --batches tasks
      kbgraph votes answers/ --experts nurses.csv --output labels.jsonl
      kbgraph votes pico-crowd/outcomes_crowd.json
    """
    if batches:
        if experts or threshold or dawid_skene or output or json_file or html_file:
            raise InputError("--batches only prepares the task. Count the answers with a second command.")
        return _cut(files, batches, batch_size, column)
    if threshold and dawid_skene:
        raise InputError("Give --threshold or --dawid-skene, not both.")
    if output and output.suffix.lower() != ".jsonl":
        raise InputError(f"The labels are JSON Lines. Name the file {output.stem}.jsonl.")
    from kbgraph.classifier.crowd import votes as counting
    from kbgraph.classifier.crowd.agreement import agreement_sections
    from kbgraph.classifier.crowd.answer_files import read_answers

    experts = experts or _experts_beside(files)
    check_targets([output, json_file, html_file], [*files, *experts], overwrite=overwrite)
    crowd = counting.count_votes(read_answers(files))
    if not crowd.without_stop_words().marked.any():
        raise InputError(f"{files[0]} has one class only: nobody marked any word but stop words.")
    if dawid_skene:
        rule, medical = "Dawid-Skene", counting.dawid_skene(crowd) >= 0.5
    elif threshold:
        rule, medical = f"{threshold} or more votes", crowd.yes() >= threshold
    else:
        rule, medical = f"{counting.PAPERS_SHARE:.0%} of the votes", crowd.by_share(counting.PAPERS_SHARE)
    sections = agreement_sections(crowd, counting.count_votes(read_answers(experts)) if experts else None)
    sentences = list(counting.labelled_sentences(crowd, medical))
    terms = sum(len(sentence["terms"]) for sentence in sentences)
    facts: dict[str, Cell] = {"rule": rule, "medical words": int(medical.sum()), "terms": terms}
    if output:
        output.write_text("".join(json.dumps(sentence) + "\n" for sentence in sentences), encoding="utf-8")
    publish(Report(f"Votes in {files[0].name}", facts, sections), output_format, json_file, html_file)
    err.print(f"Wrote {output}." if output else "Add --output labels.jsonl for the terms and each word's votes.")
