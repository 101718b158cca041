"""A corpus's most frequent medical terms, counted in bounded memory, and two such rankings side by side."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum

from kbgraph.classifier.evaluation.report import Cell, Plot, Report, Series, Table
from kbgraph.results import Document, LinkedConcept, TaggedText, Term

_LONGEST_TERM = 200
"""In characters. Anything longer is not a term, and would only fill the tally."""
_MOST_BARS = 100
"""A chart with more bars cannot be read."""


class Count(StrEnum):
    """What is counted. All but `FORM` need linked documents."""

    FORM = "form"  # the CRF's terms, as written but for case and spacing
    CONCEPT = "concept"  # the concepts in those terms, and by form the terms that hold none
    MATCH = "match"  # what the knowledge bases match, as written
    MATCHED_CONCEPT = "matched concept"
    UNKNOWN = "unknown"  # the terms that are no concept's name, as written


def _form(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


def _concept_key(concept: LinkedConcept) -> str:
    return f"{concept.name}\t{concept.id}"


def _terms_with_concepts(document: Document) -> Iterator[tuple[Term, list[LinkedConcept]]]:
    """Each term, with the best concepts that begin in it or, failing that, run into it."""
    best = sorted((entity.concepts[0] for entity in document.entities if entity.concepts), key=lambda one: one.start)
    at = 0
    for term in document.terms:
        inside = []
        while at < len(best) and best[at].start < term.end:
            inside += [best[at]] if best[at].end > term.start else []
            at += 1
        if inside or not at or best[at - 1].end <= term.start:
            yield term, inside


def _keys(document: Document | TaggedText, count: Count) -> Iterable[str]:
    if count == Count.FORM:
        return [_form(term.text) for term in document.terms]
    assert isinstance(document, Document)
    matches = [entity.concepts[0] for entity in document.entities if entity.concepts]
    if count == Count.MATCH:
        return [_form(document.text[match.start : match.end]) for match in matches]
    if count == Count.MATCHED_CONCEPT:
        return map(_concept_key, matches)
    terms = _terms_with_concepts(document)
    if count == Count.CONCEPT:
        return [key for term, inside in terms for key in [*map(_concept_key, inside)] or [_form(term.text)]]
    return [
        _form(term.text)
        for term, inside in terms
        if not any(c.start <= term.start and term.end <= c.end for c in inside)
    ]


def count_batch(documents: Iterable[Document | TaggedText], count: Count) -> Counter[str]:
    """Counts one batch. A key is a term as written, or a concept's name and id with a tab between."""
    return Counter(key for document in documents for key in _keys(document, count) if len(key) <= _LONGEST_TERM)


class Tally:
    """Adds up batches. Past `capacity` distinct terms the rarer half is forgotten, and `slack` bounds what was lost."""

    def __init__(self, capacity: int = 400_000) -> None:
        self._capacity = capacity
        self.counts: Counter[str] = Counter()
        self.total = 0
        self.slack = 0

    def add(self, batch: Mapping[str, int]) -> None:
        self.counts.update(batch)
        self.total += sum(batch.values())
        if len(self.counts) > self._capacity:
            cut = sorted(self.counts.values())[-self._capacity // 2]
            self.counts = Counter({key: count for key, count in self.counts.items() if count > cut})
            self.slack += cut

    def top(self, limit: int) -> list[str]:
        return heapq.nsmallest(limit, self.counts, key=lambda key: (-self.counts[key], key))

    def share(self, key: str) -> float:
        return round(100 * self.counts[key] / max(self.total, 1), 2)

    def summary(self) -> str:
        return f"{self.total:,} mentions" + (f"; a count may be up to {self.slack:,} too low" if self.slack else "")


def _name(key: str) -> str:
    return key.rpartition("\t")[0] or key


def _naming(keys: list[str], by_concept: bool) -> tuple[list[str], list[list[Cell]]]:
    if not by_concept:
        return ["term"], [[key] for key in keys]
    return ["term", "concept"], [[_name(key), key.rpartition("\t")[2] if "\t" in key else None] for key in keys]


def ranking(name: str, tally: Tally, limit: int, *, by_concept: bool = False) -> Report:
    keys = tally.top(limit)
    columns, names = _naming(keys, by_concept)
    rows = [[at + 1, *names[at], tally.counts[key], tally.share(key)] for at, key in enumerate(keys)]
    table = Table("terms", "The most frequent terms", ["rank", *columns, "count", "percent"], rows)
    drawn = keys[:_MOST_BARS]
    bars = Series(name, "bars", list(map(_name, drawn)), [tally.counts[key] for key in drawn])
    return Report(f"Terms of {name}", {name: tally.summary()}, [table, Plot("Chart", "Mentions", "", [bars])])


def comparison(names: tuple[str, str], a: Tally, b: Tally, limit: int, *, by_concept: bool = False) -> Report:
    """The terms of either top list. Shares are compared, as the two may differ in size."""
    ranks = [{key: rank for rank, key in enumerate(tally.top(limit), 1)} for tally in (a, b)]
    keys = sorted(ranks[0] | ranks[1], key=lambda key: (-max(a.share(key), b.share(key)), key))
    columns, rows = _naming(keys, by_concept)
    bars, drawn = [], keys[:_MOST_BARS]
    for side, name, tally, rank in zip("ab", names, (a, b), ranks, strict=True):
        columns += [f"{measure}_{side}" for measure in ("rank", "count", "percent")]
        for row, key in zip(rows, keys, strict=True):
            row += rank.get(key), tally.counts[key], tally.share(key)
        bars.append(Series(f"{side}: {name}", "bars", list(map(_name, drawn)), list(map(tally.share, drawn))))
    facts: dict[str, Cell] = {"a": f"{names[0]}, {a.summary()}", "b": f"{names[1]}, {b.summary()}"}
    facts[f"in the top {limit} of both"] = len(ranks[0].keys() & ranks[1].keys())
    table = Table("terms", "The most frequent terms of either", columns, rows)
    return Report("Two rankings of terms", facts, [table, Plot("Chart", "% of mentions", "", bars)])
