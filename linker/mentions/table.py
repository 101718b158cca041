"""The table of candidates, which has a row for each span and concept. Sources add rows, and a ranker scores them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, count, pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from kbgraph.linker.index.concepts import Sense
from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.index.traits import KIND_RANKS, TRAITS
from kbgraph.linker.learning.arrays import (
    Bools,
    Column,
    Floats,
    Ints,
    expand_ranges,
    group_maxima,
    prefix_sums,
    run_starts,
    segment_ids,
)
from kbgraph.linker.mentions.batch import TextBatch


@dataclass(frozen=True, slots=True)
class Proposals:
    """One source's suggestions: that the words from `first` up to `stop` mean what the name with each key means.

    If `as_written`, the key was found in the text and all its senses are candidates. Otherwise the source chose the
    key to stand for a concept, and only its usual senses are. No feature may be negative.
    """

    how: str
    first: Ints
    stop: Ints
    keys: Sequence[str]
    features: Mapping[str, Column] = field(default_factory=dict)
    as_written: bool = False


_NOTHING = Proposals("", np.zeros(0, np.intp), np.zeros(0, np.intp), [])


class Source(Protocol):
    """Finds candidates for a whole batch. What it finds in a text must not depend on the other texts."""

    def __call__(self, batch: TextBatch, lexicon: Lexicon) -> Iterable[Proposals]: ...


@dataclass(frozen=True)
class CandidateTable:
    """The rows are in text order. Every span also has the candidate "no concept", which needs no row.

    A row's `how` and `senses` come from the first source that proposed it. Each feature is the greatest value that a
    source gave it, and the feature that has a source's name is 1 where that source proposed the row.
    """

    first: Ints  # words of the batch
    stop: Ints
    span: Ints  # a number that the rows with the same words share
    concept: Ints  # and one that those with the same concept share
    senses: NDArray[Any]  # `Sense` objects
    traits: NDArray[Any]  # their `TRAITS`
    how: NDArray[Any]  # strings
    features: Mapping[str, Floats]

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def is_name(self) -> Bools:
        """The rows whose words are a name or a known abbreviation of their concept."""
        return self.feature("exact") + self.feature("sense") > 0

    @cached_property
    def is_ambiguous(self) -> Bools:
        """The abbreviations, and the names to which several concepts have an equal claim.

        The graph's relations count for these alone. Related problems are often told side by side, so a relation says
        little about a match by meaning. Nor does it tell apart the close senses of a word in the inventory, such as
        "depression", unless one of them is a film or a band.
        """

        def in_span(marked: Column) -> Column:
            return np.bincount(self.span, marked)[self.span]

        is_listed = (in_span(self.feature("sense")) > 0) & (in_span(self.traits["type"] < 0) == 0)
        trust = (len(KIND_RANKS) - self.traits["kind"]) * self.is_name
        is_trusted = trust == group_maxima(self.span, trust)
        has_rivals = (is_trusted & (in_span(is_trusted) > 1)) | self.traits["is_acronym"]
        return self.is_name & np.where(is_listed, in_span(self.feature("abbreviation")) > 0, has_rivals)

    def subset(self, rows: Ints) -> "CandidateTable":
        columns = self.first, self.stop, self.span, self.concept, self.senses, self.traits, self.how
        first, stop, span, concept, senses, traits, how = (column[rows] for column in columns)
        features = {name: column[rows] for name, column in self.features.items()}
        return CandidateTable(first, stop, span, concept, senses, traits, how, features)

    def feature(self, name: str) -> Floats:
        """Zeros, if no source gave it."""
        return self.features[name] if name in self.features else np.zeros(len(self))


def _senses_of(proposed: Sequence[Proposals], lexicon: Lexicon) -> tuple[list[Sense], NDArray[Any], Ints, Ints]:
    """The senses of the distinct keys, their traits, and the first and stop place of each key's senses among them."""
    keys = [key for one in proposed for key in one.keys]
    found = lexicon.senses(keys, only_usual=set(keys).difference(*(one.keys for one in proposed if one.as_written)))
    numbers = dict(zip(found, count()))
    key = np.fromiter(map(numbers.__getitem__, keys), np.intp, len(keys))
    listed = [one.all for one in found.values()]
    bounds = prefix_sums(np.fromiter(map(len, listed), np.intp, len(listed)))
    traits = np.frombuffer(b"".join([one.traits for one in found.values()]), TRAITS)
    return list(chain.from_iterable(listed)), traits, bounds[key], bounds[key + 1]


def _concept_numbers(senses: Sequence[Sense]) -> Ints:
    """They are in the order of the ids, so that a tie falls the same way in any batch. A block is a concept apart."""
    concepts = [(sense.concept.kb, sense.concept.id, sense.blocks) for sense in senses]
    numbers = dict(zip(sorted(set(concepts)), count()))
    return np.fromiter(map(numbers.__getitem__, concepts), np.intp, len(concepts))


def candidate_table(batch: TextBatch, lexicon: Lexicon, sources: Iterable[Source]) -> CandidateTable:
    """The names of all the sources' proposals are looked up together, in one round trip for each knowledge base."""
    proposed = [_NOTHING, *(proposals for source in sources for proposals in source(batch, lexicon))]
    senses, traits, low, high = _senses_of(proposed, lexicon)
    # A candidate is a proposal with one of its key's senses. Those of one span and concept become one row.
    sense, proposal = expand_ranges(low, high)
    bounds = prefix_sums(np.array([len(one.keys) for one in proposed]))
    origin = segment_ids(bounds)[proposal]
    kept = traits["is_usual"][sense] | np.array([one.as_written for one in proposed])[origin]
    sense, proposal, origin = sense[kept], proposal[kept], origin[kept]
    first = np.concatenate([one.first for one in proposed])[proposal]
    stop = np.concatenate([one.stop for one in proposed])[proposal]
    concept, place = _concept_numbers(senses)[sense], (first << 32) + stop
    order = np.lexsort((concept, place))
    opens_span = run_starts(place[order])
    opens_row = opens_span | run_starts(concept[order])
    rows, row_of = order[opens_row], np.empty_like(order)
    row_of[order] = opens_row.cumsum() - 1

    features: dict[str, Floats] = defaultdict(partial(np.zeros, len(rows)))
    for one, offset, (begin, end) in zip(proposed, bounds, pairwise(proposal.searchsorted(bounds)), strict=False):
        if begin < end:
            own, given = row_of[begin:end], proposal[begin:end] - offset
            features[one.how][own] = 1
            for name, values in one.features.items():
                np.maximum.at(features[name], own, values[given].astype(np.float64, copy=False))
    chosen, how = sense[rows], np.array([one.how for one in proposed], object)[origin[rows]]
    objects = np.fromiter(senses, object, len(senses))[chosen]
    span = opens_span[opens_row].cumsum() - 1
    return CandidateTable(first[rows], stop[rows], span, concept[rows], objects, traits[chosen], how, dict(features))
