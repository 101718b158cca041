"""The statistics that the experiments share. Scores are percentages."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kbgraph.classifier.evaluation.report import Cell
from kbgraph.linker.learning.arrays import Bools, Floats, Ints

SAMPLES = 1_000
SCORE_COLUMNS = ("Precision", "Recall", "F1", "Low", "High")
INTERVAL_NOTE = f"Low and High bound F1 at 95%, from {SAMPLES:,} bootstrap samples of the texts."


@dataclass(frozen=True, slots=True)
class Score:
    """`low` and `high` bound F1 at 95%."""

    precision: float
    recall: float
    f1: float
    low: float
    high: float

    def cells(self) -> tuple[Cell, ...]:
        return self.precision, self.recall, self.f1, self.low, self.high


def percent(part: float, whole: float) -> float | None:
    return round(100 * float(part) / float(whole), 1) if whole else None


def resampled(counts: Ints) -> Ints:
    """Column totals: first of all rows, then of each bootstrap sample. Equally many rows get the same samples."""
    rng = np.random.default_rng(0)
    samples = [counts[rng.integers(len(counts), size=len(counts))].sum(axis=0) for _ in range(SAMPLES)]
    return np.array([counts.sum(axis=0), *samples])


def precision_recall_f1(totals: Ints) -> tuple[Floats, Floats, Floats]:
    """From right predictions, predictions, gold items found, and gold items."""
    right, guesses, found, gold = totals.T
    precision, recall = 100 * right / np.maximum(guesses, 1), 100 * found / np.maximum(gold, 1)
    return precision, recall, 2 * precision * recall / np.maximum(precision + recall, 1e-9)


def score_counts(counts: Ints) -> Score:
    """From the four counts of `precision_recall_f1` for each text."""
    precision, recall, f1 = precision_recall_f1(resampled(counts))
    low, high = np.percentile(f1[1:], [2.5, 97.5])
    return Score(*(round(float(value), 1) for value in (precision[0], recall[0], f1[0], low, high)))


def binary_counts(text: Ints, predicted: Bools, gold: Bools) -> Ints:
    """Those four counts for each text that has an item, from a yes or no for each item."""
    rows, right = np.unique(text, return_inverse=True)[1], predicted & gold
    return np.column_stack([np.bincount(rows, column) for column in (right, predicted, right, gold)]).astype(np.intp)


def paired_test(counts: Ints, other: Ints) -> tuple[float, float]:
    """How far one system's F1 leads another's on the same texts, and the two-sided bootstrap p-value of that."""
    lead = precision_recall_f1(resampled(counts))[2] - precision_recall_f1(resampled(other))[2]
    tail = min((lead[1:] <= 0).sum(), (lead[1:] >= 0).sum())
    return round(float(lead[0]), 1), round(min(2 * float(tail + 1) / (SAMPLES + 1), 1.0), 3)


def matthews(predicted: Bools, gold: Bools) -> float | None:
    """For two yes-or-no variables it is Pearson's correlation, and undefined if either is constant."""
    return round(float(np.corrcoef(predicted, gold)[0, 1]), 3) if predicted.std() and gold.std() else None


def roc_area(scores: ArrayLike, labels: ArrayLike) -> float | None:
    from sklearn.metrics import roc_auc_score  # `votes` uses this module, and needs no extra.

    return percent(roc_auc_score(labels, scores), 1) if len(np.unique(labels)) == 2 else None


def lowess(x: Floats, y: Floats, at: Floats, share: float = 2 / 3) -> Floats:
    """Cleveland's local linear fit with tricube weights, without the robust passes, which would hide the errors."""
    fitted = np.empty(len(at))
    for row, centre in enumerate(at):
        distance = np.abs(x - centre)
        # Counts tie in great numbers, so the window always reaches past the nearest other value.
        beyond = distance[distance > distance.min()]
        reach = max(float(np.quantile(distance, share)), 1.5 * beyond.min() if len(beyond) else distance.max() + 1)
        roots = (1 - np.minimum(distance / reach, 1) ** 3) ** 1.5
        fitted[row] = np.linalg.lstsq(np.column_stack([roots, roots * (x - centre)]), roots * y)[0][0]
    return fitted
