"""Finds the names of a knowledge base that mean nearly what a phrase means, in an inverted file of their vectors."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kbgraph.linker.learning.arrays import Floats, Ints, Matrix, prefix_sums, run_starts, top_columns
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.text.vectors import UNIT, WordVectors, normalised

DESCRIBABLE_TYPES = ("disorder", "procedure", "diagnostic", "physiology")
"""What people tell in their own words. A drug is never found by meaning: its neighbours are other drugs."""

_LONGEST_NAME = 5  # words; longer names are too specific to be what a description means
_MOST_NAMES = 200_000  # of a larger knowledge base the shortest are kept, which bounds the time of a search
_CELL_SIZE = 400  # names, on average
_PROBES = 3  # cells that a phrase is compared with
_ROUNDS, _PAGE = 4, 20_000


def is_describable(key: str, types: Sequence[str]) -> bool:
    """Whether a name, of concepts with these types, may be found by its meaning. An acronym has none to go by."""
    return len(key) > 4 and key.count(" ") < _LONGEST_NAME and any(type_ in DESCRIBABLE_TYPES for type_ in types)


def _nearest_centres(vectors: Matrix, centres: Matrix) -> Ints:
    pages = range(0, len(vectors), _PAGE)
    return np.concatenate([(vectors[low : low + _PAGE].astype(np.float32) @ centres.T).argmax(axis=1) for low in pages])


def build_meanings(keys: Sequence[str], vectors: WordVectors) -> Arrays:
    """Clusters the names by spherical k-means, and stores them cluster by cluster."""
    kept = sorted(keys, key=len)[:_MOST_NAMES] or [""]
    pages = (vectors.phrase_meanings(kept[low : low + _PAGE]).astype(np.int8) for low in range(0, len(kept), _PAGE))
    meanings = np.concatenate(list(pages))
    centres, sample = meanings[::_CELL_SIZE].astype(np.float32), meanings[::5].astype(np.float32)
    for _ in range(_ROUNDS):
        np.add.at(centres, _nearest_centres(sample, centres), sample)
        centres = normalised(centres)
    cells = _nearest_centres(meanings, centres)
    order = np.argsort(cells, kind="stable")
    encoded = [kept[row].encode() for row in order.tolist()]
    return {
        "meaning_centres": centres,
        "meaning_cells": prefix_sums(np.bincount(cells, minlength=len(centres))),
        "meaning_vectors": meanings[order],
        "meaning_keys": np.frombuffer(b"".join(encoded) + b" ", np.uint8),
        "meaning_key_bounds": prefix_sums(np.array(list(map(len, encoded)))),
    }


class MeaningIndex:
    def __init__(self, arrays: Arrays) -> None:
        self._centres, self._cells = arrays["meaning_centres"], arrays["meaning_cells"].tolist()
        self._vectors = arrays["meaning_vectors"]
        self._keys, self._key_bounds = arrays["meaning_keys"], arrays["meaning_key_bounds"]

    def nearest(self, phrases: Matrix) -> tuple[Ints, Floats]:
        """For each phrase, the best name in the cells that are nearest to it, and that name's cosine."""
        probes = top_columns(phrases @ self._centres.T, min(_PROBES, len(self._centres)))[0]
        order = probes.ravel().argsort(kind="stable")
        cells, asking = probes.ravel()[order], phrases.take(order // probes.shape[1], axis=0)
        starts = run_starts(cells).nonzero()[0]
        # A product and a name's place are one number, whose maximum is the best name.
        best = np.zeros(probes.size, np.intp)
        for cell, (first, stop) in zip(cells[starts].tolist(), pairwise([*starts.tolist(), len(cells)]), strict=True):
            low, high = self._cells[cell : cell + 2]
            if low < high:
                products = asking[first:stop] @ self._vectors[low:high].astype(np.float32).T
                best[order[first:stop]] = (products.max(axis=1).astype(np.intp) << 32) + low + products.argmax(axis=1)
        best = best.reshape(probes.shape).max(axis=1)
        return best & 0xFFFFFFFF, (best >> 32) / UNIT**2

    def keys(self, names: Ints) -> list[str]:
        bounds = zip(self._key_bounds[names].tolist(), self._key_bounds[names + 1].tolist(), strict=True)
        return [self._keys[low:high].tobytes().decode() for low, high in bounds]
