"""Trains the linear model that tells a word's non-medical uses by its collocations."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from context_model.data import GENERAL, QUESTIONS, TrainingData
from kbgraph.classifier.corpora.examples import NO_MENTION
from kbgraph.classifier.topics.training import one_hot
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.learning.weights import Weights, buckets
from kbgraph.linker.text.analysis import shipped_tagger
from kbgraph.linker.text.other_uses import collocations, watched_tokens

_COST = 1.0
_LEAST_WEIGHT = 0.03  # in log odds; smaller ones are not stored
_UNKNOWN, _MENTION, _OTHER_USE = -1, 0, 1


def train_other_uses(data: TrainingData) -> Arrays:
    texts = [one for one in data.texts if one.origin.has_spans]
    analysis = shipped_tagger().analyze([one.example.text for one in texts])
    tokens = analysis.tokens
    labels = np.full(len(tokens), _UNKNOWN)
    for number, one in enumerate(texts):
        for mark in one.example.marks:
            labels[slice(*tokens.span(number, mark.start, mark.end))] = (
                _OTHER_USE if mark.label == NO_MENTION else _MENTION
            )
    words = np.unique(tokens.trait("key")[labels == _OTHER_USE])
    # In these texts every mention is marked.
    is_complete = np.array([one.origin in (QUESTIONS, GENERAL) for one in texts])[tokens.text]
    labels[is_complete & (labels == _UNKNOWN)] = _OTHER_USE
    rows = watched_tokens(analysis, words)
    rows = rows[labels[rows] != _UNKNOWN]
    features = collocations(analysis, rows)
    matrix, places = one_hot(buckets(list(features.values())))
    [weights] = LogisticRegression(C=_COST, fit_intercept=False, solver="liblinear").fit(matrix, labels[rows]).coef_
    kept = np.abs(weights) >= _LEAST_WEIGHT
    return {"other_use_words": words, **Weights(features, places[kept], weights[kept, None]).to_arrays("other_use")}
