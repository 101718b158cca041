"""Candidates by meaning, for the spans in which the context model sees a problem told in a person's own words."""

from collections.abc import Iterator

import numpy as np

from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.index.meanings import DESCRIBABLE_TYPES
from kbgraph.linker.index.name_filter import Entry, run_hashes
from kbgraph.linker.learning.arrays import Column, Floats, Ints, appended, prefix_sums, range_sums
from kbgraph.linker.learning.lstm import Matrix
from kbgraph.linker.mentions.batch import TextBatch, is_generic
from kbgraph.linker.mentions.table import Proposals
from kbgraph.linker.text.context import ContextModel
from kbgraph.linker.text.english import Listed
from kbgraph.linker.text.vectors import UNIT
from kbgraph.linker.text.words import Is

_LONGEST_SPAN = 10  # words
_SPAN_THRESHOLD = 0.06  # the probability from which a span is looked up; the ranker is stricter
_TYPE_THRESHOLD = 0.3  # the share of a span's probability that must go to the types that people describe
_COSINE_THRESHOLD = 0.45  # under this, a nearest concept is hardly ever the right one
_COSINE_MARGIN = 0.1  # nor is one that is this much further off than the nearest; between names, half as much
_SHORT_WORD = 4  # letters
_CONCEPTS = 3  # the most described concepts that a span is given
_DESCRIBABLE = [ENTITY_TYPES.index(type_) for type_ in DESCRIBABLE_TYPES]


def likely_spans(batch: TextBatch, threshold: float) -> tuple[Ints, Ints, Floats]:
    """The first word, stop word and probability of each span that is a mention with at least this probability."""
    context, words = batch.context, batch.words
    begins, ends = context.begins[words.first], context.ends[words.stop - 1]
    same_sentence = np.diff(batch.tokens.sentence_of[words.first], prepend=-1) == 0
    follows = appended(same_sentence, False)
    first = np.flatnonzero((begins >= threshold) & batch.opens)
    weakest, found = batch.inside[first], []
    for length in range(1, _LONGEST_SPAN + 1):
        last = first + length - 1
        probability = np.minimum(begins[first] * ends[last], weakest)
        kept = (probability >= threshold) & batch.closes[last]
        found.append((first[kept], last[kept] + 1, probability[kept]))
        # A mention hardly goes on past a word that ends one.
        weakest = np.minimum(weakest, 1 - ends[last])
        goes_on = follows[last + 1] & (weakest >= threshold)
        first = first[goes_on]
        if not len(first):
            break
        weakest = np.minimum(weakest[goes_on], batch.inside[first + length])
    first, stop, probability = map(np.concatenate, zip(*found, strict=True))
    return first, stop, probability


def _best(cosines: Column, count: int) -> Ints:
    """The columns of each row's greatest values. Of equal ones, the first wins."""
    cosines, best = cosines.copy(), np.empty((len(cosines), count), np.intp)
    for column in best.T:
        column[:] = cosines.argmax(axis=1)
        cosines[np.arange(len(cosines)), column] = -np.inf
    return best


def _close(cosines: Floats, nearest: Floats) -> tuple[Ints, Ints]:
    rows, columns = np.nonzero((cosines >= _COSINE_THRESHOLD) & (cosines >= nearest - _COSINE_MARGIN))
    return rows, columns


class Descriptions:
    """Compares a span with the prototypes of the concepts that the model has examples of, and with all other names.

    Each such concept has a few prototypes. It is stored by its name, and serves any knowledge base with that name.
    """

    def __init__(self, model: ContextModel) -> None:
        self._vectors = model.vectors
        self._keys: list[str] = model.arrays["prototype_keys"].tobytes().decode().split("\n")
        self._prototypes: Matrix = model.arrays["prototypes"].astype(np.float32).transpose(0, 2, 1).copy()

    def _spans(self, batch: TextBatch, lexicon: Lexicon) -> tuple[Ints, Ints]:
        first, stop, _ = likely_spans(batch, _SPAN_THRESHOLD)
        words, types = batch.words, batch.context.types
        describable = sum(types[words.first, column] for column in _DESCRIBABLE)
        kept = range_sums(describable - _TYPE_THRESHOLD * batch.inside, first, stop) > 0
        # A name of several words, or with a technical word in it, means what it says.
        technical = prefix_sums((batch.english["listed"] & Listed.EVERYDAY) == 0)
        named = lexicon.holds(run_hashes(words.hashes, first, stop), Entry.MEDICAL_NAME)
        kept &= ~(named & ((technical[stop] > technical[first]) | (stop - first > 1)))
        # The pieces of an abbreviation, or of a word that nobody knows, say nothing of what it means.
        is_word = ((batch.english["listed"] & Listed.SPELLED) > 0) | lexicon.knows(words.hashes)
        is_word &= (batch.tokens.widths[words.first] > _SHORT_WORD) | ((batch.english["listed"] & Listed.EVERYDAY) > 0)
        meaningful = prefix_sums(is_word & ~is_generic(words.hashes) & ((batch.flags & Is.FUNCTION) == 0))
        kept &= meaningful[stop] > meaningful[first]
        return first[kept], stop[kept]

    def __call__(self, batch: TextBatch, lexicon: Lexicon) -> Iterator[Proposals]:
        first, stop = self._spans(batch, lexicon)
        if not len(first):
            return
        phrases: dict[str, int] = {}
        phrase = np.array([phrases.setdefault(key, len(phrases)) for key in batch.words.run_keys(first, stop)])
        meanings = self._vectors.phrase_meanings(list(phrases))
        products = meanings @ self._prototypes[0]
        for others in self._prototypes[1:]:
            np.maximum(products, meanings @ others, out=products)
        prototypes = _best(products, _CONCEPTS)
        cosines = (np.take_along_axis(products, prototypes, axis=1).astype(np.float64) / UNIT**2)[phrase]
        nearest = cosines[:, :1]
        rows, columns = _close(cosines, nearest)
        keys = [self._keys[row] for row in prototypes[phrase[rows], columns].tolist()]
        features = {"prototype cosine": cosines[rows, columns], "second prototype cosine": cosines[rows, 1].clip(0)}
        yield Proposals("meaning", first[rows], stop[rows], keys, features)
        for index in lexicon.indexes:
            names, cosines = (found[phrase] for found in index.meanings.nearest(meanings))
            rows, columns = _close(
                cosines, np.maximum(nearest, cosines.max(axis=1, keepdims=True) + _COSINE_MARGIN / 2)
            )
            keys = index.meanings.keys(names[rows, columns])
            yield Proposals("meaning", first[rows], stop[rows], keys, {"name cosine": cosines[rows, columns]})
            # A later knowledge base only adds what is closer than all before it, so it seldom changes a link.
            if not index.knowledge_base.is_own:
                nearest = np.maximum(nearest, cosines.max(axis=1, keepdims=True)) + _COSINE_MARGIN * 1.5
