from itertools import product

import numpy as np
import pytest

from kbgraph.linker.learning.crf import BEGIN, INSIDE, Crf, Features
from kbgraph.linker.learning.weights import Weights, buckets
from kbgraph.linker.text.tokens import tokenize


@pytest.fixture(scope="module")
def example():
    """A random chain over two sentences, and the probability of every labelling of the longer, by enumeration."""
    random = np.random.default_rng(0)
    tokens = tokenize(["just two", "here are eight words in one short sentence"])
    place, scores = np.arange(len(tokens)), random.normal(size=(len(tokens), 3)).astype(np.float32)
    chain = Crf(Weights(buckets([place])[0], scores), random.normal(size=(3, 3)))
    paths = np.array(list(product(range(3), repeat=8)))
    weights = np.exp(scores[place[2:], paths].sum(axis=1) + chain.transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1))
    return chain.posterior(tokens, Features({}, [place])), paths, weights / weights.sum()


def test_marginals_agree_with_enumeration(example):
    posterior, paths, chances = example
    expected = [[chances[paths[:, at] == label].sum() for label in range(3)] for at in range(8)]
    np.testing.assert_allclose(posterior.marginals[2:], expected, rtol=1e-4)


def test_the_likely_spans_are_those_that_enumeration_finds(example):
    posterior, paths, chances = example
    expected = {}
    for first in range(8):
        for stop in range(first + 1, 9):
            marked = (paths[:, first] == BEGIN) & (paths[:, first + 1 : stop] == INSIDE).all(axis=1)
            chance = chances[marked & (paths[:, stop : stop + 1] != INSIDE).all(axis=1)].sum()
            if chance >= 0.01:
                expected[first + 2, stop + 2] = pytest.approx(chance, rel=1e-4)
    found = zip(*posterior.spans().likely(0.01), strict=True)
    assert {(first, stop): chance for first, stop, chance in found if first >= 2} == expected != {}
