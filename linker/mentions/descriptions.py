"""Candidates by meaning, for the spans in which the context model sees a problem told in a person's own words."""

from collections.abc import Iterator

import numpy as np

from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.index.meanings import DESCRIBABLE_TYPES
from kbgraph.linker.index.name_filter import Entry, run_hashes
from kbgraph.linker.learning.arrays import (
    Column,
    Floats,
    Ints,
    Matrix,
    appended,
    expand_ranges,
    prefix_sums,
    range_sums,
    run_starts,
    top_columns,
)
from kbgraph.linker.mentions.batch import TextBatch, is_generic
from kbgraph.linker.mentions.table import Proposals
from kbgraph.linker.text.context import ContextModel
from kbgraph.linker.text.english import Listed
from kbgraph.linker.text.vectors import UNIT
from kbgraph.linker.text.words import Is

_LONGEST_SPAN = 10  # words
_SPAN_THRESHOLD = 0.06  # the probability from which a span is looked up; the ranker is stricter
_TYPE_THRESHOLD = 0.3  # the share of a span's probability that must go to the types that people describe
_COSINE_THRESHOLD = 0.58  # under this, a nearest concept is hardly ever the right one
_COSINE_MARGIN = 0.06  # nor is one that is this much further off than the nearest
_NAME_THRESHOLD = 0.72  # a bare name says less than a concept's examples do, so it has to be closer
_SETTLED = 0.85  # a phrase that is this close to a described concept is not compared with names
_COMMONNESS = 0.02  # the cosine that a concept gains for each factor of e in the number of its known wordings
_SHORT_WORD = 4  # letters
_CONCEPTS = 4  # the most described concepts that a span is given
_DESCRIBABLE = [ENTITY_TYPES.index(type_) for type_ in DESCRIBABLE_TYPES]


def likely_spans(batch: TextBatch, threshold: float) -> tuple[Ints, Ints, Floats]:
    """The first word, stop word and probability of each span that is a mention with at least this probability."""
    context, words = batch.context, batch.words
    begins, ends = context.begins[words.first], context.ends[words.stop - 1]
    same_sentence = ~run_starts(batch.tokens.sentence_of[words.first])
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


class Descriptions:
    """Compares a span with the concepts that the model has examples of, and with all other names.

    Such a concept has a prototype, which is the mean of its wordings, and some of the wordings themselves. It is stored
    by its name, and serves any knowledge base with that name.
    """

    def __init__(self, model: ContextModel) -> None:
        arrays, self._vectors = model.arrays, model.vectors
        self._keys: list[str] = arrays["prototype_keys"].tobytes().decode().split("\n")
        self._prototypes: Matrix = arrays["prototypes"].T.astype(np.float32, order="C")
        self._examples, self._bounds, self._wordings = arrays["examples"], arrays["example_bounds"], arrays["wordings"]
        self._head_starts = np.rint(UNIT**2 * _COMMONNESS * np.log(self._wordings)).astype(np.float32)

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

    def _nearest_examples(self, meanings: Matrix, concepts: Ints) -> Floats:
        """The cosine of each phrase and the nearest example of its concept."""
        first, stop = self._bounds[concepts], self._bounds[concepts + 1]
        examples = self._examples.take(expand_ranges(first, stop)[0], axis=0)
        products = np.einsum(
            "ij,ij->i", meanings.astype(np.int8).repeat(stop - first, axis=0), examples, dtype=np.int32
        )
        return np.maximum.reduceat(products, prefix_sums(stop - first)[:-1]) / UNIT**2

    def _nearest_concepts(self, meanings: Matrix) -> tuple[Ints, dict[str, Column]]:
        """For each phrase, the likeliest described concepts, and features of the same shape."""
        products = meanings @ self._prototypes
        products += self._head_starts
        concepts, products = top_columns(products, _CONCEPTS)
        of_prototype, of_example = (products - self._head_starts[concepts]).clip(0) / UNIT**2, np.zeros(concepts.shape)
        near = (products >= products[:, :1] - 2 * _COSINE_MARGIN * UNIT**2).nonzero()
        of_example[near] = self._nearest_examples(meanings[near[0]], concepts[near]).clip(0)
        return concepts, {
            "description cosine": (of_prototype + of_example) / 2,
            "prototype cosine": of_prototype,
            "example cosine": of_example,
            "prototype margin": (products - products[:, 1:2]).clip(0) / UNIT**2,
            "wordings": self._wordings[concepts],
        }

    def __call__(self, batch: TextBatch, lexicon: Lexicon) -> Iterator[Proposals]:
        first, stop = self._spans(batch, lexicon)
        if not len(first):
            return
        phrases: dict[str, int] = {}
        phrase = np.array([phrases.setdefault(key, len(phrases)) for key in batch.words.run_keys(first, stop)])
        meanings = self._vectors.phrase_meanings(list(phrases))
        concepts, features = self._nearest_concepts(meanings)
        cosines = features["description cosine"]
        nearest = cosines.max(axis=1)
        rows, columns = (cosines >= np.maximum(nearest - _COSINE_MARGIN, _COSINE_THRESHOLD)[:, None])[phrase].nonzero()
        at = phrase[rows], columns
        keys = [self._keys[concept] for concept in concepts[at].tolist()]
        yield Proposals("meaning", first[rows], stop[rows], keys, {name: one[at] for name, one in features.items()})

        is_open = nearest < _SETTLED
        spans, meanings = is_open[phrase].nonzero()[0], meanings[is_open]
        phrase, least = (is_open.cumsum() - 1)[phrase[spans]], np.maximum(nearest[is_open], _NAME_THRESHOLD)
        for index in lexicon.indexes if len(spans) else ():
            names, cosines = index.meanings.nearest(meanings)
            rows = (cosines >= least)[phrase].nonzero()[0]
            keys, features = index.meanings.keys(names[phrase[rows]]), {"name cosine": cosines[phrase[rows]]}
            yield Proposals("meaning", first[spans[rows]], stop[spans[rows]], keys, features)
            # A later knowledge base only adds what is clearly closer than all before it, so it seldom changes a link.
            if not index.knowledge_base.is_own:
                least = np.maximum(least, cosines) + _COSINE_MARGIN
