"""Linking by span and id, and how well `score` tells right links from wrong ones."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kbgraph.classifier.corpora.examples import Example, Mark, Span
from kbgraph.classifier.evaluation import measures
from kbgraph.classifier.evaluation.experiment import Experiment
from kbgraph.classifier.evaluation.links import BestLink, best_links
from kbgraph.classifier.evaluation.mentions import mention_sections
from kbgraph.classifier.evaluation.report import Cell, Plot, Section, Series, Table
from kbgraph.common.errors import InputError
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.learning.arrays import Bools, Floats, Ints
from kbgraph.linker.pipeline import Steps

_NCBI_DISEASE = ("specificdisease", "diseaseclass", "modifier", "compositemention")
_TYPES = {"disease": ("disorder",), "chemical": ("drug", "substance")} | {name: (name,) for name in ENTITY_TYPES}
_OTHER = "all"
_CUTS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True, slots=True)
class _Judged:
    """A row for each link of one class, but `gold`, which counts each text's labelled spans."""

    text: Ints
    score: Floats
    right_span: Bools
    right: Bools
    gold: Ints

    def counts(self, right: Bools, threshold: float = 0) -> Ints:
        kept = self.score >= threshold
        hits, guesses = (np.bincount(self.text[rows], minlength=len(self.gold)) for rows in (kept & right, kept))
        return np.column_stack([hits, guesses, hits, self.gold])


def _class_of(mark: Mark) -> str:
    label = mark.label.lower()
    return "disease" if label in _NCBI_DISEASE else label if label in _TYPES else _OTHER


def _claims(name: str, examples: Sequence[Example]) -> Callable[[BestLink], bool]:
    """Which links are answers for a class: those of its types, or else those with an id of its vocabularies."""
    if name in _TYPES:
        return lambda link: link.concept.type in _TYPES[name]
    ids = (id_ for one in examples for mark in one.marks if _class_of(mark) == name for id_ in mark.ids)
    prefixes = {id_.partition(":")[0].upper() for id_ in ids}
    return lambda link: any(id_.partition(":")[0].upper() in prefixes for id_ in link.own_ids)


def _judge(name: str, examples: Sequence[Example], links: list[list[BestLink]]) -> _Judged:
    claims, rows, sizes = _claims(name, examples), [], []
    for text, (one, found) in enumerate(zip(examples, links, strict=True)):
        gold: dict[Span, set[str]] = defaultdict(set)
        for mark in one.marks:
            if _class_of(mark) == name:
                gold[mark.start, mark.end].update(map(str.upper, mark.ids))
        sizes.append(len(gold))
        for span, link in {(link.start, link.end): link for link in reversed(found) if claims(link)}.items():
            right = span in gold and not gold[span].isdisjoint(map(str.upper, link.ids))
            rows.append((text, link.score, span in gold, right))
    table = np.array(rows, "i8,f8,?,?")
    return _Judged(table["f0"], table["f1"], table["f2"], table["f3"], np.array(sizes))


def _separation(ours: dict[str, _Judged]) -> Iterator[Section]:
    areas: list[list[Cell]] = []
    cuts: list[list[Cell]] = []
    lines = []
    for name, one in ours.items():
        by_id = measures.roc_area(one.score[one.right_span], one.right[one.right_span])
        areas.append([name, len(one.score), measures.roc_area(one.score, one.right), by_id])
        totals = np.array([one.counts(one.right, least).sum(axis=0) for least in _CUTS])
        precision, recall, f1 = (values.round(1).tolist() for values in measures.precision_recall_f1(totals))
        cuts += [[name, *row] for row in zip(_CUTS, precision, recall, f1, strict=True)]
        lines.append(Series(name, "line", recall, precision))
    columns = "Class", "Links", "ROC area", "ROC area, right spans only"
    yield Table("score", "How well score separates right links from wrong ones", columns, areas)
    yield Table("min_score", "With --min-score", ("Class", "Least score", "Precision", "Recall", "F1"), cuts)
    yield Plot("Precision and recall as --min-score rises", "Recall, %", "Precision, %", lines)


def linking_sections(experiment: Experiment) -> list[Section]:
    examples = experiment.scored_examples()
    if not any(mark.ids for one in examples for mark in one.marks):
        raise InputError("No span has a concept id, so linking cannot be scored.")
    names = sorted({_class_of(mark) for one in examples for mark in one.marks})
    links, unrelated = (best_links(experiment.evidence(examples, steps)) for steps in (Steps(), Steps(relations=False)))
    by_mention = list(mention_sections(experiment, links, unrelated))
    if not all(one.is_complete for one in examples):
        return by_mention
    ours = {name: _judge(name, examples, links) for name in names}
    rows = [
        [name, match, int(one.gold.sum()), *measures.score_counts(one.counts(right)).cells()]
        for name, one in ours.items()
        for match, right in (("span and id", one.right), ("span", one.right_span))
    ]
    columns = "Class", "Match", "Mentions", *measures.SCORE_COLUMNS
    return [
        Table("linking", "Linking", columns, rows, measures.INTERVAL_NOTE),
        *by_mention,
        *_separation(ours),
    ]
