"""Guesses the type of a medical term that no knowledge base knows, from terms that one does."""

from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.learning.arrays import Ints
from kbgraph.linker.learning.weights import Buckets, Weights, buckets
from kbgraph.linker.text.tokens import Tokens


def type_features(tokens: Tokens, first: Ints, stop: Ints) -> Buckets:
    traits, english = tokens.words.traits, tokens.words.english
    opening, closing = tokens.word[first], tokens.word[stop - 1]
    before = traits["key"][tokens.word[first - 1]] * (first > tokens.text_bounds[tokens.text[first]])
    columns = [traits[name][closing] for name in ("key", "suffix2", "suffix3", "suffix4", "prefix5")]
    columns += [english[name][closing] for name in ("coarse", "medium", "fine")]
    return buckets([*columns, english["medium"][opening], before, first * 0])


def guess_types(weights: Weights, tokens: Tokens, first: Ints, stop: Ints) -> list[str]:
    if not len(first):
        return []
    return [ENTITY_TYPES[code] for code in weights.total(type_features(tokens, first, stop)).argmax(axis=1)]
