"""Trains the shipped ranker on candidates that context models found in texts they had not seen."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from context_model.data import TrainingData
from kbgraph.classifier.corpora.examples import Mark
from kbgraph.classifier.linking.training import Fold, Rows, calibrated, out_of_fold_rows
from kbgraph.common.normalise import name_key
from kbgraph.linker.index.name_filter import key_hashes
from kbgraph.linker.learning.trees import LEAF_STEPS, Trees
from kbgraph.linker.mentions.link_counts import LONGEST_RUN, LinkCounts
from kbgraph.linker.pipeline import Linker
from kbgraph.linker.ranking.ranker import ANY_RELATION, SEMANTIC_TYPES, LearnedRanker
from kbgraph.linker.text.analysis import shipped_tagger

_TREES, _DEPTH, _LEARNING_RATE = 160, 6, 0.1
_RELATION_GUESS = 2.5  # log odds; in the written sentences, a sense with a relation is right 20 times in 21

# Held to what they mean, the features carry over better to knowledge bases and texts that training never saw.
_RISING = """exact; TF-IDF; sense probability; sense prior; sense cosine; prototype cosine; name cosine; times linked;
name kind against rivals; MeSH heading against rivals; xrefs against rivals; begins; ends; begins and ends; inside;
type probability; share linked here; sense lead; description cosine; description lead; prototype margin;
example cosine; least inside;
subject cosine lead; best cosine of the concept; spelled out elsewhere; acronym likeness; sense clues"""
_FALLING = """name kind; share linked elsewhere; no-concept probability; longer name; longer meaning; edits;
rival links; other use; doubt in the same sense of a part"""


def fit_trees(rows: Sequence[Rows]) -> Trees:
    names = list(rows[0].features)
    signs = {name.strip(): sign for sign, some in ((1, _RISING), (-1, _FALLING)) for name in some.split(";")}
    known = np.concatenate([one.judged.is_known for one in rows])
    matrix = np.concatenate([np.array(list(one.features.values()), np.float32).T for one in rows])[known]
    labels, weights = (
        np.concatenate(parts)[known]
        for parts in zip(*((one.judged.is_right, one.weights) for one in rows), strict=True)
    )
    model = HistGradientBoostingClassifier(
        learning_rate=_LEARNING_RATE,
        max_iter=_TREES,
        max_depth=_DEPTH,
        max_leaf_nodes=40,
        l2_regularization=3,
        max_features=0.4,
        monotonic_cst=[signs.get(name, 0) for name in names],
        early_stopping=False,
        random_state=0,
    ).fit(matrix, labels, weights)

    size = 1 << _DEPTH
    splits, leaves = np.zeros((2, _TREES, size), np.int32)
    thresholds = np.full((_TREES, size), np.inf, np.float32)

    def copy(tree: int, nodes: np.ndarray, at: int, place: int) -> None:
        """A leaf above the last level sends every row to its first child."""
        node = nodes[at]
        if place >= size:
            leaves[tree, place - size] = round(node["value"] * LEAF_STEPS)
        elif node["is_leaf"]:
            copy(tree, nodes, at, 2 * place)
        else:
            splits[tree, place], thresholds[tree, place] = node["feature_idx"], node["num_threshold"]
            copy(tree, nodes, node["left"], 2 * place)
            copy(tree, nodes, node["right"], 2 * place + 1)

    # scikit-learn has no public way to read these trees, so the copy is checked against its own predictions.
    for tree, (predictor,) in enumerate(model._predictors):
        copy(tree, predictor.nodes, 0, 1)
    leaves[0] += round(model._baseline_prediction.item() * LEAF_STEPS)
    trees = Trees(names, splits, thresholds, leaves)
    error = trees.log_odds(dict(zip(names, matrix[:5000].T, strict=True))) - model.decision_function(matrix[:5000])
    assert np.quantile(np.abs(error), 0.99) < 0.01
    return trees


def candidate_rows(data: TrainingData, linkers: Sequence[Linker]) -> tuple[list[Rows], LinkCounts]:
    """`linkers` has, for each fold, one whose context model was trained without that fold."""
    vocabulary, folds = data.vocabulary, []
    for number, linker in enumerate(linkers):
        texts = [one for one in data.texts if one.fold == number and one.origin.has_concepts]
        examples, origins = [one.example for one in texts], [one.origin for one in texts]
        corpus_of = np.unique([origin.name for origin in origins], return_inverse=True)[1]
        weights = np.array([one.origin.weight * one.commonness for one in texts])
        counted = np.array([origin.has_natural_counts for origin in origins])
        phrases = [(name_key(one.text), one.concept) for one in data.phrases if one.fold == number]
        phrases = [(key, vocabulary.key(id_)) for key, id_ in phrases if key.count(" ") < LONGEST_RUN]
        runs = key_hashes([key for key, _ in phrases]).tolist()
        told = Counter((run, key) for run, (_, key) in zip(runs, phrases, strict=True))
        folds.append(
            Fold(
                linker,
                shipped_tagger().analyze([one.text for one in examples]),
                examples,
                corpus_of,
                weights,
                counted,
                told,
            )
        )

    def key_of(mark: Mark) -> str:
        return vocabulary.key(mark.ids[0]) if mark.ids and mark.ids[0] in vocabulary.types else ""

    return out_of_fold_rows(folds, Counter(), key_of)


def train_ranker(rows: Sequence[Rows], counts: LinkCounts, linker: Linker) -> tuple[LearnedRanker, list[np.ndarray]]:
    """The ranker, and each fold's log odds from trees that have not seen it."""
    outputs = [fit_trees([other for other in rows if other is not one]).log_odds(one.features) for one in rows]
    plain = LearnedRanker(fit_trees(rows), counts, 1.0, 0.0, {ANY_RELATION: _RELATION_GUESS, SEMANTIC_TYPES: 0.0})
    return calibrated(plain, rows, outputs, linker.relations), outputs
