"""Trains the ranker: its link counts, its trees, and then its calibration together with the relations' weights.

Each part learns from the output of the one before on texts that the earlier part has not seen.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from kbgraph.classifier.corpora.examples import Example, Mark
from kbgraph.classifier.linking.judging import Judged, count_links, count_misses, judge
from kbgraph.common.errors import InputError
from kbgraph.common.normalise import name_key
from kbgraph.linker.index.relations import Relations
from kbgraph.linker.learning.arrays import Bools, Column, Floats, Ints
from kbgraph.linker.learning.lstm import sigmoid
from kbgraph.linker.mentions.link_counts import Counts, LinkCounts
from kbgraph.linker.mentions.table import candidate_table
from kbgraph.linker.pipeline import Linker, default_sources
from kbgraph.linker.ranking.features import candidate_features
from kbgraph.linker.ranking.links import THRESHOLD_LOG_ODDS
from kbgraph.linker.ranking.ranker import ANY_RELATION, SEMANTIC_TYPES, LearnedRanker
from kbgraph.linker.ranking.regions import MARGIN, POINTS
from kbgraph.linker.text.analysis import Analysis

_SETTLED = 1.0  # log odds from which a candidate counts as one of its text's concepts
_AMBIGUOUS = "ambiguous"  # an intercept for the rows whose relations count, so that no weight has to stand in for one
_TIE_BREAK = 0.02  # the least weight, in log odds: any relation still decides between equals
_STIFFNESS = 5.0  # the L2 penalty that holds each weight near its earlier value where there is little data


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


def _relation_counts(judged: Judged, log_odds: Floats, relations: Relations) -> list[Counter[str]]:
    """For each doubtful sense of an ambiguous name, its relations of each kind to the settled concepts of its text."""
    table, counts = judged.table, [Counter[str]() for _ in log_odds]
    doubtful = np.flatnonzero(
        judged.is_known & table.is_ambiguous & (np.abs(log_odds - THRESHOLD_LOG_ODDS) < MARGIN / POINTS)
    )
    settled = np.flatnonzero(log_odds >= _SETTLED)
    related = relations.among({table.senses[row].concept for row in (*doubtful, *settled)})
    by_type: dict[int, dict[int, float]] = {}
    for row in doubtful.tolist():
        near = settled[slice(*judged.text[settled].searchsorted(judged.text[row] + np.arange(2)))]
        near = near[(table.stop[near] <= table.first[row]) | (table.first[near] >= table.stop[row])]
        concept, others = table.senses[row].concept, {table.senses[one].concept for one in near}
        for kinds in filter(None, (related.get((concept.key, other.key)) for other in others)):
            counts[row].update([ANY_RELATION, min(kinds)])
        counts[row][_AMBIGUOUS] = 1
        fits = [relations.between_types(concept.semantic_types, other.semantic_types) for other in others]
        by_type.setdefault(table.span[row], {})[row] = sum(fits) / max(len(fits), 1)
    for fit in by_type.values():
        for row in fit:
            counts[row][SEMANTIC_TYPES] = fit[row] - max(fit.values())  # type: ignore[assignment]
    return counts


def calibrated(
    ranker: LearnedRanker, rows: Sequence[Rows], outputs: Sequence[Floats], relations: Relations
) -> LearnedRanker:
    """Logistic regression on the trees' `outputs` and the relation counts. No relation may count against a link.

    A kind's weight is that of any relation, plus a difference of its own that rare kinds have too little data to earn.
    """
    known = np.concatenate([one.judged.is_known for one in rows])
    labels = np.concatenate([one.judged.is_right for one in rows])[known]
    weights, output = np.concatenate([one.weights for one in rows])[known], np.concatenate(outputs)[known]
    counted = [
        counts
        for one, log_odds in zip(rows, outputs, strict=True)
        for counts, kept in zip(_relation_counts(one.judged, log_odds, relations), one.judged.is_known, strict=True)
        if kept
    ]
    shared = [ANY_RELATION, SEMANTIC_TYPES, _AMBIGUOUS]
    kinds = shared + sorted({*ranker.relation_weights, *(kind for counts in counted for kind in counts)} - {*shared})
    cells = [(row, kinds.index(kind), count) for row, counts in enumerate(counted) for kind, count in counts.items()]
    row, column, count = np.array(cells).reshape(-1, 3).T
    by_kind = sparse.csr_matrix((count, (row.astype(int), column.astype(int))), (len(labels), len(kinds)))
    matrix = sparse.hstack([np.column_stack([output, np.ones(len(output))]), by_kind], format="csr")
    earlier = np.array([ranker.slope, ranker.bias, *map(ranker.relation_weight, kinds)])
    earlier[4], earlier[5:] = 0, earlier[5:] - earlier[2]

    def loss(fitted: Floats) -> tuple[float, Floats]:
        log_odds, change = matrix @ fitted, fitted - earlier
        value = weights @ (np.logaddexp(0, log_odds) - labels * log_odds) + _STIFFNESS * change @ change / 2
        return value, matrix.T @ (weights * (sigmoid(log_odds) - labels)) + _STIFFNESS * change

    slope, bias, *fitted = minimize(loss, earlier, jac=True, method="L-BFGS-B").x.tolist()
    fitted[3:] = [fitted[0] + difference for difference in fitted[3:]]
    learned = {
        kind: round(max(weight, _TIE_BREAK), 3)
        for kind, weight in zip(kinds, fitted, strict=True)
        if kind != _AMBIGUOUS
    }
    return replace(ranker, slope=round(slope, 4), bias=round(bias, 4), relation_weights=learned)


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
