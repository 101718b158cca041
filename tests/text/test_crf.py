from itertools import product

import numpy as np
import pytest

from kbgraph import ModelError
from kbgraph.linker.learning.crf import BEGIN, INSIDE, Crf, Features
from kbgraph.linker.learning.weights import Weights, buckets
from kbgraph.linker.text.tokens import tokenize


@pytest.fixture(scope="module")
def example():
    """A random chain over two sentences, and the probability of every labelling of the longer, by enumeration."""
    random = np.random.default_rng(0)
    tokens = tokenize(["just two", "here are eight words in one short sentence"])
    place, scores = np.arange(len(tokens)), random.normal(size=(len(tokens), 3)).astype(np.float32)
    chain = Crf(Weights(["place"], buckets([place])[0], scores), random.normal(size=(3, 3)))
    paths = np.array(list(product(range(3), repeat=8)))
    weights = np.exp(scores[place[2:], paths].sum(axis=1) + chain.transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1))
    return chain.posterior(tokens, Features({}, {"place": place})), paths, weights / weights.sum()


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


def test_a_stored_model_finds_its_features_by_name():
    tokens = tokenize(["three short words"])
    one, other = np.arange(3), np.arange(3) + 5
    weights = Weights(["one", "other"], buckets([one, other]).ravel(), np.random.default_rng(0).normal(size=(6, 3)))
    crf = Crf.from_arrays(Crf(weights, np.zeros((3, 3))).to_arrays("crf"), "crf")
    expected = crf.posterior(tokens, Features({}, {"one": one, "other": other})).marginals
    edited = Features({}, {"new": other, "other": other, "one": one})
    np.testing.assert_array_equal(crf.posterior(tokens, edited).marginals, expected)
    with pytest.raises(ModelError, match="'other'"):
        crf.posterior(tokens, Features({}, {"one": one}))
