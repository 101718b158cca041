"""Predictions of gradient-boosted decision trees. scikit-learn trains them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kbgraph.linker.learning.arrays import Column, Floats
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.learning.weights import select

LEAF_STEPS = 10_000
"""A leaf holds its log odds as a whole number of these steps, so that their sum is exact."""

_BLOCK = 256  # rows, whose nodes stay within the processor's cache


@dataclass(frozen=True, slots=True)
class Trees:
    """Complete binary trees of one depth, a row each. The root is node 1, and node n has the children 2n and 2n + 1.

    A row goes to the second child if its value of the node's feature is above the node's threshold.
    """

    features: list[str]
    splits: NDArray[np.int32]  # each node's feature, as its place in `features`
    thresholds: NDArray[np.float32]
    leaves: NDArray[np.int32]

    def log_odds(self, columns: Mapping[str, Column]) -> Floats:
        values = np.array(select(columns, self.features), np.float32).T.copy()
        count, size = self.leaves.shape
        roots, totals = np.arange(count) * size, np.zeros(len(values))
        for low in range(0, len(values), _BLOCK):
            block = values[low : low + _BLOCK]
            starts = np.arange(len(block))[:, None] * len(self.features)
            places = roots + 2 + (block[:, self.splits[:, 1]] > self.thresholds[:, 1])
            for _ in range(size.bit_length() - 2):
                above = block.take(self.splits.take(places) + starts) > self.thresholds.take(places)
                places += places - roots
                places += above
            totals[low : low + _BLOCK] = self.leaves.take(places - size).sum(axis=1)
        return totals / LEAF_STEPS

    def to_arrays(self) -> Arrays:
        arrays = {"splits": self.splits, "thresholds": self.thresholds, "leaves": self.leaves}
        return {"tree_features": np.array(self.features)} | {f"tree_{name}": one for name, one in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Trees":
        parts = (arrays[f"tree_{name}"] for name in ("splits", "thresholds", "leaves"))
        return cls(arrays["tree_features"].tolist(), *parts)
