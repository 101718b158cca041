"""Trains the ranker: its link counts, its trees, their calibration, and then the relations' weights.

Each part learns from the output of the one before on texts that the earlier part has not seen.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from kbgraph.classifier.corpora.examples import Example, Mark
from kbgraph.classifier.linking.judging import Judged, count_links, count_misses, judge
from kbgraph.classifier.linking.relation_training import fit_near, fit_relation_weights
from kbgraph.common.errors import InputError
from kbgraph.common.normalise import name_key
from kbgraph.linker.index.relations import Relations
from kbgraph.linker.learning.arrays import Bools, Column, Floats, Ints, sigmoid
from kbgraph.linker.mentions.link_counts import Counts, LinkCounts
from kbgraph.linker.mentions.table import candidate_table
from kbgraph.linker.pipeline import Linker, default_sources
from kbgraph.linker.ranking.features import candidate_features
from kbgraph.linker.ranking.ranker import LearnedRanker
from kbgraph.linker.text.analysis import Analysis


@dataclass(frozen=True, slots=True)
class Fold:
    """Texts that `linker`'s context model has not seen. Only the `counted` ones say how common a link is."""

    linker: Linker
    analysis: Analysis
    examples: Sequence[Example]
    corpus_of: Ints
    weights: Floats
    counted: Bools
    phrases: Counts = field(default_factory=Counter)  # links that come with no text


@dataclass(frozen=True, slots=True)
class Rows:
    """A fold's candidates with their features, which were worked out from the other folds' link counts."""

    judged: Judged
    features: Mapping[str, Column]
    weights: Floats


def out_of_fold_rows(
    folds: Sequence[Fold], known: Counts, key_of: Callable[[Mark], str]
) -> tuple[list[Rows], LinkCounts]:
    """Each fold's rows, and the link counts of all the folds added to those that are `known` already."""
    batches = [fold.linker.read(fold.analysis) for fold in folds]

    def judged(at: int, counts: LinkCounts) -> Judged:
        fold = folds[at]
        table = candidate_table(batches[at], fold.linker.lexicon, default_sources(fold.linker.stages.context, counts))
        return judge(batches[at], table, fold.examples, fold.corpus_of)

    own = [
        count_links(batch, fold.examples, np.flatnonzero(fold.counted).tolist(), key_of) + fold.phrases
        for batch, fold in zip(batches, folds, strict=True)
    ]
    links = LinkCounts.from_counter(sum(own, known))
    own = [counts + count_misses(judged(at, links), folds[at].counted) for at, counts in enumerate(own)]
    total, rows = sum(own, known), []
    for at, fold in enumerate(folds):
        others = LinkCounts.from_counter(total - own[at])
        one = judged(at, others)
        if len(one.table):
            rows.append(Rows(one, candidate_features(one.table, one.batch, others), fold.weights[one.text]))
    return rows, LinkCounts.from_counter(total)


def calibrated(
    ranker: LearnedRanker, rows: Sequence[Rows], outputs: Sequence[Floats], relations: Relations
) -> LearnedRanker:
    """Platt's scaling of the trees' `outputs`, and the relations' weights on top of that."""
    known = np.concatenate([one.judged.is_known for one in rows])
    labels = np.concatenate([one.judged.is_right for one in rows])[known]
    weights, output = np.concatenate([one.weights for one in rows])[known], np.concatenate(outputs)[known]
    matrix = np.column_stack([output, np.ones(len(output))])

    def loss(fitted: Floats) -> tuple[float, Floats]:
        log_odds = matrix @ fitted
        return weights @ (np.logaddexp(0, log_odds) - labels * log_odds), (
            weights * (sigmoid(log_odds) - labels)
        ) @ matrix

    slope, bias = fit_near(np.array([ranker.slope, ranker.bias]), loss).round(4).tolist()
    folds = [(one.judged, slope * output + bias, one.weights) for one, output in zip(rows, outputs, strict=True)]
    return replace(ranker, slope=slope, bias=bias, relation_weights=fit_relation_weights(ranker, folds, relations))


def adapt(ranker: LearnedRanker, linker: Linker, folds: Sequence[Fold]) -> LearnedRanker:
    """The ranker with a user's own links: it keeps its trees, adds their counts, and is calibrated on their texts."""
    ids = {id_ for fold in folds for one in fold.examples for mark in one.marks for id_ in mark.ids}
    names: dict[str, str] = {}
    for index in reversed(linker.lexicon.indexes):
        names |= index.names_by_id(ids)
    if not names:
        raise InputError("No span has the id of a concept that is loaded, so there is no link to learn from.")

    def key_of(mark: Mark) -> str:
        return next((name_key(names[id_]) for id_ in mark.ids if id_ in names), "")

    rows, counts = out_of_fold_rows(folds, ranker.counts.counter(), key_of)
    if not rows:
        raise InputError("The corpus is too small: no text has a candidate that the others could teach about.")
    outputs = [ranker.trees.log_odds(one.features) for one in rows]
    return calibrated(replace(ranker, counts=counts), rows, outputs, linker.relations)
