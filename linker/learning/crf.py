"""A linear-chain CRF's predictions for all the sentences of a batch at once. crfsuite trains the weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import count
from typing import Protocol

import numpy as np

from kbgraph.linker.learning.arrays import Column, Floats, Ints
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.learning.segments import Segments
from kbgraph.linker.learning.weights import Buckets, Weights, buckets, select

OUTSIDE, BEGIN, INSIDE = range(3)
"""The labels of a CRF that marks spans."""

_RESCALE_EVERY = 6
_LARGEST_SCORE = 35


class TokenSequences(Protocol):
    """What a CRF needs to know of a batch of tokens."""

    def __len__(self) -> int: ...

    @property
    def by_sentence(self) -> Segments: ...

    @property
    def neighbours(self) -> Mapping[int, Ints]:
        """By offset, the distinct word that stands there from each token, or -1."""


@dataclass(frozen=True, slots=True)
class Features:
    """Named columns. Those of `by_token` have a row for each token.

    Those of `by_word` have a row for each distinct word, and a token sees those of the word at each offset from it.
    """

    by_word: Mapping[int, Mapping[str, Column]]
    by_token: Mapping[str, Column]

    def columns(self) -> dict[str, Column]:
        """All the columns. The name of a word's feature ends in its offset, as in `key@-1`."""
        of_words = {f"{name}@{at}": one for at, columns in self.by_word.items() for name, one in columns.items()}
        return {**self.by_token, **of_words}


@dataclass(frozen=True, slots=True)
class _SomeSentences:
    by_sentence: Segments
    neighbours: Mapping[int, Ints]

    def __len__(self) -> int:
        return len(self.by_sentence.ids)


def only_at(rows: Ints, tokens: TokenSequences, features: Features) -> tuple[TokenSequences, Features]:
    """The tokens at these sorted rows, which must be whole sentences, and their features."""
    neighbours = {offset: words[rows] for offset, words in tokens.neighbours.items()}
    by_token = {name: column[rows] for name, column in features.by_token.items()}
    return _SomeSentences(tokens.by_sentence.subset(rows), neighbours), Features(features.by_word, by_token)


def grouped_columns(features: Features, names: Sequence[str]) -> dict[int | None, list[Column]]:
    """The named columns by their offset, which is None for those with a row for each token."""
    groups: dict[int | None, list[Column]] = {}
    for name, column in zip(names, select(features.columns(), names), strict=True):
        offset = name.partition("@")[2]
        groups.setdefault(int(offset) if offset else None, []).append(column)
    return groups


def word_buckets(columns: Sequence[Column], offset: int) -> Buckets:
    """The buckets of every distinct word at this offset, and then those of "no word"."""
    values = np.zeros((len(columns), len(columns[0]) + 1), np.uint64)
    for row, column in enumerate(columns):
        values[row, :-1] = column
    return buckets(values, family=offset + 16)


@dataclass(frozen=True, slots=True)
class Posterior:
    """The probabilities of a batch's labels. Rows are in lockstep order, and each has a scale of its own."""

    weights: Floats
    ahead: Floats  # the weight of a token's label and of all that follows it
    transitions: Floats
    sentences: Segments

    def best(self) -> Ints:
        """Each token's likeliest label."""
        return self.weights.argmax(axis=1).take(self.sentences.lockstep.place)

    @property
    def marginals(self) -> Floats:
        """Tokens by labels."""
        by_label = self.weights.take(self.sentences.lockstep.place, axis=0).T.copy()
        by_label /= by_label.sum(axis=0)
        return by_label.T

    def spans(self) -> "SpanProbabilities":
        into, marginals = self.ahead.take(self.sentences.lockstep.place[1:], axis=0).T.copy(), self.marginals
        to_inside = np.zeros((2, len(self.ahead)))
        for row, label in enumerate((BEGIN, INSIDE)):
            ways = into * self.transitions[label, :, None]
            to_inside[row, :-1] = ways[INSIDE] / ways.sum(axis=0)
        to_inside[:, self.sentences.bounds[1:] - 1] = 0
        return SpanProbabilities(marginals[:, BEGIN], to_inside[0], to_inside[1], 1 - marginals[:, OUTSIDE])


@dataclass(frozen=True, slots=True)
class SpanProbabilities:
    """For each token: that it begins a span, that a span goes on past it as its first or a later token, or any."""

    begins: Floats
    on_from_first: Floats
    on_from_later: Floats
    inside: Floats

    def replace_at(self, rows: Ints, others: "SpanProbabilities") -> None:
        """`others` has a row for each of these tokens, which must be whole sentences."""
        for one in fields(self):
            getattr(self, one.name)[rows] = getattr(others, one.name)

    def likely(self, threshold: float) -> tuple[Ints, Ints, Floats]:
        """The first token, stop token and probability of every span that has at least this probability."""
        first = np.flatnonzero(self.begins >= threshold)
        reach, goes_on, length = self.begins[first], self.on_from_first[first], 1
        found = [(first, first + 1, reach * (1 - goes_on))]
        while (alive := reach * goes_on >= threshold).any():
            first, reach = first[alive], (reach * goes_on)[alive]
            goes_on = self.on_from_later[first + length]
            length += 1
            found.append((first, first + length, reach * (1 - goes_on)))
        first, stop, probability = (np.concatenate(column) for column in zip(*found, strict=True))
        kept = probability >= threshold
        return first[kept], stop[kept], probability[kept]


@dataclass(frozen=True, slots=True)
class Crf:
    weights: Weights
    transitions: Floats

    def posterior(self, tokens: TokenSequences, features: Features) -> Posterior:
        groups = grouped_columns(features, self.weights.features)
        scores = self.weights.scores(groups[None])
        for offset, columns in groups.items():
            if offset is not None:
                scores += self.weights.total(word_buckets(columns, offset)).take(tokens.neighbours[offset], axis=0)
        return _forward_backward(scores, np.exp(self.transitions), tokens.by_sentence)

    def to_arrays(self, prefix: str) -> Arrays:
        return {**self.weights.to_arrays(prefix), f"{prefix}_transitions": self.transitions}

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str) -> "Crf":
        return cls(Weights.from_arrays(arrays, prefix), arrays[f"{prefix}_transitions"])


def _forward_backward(scores: Column, transitions: Floats, sentences: Segments) -> Posterior:
    steps, ones = sentences.lockstep, np.ones((scores.shape[1], 1))
    # With scores this small, the products of the steps between two rescalings stay within a float's range.
    emissions = np.exp(scores.take(steps.order, axis=0).clip(-_LARGEST_SCORE, _LARGEST_SCORE), dtype=np.float64)
    arriving, backwards = np.ones_like(emissions), transitions.T.copy()
    for number, (before, here) in enumerate(steps.moves, 1):
        weights = (arriving[before] * emissions[before]).dot(transitions, out=arriving[here])
        if number % _RESCALE_EVERY == 0:
            weights /= weights.dot(ones)
    ahead = emissions  # The backward pass works in place.
    for number, (here, after) in zip(count(len(steps.moves), -1), reversed(steps.moves)):
        weights = ahead[here]
        weights *= ahead[after].dot(backwards)
        if number % _RESCALE_EVERY == 0:
            weights /= weights.dot(ones)
    arriving *= ahead
    return Posterior(arriving, ahead, transitions, sentences)
