"""Learns how much each kind of relation says for one sense of an ambiguous name against its rivals."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from kbgraph.classifier.linking.judging import Judged
from kbgraph.linker.index.relations import Relations
from kbgraph.linker.learning.arrays import Floats, Ints, group_ids, group_maxima, sigmoid
from kbgraph.linker.ranking.links import shares, updated
from kbgraph.linker.ranking.ranker import ANY_RELATION, SEMANTIC_TYPES, LearnedRanker

_SETTLED = 0.5  # log odds from which a candidate counts as one of its text's concepts
_DOUBTFUL = 0.8  # where a sense is likelier than this, relations decide little, and a "wrong" one is mostly a synonym
_TIE_BREAK = 0.02  # the least weight, in log odds: any relation still decides between equals
_STIFFNESS = 2.0  # the L2 penalty that holds each weight near its earlier value where there is little data


def fit_near(earlier: Floats, loss: Callable[[Floats], tuple[float, Floats]]) -> Floats:
    """The weights that minimise a loss, which comes with its gradient, without straying far from the earlier ones."""

    def penalised(fitted: Floats) -> tuple[float, Floats]:
        (value, gradient), change = loss(fitted), fitted - earlier
        return value + _STIFFNESS * float(change @ change) / 2, gradient + _STIFFNESS * change

    return minimize(penalised, earlier, jac=True, method="L-BFGS-B").x


def _counts(judged: Judged, log_odds: Floats, rows: Ints, relations: Relations) -> list[dict[str, float]]:
    """For each of these rows, whether it has a relation to a settled concept of its text, and each kind's share."""
    table, settled = judged.table, np.flatnonzero(log_odds >= _SETTLED)
    related = relations.among({table.senses[row].concept for row in (*rows, *settled)})
    counts: list[dict[str, float]] = []
    fits = np.zeros(len(rows))
    for at, row in enumerate(rows.tolist()):
        near = settled[slice(*judged.text[settled].searchsorted(judged.text[row] + np.arange(2)))]
        near = near[(table.stop[near] <= table.first[row]) | (table.first[near] >= table.stop[row])]
        concept, others = table.senses[row].concept, {table.senses[one].concept for one in near}
        kinds = {kind for other in others for kind in related.get(concept.key, {}).get(other.key, ())}
        counts.append({ANY_RELATION: 1, **dict.fromkeys(kinds, 1 / len(kinds))} if kinds else {})
        by_type = [relations.between_types(concept.semantic_types, other.semantic_types) for other in others]
        fits[at] = sum(by_type) / max(len(by_type), 1)
    fits -= group_maxima(table.span[rows], fits)
    return [own | {SEMANTIC_TYPES: fit} for own, fit in zip(counts, fits.tolist(), strict=True)]


def fit_relation_weights(
    ranker: LearnedRanker, folds: Sequence[tuple[Judged, Floats, Floats]], relations: Relations
) -> dict[str, float]:
    """A conditional logit over each ambiguous name's senses and "no concept". A fold has its log odds and weights.

    A kind's weight is that of any relation, plus a difference of its own that rare kinds have too little data to earn.
    No relation may count against a link.
    """
    counts, columns = [], []
    for number, (judged, log_odds, weights) in enumerate(folds):
        is_doubtful = group_maxima(judged.table.span, sigmoid(log_odds)) < _DOUBTFUL
        rows = np.flatnonzero(judged.is_known & judged.table.is_ambiguous & is_doubtful)
        counts += _counts(judged, log_odds, rows, relations)
        columns.append(
            (judged.table.span[rows] * len(folds) + number, log_odds[rows], judged.is_right[rows], weights[rows])
        )
    spans, log_odds, is_right, weights = map(np.concatenate, zip(*columns, strict=True))
    shared = [ANY_RELATION, SEMANTIC_TYPES]
    kinds = shared + sorted({*ranker.relation_weights, *(kind for own in counts for kind in own)} - {*shared})
    matrix = np.array([[own.get(kind, 0) for kind in kinds] for own in counts]).reshape(-1, len(kinds))
    rivals = group_ids(spans)
    priors, labels = shares(sigmoid(log_odds), rivals) * (1 - 1e-6), shares(is_right.astype(np.float64), rivals)
    sizes = np.bincount(rivals)[rivals]

    def loss(fitted: Floats) -> tuple[float, Floats]:
        evidence = matrix @ fitted
        totals = np.log1p(np.bincount(rivals, priors * np.expm1(evidence)))[rivals]
        return weights @ (totals / sizes - labels * evidence), (
            weights * (updated(priors, evidence, rivals) - labels)
        ) @ matrix

    earlier = np.array(list(map(ranker.relation_weight, kinds)))
    earlier[len(shared) :] -= earlier[0]
    fitted = fit_near(earlier, loss)
    fitted[len(shared) :] += fitted[0]
    return dict(zip(kinds, np.maximum(fitted, _TIE_BREAK).round(3).tolist(), strict=True))
