"""Array types, and the small array operations that every stage uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Hashes = NDArray[np.uint64]
Matrix = NDArray[np.float32]
Column = NDArray[Any]


def sigmoid(log_odds: Column) -> Column:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def segment_ids(bounds: Ints) -> Ints:
    """For consecutive ranges with these bounds, the range that each position is in."""
    return np.arange(len(bounds) - 1).repeat(bounds[1:] - bounds[:-1])


def prefix_sums(values: Column) -> Ints:
    """Cumulative sums that start from zero, so that `sums[stop] - sums[first]` is the sum over a range."""
    sums = np.zeros(len(values) + 1, np.intp)
    np.add.accumulate(values, dtype=np.intp, out=sums[1:])
    return sums


def appended(values: Column, last: float) -> Column:
    """`np.append` for one value of the same type, at a third of its fixed cost."""
    result = np.empty(len(values) + 1, values.dtype)
    result[:-1], result[-1] = values, last
    return result


def run_starts(values: Column) -> Bools:
    """Whether each value differs from the one before it. The first does."""
    starts = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def group_ids(values: Column) -> Ints:
    """A number from zero up for each distinct value: the inverse of `np.unique`, at a third of its fixed cost."""
    order, ids = values.argsort(), np.empty(len(values), np.intp)
    ids[order] = run_starts(values[order]).cumsum() - 1
    return ids


def expand_ranges(first: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """Every position of every range, in order, and the number of the range that it came from."""
    lengths = stop - first
    ranges = np.arange(len(first)).repeat(lengths)
    return np.arange(len(ranges)) + (stop - lengths.cumsum())[ranges], ranges


def covered(size: int, first: Ints, stop: Ints) -> Bools:
    """Which of `size` positions lie in one of these ranges."""
    return np.cumsum(np.bincount(first, minlength=size + 1) - np.bincount(stop, minlength=size + 1))[:size] > 0


def find(hashes: Hashes, wanted: Hashes) -> tuple[Ints, Bools]:
    """Where each wanted hash is among sorted ones, and whether it is there at all."""
    # Asked in order, the searches hit the cache and the branch predictor, which more than pays for the sort.
    order, rows = wanted.argsort(), np.empty(len(wanted), np.intp)
    rows[order] = hashes[:-1].searchsorted(wanted[order])
    return rows, hashes[rows] == wanted


def _reduce_ranges(operation: np.ufunc, values: Column, first: Ints, stop: Ints) -> Column:
    positions, _ = expand_ranges(first, stop)
    return operation.reduceat(values[positions], prefix_sums(stop - first)[:-1]) if len(first) else values[:0]


def range_sums(values: Column, first: Ints, stop: Ints) -> Column:
    """The sum of the rows of `values` in each range. No range may be empty."""
    return _reduce_ranges(np.add, values, first, stop)


def range_minima(values: Column, first: Ints, stop: Ints) -> Column:
    """The least of `values` in each range. No range may be empty."""
    return _reduce_ranges(np.minimum, values, first, stop)


def group_maxima(groups: Ints, values: Column) -> Floats:
    """For each row, the greatest value in its group, or zero if that is greater."""
    maxima = np.zeros(groups.max(initial=-1) + 1)
    np.maximum.at(maxima, groups, values.astype(np.float64, copy=False))
    return maxima[groups]


def top_columns(values: Matrix, count: int) -> tuple[Ints, Floats]:
    """The columns of each row's greatest values, and those values. Of equal ones the first wins. Spoils `values`."""
    rows, columns, found = (
        np.arange(len(values)),
        np.empty((count, len(values)), np.intp),
        np.empty((count, len(values))),
    )
    for place in range(count):
        columns[place] = best = values.argmax(axis=1)
        found[place], values[rows, best] = values[rows, best], -np.inf
    return columns.T, found.T
