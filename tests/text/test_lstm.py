from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.linker.learning.lstm import ACTIVATION_STEPS, WEIGHT_STEPS, BiLstm, on_grid
from kbgraph.linker.learning.segments import Segments
from kbgraph.linker.learning.trees import LEAF_STEPS, Trees

lengths = st.lists(st.integers(0, 9), min_size=1, max_size=6)


def segments(sizes):
    return Segments(np.cumsum([0, *sizes]))


@given(lengths, st.sampled_from([-2, -1, 1, 2]))
def test_a_neighbour_never_comes_from_another_segment(sizes, offset):
    cut, values = segments(sizes), np.arange(1, sum(sizes) + 1)
    pieces = [range(low, high) for low, high in pairwise(cut.bounds)]
    assert cut.shifted(values, offset).tolist() == [
        (at + offset + 1) * (at + offset in own) for own in pieces for at in own
    ]
    earlier = [max((one for one in own if one < at and one % 3 == 0), default=-1) for own in pieces for at in own]
    assert cut.previous_true_index(values % 3 == 1).tolist() == earlier


def textbook_lstm(inputs, weights, recurrent, bias):
    hidden, cell = np.zeros((2, len(recurrent)))
    for one in inputs:
        entry, forget, output, new = np.split(one @ weights + hidden @ recurrent + bias, 4)
        cell = cell / (1 + np.exp(-forget)) + np.tanh(new) / (1 + np.exp(-entry))
        hidden = np.tanh(cell) / (1 + np.exp(-output))
        yield hidden


@given(lengths)
def test_the_lstm_agrees_with_the_textbook_and_gives_the_same_bytes_in_any_batch(sizes):
    chance, cut = np.random.default_rng(0), segments(sizes)
    shapes = {"lstm_weights": (2, 40, 64), "lstm_recurrent": (2, 16, 64), "lstm_bias": (2, 1, 64)}
    arrays = {name: chance.integers(-300, 300, shape) for name, shape in shapes.items()}
    inputs, rows = on_grid(chance.normal(size=(7, 40))), chance.integers(7, size=sum(sizes))
    lstm = BiLstm(arrays)
    states = lstm.states(inputs, rows, cut)
    forward, backward = ([arrays[name][way].squeeze() / WEIGHT_STEPS for name in shapes] for way in (0, 1))
    for low, high in pairwise(cut.bounds):
        own = inputs[rows[low:high]]
        assert np.array_equal(states[low:high], lstm.states(own, np.arange(len(own)), segments([len(own)])))
        expected = np.hstack([list(textbook_lstm(own, *forward)), list(textbook_lstm(own[::-1], *backward))[::-1]])
        np.testing.assert_allclose(states[low:high].ravel() / ACTIVATION_STEPS, expected.ravel(), atol=0.03)


def test_trees_add_the_leaves_that_a_row_reaches():
    splits = np.array([[0, 0, 1, 1], [0, 1, 0, 0]], np.int32)
    thresholds = np.array([[0, 0.5, 10, 20], [0, 15, np.inf, np.inf]], np.float32)
    leaves = np.array([[1, 2, 3, 4], [10, 0, 20, 0]], np.int32) * LEAF_STEPS
    trees = Trees.from_arrays(Trees(["a", "b"], splits, thresholds, leaves).to_arrays())
    columns = {"b": np.array([10, 11, 16, 21]), "a": np.array([0, 0, 1, 1])}
    assert trees.log_odds(columns).tolist() == [11, 12, 23, 24]
