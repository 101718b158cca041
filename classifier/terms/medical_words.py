"""How medical each word is on its own, going by the starter's names. It serves whichever knowledge base is loaded."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kbgraph.classifier.evidence import TYPE_CODES
from kbgraph.common.normalise import name_key
from kbgraph.linker.learning.arrays import Ints, find
from kbgraph.linker.learning.model_file import Arrays, read_model, write_model
from kbgraph.linker.text.english import entries, word_hashes

SHIPPED_WORDS = Path(__file__).parents[1] / "models" / "medical_words.npz"

_SHORT_NAME = 3
_STEPS = 9


def write_medical_words(names: Iterable[tuple[str, str]], path: Path) -> None:
    """From the text and the entity type of every medical name."""
    types: dict[str, Counter[str]] = defaultdict(Counter)
    heads: dict[str, float] = defaultdict(float)
    for key, type_ in sorted({(name_key(text), type_) for text, type_ in names}):
        words = key.split()
        for word in set(words):
            types[word][type_] += 1
        if 0 < len(words) <= _SHORT_NAME:
            heads[words[-1]] += 1 / len(words) ** 2
    known = sorted(word for word in types if word.isalpha() and len(word) > 2)
    hashes = word_hashes(known)
    # The number of names that hold a word, against how common it is in English, in two-thirds of a power of ten.
    excess = np.log10([types[word].total() for word in known]) - entries(hashes)["frequency"] / 10
    columns = (
        np.clip((excess + 6.5) * 1.5, 1, _STEPS),
        np.minimum(np.log2([4 * heads[word] + 1 for word in known]), _STEPS),
        [TYPE_CODES[types[word].most_common(1)[0][0]] for word in known],
    )
    order = np.argsort(hashes)
    write_model(path, "words", {}, {"hashes": hashes[order], "traits": np.array(columns).astype(np.uint8)[:, order]})


@cache
def _table() -> Arrays:
    return read_model(SHIPPED_WORDS, "words")[1]


def medical_traits(keys: NDArray[np.uint64]) -> Ints:
    """Rows: how typical of medicine each word is, how often it ends a short name, and its usual type. Or zeros."""
    rows, known = find(_table()["hashes"], keys)
    traits: Ints = _table()["traits"][:, rows].astype(np.intp) * known
    return traits
