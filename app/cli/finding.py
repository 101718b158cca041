"""The `find` command."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from kbgraph.cli import answers, scope_options
from kbgraph.cli.console import REPORTER
from kbgraph.cli.options import CollectionOption, KbOption
from kbgraph.common.characters import one_line, printable
from kbgraph.connecting import connect
from kbgraph.results.cells import Row
from kbgraph.results.documents import with_own_columns

if TYPE_CHECKING:
    from kbgraph.classifier.evaluation.report import Report
    from kbgraph.collection.finding import FoundText, FoundTexts
    from kbgraph.outputs.terminal import Screen

_HEADER = "id", "collection", "text", "mentions", "concept_ids", "asks"


def find(
    terms: Annotated[list[str], typer.Argument(metavar="TERM_OR_ID...", help="Quote a term of several words.")],
    limit: Annotated[int | None, typer.Option(min=1, help="The most texts. By default 25 on a terminal.")] = None,
    collection: CollectionOption = None,
    kb: KbOption = None,
    where: scope_options.WhereOption = None,
    asks: scope_options.AsksOption = None,
    topic: scope_options.TopicOption = False,
    experiencer: scope_options.ExperiencerOption = None,
    negated: scope_options.NegatedOption = False,
    cypher: scope_options.CypherOption = False,
    output: answers.AnswerFileOption = None,
    output_format: answers.AnswerFormatOption = None,
    html: answers.PageOption = None,
    overwrite: answers.ReplaceOption = False,
) -> None:
    """Find the saved texts that mention all of these, or anything narrower.

    \b
    kbgraph find "diabetes mellitus"
    kbgraph find NSAIDs warfarin --asks interaction
    kbgraph find MESH:D001249 --topic --output asthma.xlsx
    """
    destination = answers.Destination(output_format, output, html, overwrite)
    scope = scope_options.scope(collection, kb, where, asks, topic, experiencer, negated)
    with connect(reporter=REPORTER) as connection:
        if cypher:
            print(connection.find_cypher(*terms, limit=limit, **scope))
            return
        found = connection.find(*terms, limit=destination.limit(limit), **scope)
    columns = list(dict.fromkeys(name for text in found for name in text.columns))
    header, rows = with_own_columns(_HEADER, columns), partial(_rows, found, columns)
    records, report = (text.to_dict() for text in found), partial(_report, found, terms, header, columns)
    destination.write(answers.Answer(records, header, rows, partial(_for_a_person, found), report))


def _rows(found: Sequence["FoundText"], columns: Sequence[str]) -> Iterator[Row]:
    for text in found:
        words = "|".join(dict.fromkeys(mention.text for mention in text.mentions))
        ids = "|".join(dict.fromkeys(mention.concept_id for mention in text.mentions))
        yield text.id, text.collection, text.text, words, ids, "|".join(text.asks), *map(text.columns.get, columns)


def _marked(text: "FoundText") -> str:
    parts, done = [], 0
    for mention in text.mentions:
        if mention.start >= done:
            parts += [text.text[done : mention.start], f"[{mention.text}]"]
            done = mention.end
    return printable("".join(parts) + text.text[done:]).strip()


def _for_a_person(found: "FoundTexts", screen: "Screen") -> str:
    from kbgraph.outputs.terminal import BOLD

    parts = []
    for text in found:
        about = one_line(
            ", ".join([text.collection, *(f"{name} {value}" for name, value in text.columns.items() if value)])
        )
        parts.append(f"{screen.styled(one_line(text.id or '-'), BOLD)}  {about}\n{_marked(text)}\n\n")
    shown = f", of which these are the first {len(found):,}. --limit shows more" * (len(found) < found.total)
    return "".join(parts) + f"{answers.number_of_texts(found.total)}{shown}.\n"


def _report(found: "FoundTexts", terms: Sequence[str], header: Sequence[str], columns: Sequence[str]) -> "Report":
    from kbgraph.classifier.evaluation.report import Plot, Report, Series, Table

    names = Counter(name for text in found for name in {mention.concept_name for mention in text.mentions})
    top = dict(sorted(names.items(), key=lambda pair: (-pair[1], pair[0]))[: answers.ROWS_SHOWN])
    chart = Plot("What these texts mention", "Texts", "", [Series("Texts", "bars", list(top), list(top.values()))])
    table = Table("texts", "The texts", header, list(_rows(found, columns)))
    facts = {"Texts found": found.total, "Texts shown": len(found)}
    return Report(f"Texts that mention {' and '.join(terms)}", dict(facts), [chart, table] if found else [])
