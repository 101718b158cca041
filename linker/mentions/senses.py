"""Candidates from the sense inventory: what an abbreviation or an everyday word can mean, and what it means here."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.learning.arrays import Bools, Floats, Hashes, Ints, Matrix, expand_ranges, find, group_maxima
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.mentions.batch import TextBatch
from kbgraph.linker.mentions.table import Proposals
from kbgraph.linker.text.context import ContextModel
from kbgraph.linker.text.vectors import cosines, normalised
from kbgraph.linker.text.words import Is

LONGEST_FORM = 4
"""In words. "A1c" is three."""

REACH = 24
"""How many words to either side of a span say what it is about."""

CLUE_STEPS = 100
"""A clue's weight is stored in whole hundredths of log odds."""

# Nearer words count more. The weights are whole numbers, so that the weighted sums are exact.
_DISTANCE_WEIGHTS = np.tile(np.rint(16 / (1 + np.arange(REACH) / 6)), 2).astype(np.float32)
# The probabilities under which a sense is not looked up, unless it is the best concept. A relation in the graph can
# still speak for an unlikely sense of an abbreviation.
_WORD_THRESHOLD, _ABBREVIATION_THRESHOLD = 0.02, 0.002
_COMMON_WORD = 50  # in tenths of a Zipf unit; unless it is in capitals, such a word is not taken for an abbreviation
_NEAR = 8  # the weight from which a clue counts in full
_BLOCK = 128  # spans, whose words' vectors fit the processor's cache


def _window(batch: TextBatch, first: Ints, stop: Ints) -> tuple[Ints, Matrix]:
    """The words around each span, and their weights. The span's own word, and any place beyond the text, weighs 0."""
    words, distances = batch.words, np.arange(REACH)
    places = np.hstack([first[:, None] - 1 - distances, stop[:, None] + distances])
    counted = (places >= words.by_text.first[first, None]) & (places < words.by_text.stop[first, None])
    places *= counted
    return places, _DISTANCE_WEIGHTS * (counted & (words.hashes[places] != words.hashes[first, None]))


def surroundings(batch: TextBatch, first: Ints, stop: Ints) -> Matrix:
    """The normalised context vector of the words around each span."""
    words, inputs = batch.words, batch.context.inputs
    places, weights = _window(batch, first, stop)
    rows, sums = inputs.rows[words.first[places]], np.empty((len(first), inputs.vectors.shape[1]), np.float32)
    for low in range(0, len(first), _BLOCK):
        block = slice(low, low + _BLOCK)
        sums[block] = (weights[block, None] @ inputs.vectors.take(rows[block], axis=0))[:, 0]
    return normalised(sums)


def is_never_medical(model: ContextModel, runs: Hashes) -> Bools:
    """Whether the inventory has each run of words, and none of its senses is a concept."""
    forms, known = find(model.arrays["sense_forms"], runs)
    return known & ~model.arrays["sense_forms_medical"][forms]


class SenseInventory:
    """Each sense has a vector of its contexts, and weights for its clue words. One that is no concept has no key."""

    def __init__(self, model: ContextModel) -> None:
        arrays = model.arrays
        self.forms, self._bounds = arrays["sense_forms"], arrays["sense_bounds"]
        self._keys: list[str] = arrays["sense_keys"].tobytes().decode().split("\n")
        self._vectors, self._priors = arrays["sense_vectors"], arrays["sense_priors"]
        self._is_abbreviation = arrays["sense_forms_short"]
        self._sharpness = float(arrays["sense_sharpness"])
        self._clues, self._clue_weights = arrays["sense_clues"], arrays["sense_clue_weights"]

    def _clue_log_odds(self, batch: TextBatch, first: Ints, stop: Ints, use: Ints, senses: Ints) -> Floats:
        places, weights = _window(batch, first, stop)
        rows, columns = ((weights > 0) & ((batch.flags[places] & Is.FUNCTION) == 0))[use].nonzero()
        clues, known = find(self._clues, cross_features(senses[rows], batch.words.hashes[places[use[rows], columns]]))
        rows, columns, clues = rows[known], columns[known], clues[known]
        found = self._clue_weights[clues] * np.minimum(weights[use[rows], columns], _NEAR)
        return np.bincount(rows, found, len(senses)) / (CLUE_STEPS * _NEAR)

    def __call__(self, batch: TextBatch, lexicon: Lexicon) -> Iterator[Proposals]:
        first, stop, forms = batch.find_runs(self.forms, LONGEST_FORM)
        if not len(first):
            return
        senses, use = expand_ranges(self._bounds[forms], self._bounds[forms + 1])
        similarity = cosines(surroundings(batch, first, stop)[use], self._vectors[senses].astype(np.float32))
        clues = self._clue_log_odds(batch, first, stop, use, senses)
        weights = np.exp(self._sharpness * similarity + np.minimum(clues, 50)) * self._priors[senses]
        probability = weights / np.bincount(use, weights)[use]
        keys = [self._keys[sense] for sense in senses.tolist()]
        is_concept = np.array(list(map(bool, keys)), np.bool_)
        best = group_maxima(use, probability * is_concept)
        is_word = (batch.english["frequency"][first] >= _COMMON_WORD) & ((batch.flags[first] & Is.CAPITALS) == 0)
        is_short = (self._is_abbreviation[forms] & ~(is_word & (stop - first == 1)))[use]
        kept = is_concept & (
            probability >= np.minimum(best, np.where(is_short, _ABBREVIATION_THRESHOLD, _WORD_THRESHOLD))
        )
        features = {
            "abbreviation": is_short,
            "sense probability": probability,
            "sense prior": self._priors[senses],
            "sense cosine": 1 + similarity,
            "sense clues": clues,
            "best sense probability": group_maxima(use, probability),
            "no-concept probability": np.bincount(use, probability * ~is_concept)[use],
        }
        features = {name: values[kept] for name, values in features.items()}
        yield Proposals("sense", first[use[kept]], stop[use[kept]], list(compress(keys, kept.tolist())), features)
