"""Train a `Crf` with crfsuite, and take its weights out as arrays."""

import tempfile
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
import pycrfsuite

from kbgraph.linker.learning.arrays import Bools, Ints
from kbgraph.linker.learning.crf import BEGIN, INSIDE, OUTSIDE, Crf, Features, grouped_columns, word_buckets
from kbgraph.linker.learning.weights import Weights, buckets
from kbgraph.linker.text.tokens import Tokens

_NEVER = -30.0


def span_labels(tokens: Tokens, spans: Iterable[tuple[int, int]]) -> Ints:
    """Begin, inside and outside labels for spans of tokens. Of two that overlap, the earlier one given is kept."""
    labels = np.full(len(tokens), OUTSIDE)
    for first, stop in spans:
        if first < stop and not labels[first:stop].any():
            labels[first:stop] = INSIDE
            labels[first] = BEGIN
    openers = tokens.sentence_bounds[:-1]
    labels[openers] = np.minimum(labels[openers], BEGIN)
    return labels


class CrfTrainer:
    """Holds a corpus in crfsuite's form, which takes as long to make as one fit, for any number of fits."""

    def __init__(self, tokens: Tokens, features: Features, labels: Ints, label_count: int) -> None:
        self._names = list(features.columns())
        rows = [
            buckets(columns) if offset is None else word_buckets(columns, offset)[:, tokens.neighbours[offset]]
            for offset, columns in grouped_columns(features, self._names).items()
        ]
        places, items = np.unique(np.vstack(rows).T, return_inverse=True)
        names = np.array([b"%d" % place for place in places.tolist()], object)[items.reshape(len(tokens), -1)]
        self._label_count = label_count
        self._sentences = [
            (tokens.text[low], pycrfsuite.ItemSequence(names[low:high].tolist()), list(map(str, labels[low:high])))
            for low, high in pairwise(tokens.sentence_bounds.tolist())
        ]

    def fit(self, texts: Bools | None = None, *, l1: float, l2: float, iterations: int) -> Crf:
        """Fit on the chosen texts, or on all. Nothing of the others reaches the model."""
        trainer = pycrfsuite.Trainer(verbose=False)
        for text, items, labels in self._sentences:
            if texts is None or texts[text]:
                trainer.append(items, labels)
        trainer.set_params({"c1": l1, "c2": l2, "max_iterations": iterations, "feature.possible_transitions": True})
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder) / "chain.crfsuite")
            trainer.train(path)
            with pycrfsuite.Tagger().open(path) as tagger:
                model = tagger.info()

        seen = [int(label) for label in model.labels]
        transitions = np.full((self._label_count, self._label_count), _NEVER)
        transitions[np.ix_(seen, seen)] = 0
        for (before, after), weight in model.transitions.items():
            transitions[int(before), int(after)] = weight
        cells = np.array([(int(place), int(label)) for place, label in model.state_features], np.intp).reshape(-1, 2)
        places, rows = np.unique(cells[:, 0], return_inverse=True)
        weights = np.zeros((len(places), self._label_count))
        weights[rows, cells[:, 1]] = list(model.state_features.values())
        return Crf(Weights(self._names, places, weights), transitions)
