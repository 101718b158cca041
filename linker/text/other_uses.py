"""Whether a word such as "stroke" or "piles" is used in a non-medical way, going by the words right next to it.

This is a linear model over collocations. It remembers idioms, which the small LSTM has no room for.
"""

import numpy as np

from kbgraph.linker.learning.arrays import Column, Floats, Hashes, Ints, find, sigmoid
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.learning.weights import Weights, cross_features
from kbgraph.linker.text.analysis import Analysis
from kbgraph.linker.text.words import Is


def watched_tokens(analysis: Analysis, words: Hashes) -> Ints:
    """The tokens that are one of these sorted words. A function word counts only in capitals."""
    tokens = analysis.tokens
    flags = tokens.words.traits["flags"]
    is_watched = find(words, tokens.words.traits["key"])[1] & (
        ((flags & Is.FUNCTION) == 0) | ((flags & Is.CAPITALS) > 0)
    )
    return np.flatnonzero(is_watched[tokens.word])


def collocations(analysis: Analysis, rows: Ints) -> dict[str, Column]:
    """The features of some tokens."""
    tokens, places = analysis.tokens, rows + np.arange(-2, 3)[:, None]
    within = (places >= tokens.by_sentence.first[rows]) & (places < tokens.by_sentence.stop[rows])
    far_left, left, word, right, far_right = tokens.trait("key").take(places, mode="clip") * within
    _, left_tag, tag, right_tag, _ = (analysis.tags.take(places, mode="clip") + 1) * within
    shape, form = tokens.trait("shape")[rows], tokens.trait("form")[rows]
    around = {"left": left, "right": right, "tag": tag, "shape": shape}
    own = around | {"far left": far_left, "far right": far_right, "left tag": left_tag, "right tag": right_tag}
    crossed = cross_features(np.array(list(own.values()), np.uint64), word)
    return {
        "word": word,
        "form": form,
        **around,
        **{f"word and {name}": one for name, one in zip(own, crossed, strict=True)},
    }


class OtherUses:
    def __init__(self, arrays: Arrays) -> None:
        self._words, self._weights = arrays["other_use_words"], Weights.from_arrays(arrays, "other_use")

    def probabilities(self, analysis: Analysis) -> Floats:
        """For each token. It is zero for a word that has no known other use."""
        rows, found = watched_tokens(analysis, self._words), np.zeros(len(analysis.tokens))
        log_odds = self._weights.each(self._weights.buckets_of(collocations(analysis, rows)))[:, :, 0]
        # A running sum fixes the order of additions, even for a lone token.
        found[rows] = sigmoid(np.add.accumulate(log_odds, dtype=np.float64)[-1]).round(3)
        return found
