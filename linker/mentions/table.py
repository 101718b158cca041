"""The table of candidates, which has a row for each span and concept. Sources add rows, and a ranker scores them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from kbgraph.linker.index.concepts import Sense
from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.learning.arrays import Bools, Column, Floats, Ints
from kbgraph.linker.mentions.batch import TextBatch

_TELLING_CLUES = 2.0  # in log odds, about what one listed clue word gives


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
    senses: Sequence[Sense]
    how: Sequence[str]
    features: Mapping[str, Floats]

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def is_name(self) -> Bools:
        """The rows whose words are a name or a known abbreviation of their concept."""
        return self.feature("exact") + self.feature("sense") > 0

    @cached_property
    def is_ambiguous(self) -> Bools:
        """The names that have other senses, or that are one word and not their concept's own label.

        The graph's relations count for these alone. Related problems are often told side by side, so a relation says
        little about a match by meaning. Where clue words point to a sense, a relation would only say the same again.
        """
        loose = np.array([sense.kind != "preferred" for sense in self.senses], np.bool_) & (self.stop - self.first == 1)
        has_rivals = self.feature("sense") + np.bincount(self.span, self.is_name)[self.span] + loose > 1
        return self.is_name & has_rivals & (self.feature("sense clues") < _TELLING_CLUES)

    def subset(self, rows: Ints) -> "CandidateTable":
        senses, how = [self.senses[row] for row in rows.tolist()], [self.how[row] for row in rows.tolist()]
        features = {name: column[rows] for name, column in self.features.items()}
        return CandidateTable(self.first[rows], self.stop[rows], self.span[rows], senses, how, features)

    def feature(self, name: str) -> Floats:
        """Zeros, if no source gave it."""
        return self.features[name] if name in self.features else np.zeros(len(self))


def candidate_table(batch: TextBatch, lexicon: Lexicon, sources: Iterable[Source]) -> CandidateTable:
    """The names of all the sources' proposals are looked up together, in one round trip for each knowledge base."""
    proposed = [proposals for source in sources for proposals in source(batch, lexicon)]
    senses_of = lexicon.senses(key for proposals in proposed for key in proposals.keys)
    rows: dict[tuple[int, int, str, str, bool], tuple[int, Sense, str]] = {}
    origins = []
    for proposals in proposed:
        pairs = []
        spans = zip(proposals.first.tolist(), proposals.stop.tolist(), proposals.keys, strict=True)
        for origin, (first, stop, key) in enumerate(spans):
            for sense in senses_of[key].all if proposals.as_written else senses_of[key].usual:
                place = first, stop, sense.concept.kb, sense.concept.id, sense.blocks
                pairs.append((rows.setdefault(place, (len(rows), sense, proposals.how))[0], origin))
        origins.append(np.array(pairs, np.intp).reshape(-1, 2).T)

    ordered = sorted(rows)
    found = [rows[place] for place in ordered]
    row_of = np.argsort([number for number, _, _ in found])
    features: dict[str, Floats] = {}
    for proposals, (numbers, proposal) in zip(proposed, origins, strict=True):
        own = row_of[numbers]
        features.setdefault(proposals.how, np.zeros(len(rows)))[own] = 1
        for name, values in proposals.features.items():
            np.maximum.at(features.setdefault(name, np.zeros(len(rows))), own, values[proposal].astype(np.float64))
    first, stop = np.array([place[:2] for place in ordered], np.intp).reshape(-1, 2).T
    span = np.cumsum((np.diff(first, prepend=-1) != 0) | (np.diff(stop, prepend=-1) != 0)) - 1
    return CandidateTable(first, stop, span, [one[1] for one in found], [one[2] for one in found], features)
