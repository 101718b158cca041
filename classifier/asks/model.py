"""Two linear models: one finds the sentences that ask something, and the other says what the text asks."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from kbgraph.common.vocabulary import QUESTION_TYPES
from kbgraph.linker.learning.arrays import Column, Floats
from kbgraph.linker.learning.model_file import read_model, write_model
from kbgraph.linker.learning.weights import Weights, cross_features, select
from kbgraph.linker.text.analysis import Analysis

SHIPPED_ASKS = Path(__file__).parents[1] / "models" / "asks.npz"

BACKGROUND_WEIGHT = 0.25
"""How much a word counts outside the sentences that ask. A subject line or a history is weak evidence of the type."""

REQUEST_THRESHOLD = -0.1
"""The margin from which a sentence asks. It is below zero, as a question that is missed is never answered."""

WEIGHT_UNIT = 1 / 256
"""Weights are whole multiples of this, so their sums are exact, and a text's margins are the same in any batch."""


def token_features(analysis: Analysis) -> dict[str, Column]:
    """Both models' features."""
    tokens, lemma = analysis.tokens, analysis.lemmas
    return {
        "lemma": lemma,
        "stem": tokens.trait("prefix5"),
        "cluster": tokens.words.english["fine"].take(tokens.word),
        "lemma pair": cross_features(tokens.by_sentence.shifted(lemma, -1), lemma),
        "pair with a gap": cross_features(tokens.by_sentence.shifted(lemma, -2), lemma),
    }


@dataclass(frozen=True, slots=True)
class AsksModel:
    """The first label is that a sentence asks, with or without a question mark. The others are `QUESTION_TYPES`."""

    weights: Weights
    bias: Floats

    def classify(self, analysis: Analysis) -> list[tuple[str, ...]]:
        """What each text asks, likeliest first. A text in which no sentence asks anything has no type."""
        tokens = analysis.tokens
        types: list[tuple[str, ...]] = [()] * len(tokens.texts)
        if not len(tokens):
            return types
        starts = tokens.sentence_bounds[:-1]
        lengths = tokens.sentence_bounds[1:] - starts
        sums = np.add.reduceat(self.weights.scores(select(token_features(analysis), self.weights.features)), starts)
        alone = self._margins(sums, lengths)
        asking = alone[:, 0] > REQUEST_THRESHOLD
        weight, firsts = np.where(asking, 1, BACKGROUND_WEIGHT), tokens.by_text.opens[starts].nonzero()[0]
        whole = np.add.reduceat(sums * weight[:, None], firsts), np.add.reduceat(lengths * weight**2, firsts)
        margins = self._margins(*whole)[:, 1:]
        # Several questions dilute each other in the whole text, so each is also read alone.
        chosen = (margins > 0) | np.logical_or.reduceat((alone[:, 1:] > 0) & asking[:, None], firsts)
        chosen[np.arange(len(firsts)), margins.argmax(axis=1)] = True
        counts = chosen.sum(axis=1) * np.logical_or.reduceat(asking, firsts)
        order = np.where(chosen, -margins, np.inf).argsort(axis=1, kind="stable")
        for text, best, count in zip(
            tokens.text[starts[firsts]].tolist(), order.tolist(), counts.tolist(), strict=True
        ):
            types[text] = tuple([QUESTION_TYPES[label] for label in best[:count]])
        return types

    def _margins(self, sums: Column, squared_lengths: Column) -> Floats:
        """A sentence or a text is scaled so that its tokens' weights have a Euclidean length of 1."""
        margins: Floats = sums * (WEIGHT_UNIT / np.sqrt(squared_lengths))[:, None] + self.bias
        return margins

    def save(self, path: Path) -> None:
        arrays = {**self.weights.to_arrays("asks"), "bias": self.bias}
        write_model(path, "asks", {}, arrays | {"asks_rows": arrays["asks_rows"].astype(np.int16)})


@cache
def shipped_asks_model() -> AsksModel:
    arrays = read_model(SHIPPED_ASKS, "asks")[1]
    return AsksModel(Weights.from_arrays(arrays, "asks"), arrays["bias"])
