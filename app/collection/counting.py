"""`count`: how many saved texts mention each concept, alone or together with another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from operator import itemgetter
from typing import Any

from neo4j import Record

from kbgraph.collection.months import date_width, months_of
from kbgraph.collection.scope import Scope, checked_limit, column_property
from kbgraph.common.binomial import exact_interval
from kbgraph.common.errors import InputError
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.cypher.graph import Graph

_MOST_FORMS = 10
_SAMPLE, _LEAST_SAMPLE = 10_000, 20
"""Forms are read from about this many mentions in all, and in each row. Reading all would take most of the time."""


@dataclass(frozen=True, slots=True)
class Relation:
    """What a knowledge base states, by the concepts' names."""

    subject: str
    relation: str
    object: str
    source: str | None


@dataclass(frozen=True, slots=True)
class ConceptCount:
    """`texts` mention the concept or something narrower, and are `percent` of those asked about.

    `forms` are the words that people used, commonest first, and `codes` its ids in other vocabularies.
    `group` is a value of the column that was split by. With another concept, `texts` mention both, `percent` is of the
    texts that mention the other, and `texts_overall` mention this one. `lift` then says how many times as often as by
    chance they are mentioned together, with a 95% interval. That is no evidence that one causes or treats the other.
    """

    concept_id: str
    concept_name: str
    kb: str
    type: str | None
    texts: int
    percent: float
    forms: tuple[str, ...]
    codes: tuple[str, ...]
    group: str | None = None
    texts_overall: int | None = None
    lift: float | None = None
    lift_low: float | None = None
    lift_high: float | None = None
    relations: tuple[Relation, ...] | None = None

    def to_dict(self) -> dict[str, Any]:
        """The object that `count --format jsonl` prints. It lacks the fields that were not asked for."""
        return {name: value for name, value in asdict(self).items() if value is not None or name == "type"}


class ConceptCounts(list[ConceptCount]):
    """`total` texts were asked about, and `total_with` of them mention the other concept, if there is one."""

    total = total_with = 0
    by_month = False


@dataclass(frozen=True, slots=True)
class Question:
    """`under` and `beside` are each the ids of one term's concepts, or empty."""

    types: Sequence[str]
    under: Sequence[str]
    beside: Sequence[str]
    by: str | None
    limit: int | None


def lift_with_interval(both: int, one: int, other: int, total: int) -> tuple[float, float, float]:
    """How many times as often as by chance two things go together, with the ends of a 95% interval.

    The rarer one's texts are the trials of an exact (Clopper-Pearson) binomial interval, so that a single co-mention
    does not look sure. Chance is the commoner one's share of all texts.
    """
    trials, chance = min(one, other), max(one, other) / total
    low, high = exact_interval(both, trials)
    return round(both / trials / chance, 2), round(low / chance, 2), round(high / chance, 2)


def _parameters(graph: Graph, question: Question, scope: Scope) -> dict[str, Any]:
    limit = checked_limit(question.limit)
    if unknown := sorted(set(question.types) - set(ENTITY_TYPES)):
        raise InputError(f"{unknown[0]!r} is not an entity type. Choose from {', '.join(ENTITY_TYPES)}.")
    by, width, months = None, 0, {}
    if question.by is not None:
        by, width = column_property(question.by), date_width(scope.column_sample(graph, question.by), question.by)
        if width:
            rows = graph.run("documents/column_values", property=by, width=width, collection=scope.collection)
            months = months_of([row["value"] for row in rows], question.by)
    concepts = {"types": list(question.types), "under": list(question.under), "beside": list(question.beside)}
    limits = {"limit": limit, "forms": _MOST_FORMS, "sample": _SAMPLE, "least_sample": _LEAST_SAMPLE}
    return {**concepts, **limits, "by": by, "date_width": width, "months": months}


def _relations(graph: Graph, scope: Scope, beside: Sequence[str], ids: list[str]) -> dict[str, list[Relation]]:
    relations = defaultdict(list)
    for id_, *relation in scope.run(graph, "documents/relations_beside", beside=list(beside), rows=ids):
        relations[id_].append(Relation(*relation))
    return relations


def _counts_of(row: Record, relations: Sequence[Relation] | None) -> Iterator[ConceptCount]:
    """One concept's count in each group. It has `relations` if it was counted beside another."""
    concept = row["concept_id"], row["concept_name"], row["kb"], row["type"]
    words = tuple(row["forms"]), tuple(row["codes"])
    for group in sorted(row["groups"], key=itemgetter("name")):
        texts, overall, beside = group["texts"], group["texts_overall"], group["total_beside"]
        fields = *concept, texts, round(100 * texts / beside, 2), *words, group["name"]
        if relations is None:
            yield ConceptCount(*fields)
        else:
            lift = lift_with_interval(texts, overall, beside, group["total"])
            yield ConceptCount(*fields, overall, *lift, tuple(relations))


def count(graph: Graph, question: Question, scope: Scope) -> ConceptCounts:
    """The commonest concept comes first, with its groups in order."""
    parameters = _parameters(graph, question, scope)
    rows = scope.run(graph, "documents/count", **parameters)
    ids = [row["concept_id"] for row in rows]
    relations = _relations(graph, scope, question.beside, ids) if question.beside else None
    counts = ConceptCounts()
    [(counts.total, counts.total_with)] = scope.run(graph, "documents/totals", beside=list(question.beside))
    counts.by_month = bool(parameters["months"])
    for row in rows:
        counts += _counts_of(row, None if relations is None else relations[row["concept_id"]])
    return counts


def count_cypher(graph: Graph, question: Question, scope: Scope) -> str:
    return scope.cypher(graph, "documents/count", **_parameters(graph, question, scope))
