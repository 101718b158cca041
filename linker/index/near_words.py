"""An index of words by their consonants, which finds the words that a misspelling may stand for."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from kbgraph.linker.learning.arrays import Ints, prefix_sums
from kbgraph.linker.learning.model_file import Arrays

LONGEST_WORD = 24
_ROW_BITS = np.uint64(24)
_ROW_MASK = np.uint64((1 << 24) - 1)
_POWERS = np.cumprod(np.full(LONGEST_WORD + 1, 0x9FB21C651E98DF25, np.uint64))
_SOFT_C = re.compile(rb"s?c(?=[eiy])")
_SILENT = re.compile(rb"^(?:p(?=[nst])|k(?=n)|w(?=r))", re.MULTILINE)
_DOUBLED = re.compile(rb"([a-z])(?=\1)")
_SAME_SOUND = bytes.maketrans(b"cqzy", b"kksi")


def is_indexable(word: str) -> bool:
    return 3 <= len(word) <= LONGEST_WORD and word.isascii() and word.isalpha()


def sounds(words: Sequence[bytes]) -> list[bytes]:
    """Words respelled so that letters that sound alike are alike: ph and f, c and k, one l and two."""
    text = _SILENT.sub(b"", b"\n".join(words)).replace(b"ph", b"f").replace(b"x", b"ks").replace(b"ew", b"eu")
    text = _SOFT_C.sub(b"s", text)
    return _DOUBLED.sub(b"", text.translate(_SAME_SOUND, b"h")).split(b"\n") if words else []


def _letters(words: Sequence[bytes]) -> NDArray[np.uint8]:
    return np.array(words, f"S{LONGEST_WORD}").view(np.uint8).reshape(len(words), LONGEST_WORD)


def _letter_sets(spoken: Sequence[bytes]) -> NDArray[np.uint32]:
    sets: NDArray[np.uint32] = np.bitwise_or.reduce(np.uint32(1) << (_letters(spoken) & 31), axis=1) >> 1
    return sets


def _probes(spoken: Sequence[bytes]) -> tuple[NDArray[np.uint64], Ints]:
    """Hashes of each word's consonants, whole and with each one left out, and the word that each is of."""
    letters = _letters(b"\n".join(spoken).translate(None, b"aeiou").split(b"\n")).astype(np.uint64)
    in_place, moved_up = letters * _POWERS[1:], letters * _POWERS[:-1]
    before = np.cumsum(in_place, axis=1) - in_place
    after = moved_up.sum(axis=1, keepdims=True) - np.cumsum(moved_up, axis=1)
    # Leaving out the first place past the word's end gives the whole word.
    row, place = np.nonzero(np.arange(LONGEST_WORD) <= np.count_nonzero(letters, axis=1, keepdims=True))
    return (before + after)[row, place] & ~_ROW_MASK, row


def build_near_words(words: Iterable[str]) -> Arrays:
    kept = sorted(word.encode() for word in words if is_indexable(word))[: 1 << 24] or [b"-"]
    probes, sets = [], []
    for low in range(0, len(kept), 20_000):
        spoken = sounds(kept[low : low + 20_000])
        hashes, rows = _probes(spoken)
        probes.append(hashes | (rows + low).astype(np.uint64))
        sets.append(_letter_sets(spoken))
    return {
        "near_probes": np.sort(np.concatenate(probes)),
        "near_words": np.array(kept, f"S{LONGEST_WORD}"),
        "near_lengths": np.array([len(word) for word in kept], np.int8),
        "near_letters": np.concatenate(sets),
    }


class NearWords:
    def __init__(self, arrays: Arrays) -> None:
        self._probes, self._words = arrays["near_probes"], arrays["near_words"]
        self._lengths, self._letters = arrays["near_lengths"], arrays["near_letters"]

    def count_beginning(self, prefixes: Sequence[bytes]) -> Ints:
        """How many words begin with each prefix."""
        low, high = (np.array([prefix + end for prefix in prefixes], self._words.dtype) for end in (b"", b"~"))
        return np.searchsorted(self._words, high) - np.searchsorted(self._words, low)

    def near(self, words: Sequence[bytes]) -> Iterator[tuple[int, bytes]]:
        """Pairs of a row of `words` and an indexed word with nearly its consonants, a few edits away."""
        spoken = sounds(words)
        hashes, asked = _probes(spoken)
        # Two consonants are shared by thousands of words, and say nothing.
        consonants = np.array([len(word.translate(None, b"aeiou")) for word in spoken], np.intp)
        telling = (consonants[asked] > 3) | (np.diff(asked, append=-1) != 0)
        hashes, asked = hashes[telling], asked[telling]
        low = self._probes.searchsorted(hashes)
        counts = self._probes.searchsorted(hashes | _ROW_MASK, side="right") - low
        places = np.arange(counts.sum()) + (low - prefix_sums(counts)[:-1]).repeat(counts)
        asked, rows = asked.repeat(counts), (self._probes.take(places) & _ROW_MASK).view(np.intp)
        lengths = np.array([len(word) for word in words], np.int8)
        slack = (1 + (lengths >= 6) + (lengths >= 11)).astype(np.int8)[asked]
        differing = np.bitwise_count(self._letters.take(rows) ^ _letter_sets(spoken)[asked])
        close = (np.abs(self._lengths.take(rows) - lengths[asked]) <= slack) & (differing <= slack + 1)
        asked, found, alike = asked[close], self._words.take(rows[close]), differing[close] == 0
        edits = cpdist(list(map(words.__getitem__, asked.tolist())), found.tolist(), scorer=OSA.distance)
        close = edits <= (2 + (lengths >= 8) + (lengths >= 11))[asked] + alike
        return zip(asked[close].tolist(), found[close].tolist(), strict=True)
