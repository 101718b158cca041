"""What the term CRF is compared with. Each gives a yes or no for every token."""

import math
from collections import Counter, defaultdict

import numpy as np

from kbgraph.linker.learning.arrays import Bools, Floats
from kbgraph.linker.text.analysis import Analysis, Tag
from kbgraph.linker.text.tokens import Tokens

_LONGEST_TERM = 5


def dictionary(tokens: Tokens, gold: Bools, training: Bools) -> Bools:
    """The paper's baseline: every word that was ever labelled medical in training, in any case."""
    form = tokens.trait("form")
    return np.isin(form, form[gold & training])


def c_values(analysis: Analysis) -> Floats:
    """For each token, the best C-value (Frantzi, Ananiadou and Mima 2000) of a candidate term that it is in.

    Candidates are runs of adjectives and nouns that end in a noun. The length counts one more, or one word would get 0.
    """
    keys, sentence = analysis.tokens.trait("key").tolist(), analysis.tokens.sentence_of.tolist()
    nominal = analysis.tagged(Tag.NOUN, Tag.ADJ).tolist()
    places: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for last in np.flatnonzero(analysis.tagged(Tag.NOUN)).tolist():
        for first in range(last, max(last - _LONGEST_TERM, -1), -1):
            if not nominal[first] or sentence[first] != sentence[last]:
                break
            places[tuple(keys[first : last + 1])].append(first)
    hosts, nested = Counter[tuple[int, ...]](), Counter[tuple[int, ...]]()
    for term, firsts in places.items():
        for part in {term[low:high] for high in range(len(term) + 1) for low in range(high)} - {term}:
            hosts[part] += 1
            nested[part] += len(firsts)
    best = np.full(len(keys), -np.inf)
    for term, firsts in places.items():
        value = math.log2(len(term) + 1) * (len(firsts) - nested[term] / max(hosts[term], 1))
        np.maximum.at(best, np.add.outer(firsts, np.arange(len(term))), value)
    return best


def above_best_cut(scores: Floats, gold: Bools, training: Bools) -> Bools:
    """The tokens whose score reaches the cut that gives the best F1 in training."""
    cuts, rank, counts = np.unique(-scores[training], return_inverse=True, return_counts=True)
    f1 = np.cumsum(np.bincount(rank, gold[training])) / (np.cumsum(counts) + gold[training].sum())
    marked: Bools = (scores >= -cuts[f1.argmax()]) & np.isfinite(scores)
    return marked
