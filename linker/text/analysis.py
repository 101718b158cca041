"""Sentences, part-of-speech tags and lemmas, from a small tagger trained on the English Web Treebank."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kbgraph.linker.learning.arrays import Bools, Ints, find
from kbgraph.linker.learning.crf import Crf, Features
from kbgraph.linker.learning.model_file import read_model, write_model
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.text.english import Listed
from kbgraph.linker.text.tokens import Tokens, tokenize
from kbgraph.linker.text.words import Is

SHIPPED_TAGGER = Path(__file__).parents[1] / "models" / "tagger.npz"

Tag = IntEnum("Tag", "OTHER NOUN ADJ ADV VERB AUX DET PRON ADP CCONJ SCONJ PART NUM PUNCT", start=0)
"""Universal tags. Proper nouns are nouns: the tagger is blind to case, which people type as they please."""


@cache
def _among(tags: tuple[Tag, ...]) -> Bools:
    return np.array([tag in tags for tag in Tag])


@dataclass(frozen=True, slots=True)
class Analysis:
    """`tags` and `lemmas` (as `word_hash` values) have a row for each token."""

    tokens: Tokens
    tags: Ints
    lemmas: NDArray[np.uint64]

    def tagged(self, *tags: Tag) -> Bools:
        return _among(tags).take(self.tags)


class Analyzer(Protocol):
    def analyze(self, texts: Sequence[str]) -> Analysis: ...


def universal_tag(name: str) -> Tag:
    return Tag.__members__.get({"PROPN": "NOUN", "SYM": "PUNCT"}.get(name, name), Tag.OTHER)


def tagger_features(tokens: Tokens) -> Features:
    traits, english = tokens.words.traits, tokens.words.english
    kind = cross_features(
        traits["flags"] & (Is.WORD | Is.INFLECTED), english["listed"] & (Listed.SPELLED | Listed.LOWER_CASE)
    )
    own = tokens.words.columns("form", "key", "suffix2", "suffix3", "suffix4", "prefix3") | {"kind": kind}
    near = tokens.words.columns("form", "suffix3", "medium")
    form = tokens.trait("form")
    return Features(
        {0: own | tokens.words.columns("medium", "fine"), -1: near, 1: near},
        {"word pair": cross_features(tokens.by_sentence.shifted(form, -1), form), "touches": tokens.touches},
    )


@dataclass(frozen=True, slots=True)
class Tagger:
    """`inflected` holds, sorted, the form-and-tag pairs whose lemma is not their key; `lemmas` holds those lemmas."""

    crf: Crf
    inflected: NDArray[np.uint64]
    lemmas: NDArray[np.uint64]

    def analyze(self, texts: Sequence[str]) -> Analysis:
        tokens = tokenize(texts)
        tags = self.crf.posterior(tokens, tagger_features(tokens)).best()
        lemmas = tokens.trait("key").copy()
        # A noun's key is its lemma already.
        others = np.flatnonzero((tags >= Tag.ADJ) & (tags <= Tag.AUX))
        rows, known = find(self.inflected, cross_features(tokens.trait("form")[others], tags[others]))
        lemmas[others[known]] = self.lemmas[rows[known]]
        return Analysis(tokens, tags, lemmas)

    def save(self, path: Path) -> None:
        arrays = {**self.crf.to_arrays("chain"), "inflected": self.inflected, "lemmas": self.lemmas}
        write_model(path, "tagger", {}, arrays)


@cache
def shipped_tagger() -> Tagger:
    arrays = read_model(SHIPPED_TAGGER, "tagger")[1]
    return Tagger(Crf.from_arrays(arrays, "chain"), arrays["inflected"], arrays["lemmas"])
