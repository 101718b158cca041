"""Cross-validation of the topic model. Nothing in a fold's pipeline has seen that fold's questions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kbgraph.classifier.corpora.examples import Example, Span
from kbgraph.classifier.evaluation.topic_scores import predicted_spans
from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.folds import experiment_folds, near_duplicate_groups, share_folds
from kbgraph.classifier.topics.model import TopicModel
from kbgraph.classifier.topics.training import DEFAULT, Recipe, TopicTrainer
from kbgraph.linker.learning.arrays import Ints


@dataclass(frozen=True, slots=True)
class Prediction:
    """One question's predicted topics, and the score and gold label of each of its candidates."""

    spans: list[Span]
    scores: list[float]
    labels: list[bool]
    chosen: list[bool]


def predict(
    model: TopicModel, trainer: TopicTrainer, evidence: Evidence, texts: Iterable[int]
) -> dict[int, Prediction]:
    """The trainer only says which candidates are right."""
    topics, predictions = model.classify(evidence), {}
    spans, labels = predicted_spans(evidence.tokens, topics), trainer.labels(topics.candidates)
    for text in texts:
        rows = slice(*np.searchsorted(topics.candidates.text, [text, text + 1]))
        columns = topics.scores[rows].tolist(), labels[rows].tolist(), topics.chosen[rows].tolist()
        predictions[text] = Prediction(spans[text], *columns)
    return predictions


def _predict_folds(trainer: TopicTrainer, evidence: Evidence, folds: Ints, own: Ints) -> dict[int, Prediction]:
    predictions: dict[int, Prediction] = {}
    for fold in own:
        predictions |= predict(trainer.fit(folds != fold), trainer, evidence, np.flatnonzero(folds == fold).tolist())
    return predictions


def cross_validate(
    evidence: Evidence,
    examples: Sequence[Example],
    tested: int,
    fold_count: int,
    recipe: Recipe = DEFAULT,
    advance: Callable[[int], None] = lambda folds: None,
) -> list[Prediction]:
    """Predictions for the first `tested` examples. The others only train, unless they nearly repeat a tested one."""
    groups = near_duplicate_groups([example.text for example in examples])
    folds, trainer = experiment_folds(groups, tested, fold_count), TopicTrainer(evidence, examples, groups, recipe)
    predictions: dict[int, Prediction] = {}
    for found in share_folds(partial(_predict_folds, trainer, evidence, folds), fold_count, advance, recipe.crf):
        predictions |= found
    return [predictions[text] for text in range(tested)]
