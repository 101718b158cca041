"""The `count` command."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from kbgraph.cli import answers, scope_options
from kbgraph.cli.console import REPORTER
from kbgraph.cli.options import CollectionOption, KbOption, TypesOption
from kbgraph.common.characters import one_line
from kbgraph.connecting import connect
from kbgraph.results.cells import Row
from kbgraph.results.documents import with_own_columns

if TYPE_CHECKING:
    from kbgraph.classifier.evaluation.report import Plot, Report
    from kbgraph.collection.counting import ConceptCount, ConceptCounts
    from kbgraph.outputs.terminal import Screen

_FIELDS = "concept_id", "concept_name", "kb", "type", "texts", "percent", "forms", "codes"
_FIELDS_WITH = "texts_overall", "lift", "lift_low", "lift_high", "relations"
_CODES_SHOWN = "ICD10CM:", "RXNORM:"
"""A terminal has room only for the codes that clinics use most. A file has all."""
_FORMS_SHOWN, _RELATIONS_SHOWN, _CONCEPTS_COMPARED = 3, 2, 6


def count(
    types: TypesOption = None,
    under: Annotated[str | None, typer.Option(help="Only this term or id, and what is narrower.")] = None,
    with_: Annotated[str | None, typer.Option("--with", help="Count co-mentions with this term or id.")] = None,
    by: Annotated[str | None, typer.Option(help="Split by this saved column, or by month if it holds dates.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="The most concepts. By default 25 on a terminal.")] = None,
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
    """Count the saved texts that mention each concept, or anything narrower.

    \b
    kbgraph count --topic
    kbgraph count --type drug --by date --html drugs.html
    kbgraph count --with sertraline --type disorder --output sertraline.xlsx
    """
    destination = answers.Destination(output_format, output, html, overwrite)
    scope = scope_options.scope(collection, kb, where, asks, topic, experiencer, negated)
    question = {"types": types or (), "under": under, "with_": with_, "by": by, **scope}
    with connect(reporter=REPORTER) as connection:
        if cypher:
            print(connection.count_cypher(limit=limit, **question))
            return
        counts = connection.count(limit=destination.limit(limit), **question)
    view = _View(counts, with_, "month" if counts.by_month else by, negated, destination.limit(limit))
    records = (row.to_dict() for row in counts)
    destination.write(answers.Answer(records, view.header(), view.rows, view.for_a_person, view.report))


def _relations(row: "ConceptCount") -> list[str]:
    return list(dict.fromkeys(f"{one.subject} {one.relation} {one.object}" for one in row.relations or ()))


@dataclass(frozen=True, slots=True)
class _View:
    counts: "ConceptCounts"
    with_: str | None
    by: str | None
    negated: bool
    limit: int | None

    def _fields(self) -> tuple[str, ...]:
        return _FIELDS + _FIELDS_WITH * bool(self.with_)

    def header(self) -> list[str]:
        return with_own_columns(self._fields(), [self.by] if self.by else [])

    def rows(self) -> Iterator[Row]:
        for row in self.counts:
            lists = {"forms": row.forms, "codes": row.codes, "relations": _relations(row)}
            cells = ["|".join(lists[name]) if name in lists else getattr(row, name) for name in self._fields()]
            yield *cells, *[row.group] * bool(self.by)

    def _cells(self, row: "ConceptCount") -> dict[str, str]:
        """A row for a person, by heading."""
        cells = {"Concept": row.concept_name} | ({f"By {self.by}": row.group or "-"} if self.by else {})
        cells |= {"Texts": f"{row.texts:,}", "%": f"{row.percent:.1f}"}
        if self.with_:
            cells["Lift (95%)"] = f"{row.lift:.1f} ({row.lift_low:.1f}-{row.lift_high:.1f})"
            cells["In the graph"] = "; ".join(_relations(row)[:_RELATIONS_SHOWN])
        codes = (next((code for code in row.codes if code.startswith(prefix)), None) for prefix in _CODES_SHOWN)
        cells["Codes"] = " ".join(dict.fromkeys(filter(None, [row.concept_id, *codes])))
        return cells | {"Written as": ", ".join(row.forms[:_FORMS_SHOWN])}

    def _note(self) -> str:
        denials = "Denials count too." if self.negated else "Denials are left out."
        note = f"Of {answers.number_of_texts(self.counts.total)}. A concept includes what is narrower. {denials}"
        if self.with_:
            note += (
                f"\nThese are co-mentions in the {answers.number_of_texts(self.counts.total_with)} with "
                f"{one_line(self.with_)}, not causes or effects. Lift is how many times as often as by chance."
            )
        if len({(row.kb, row.concept_id) for row in self.counts}) == self.limit:
            note += f"\nThese are the {self.limit:,} commonest concepts. --limit shows more."
        return note

    def for_a_person(self, screen: "Screen") -> str:
        from kbgraph.outputs.terminal import table

        rows = list(map(self._cells, self.counts))
        shown = table(list(rows[0]), [list(row.values()) for row in rows], screen) if rows else "No concept is found.\n"
        return f"{shown}\n{self._note()}\n"

    def report(self) -> "Report":
        from kbgraph.classifier.evaluation.report import Report, Table

        rows = list(map(self._cells, self.counts))
        title = f"What is mentioned with {self.with_}" if self.with_ else "What the saved texts mention"
        if not rows:
            return Report(title, {"Texts": self.counts.total})
        table = Table("counts", "Counts", list(rows[0]), [list(row.values()) for row in rows], self._note())
        return Report(title, {"Texts": self.counts.total}, [*self._charts(), table])

    def _charts(self) -> Sequence["Plot"]:
        from kbgraph.classifier.evaluation.report import Plot, Series

        if self.by:
            return [self._chart_by_group()]
        top = self.counts[: answers.ROWS_SHOWN]
        names = [row.concept_name for row in top]
        charts = [Plot("The commonest", "Texts", "", [Series("Texts", "bars", names, [row.texts for row in top])])]
        if self.with_:
            lifts = {"Lift": [row.lift or 0 for row in top], "At least (95%)": [row.lift_low or 0 for row in top]}
            bars = [Series(name, "bars", names, values) for name, values in lifts.items()]
            charts.append(Plot("Co-mentions against chance", "Times as often as by chance", "", bars))
        return charts

    def _chart_by_group(self) -> "Plot":
        """Shares, as groups differ in size. Months are lines, and other groups are bars."""
        from kbgraph.classifier.evaluation.report import Plot, Series

        shares: dict[str, dict[str, float]] = {}
        for row in self.counts:
            shares.setdefault(row.concept_name, {})[row.group or "-"] = row.percent
        top = list(shares.items())[:_CONCEPTS_COMPARED]
        groups = sorted({group for _, percents in top for group in percents})
        lines = self.counts.by_month and len(groups) > 1
        groups = groups if lines else groups[: answers.ROWS_SHOWN]
        series = [
            Series(name, "line" if lines else "bars", groups, [percents.get(group, 0) for group in groups])
            for name, percents in top
        ]
        axes = ("Month", "% of texts") if lines else ("% of texts", "")
        return Plot(f"The commonest, by {self.by}", *axes, series)
