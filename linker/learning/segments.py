"""A flat array that is cut into independent sequences, such as the texts or the sentences of a batch.

Code that looks at a neighbouring position does it through `Segments`, which never reads across a cut. That is why one
person's text cannot change the result for another's in the same batch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kbgraph.linker.learning.arrays import Bools, Column, Ints, prefix_sums, segment_ids


@dataclass(frozen=True, slots=True)
class Lockstep:
    """The positions in another order: every segment's first, longest segment first, then every second, and so on.

    A sequence model can then take one step in all the segments at once. Each of `moves` is such a step, as the slice
    that it comes from and the slice that it goes to.
    """

    order: Ints
    place: Ints  # the inverse of `order`
    moves: Sequence[tuple[slice, slice]]


class Segments:
    """`bounds` holds each segment's first position, and then the number of positions. A segment may be empty."""

    def __init__(self, bounds: Ints) -> None:
        self.bounds = bounds
        self.ids = segment_ids(bounds)
        self._edges: dict[int, Ints] = {}

    @cached_property
    def first(self) -> Ints:
        """For each position, the first one of its segment."""
        return self.bounds[self.ids]

    @cached_property
    def stop(self) -> Ints:
        """For each position, the one after the last of its segment."""
        return self.bounds[self.ids + 1]

    @cached_property
    def opens(self) -> Bools:
        """Whether each position is the first of its segment."""
        return self.first == np.arange(len(self.ids))

    def shifted(self, values: Column, offset: int) -> Column:
        """The value at `offset` from each position, or zero where that is outside the position's segment."""
        result = np.zeros(values.shape, values.dtype)
        if offset > 0:
            result[:-offset] = values[offset:]
        else:
            result[-offset:] = values[: max(len(values) + offset, 0)]
        if len(self.bounds) > 2:
            if offset not in self._edges:
                reached = np.arange(offset, len(self.ids) + offset)
                self._edges[offset] = np.flatnonzero(reached >= self.stop if offset > 0 else reached < self.first)
            result[self._edges[offset]] = 0
        return result

    def previous_true_index(self, marked: Bools) -> Ints:
        """For each position, the last marked one before it in its segment, or -1."""
        found = self.shifted(np.maximum.accumulate(np.arange(1, len(marked) + 1) * marked), -1) - 1
        return np.where(found >= self.first, found, -1)

    def subset(self, positions: Ints) -> "Segments":
        """The same segments, over an array that has a row for each of these sorted positions."""
        return Segments(positions.searchsorted(self.bounds))

    @cached_property
    def lockstep(self) -> Lockstep:
        lengths = self.bounds[1:] - self.bounds[:-1]
        by_length = np.argsort(-lengths, kind="stable")
        step, segment = np.nonzero(np.arange(lengths.max(initial=0))[:, None] < lengths[by_length])
        order = self.bounds[by_length][segment] + step
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        bounds = prefix_sums(np.bincount(step)).tolist()
        moves = [
            (slice(before, before + high - low), slice(low, high))
            for before, low, high in zip(bounds, bounds[1:], bounds[2:], strict=False)
        ]
        return Lockstep(order, place, moves)
