"""Vectors of words and phrases: sums over word pieces, distilled from all-MiniLM-L6-v2 and tuned on lay text.

Every vector holds whole numbers, so sums and dot products are exact and do not depend on the batch.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from kbgraph.linker.learning.arrays import Column, Floats, Hashes, Ints, Matrix, find, prefix_sums
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.text.english import word_hashes

UNIT = 256
"""The length of a normalised vector. Its elements nearly always fit in a byte."""

_LONGEST_WORD = 30  # letters; the rest of a longer word is ignored


def normalised(vectors: Column) -> Matrix:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    scales = (UNIT / np.maximum(lengths, 1e-9)).astype(np.float32)
    scaled = np.multiply(vectors, scales[:, None], dtype=np.float32)
    return np.clip(np.rint(scaled, out=scaled), -127, 127, out=scaled)


def cosines(first: Matrix, second: Matrix) -> Floats:
    """Of normalised vectors, row by row."""
    return np.einsum("ij,ij->i", first, second).astype(np.float64) / UNIT**2


def sum_rows(table: Column, rows: Ints, bounds: Ints) -> Matrix:
    """For each range of `rows` with these bounds, the sum of those rows of `table`."""
    first, lengths = bounds[:-1], bounds[1:] - bounds[:-1]
    if not len(rows):
        return np.zeros((len(first), table.shape[1]), np.float32)
    sums = table.take(rows.take(first, mode="clip"), axis=0).astype(np.float32, copy=False)
    sums[lengths == 0] = 0
    # Ranges are short, and a step through all of them at once is quicker than `np.add.reduceat`.
    for step in range(1, lengths.max(initial=0)):
        longer = (lengths > step).nonzero()[0]
        sums[longer] += table.take(rows[first[longer] + step], axis=0)
    return sums


class WordPieces:
    """Splits a word's key into the longest known pieces. A piece that continues a word begins with ##."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self._rows = dict(zip(pieces, range(len(pieces)), strict=True))
        self._remembered = lru_cache(maxsize=1 << 15)(self._split)

    def _split(self, key: str) -> list[int]:
        rows = []
        for word in key.split():
            prefix = ""
            while word:
                size = len(word)
                while size and prefix + word[:size] not in self._rows:
                    size -= 1
                rows += [self._rows[prefix + word[:size]]] if size else []
                prefix, word = "##", word[size or 1 :]
        return rows

    def split(self, keys: Sequence[str]) -> tuple[Ints, Ints]:
        """The rows of all the keys' pieces, and the bounds of each key's among them."""
        whole = zip(keys, map(self._rows.get, keys), strict=True)
        pieces = [self._remembered(key[:_LONGEST_WORD]) if row is None else (row,) for key, row in whole]
        bounds = prefix_sums(np.fromiter(map(len, pieces), np.intp, len(pieces)))
        return np.fromiter(chain.from_iterable(pieces), np.intp, bounds[-1]), bounds


def word_pairs(words: Hashes, bounds: Ints) -> Hashes:
    """For each word of some phrases, the hash of it and the next one; zero for a phrase's last word."""
    pairs = cross_features(words, np.roll(words, -1))
    pairs[bounds[1:][bounds[1:] > 0] - 1] = 0
    return pairs


class WordVectors:
    """Two spaces over one list of pieces.

    The context space says what a stretch of text is about. In the meaning space, the ways to tell one problem lie
    together, and common pairs of words have vectors of their own.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.pieces = WordPieces(arrays["pieces"].tobytes().decode().split("\n"))
        self._context, self._meaning = arrays["context_vectors"], arrays["meaning_vectors"]
        self._pair_hashes, self._pair_vectors = arrays["pair_hashes"], arrays["pair_vectors"]

    def context(self, keys: Sequence[str]) -> Matrix:
        """Each word's vector in the context space. The more it says about the subject, the longer it is."""
        return sum_rows(self._context, *self.pieces.split(keys))

    def phrase_contexts(self, phrases: Sequence[str]) -> Matrix:
        """The normalised context vector of each phrase, given as a name's key."""
        words, rows, bounds = _words_of(phrases)
        return normalised(sum_rows(self.context(words), rows, bounds))

    def phrase_meanings(self, phrases: Sequence[str]) -> Matrix:
        """The normalised meaning vector of each phrase, given as a name's key."""
        words, rows, bounds = _words_of(phrases)
        sums = sum_rows(sum_rows(self._meaning, *self.pieces.split(words)), rows, bounds)
        pairs, known = find(self._pair_hashes, word_pairs(word_hashes(words)[rows], bounds))
        return normalised(sums + sum_rows(self._pair_vectors, pairs[known], prefix_sums(known)[bounds]))


def _words_of(phrases: Sequence[str]) -> tuple[list[str], Ints, Ints]:
    """The distinct words, the row of each word of each phrase among them, and the phrases' bounds."""
    distinct: dict[str, int] = {}
    split = [phrase.split() for phrase in phrases]
    rows = np.array([distinct.setdefault(word, len(distinct)) for words in split for word in words], np.intp)
    return list(distinct), rows, prefix_sums(np.fromiter(map(len, split), np.intp, len(split)))
