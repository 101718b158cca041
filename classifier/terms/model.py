"""ADEPT's model: a CRF marks the words of a text that a doctor would find interesting."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.terms.features import term_features
from kbgraph.common.errors import ModelError
from kbgraph.linker.learning.arrays import Bools, Floats, Ints
from kbgraph.linker.learning.crf import BEGIN, INSIDE, Crf
from kbgraph.linker.learning.model_file import read_model, write_model
from kbgraph.linker.text.analysis import Tag
from kbgraph.linker.text.tokens import Tokens
from kbgraph.linker.text.words import Is, listed_in

SHIPPED_TERMS = Path(__file__).parents[1] / "models" / "terms.npz"

_ONE = 1_000_000
_BE, _HOW, _OWNED = map(listed_in, ("copulas", "question_adverbs", "possessives"))


@dataclass(frozen=True, slots=True)
class TermSpans:
    """The first and stop token of each term of a batch, in order. No two overlap."""

    first: Ints
    stop: Ints


@dataclass(frozen=True, slots=True)
class Terms(TermSpans):
    """`chance` is each term's mean probability of being medical."""

    chance: Floats

    def sure(self) -> TermSpans:
        """The terms that are more likely medical than not. The others are worth marking, but not an entity."""
        kept = self.chance >= 0.5
        return TermSpans(self.first[kept], self.stop[kept])


def _predicates(evidence: Evidence) -> Bools:
    """The words that follow a name to say something of it: "is lupus contagious?", "my gout returned".

    A noun phrase ends in its noun. The tagger often misreads a question that opens with its verb, so there the place
    after the subject decides.
    """
    tokens, tagged, linked = evidence.tokens, evidence.analysis.tagged, evidence.entity >= 0
    key, depth = tokens.trait("key"), np.arange(len(tokens)) - tokens.sentence_bounds[tokens.sentence_of]
    goes_on = tokens.shifted((tagged(Tag.NOUN, Tag.ADJ) | linked) & (depth > 0), 1)
    rows = np.flatnonzero(~linked & tokens.shifted(linked, -1) & (depth > 0) & ~goes_on & ~tokens.touches)
    asks = _BE(key) & ((depth == 0) | ((depth == 1) & tokens.shifted(_HOW(key), -1)))
    subject = tokens.shifted(asks | (tokens.shifted(asks, -1) & _OWNED(key)), -1)[
        evidence.entities.first[evidence.entity[rows - 1]]
    ]
    predicates = np.zeros(len(tokens), np.bool_)
    predicates[rows] = subject | tagged(Tag.VERB, Tag.ADJ)[rows]
    return predicates


def _join(tokens: Tokens, marked: Bools, begins: Bools) -> tuple[Ints, Ints]:
    """Adjacent marked tokens of a sentence are one term, up to one that `begins` another. Its ends are words."""
    opens = marked & (begins | ~tokens.shifted(marked, -1))
    opens[tokens.sentence_bounds[:-1]] = True
    words = np.flatnonzero(marked & ((tokens.flags & Is.WORD) > 0))
    term = np.cumsum(opens)[words]
    return words[np.diff(term, prepend=0) > 0], words[np.diff(term, append=-1) != 0] + 1


@dataclass(frozen=True, slots=True)
class TermModel:
    """A word is medical if its probability is at least `threshold`."""

    crf: Crf
    threshold: float

    def tag(self, evidence: Evidence) -> Terms:
        tokens = evidence.tokens
        # In whole millionths, so that the last bits of a sum, which may vary with the batch, decide nothing.
        labels = (self.crf.posterior(tokens, term_features(evidence)).marginals * _ONE).round().astype(np.intp)
        medical = labels[:, BEGIN] + labels[:, INSIDE]
        # A comma or bracket parts two terms, unless it stands inside a name.
        parts = ((tokens.flags & Is.SEPARATOR) > 0) & (evidence.entity < 0)
        marked = (medical >= self.threshold * _ONE) & ~parts & ~_predicates(evidence)
        first, stop = _join(tokens, marked, labels[:, BEGIN] > labels[:, INSIDE])
        sums = np.concatenate([[0], np.cumsum(medical)])
        return Terms(first, stop, (sums[stop] - sums[first]) / (stop - first) / _ONE)

    def save(self, path: Path) -> None:
        write_model(path, "terms", {"least": self.threshold}, self.crf.to_arrays("chain"))

    @classmethod
    def load(cls, path: Path) -> "TermModel":
        settings, arrays = read_model(path, "terms")
        try:
            return cls(Crf.from_arrays(arrays, "chain"), settings["least"])
        except KeyError as missing:
            raise ModelError(f"{path} is damaged: it lacks {missing}. Copy or train it again.") from None


@cache
def shipped_term_model() -> TermModel:
    return TermModel.load(SHIPPED_TERMS)
