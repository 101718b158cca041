"""Trains the two linear SVMs of `AsksModel`, and scores them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from kbgraph.classifier.asks.examples import Question
from kbgraph.classifier.asks.model import (
    REQUEST_THRESHOLD,
    AsksModel,
    Floats,
    Linear,
    request_margins,
    sentence_shares,
    token_features,
    type_shares,
)
from kbgraph.common.vocabulary import QUESTION_TYPES
from kbgraph.linker.learning.arrays import Bools, Column
from kbgraph.linker.learning.segments import Segments
from kbgraph.linker.learning.weights import Weights, buckets
from kbgraph.linker.text.analysis import Analyzer

# These were chosen by cross-validation within the training part.
_COST = 0.05
_CUE_WEIGHT = 4
"""How much more than a word a group of cue words counts, before any learning."""
_FEWEST_EXAMPLES = 2
"""A feature that fewer examples have is left out, which keeps the model small."""


def _fit(features: dict[str, Column], segments: Segments, shares: Floats, used: Bools, labels: Bools) -> Linear:
    """A classifier for each column of `labels`, over TF-IDF vectors of the segments that are `used`."""
    columns = list(features.values())
    present = np.array([column != 0 for column in columns])
    places, column = np.unique(buckets(columns)[present], return_inverse=True)
    values = np.array([shares * (_CUE_WEIGHT if name == "cue" else 1) for name in features])[present]
    rows = np.broadcast_to(segments.ids, present.shape)[present]
    matrix = sparse.csr_matrix((values, (rows, column)), (len(used), len(places)))[used]
    frequency = np.bincount(matrix.indices, minlength=len(places))
    kept = frequency >= _FEWEST_EXAMPLES
    idf = np.sqrt(1 + np.log(matrix.shape[0] / frequency[kept]))
    matrix = matrix[:, kept] @ sparse.diags(idf)
    svms = [
        LinearSVC(C=_COST, class_weight="balanced", dual=True, random_state=0).fit(matrix, y) for y in labels[used].T
    ]
    scale = idf * np.where(np.isin(places[kept], buckets(columns)[list(features).index("cue")]), _CUE_WEIGHT, 1)
    weights = np.array([svm.coef_[0] * scale for svm in svms]).T
    return Linear(Weights(features, places[kept], weights), np.array([svm.intercept_[0] for svm in svms]))


def _train_requests(questions: Sequence[Question], analyzer: Analyzer) -> Linear:
    """Every sentence of a short question asks, and none of a text without a type does.

    Of a longer question, only a first model can tell which sentence is the request. The likeliest then joins the
    examples. Short questions are also given without their question mark, as people often type them.
    """
    bare = [question for question in questions if question.asks and question.is_one_sentence and "?" in question.text]
    analysis = analyzer.analyze([one.text for one in questions] + [one.text.replace("?", "") for one in bare])
    tokens, features, questions = analysis.tokens, token_features(analysis), [*questions, *bare]
    text = tokens.text[tokens.sentence_bounds[:-1]]
    asks = np.array([bool(question.asks) for question in questions])[text]
    known = ~asks | (np.bincount(text)[text] == 1)
    shares = sentence_shares(analysis)
    margins = request_margins(_fit(features, tokens.by_sentence, shares, known, asks[:, None]), analysis, features)
    best = np.full(len(questions), -np.inf)
    np.maximum.at(best, text, margins)
    return _fit(features, tokens.by_sentence, shares, known | (margins == best[text]), asks[:, None])


def train_asks(questions: Sequence[Question], analyzer: Analyzer) -> AsksModel:
    requests = _train_requests(questions, analyzer)
    typed = [question for question in questions if question.asks]
    analysis = analyzer.analyze([question.text for question in typed])
    tokens, features = analysis.tokens, token_features(analysis)
    shares = type_shares(
        analysis, (request_margins(requests, analysis, features) > REQUEST_THRESHOLD)[tokens.sentence_of]
    )
    labels = np.array([[type_ in question.asks for type_ in QUESTION_TYPES] for question in typed])
    return AsksModel(requests, _fit(features, tokens.by_text, shares, np.ones(len(typed), bool), labels))


def outcomes(model: AsksModel, questions: Sequence[Question], analyzer: Analyzer) -> dict[str, list[bool]]:
    """By source, whether each text's first type is one of its own, or it has none and gets none."""
    right = defaultdict(list)
    predicted = model.classify(analyzer.analyze([question.text for question in questions]))
    for question, asks in zip(questions, predicted, strict=True):
        right[question.source].append(asks[0] in question.asks if asks else not question.asks)
    return right
