from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.linker.learning.arrays import find, group_ids, run_starts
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


@given(st.lists(st.integers(0, 5)))
def test_equal_values_and_no_others_share_a_group_or_a_run(values):
    array = np.array(values, np.intp)
    assert group_ids(array).tolist() == [sorted(set(values)).index(value) for value in values]
    assert run_starts(array).tolist() == [at == 0 or values[at - 1] != value for at, value in enumerate(values)]


@given(st.sets(st.integers(0, 20), min_size=1), st.lists(st.integers(0, 20)))
def test_find_gives_the_place_of_each_hash_that_is_there(held, wanted):
    rows, known = find(np.array(sorted(held), np.uint64), np.array(wanted, np.uint64))
    assert known.tolist() == [one in held for one in wanted]
    assert rows[known].tolist() == [sorted(held).index(one) for one in wanted if one in held]


@given(st.integers(0, 1000), st.integers(1, 8), st.sampled_from([1, 7, 8, 9, 600]))
def test_trees_agree_with_a_walk_from_root_to_leaf(seed, depth, count):
    chance, shape = np.random.default_rng(seed), (5, 1 << depth)
    splits, leaves = chance.integers(3, size=shape, dtype=np.int32), chance.integers(-99, 99, shape, dtype=np.int32)
    thresholds, values = chance.integers(-2, 3, shape).astype(np.float32), chance.integers(-3, 4, (3, count))
    expected = np.zeros(count)
    for tree in range(len(leaves)):
        node = np.ones(count, np.intp)
        for _ in range(depth):
            node = 2 * node + (values[splits[tree, node], np.arange(count)] > thresholds[tree, node])
        expected += leaves[tree, node - (1 << depth)]
    found = Trees(list("abc"), splits, thresholds, leaves).log_odds(dict(zip("abc", values, strict=True)))
    assert found.tolist() == (expected / LEAF_STEPS).tolist()


def test_trees_add_the_leaves_that_a_row_reaches():
    splits = np.array([[0, 0, 1, 1], [0, 1, 0, 0]], np.int32)
    thresholds = np.array([[0, 0.5, 10, 20], [0, 15, np.inf, np.inf]], np.float32)
    leaves = np.array([[1, 2, 3, 4], [10, 0, 20, 0]], np.int32) * LEAF_STEPS
    trees = Trees.from_arrays(Trees(["a", "b"], splits, thresholds, leaves).to_arrays())
    columns = {"b": np.array([10, 11, 16, 21]), "a": np.array([0, 0, 1, 1])}
    assert trees.log_odds(columns).tolist() == [11, 12, 23, 24]
