"""Two linear models: one finds the sentences that ask something, and the other says what the text asks."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kbgraph.common.normalise import word_key
from kbgraph.common.vocabulary import QUESTION_TYPES
from kbgraph.linker.learning.arrays import Bools, Column, Ints, find
from kbgraph.linker.learning.model_file import read_model, write_model
from kbgraph.linker.learning.segments import Segments
from kbgraph.linker.learning.weights import Weights, cross_features
from kbgraph.linker.text.analysis import Analysis
from kbgraph.linker.text.english import word_hashes

SHIPPED_ASKS = Path(__file__).parents[1] / "models" / "asks.npz"

BACKGROUND_WEIGHT = 0.2
"""How much a word counts outside the sentences that ask. A subject line or a history is weak evidence of the type."""

REQUEST_THRESHOLD = -0.2
"""The margin from which a sentence asks. It is below zero, as a question that is missed is never answered."""

_EXTRA_THRESHOLD = 0.0
"""The margin from which a type other than the first is given too: the one at which its own classifier says yes."""

Floats = NDArray[np.float64]


@cache
def _cues() -> tuple[NDArray[np.uint64], Ints]:
    """The sorted hashes of the cue words, and the number of each one's group."""
    groups = tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8")).values()
    numbers = {word_key(word): number for number, words in enumerate(groups, 1) for word in words.split()}
    hashes = word_hashes(numbers)
    order = np.argsort(hashes)
    return hashes[order], np.array(list(numbers.values()))[order]


def token_features(analysis: Analysis) -> dict[str, Column]:
    """Both models' features. A feature that is zero for a token is absent there."""
    tokens, lemma = analysis.tokens, analysis.lemmas
    sentences, (hashes, groups) = tokens.by_sentence, _cues()
    cue = np.zeros(len(tokens), np.int64)
    for words in tokens.trait("key"), lemma:
        rows, known = find(hashes, words)
        cue[known] = groups[rows[known]]
    before, earlier_cue = sentences.shifted(lemma, -1), sentences.previous_true_index(cue > 0)
    return {
        "lemma": lemma,
        "stem": tokens.trait("prefix5"),
        "cluster": tokens.english["fine"],
        "lemma pair": cross_features(before, lemma),
        "pair with a gap": cross_features(sentences.shifted(lemma, -2), lemma),
        "lemma and next tag": cross_features(lemma, sentences.shifted(analysis.tags + 1, 1)),
        "cue": cue,
        "cue pair": cross_features(cue, np.where(earlier_cue >= 0, cue[earlier_cue], 0)) * (cue > 0),
        "cue and opening": cross_features(cue, lemma[sentences.first]) * (cue > 0),
        "opening": cross_features(lemma, sentences.shifted(lemma, 1)) * sentences.opens,
        "opening tags": cross_features(analysis.tags, sentences.shifted(analysis.tags + 1, 1)) * sentences.opens,
    }


def token_shares(segments: Segments, weights: Floats) -> Floats:
    """Each token's weight, scaled so that every segment's weights have a Euclidean length of 1."""
    return weights / np.sqrt(np.bincount(segments.ids, weights**2))[segments.ids]


@dataclass(frozen=True, slots=True)
class Linear:
    weights: Weights
    bias: Floats

    def token_scores(self, features: dict[str, Column]) -> NDArray[np.float32]:
        """Labels by tokens."""
        return self.weights.total(self.weights.buckets_of(features)).T

    def margins(self, token_scores: NDArray[np.float32], segments: Segments, shares: Floats) -> Floats:
        """Segments by labels. `bincount` adds in order, so a text's margins are the same in any batch."""
        sums = [np.bincount(segments.ids, label, len(segments.bounds) - 1) for label in token_scores * shares]
        return np.stack(sums, axis=1) + self.bias


def sentence_shares(analysis: Analysis) -> Floats:
    return token_shares(analysis.tokens.by_sentence, np.ones(len(analysis.tokens)))


def request_margins(requests: Linear, analysis: Analysis, features: dict[str, Column]) -> Floats:
    """For each sentence, a margin that is high if it asks something, with or without a question mark."""
    scores = requests.token_scores(features)
    return requests.margins(scores, analysis.tokens.by_sentence, sentence_shares(analysis))[:, 0]


def type_shares(analysis: Analysis, asking: Bools) -> Floats:
    """`asking` has a row for each token."""
    return token_shares(analysis.tokens.by_text, np.where(asking, 1.0, BACKGROUND_WEIGHT))


@dataclass(frozen=True, slots=True)
class AsksModel:
    requests: Linear
    types: Linear

    def classify(self, analysis: Analysis) -> list[tuple[str, ...]]:
        """What each text asks, likeliest first. A text in which no sentence asks anything has no type."""
        tokens = analysis.tokens
        if not len(tokens):
            return [()] * len(tokens.texts)
        features = token_features(analysis)
        asking = request_margins(self.requests, analysis, features) > REQUEST_THRESHOLD
        scores, text = self.types.token_scores(features), tokens.text[tokens.sentence_bounds[:-1]][asking]
        margins = self.types.margins(scores, tokens.by_text, type_shares(analysis, asking[tokens.sentence_of]))
        # Several questions dilute each other in the whole text, so each is also read alone.
        alone = self.types.margins(scores, tokens.by_sentence, sentence_shares(analysis))[asking]
        chosen = margins > _EXTRA_THRESHOLD
        sentences, labels = np.nonzero(alone > _EXTRA_THRESHOLD)
        chosen[text[sentences], labels] = True
        chosen[np.arange(len(margins)), margins.argmax(axis=1)] = True
        counts = chosen.sum(axis=1) * (np.bincount(text, minlength=len(margins)) > 0)
        order = np.argsort(np.where(chosen, -margins, np.inf), axis=1, kind="stable")
        ranked = zip(order.tolist(), counts.tolist(), strict=True)
        return [tuple([QUESTION_TYPES[label] for label in best[:count]]) for best, count in ranked]

    def save(self, path: Path) -> None:
        arrays = {"requests_bias": self.requests.bias, "types_bias": self.types.bias}
        arrays |= {**self.requests.weights.to_arrays("requests"), **self.types.weights.to_arrays("types")}
        write_model(path, "asks", {}, arrays)


@cache
def shipped_asks_model() -> AsksModel:
    arrays = read_model(SHIPPED_ASKS, "asks")[1]
    return AsksModel(
        *(Linear(Weights.from_arrays(arrays, part), arrays[f"{part}_bias"]) for part in ("requests", "types"))
    )
