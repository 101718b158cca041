"""Candidates and priors from labelled texts: how often each run of words was seen, and linked to each concept."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.learning.arrays import Column, Hashes, Ints, expand_ranges, find
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.mentions.batch import TextBatch
from kbgraph.linker.mentions.table import Proposals

LONGEST_RUN = 5
"""In words. Longer runs hardly ever recur."""

Counts = Counter[tuple[int, str]]
"""By the hash of a run of words and the key of a concept's name, which is empty for the uses with no concept."""


@dataclass(frozen=True, slots=True)
class LinkCounts:
    """Runs of words are stored as hashes. `bounds` has each run's range in `keys` and `counts`."""

    runs: Hashes
    bounds: Ints
    keys: list[str]
    counts: Ints

    def __call__(self, batch: TextBatch, lexicon: Lexicon) -> Iterator[Proposals]:
        first, stop, runs = batch.find_runs(self.runs, LONGEST_RUN)
        links, use = expand_ranges(self.bounds[runs], self.bounds[runs + 1])
        keys = [self.keys[link] for link in links.tolist()]
        kept = np.array(list(map(bool, keys)), np.bool_)
        features = {"times linked": self.counts[links[kept]]}
        yield Proposals("learned", first[use[kept]], stop[use[kept]], list(filter(None, keys)), features)

    def times_seen(self, runs: Hashes, linked: Column) -> Column:
        """How often each run of words was seen, given how often it was `linked` to the concepts that are loaded.

        If all its links are to concepts that are not loaded, the counts say nothing, and it is taken as never seen.
        """
        rows, known = find(self.runs, runs)
        # The empty key sorts first among a run's.
        first, stop = self.bounds[rows], self.bounds[rows + 1]
        has_misses = known & np.array([not self.keys[link] for link in first.tolist()], np.bool_)
        return linked + self.counts[first] * (has_misses & ((linked > 0) | (stop - first == 1)))

    def counter(self) -> Counts:
        runs = self.runs.repeat(np.diff(self.bounds)).tolist()
        return Counter(dict(zip(zip(runs, self.keys, strict=True), self.counts.tolist(), strict=True)))

    @classmethod
    def from_counter(cls, counts: Mapping[tuple[int, str], int]) -> "LinkCounts":
        links = sorted({(0, ""), *counts})
        runs, starts = np.unique(np.array([run for run, _ in links], np.uint64), return_index=True)
        times = np.array([counts.get(link, 0) for link in links], np.intp)
        return cls(runs, np.append(starts, len(links)), [key for _, key in links], times)

    def to_arrays(self) -> Arrays:
        keys = np.frombuffer("\n".join(self.keys).encode(), np.uint8)
        return {"link_runs": self.runs, "link_bounds": self.bounds, "link_keys": keys, "link_counts": self.counts}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LinkCounts":
        keys = arrays["link_keys"].tobytes().decode().split("\n")
        return cls(arrays["link_runs"], arrays["link_bounds"], keys, arrays["link_counts"])
