"""Trains the two linear SVMs of `AsksModel`, and scores them."""

import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from kbgraph.classifier.asks.examples import Question
from kbgraph.classifier.asks.model import BACKGROUND_WEIGHT, REQUEST_THRESHOLD, WEIGHT_UNIT, AsksModel, token_features
from kbgraph.common.normalise import word_key
from kbgraph.common.vocabulary import QUESTION_TYPES
from kbgraph.linker.learning.arrays import Bools, Floats, Ints
from kbgraph.linker.learning.segments import Segments
from kbgraph.linker.learning.weights import Weights, buckets
from kbgraph.linker.text.analysis import Analysis, Analyzer
from kbgraph.linker.text.english import word_hashes

# These were chosen by cross-validation within the training part.
_COST = 0.08
_CUE_WEIGHT = 3
"""How much more than a word a group of cue words counts, before any learning."""
_FEWEST_EXAMPLES = 2
"""A feature that fewer examples have is left out, which keeps the model small."""


def _cues() -> tuple[Ints, Ints]:
    """The bucket of each cue word as a lemma, which is the first feature, and the number of its group."""
    groups = tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8")).values()
    numbers = {word_key(word): number for number, words in enumerate(groups) for word in words.split()}
    return buckets([word_hashes(numbers)])[0], np.array(list(numbers.values()))


@dataclass(frozen=True, slots=True)
class _Linear:
    weights: Floats  # buckets by labels
    bias: Floats

    def margins(self, vectors: sparse.csr_matrix) -> Floats:
        return np.asarray(vectors @ self.weights + self.bias)


class _Features:
    """The tokens of all examples. There is a column for each of the `places`: the buckets that they or a cue have."""

    def __init__(self, analysis: Analysis) -> None:
        features, (cues, groups) = token_features(analysis), _cues()
        own = buckets(list(features.values()))
        self.names, self.places = list(features), np.union1d(own, cues)
        self._columns = self.places.searchsorted(own)
        entries = np.full(len(cues), _CUE_WEIGHT), (self.places.searchsorted(cues), groups)
        self._cues = sparse.csc_matrix(entries, (len(self.places), groups.max() + 1))

    def vectors(self, segments: Segments, weights: Floats) -> sparse.csr_matrix:
        """A row for each segment. Its tokens' `weights` are scaled to a Euclidean length of 1."""
        shares = weights / np.sqrt(np.bincount(segments.ids, weights**2))[segments.ids]
        rows, values = (np.tile(one, len(self.names)) for one in (segments.ids, shares))
        return sparse.csr_matrix((values, (rows, self._columns.ravel())), (len(segments.bounds) - 1, len(self.places)))

    def fit(self, vectors: sparse.csr_matrix, labels: Bools, class_weight: str | None = None) -> _Linear:
        """A classifier for each column of `labels`, over TF-IDF vectors.

        A group of cues is one more feature, whose weight is then added to that of each of its words.
        """
        basis = sparse.hstack([sparse.identity(len(self.places)), self._cues], "csc")
        frequency = (vectors @ basis).getnnz(axis=0)
        kept = frequency >= _FEWEST_EXAMPLES
        basis = basis[:, kept] @ sparse.diags(np.sqrt(1 + np.log(len(labels) / frequency[kept])))
        matrix = (vectors @ basis).tocsr()
        svms = [
            LinearSVC(C=_COST, class_weight=class_weight, dual=True, random_state=0).fit(matrix, y) for y in labels.T
        ]
        return _Linear(
            basis @ np.array([svm.coef_[0] for svm in svms]).T, np.array([svm.intercept_[0] for svm in svms])
        )


def _train_requests(features: _Features, sentences: sparse.csr_matrix, text: Ints, asks: Bools) -> _Linear:
    """Every sentence of a short question asks, and none of a text without a type does.

    Of a longer question, only a first model can tell which sentence is the request. The likeliest then joins the
    examples. `text` and `asks` have a row for each sentence.
    """
    known = ~asks | (np.bincount(text)[text] == 1)
    margins = features.fit(sentences[known], asks[known, None], "balanced").margins(sentences)[:, 0]
    best = np.full(text[-1] + 1, -np.inf)
    np.maximum.at(best, text, margins)
    known |= margins == best[text]
    return features.fit(sentences[known], asks[known, None], "balanced")


def train_asks(questions: Sequence[Question], analyzer: Analyzer) -> AsksModel:
    """To learn what asks, short questions are also given without their question mark, as people often type them."""
    bare = [question for question in questions if question.asks and question.is_one_sentence and "?" in question.text]
    analysis = analyzer.analyze([one.text for one in questions] + [one.text.replace("?", "") for one in bare])
    tokens, features = analysis.tokens, _Features(analysis)
    labels = np.array([[type_ in question.asks for type_ in QUESTION_TYPES] for question in [*questions, *bare]])
    sentences, text = (
        features.vectors(tokens.by_sentence, np.ones(len(tokens))),
        tokens.text[tokens.sentence_bounds[:-1]],
    )
    requests = _train_requests(features, sentences, text, labels[text].sum(axis=1) > 0)

    asking = requests.margins(sentences)[tokens.sentence_of, 0] > REQUEST_THRESHOLD
    typed = np.flatnonzero(labels[: len(questions)].any(axis=1))
    types = features.fit(features.vectors(tokens.by_text, np.where(asking, 1, BACKGROUND_WEIGHT))[typed], labels[typed])

    rows = np.rint(np.hstack([requests.weights, types.weights]) / WEIGHT_UNIT)
    used = rows.any(axis=1)
    return AsksModel(Weights(features.names, features.places[used], rows[used]), np.append(requests.bias, types.bias))


def outcomes(model: AsksModel, questions: Sequence[Question], analyzer: Analyzer) -> dict[str, list[bool]]:
    """By source, whether each text's first type is one of its own, or it has none and gets none."""
    right = defaultdict(list)
    predicted = model.classify(analyzer.analyze([question.text for question in questions]))
    for question, asks in zip(questions, predicted, strict=True):
        right[question.source].append(asks[0] in question.asks if asks else not question.asks)
    return right
