"""What is known of English words apart from any knowledge base: spelling, frequency and clusters of meaning."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from kbgraph.linker.learning.arrays import find
from kbgraph.linker.learning.model_file import Arrays, read_model

_FILE = Path(__file__).parents[1] / "models" / "english.npz"

CLUSTER_COUNTS = {"coarse": 64, "medium": 256, "fine": 1024}
ENTRY = np.dtype([("listed", "u1"), ("frequency", "u1"), *((name, "<u2") for name in CLUSTER_COUNTS)])
"""`frequency` is ten times the Zipf value: 30 is once in a million words. An unknown word is all zeros."""
_UNKNOWN = np.zeros((), ENTRY)


class Listed:
    """Bits that say how a spelling dictionary lists a word."""

    SPELLED: Final = 1  # in any case
    LOWER_CASE: Final = 2
    EVERYDAY: Final = 4  # in lower case, in the smaller dictionary
    ACRONYM: Final = 8
    PROPER: Final = 16


def word_hash(word: str) -> int:
    return xxh3_64_intdigest(word.encode())


def word_hashes(words: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, words)), np.uint64)


@cache
def _table() -> Arrays:
    return read_model(_FILE, "english", skip=("words",))[1]


def entries(key_hashes: NDArray[np.uint64]) -> NDArray[Any]:
    """The `ENTRY` of each word key."""
    rows, known = find(_table()["hashes"], key_hashes)
    found: NDArray[Any] = _table()["entries"].take(rows)
    found[~known] = _UNKNOWN
    return found


def common_words(least_frequency: int) -> list[str]:
    """The keys of the correctly spelled words that are at least this frequent."""
    arrays = read_model(_FILE, "english")[1]
    kept = (arrays["entries"]["frequency"] >= least_frequency) & (arrays["entries"]["listed"] > 0)
    words = arrays["words"].tobytes().decode().split("\n")
    return [words[row] for row in np.flatnonzero(kept)]
