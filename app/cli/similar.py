"""The `similar` command."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from kbgraph.cli import answers, scope_options
from kbgraph.cli.console import REPORTER
from kbgraph.cli.jobs import Inputs, output_path
from kbgraph.cli.options import CollectionOption, ColumnOption, FilesArgument, IdColumnOption, KbOption, TextOption
from kbgraph.common.characters import one_line
from kbgraph.connecting import connect
from kbgraph.inputs import Columns
from kbgraph.results.cells import Row
from kbgraph.results.documents import with_own_columns

if TYPE_CHECKING:
    from kbgraph.classifier.evaluation.report import Report
    from kbgraph.collection.similarity import Reasons, SimilarTexts
    from kbgraph.outputs.terminal import Screen

_HEADER = "id", "text", "similar_id", "similar_text", "score", "why", "collection"
_CHARACTERS_SHOWN = 200


def similar(
    files: FilesArgument = None,
    text: TextOption = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000, help="The most saved texts for each.")] = 5,
    collection: CollectionOption = None,
    kb: KbOption = None,
    where: scope_options.WhereOption = None,
    asks: scope_options.AsksOption = None,
    topic: scope_options.TopicOption = False,
    experiencer: scope_options.ExperiencerOption = None,
    negated: scope_options.NegatedOption = False,
    column: ColumnOption = None,
    id_column: IdColumnOption = None,
    output: answers.AnswerFileOption = None,
    output_format: answers.AnswerFormatOption = None,
    overwrite: answers.ReplaceOption = False,
) -> None:
    """For each text, find the saved ones that ask the same, and say why. The text itself is not stored.

    \b
    kbgraph similar --text "Is it OK to mix Advil and warfarin?"
    kbgraph similar inbox.csv --collection answered --limit 3 --output replies.xlsx
    """
    destination = answers.Destination(output_format, output, None, overwrite, files or ())
    scope = scope_options.scope(collection, kb, where, asks, topic, experiencer, negated)
    inputs = Inputs(files, text, Columns(column, id_column), output_path(output))
    with connect(reporter=REPORTER) as connection:
        results = list(connection.similar_many(inputs, limit=limit, **scope))
    columns = list(dict.fromkeys(name for result in results for one in result.similar for name in one.columns))
    header, rows = with_own_columns(_HEADER, columns), partial(_rows, results, columns)
    records, report = (result.to_dict() for result in results), partial(_report, results, header, columns)
    destination.write(answers.Answer(records, header, rows, partial(_for_a_person, results), report))
    inputs.finish()


def _in_words(why: "Reasons") -> str:
    shared = {"topic": why.topics, "asks": why.asks, "also mentions": why.concepts}
    return "; ".join(
        [f"meaning {why.meaning:.2f}", *(f"{what} {' + '.join(names)}" for what, names in shared.items() if names)]
    )


def _rows(results: Sequence["SimilarTexts"], columns: Sequence[str]) -> Iterator[Row]:
    """A text that nothing is similar to still has a row."""
    for result in results:
        own = str(result.id), result.text
        for one in result.similar:
            yield *own, one.id, one.text, one.score, _in_words(one.why), one.collection, *map(one.columns.get, columns)
        if not result.similar:
            yield *own, *[None] * (len(_HEADER) + len(columns) - len(own))


def _start(text: str) -> str:
    return one_line(text[:_CHARACTERS_SHOWN]) + "…" * (len(text) > _CHARACTERS_SHOWN)


def _for_a_person(results: Sequence["SimilarTexts"], screen: "Screen") -> str:
    from kbgraph.outputs.terminal import BOLD, table

    parts = []
    for result in results:
        rows = [(f"{one.score:.2f}", one.id or "-", _start(one.text), _in_words(one.why)) for one in result.similar]
        found = table(("Score", "Id", "Saved text", "Why"), rows, screen) if rows else "No saved text is similar.\n"
        parts.append(f"{screen.styled(one_line(str(result.id)), BOLD)}\n{_start(result.text)}\n\n{found}")
    return "\n".join(parts)


def _report(results: Sequence["SimilarTexts"], header: Sequence[str], columns: Sequence[str]) -> "Report":
    from kbgraph.classifier.evaluation.report import Report, Table

    table = Table("similar", "Best first", header, list(_rows(results, columns)))
    return Report("Similar saved texts", {"Texts": len(results)}, [table])
