"""A Bloom filter of a knowledge base's names, with its words' TF-IDF weights.

It spares Neo4j the runs of words that name nothing. It never rules out a name, and what it lets through by
chance Neo4j does not find.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import compress

import numpy as np

from kbgraph.linker.learning.arrays import Bools, Floats, Hashes, Ints, find, segment_ids
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.text.english import word_hashes
from kbgraph.linker.text.words import FUNCTION_WORDS, key_set, word_list

LONGEST_NAME = 16
"""In words. Longer names are systematic ones that nobody types."""
LONGEST_BAG = 5
"""The most words, function words aside, of a name that is matched in another order or with one left out."""
SIMILARITY_THRESHOLD = 0.85
"""The TF-IDF cosine under which a match is dropped."""
DISPENSABLE_WORDS = word_list("dispensable")

_STEP = np.uint64(0x9FB21C651E98DF25)
_FUNCTION = key_set(FUNCTION_WORDS)
_DISPENSABLE = key_set(DISPENSABLE_WORDS)
_TWO_BITS = np.array([1 << first | 1 << second for first in range(64) for second in range(64)], np.uint64)


class Entry(IntEnum):
    """What a run of words can be. Each value salts the run's hash."""

    MEDICAL_NAME = 0x243F6A8885A308D3
    OTHER_NAME = 0x13198A2E03707344
    PREFIX = 0x2409382229AF31D0
    PAIR = 0x452821E638D01377  # two words that follow each other in a medical name
    BAG = 0x082EFA98EC4E6C89  # the words of a medical name, in any order, perhaps less a dispensable one


def extend(runs: Hashes, words: Hashes) -> Hashes:
    """The hashes of runs of words, each one word longer. A run of one word has that word's hash."""
    return runs * _STEP + words


def run_hashes(words: Hashes, first: Ints, stop: Ints) -> Hashes:
    """The hash of each run of these words."""
    runs, lengths = np.zeros(len(first), np.uint64), stop - first
    for step in range(lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > step)
        runs[longer] = extend(runs[longer], words[first[longer] + step])
    return runs


def key_hashes(keys: Sequence[str]) -> Hashes:
    """The hash that a run of words has if it spells each of these keys."""
    bounds = np.cumsum([0, *(key.count(" ") + 1 for key in keys)])
    return run_hashes(word_hashes(" ".join(keys).split(" ")), bounds[:-1], bounds[1:])


def _probe(hashes: Hashes, entry: Entry, size: int) -> tuple[Ints, Hashes]:
    mixed = (hashes ^ np.uint64(entry)) * _STEP
    mixed ^= mixed >> np.uint64(32)
    low = mixed.view(np.intp)
    mask = _TWO_BITS.take(low & 4095) | _TWO_BITS.take((low >> 12) & 4095)
    return ((mixed >> 32) * np.uint64(size) >> 32).view(np.intp), mask


class NameFilter:
    def __init__(self, arrays: Arrays) -> None:
        self._bits, self._words, self._weights = arrays["bits"], arrays["words"], arrays["weights"]
        self.has_other_names = bool(arrays["other_names"][0])

    def holds(self, hashes: Hashes, entry: Entry) -> Bools:
        cells, mask = _probe(hashes, entry, len(self._bits))
        held: Bools = self._bits[cells] & mask == mask
        return held

    def may_name(self, keys: Sequence[str]) -> Bools:
        """Whether each key may be a name, medical or not. One that is too long for the filter may."""
        hashes, is_long = key_hashes(keys), np.array([key.count(" ") >= LONGEST_NAME for key in keys], np.bool_)
        return self.holds(hashes, Entry.MEDICAL_NAME) | self.holds(hashes, Entry.OTHER_NAME) | is_long

    def knows(self, words: Hashes) -> Bools:
        """Whether each word is in some medical name."""
        return find(self._words, words)[1]

    def weights(self, words: Hashes) -> Floats:
        """Each word's inverse document frequency among the medical names. An unknown word weighs the most."""
        rows, known = find(self._words, words)
        weights: Floats = self._weights[rows * known].astype(np.float64)
        return weights


def _run_entries(words: Hashes, bounds: Ints, medical: Bools) -> Iterable[tuple[Hashes, Entry]]:
    lengths, name = np.diff(bounds), segment_ids(bounds)
    yield extend(words[:-1], words[1:])[(name[:-1] == name[1:]) & medical[name[1:]]], Entry.PAIR
    names = np.flatnonzero((lengths > 0) & (lengths <= LONGEST_NAME))
    runs = words[bounds[names]]
    for length in range(1, LONGEST_NAME + 1):
        whole = lengths[names] == length
        yield runs[whole & medical[names]], Entry.MEDICAL_NAME
        yield runs[whole & ~medical[names]], Entry.OTHER_NAME
        names, runs = names[~whole], runs[~whole]
        yield runs, Entry.PREFIX
        runs = extend(runs, words[bounds[names] + length])


def _bag_entries(words: Hashes, bounds: Ints, medical: Bools) -> Hashes:
    name = segment_ids(bounds)
    content = ~_FUNCTION(words) & medical[name]
    sizes = np.bincount(name[content], minlength=len(medical))
    content &= (sizes[name] >= 2) & (sizes[name] <= LONGEST_BAG)
    name, words = name[content], words[content]
    bags = np.zeros(len(medical), np.uint64)
    np.add.at(bags, name, words)
    return np.concatenate([bags[name], (bags[name] - words)[_DISPENSABLE(words)]])


def build_filter(pages: Iterable[tuple[Sequence[str], Sequence[bool]]], name_count: int) -> tuple[Arrays, list[str]]:
    """The filter's arrays, and the words of the medical names, from pages of keys and whether each is medical."""
    bits = np.zeros(2 * name_count + 1024, np.uint64)
    occurrences: Counter[str] = Counter()
    medical_count = other_count = 0
    for keys, flags in pages:
        page_words = " ".join(keys).split(" ")
        words = word_hashes(page_words)
        bounds = np.cumsum([0, *(key.count(" ") + 1 for key in keys)])
        medical = np.array(flags, np.bool_)
        for hashed, entry in (*_run_entries(words, bounds, medical), (_bag_entries(words, bounds, medical), Entry.BAG)):
            np.bitwise_or.at(bits, *_probe(hashed, entry, len(bits)))
        occurrences.update(compress(page_words, medical[segment_ids(bounds)].tolist()))
        medical_count, other_count = medical_count + int(medical.sum()), other_count + int((~medical).sum())
    # Hash 0 sorts first, and stands for every unknown word.
    known = np.append(np.uint64(0), word_hashes(occurrences))
    weights = np.log(1 + (medical_count + 1) / np.array([1, *occurrences.values()])).astype(np.float32)
    order = np.argsort(known)
    arrays = {"bits": bits, "words": known[order], "weights": weights[order], "other_names": np.array([other_count])}
    return arrays, list(occurrences)
