"""Train the topic model: the CRF, then the SVM on spans that the CRF proposed for texts it had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from kbgraph.classifier.corpora.examples import Example
from kbgraph.classifier.crf_training import CrfTrainer, span_labels
from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.folds import assign_folds
from kbgraph.classifier.topics.candidates import Candidates, propose
from kbgraph.classifier.topics.layout import lay_out
from kbgraph.classifier.topics.model import Svm, TopicModel
from kbgraph.classifier.topics.span_features import topic_span_features
from kbgraph.common.errors import InputError
from kbgraph.linker.learning.arrays import Bools, Floats, Ints
from kbgraph.linker.learning.crf import Crf, SpanProbabilities
from kbgraph.linker.learning.weights import Buckets, Weights, buckets

INNER_FOLDS = 3


@dataclass(frozen=True, slots=True)
class Recipe:
    """How a topic model is trained. The defaults are ours; `PAPER` is the paper's configuration."""

    crf: bool = True
    overlap_labels: bool = False
    correlation_threshold: float = 0.0
    svm_cost: float = 0.1
    category_scale: float = 0.5  # categories are many and rare, so they are regularised harder than numbers
    l1: float = 0.05
    l2: float = 0.5
    iterations: int = 60
    top_threshold: float = 0.05
    extra_threshold: float = 0.36


DEFAULT = Recipe()
PAPER = Recipe(False, True, 0.1, svm_cost=1.0, category_scale=1.0, top_threshold=0.5, extra_threshold=0.5)


def one_hot(features: Buckets) -> tuple[sparse.csr_matrix, Ints]:
    places, columns = np.unique(features.T, return_inverse=True)
    bounds = np.arange(features.shape[1] + 1) * len(features)
    return sparse.csr_matrix((np.ones(features.size), columns.ravel(), bounds), (len(bounds) - 1, len(places))), places


def correlations(matrix: sparse.csr_matrix, labels: Bools) -> Floats:
    """Each column's Pearson correlation with the labels; zero for a constant column."""
    mean = np.asarray(matrix.mean(axis=0)).ravel()
    variance = np.maximum(np.asarray(matrix.multiply(matrix).mean(axis=0)).ravel() - mean**2, 0)
    covariance = matrix.T @ labels.astype(np.float64) / len(labels) - mean * labels.mean()
    spread = np.sqrt(variance) * labels.std()
    pearson: Floats = np.divide(covariance, spread, out=np.zeros_like(mean), where=spread > 1e-9)
    return pearson


class TopicTrainer:
    """Fits models on any part of one linked corpus. `groups` keeps near-duplicate texts in one inner fold."""

    def __init__(self, evidence: Evidence, examples: Sequence[Example], groups: Ints, recipe: Recipe = DEFAULT) -> None:
        self._evidence, self._examples, self._groups, self._recipe = evidence, examples, groups, recipe
        self._layout = lay_out(evidence)

    @cached_property
    def _crf(self) -> CrfTrainer:
        tokens = self._evidence.tokens
        spans = [
            tokens.span(text, start, end)
            for text, example in enumerate(self._examples)
            for start, end in sorted(example.occurrences(), key=lambda span: span[0] - span[1])
        ]
        return CrfTrainer(tokens, topic_span_features(self._evidence, self._layout), span_labels(tokens, spans), 3)

    def _fit_chain(self, texts: Bools) -> Crf:
        return self._crf.fit(texts, l1=self._recipe.l1, l2=self._recipe.l2, iterations=self._recipe.iterations)

    def _out_of_fold(self, texts: Bools, folds: Ints) -> SpanProbabilities:
        tokens, features = self._evidence.tokens, topic_span_features(self._evidence, self._layout)
        columns = np.zeros((4, len(tokens)))
        for fold in range(INNER_FOLDS):
            spans = self._fit_chain(texts & (folds != fold)).posterior(tokens, features).spans()
            held_out = folds[tokens.text] == fold
            columns[:, held_out] = np.array([spans.begins, spans.on_from_first, spans.on_from_later, spans.inside])[
                :, held_out
            ]
        return SpanProbabilities(*columns)

    def labels(self, candidates: Candidates) -> Bools:
        """Whether each candidate string is a gold topic or, in the paper's configuration, overlaps one."""
        tokens = self._evidence.tokens
        labels = np.zeros(len(candidates.text), np.bool_)
        spans = tokens.start[candidates.first].tolist(), tokens.end[candidates.stop - 1].tolist()
        for string, start, end in zip(candidates.string.tolist(), *spans, strict=True):
            example = self._examples[candidates.text[string]]
            if self._recipe.overlap_labels:
                labels[string] |= any(low < end and start < high for low, high in example.spans)
            else:
                labels[string] |= example.text[start:end].lower() in example.strings()
        return labels

    def _fit_svm(self, candidates: Candidates, texts: Bools, folds: Ints) -> Svm:
        recipe, rows = self._recipe, texts[candidates.text]
        labels, folds = self.labels(candidates)[rows], folds[candidates.text[rows]]
        if any(len(set(labels[folds != fold])) < 2 for fold in range(INNER_FOLDS)):
            raise InputError("The corpus is too small or has one class only: it needs both topics and other entities.")
        numbers = np.column_stack(list(candidates.numbers.values()))[rows]
        categories, places = one_hot(buckets(list(candidates.categories.values()))[:, rows])
        # Centred, or the solver would spend its iterations on the bias.
        centre = numbers.mean(axis=0)
        matrix = sparse.hstack([numbers - centre, categories * recipe.category_scale], format="csr")
        kept = np.abs(correlations(matrix, labels)) >= recipe.correlation_threshold
        matrix = matrix @ sparse.diags(kept.astype(np.float64))

        def fit(part: NDArray[np.bool_]) -> LinearSVC:
            return LinearSVC(C=recipe.svm_cost, dual=False).fit(matrix[part], labels[part])

        margins = np.zeros(len(labels))
        for fold in np.unique(folds):
            margins[folds == fold] = fit(folds != fold).decision_function(matrix[folds == fold])
        platt = LogisticRegression(C=100).fit(margins[:, None], labels)
        svm, slope = fit(np.ones(len(labels), np.bool_)), float(platt.coef_[0, 0])
        by_number, by_category = np.split(svm.coef_[0] * slope, [numbers.shape[1]])
        return Svm(
            dict(zip(candidates.numbers, zip(centre.tolist(), by_number.tolist(), strict=True), strict=True)),
            Weights(candidates.categories, places, by_category[:, None] * recipe.category_scale),
            float(svm.intercept_[0] * slope + platt.intercept_[0]),
        )

    def fit(self, texts: Bools | None = None) -> TopicModel:
        """Fit on the chosen texts, or on all. No label of any other text reaches the model."""
        recipe = self._recipe
        texts = np.ones(len(self._examples), np.bool_) if texts is None else texts
        folds = np.full(len(texts), -1)
        folds[texts] = assign_folds(self._groups[texts], INNER_FOLDS)
        chances = self._out_of_fold(texts, folds) if recipe.crf else None
        svm = self._fit_svm(propose(self._evidence, self._layout, chances), texts, folds)
        chain = self._fit_chain(texts) if recipe.crf else None
        return TopicModel(chain, svm, recipe.top_threshold, recipe.extra_threshold)
