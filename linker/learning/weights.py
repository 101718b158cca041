"""Linear weights over hashed features, which the tagger, the CRFs and the SVM share."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbgraph.common.errors import ModelError
from kbgraph.linker.learning.arrays import Column
from kbgraph.linker.learning.model_file import Arrays

_BITS = 21
_ONE = np.uint64(1)
_FOLD, _DROPPED = np.uint64(29), np.uint64(64 - _BITS)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_BLOCK = 2_048  # items, whose features and weights stay within the processor's cache

Buckets = NDArray[np.intp]


def cross_features(*columns: Column) -> Column:
    """One feature that is the conjunction of several."""
    value = columns[0].astype(np.uint64)
    for column in columns[1:]:
        value += _ONE
        value *= _MIX
        value += column.astype(np.uint64, copy=False)
    return value


@cache
def _salts(family: int, size: int) -> NDArray[np.uint64]:
    return (np.arange(1, size + 1, dtype=np.uint64)[:, None] + np.uint64(family << 16)) * np.uint64(0xD1342543DE82EF95)


def buckets(columns: Sequence[Column] | Column, family: int = 0) -> Buckets:
    """A weight's place for each value of each column. Equal values in other columns or families get other places."""
    values = np.array(columns, dtype=np.uint64)
    values ^= _salts(family, len(columns))
    values *= _MIX
    values ^= values >> _FOLD
    values *= _MIX
    values >>= _DROPPED
    return values.view(np.intp)


def select(columns: Mapping[str, Column], names: Iterable[str]) -> list[Column]:
    """The features that a model was trained on, in its order."""
    try:
        return [columns[name] for name in names]
    except KeyError as name:
        raise ModelError(f"The model needs the feature {name}, which this kbgraph lacks. Train it again.") from None


class Weights:
    """A row of weights, one a label, for each bucket that training gave any.

    A value's bucket depends on its feature's place among `features`, so the model stores their names.
    """

    def __init__(self, features: Iterable[str], places: NDArray[Any], rows: NDArray[Any]) -> None:
        self.features = list(features)
        self._places = places.astype(np.int32)
        # NumPy gathers rows twice as fast if their size is a power of two.
        self._labels = rows.shape[1]
        self._rows = np.zeros((1 + len(rows), 1 << (self._labels - 1).bit_length()), np.float32)
        self._rows[1:, : self._labels] = rows
        self._row_of = np.zeros(1 << _BITS, np.min_scalar_type(len(places)))
        self._row_of[places] = np.arange(1, len(places) + 1)

    def buckets_of(self, columns: Mapping[str, Column]) -> Buckets:
        return buckets(select(columns, self.features))

    def each(self, features: Buckets) -> NDArray[np.float32]:
        """The weights of each feature of each item: features by items by labels."""
        return self._padded(features)[..., : self._labels]

    def _padded(self, features: Buckets) -> NDArray[np.float32]:
        return self._rows.take(self._row_of.take(features), axis=0)

    def total(self, features: Buckets) -> NDArray[np.float32]:
        """Items by labels."""
        # Along its slowest axis NumPy adds in order, so an item's score is the same in any batch.
        return np.add.reduce(self._padded(features), axis=0)[:, : self._labels]

    def scores(self, columns: Sequence[Column]) -> NDArray[np.float32]:
        """`total`, of the features' values."""
        scores = np.empty((len(columns[0]), self._labels), np.float32)
        for low in range(0, len(scores), _BLOCK):
            block = slice(low, low + _BLOCK)
            scores[block] = self.total(buckets([column[block] for column in columns]))
        return scores

    def to_arrays(self, prefix: str) -> Arrays:
        arrays = {"features": np.array(self.features), "places": self._places, "rows": self._rows[1:, : self._labels]}
        return {f"{prefix}_{name}": array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str) -> "Weights":
        try:
            return cls(arrays[f"{prefix}_features"].tolist(), arrays[f"{prefix}_places"], arrays[f"{prefix}_rows"])
        except (KeyError, IndexError, ValueError):
            raise ModelError("The model's weights are damaged. Copy or train it again.") from None
