"""Guesses the type of a medical term that no knowledge base knows, from terms that one does."""

from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.learning.arrays import Column, Ints
from kbgraph.linker.learning.weights import Weights
from kbgraph.linker.text.tokens import Tokens


def type_features(tokens: Tokens, first: Ints, stop: Ints) -> dict[str, Column]:
    words = tokens.words
    of_last = words.columns("key", "suffix2", "suffix3", "suffix4", "prefix5", "coarse", "medium", "fine")
    return {name: column[tokens.word[stop - 1]] for name, column in of_last.items()} | {
        "first word's cluster": words.english["medium"][tokens.word[first]],
        "previous word": tokens.shifted(tokens.trait("key"), -1)[first],
        "bias": first * 0,
    }


def guess_types(weights: Weights, tokens: Tokens, first: Ints, stop: Ints) -> list[str]:
    if not len(first):
        return []
    scores = weights.total(weights.buckets_of(type_features(tokens, first, stop)))
    return [ENTITY_TYPES[code] for code in scores.argmax(axis=1)]
