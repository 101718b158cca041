"""Predictions of gradient-boosted decision trees. scikit-learn trains them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from kbgraph.linker.learning.arrays import Column, Floats, Matrix
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.learning.weights import select

LEAF_STEPS = 10_000
"""A leaf holds its log odds as a whole number of these steps, so that their sum is exact."""

_BLOCK = 512  # rows, whose tests stay within the processor's cache


class Trees:
    """Complete binary trees of one depth, a row each. The root is node 1, and node n has the children 2n and 2n + 1.

    `splits` has each node's feature, as its place in `features`. A row goes to the second child if its value of that
    feature is above the node's threshold.

    No row walks down a tree. Each distinct test is made once for all the rows, whose answers are packed as bits, and
    the rows that reach a level's nodes follow from those of the level above by bitwise operations.
    """

    def __init__(
        self, features: list[str], splits: NDArray[np.int32], thresholds: Matrix, leaves: NDArray[np.int32]
    ) -> None:
        self.features, self._arrays = features, {"splits": splits, "thresholds": thresholds, "leaves": leaves}
        tests, test_of = np.unique(splits.astype(np.int64) << 32 | thresholds.view(np.uint32), return_inverse=True)
        self._tested, self._thresholds = tests >> 32, tests.astype(np.uint32).view(np.float32)[:, None]
        # A level lists all its first children and then all its second ones, so the turn at depth d is a leaf's bit d.
        count, size = leaves.shape
        nodes, self._levels = np.array([1]), []
        while len(nodes) < size:
            self._levels.append(test_of.reshape(count, size).T[nodes])
            nodes = np.concatenate([2 * nodes, 2 * nodes + 1])
        self._leaves, self._roots = leaves[:, nodes - size].ravel(), np.arange(count)[:, None] * size

    def _total(self, values: Matrix) -> Column:
        answers = np.packbits(values.take(self._tested, axis=0) > self._thresholds, axis=1)
        reached = np.full((1 << len(self._levels), len(self._roots), answers.shape[1]), 0xFF, np.uint8)
        leaves = np.zeros((len(self._roots), values.shape[1]), np.uint8)
        for tests in self._levels:
            first, second = reached[: len(tests)], reached[len(tests) : 2 * len(tests)]
            first ^= np.bitwise_and(first, answers.take(tests, axis=0), out=second)
            leaves |= np.unpackbits(np.bitwise_or.reduce(second), axis=1, count=values.shape[1]) * np.uint8(len(tests))
        return np.add.reduce(self._leaves.take(self._roots + leaves), dtype=np.int32)

    def log_odds(self, columns: Mapping[str, Column]) -> Floats:
        values = np.array(select(columns, self.features), np.float32)
        blocks = [self._total(values[:, low : low + _BLOCK]) for low in range(0, values.shape[1], _BLOCK)]
        return np.concatenate(blocks) / LEAF_STEPS

    def to_arrays(self) -> Arrays:
        return {"tree_features": np.array(self.features)} | {f"tree_{name}": one for name, one in self._arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Trees":
        parts = (arrays[f"tree_{name}"] for name in ("splits", "thresholds", "leaves"))
        return cls(arrays["tree_features"].tolist(), *parts)
