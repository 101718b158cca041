"""The names of all the knowledge bases in use, as one dictionary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kbgraph.common.vocabulary import NAME_KINDS
from kbgraph.linker.index.concepts import Sense
from kbgraph.linker.index.identity import Identities
from kbgraph.linker.index.memo import BatchMemo
from kbgraph.linker.index.name_filter import Entry
from kbgraph.linker.index.names import NameIndex
from kbgraph.linker.learning.arrays import Bools, Hashes

KIND_RANKS = {kind: rank for rank, kind in enumerate(NAME_KINDS)}

_CACHED_KEYS = 20_000


@dataclass(frozen=True, slots=True)
class Senses:
    """`all` are a key's senses, most trusted first.

    `usual` are the medical ones with the most trusted kind of name in their knowledge base. A model that stores a
    concept by its name means those.
    """

    all: Sequence[Sense]
    usual: Sequence[Sense]


def _usual(senses: Sequence[Sense]) -> Sequence[Sense]:
    medical = [sense for sense in senses if sense.concept.type and not sense.blocks]
    best = {sense.concept.kb: sense.kind for sense in reversed(medical)}
    return [sense for sense in medical if sense.kind == best[sense.concept.kb]]


class Lexicon:
    def __init__(self, indexes: Sequence[NameIndex], identities: Identities) -> None:
        self.indexes, self.identities = indexes, identities
        self.senses = BatchMemo(self._read_senses, _CACHED_KEYS).get

    def knows(self, words: Hashes) -> Bools:
        """Whether each word is in some medical name."""
        known = np.zeros(len(words), np.bool_)
        for index in self.indexes:
            known |= index.filter.knows(words)
        return known

    def holds(self, runs: Hashes, entry: Entry) -> Bools:
        """Whether some knowledge base's name filter has each run of words."""
        held = np.zeros(len(runs), np.bool_)
        for index in self.indexes:
            held |= index.filter.holds(runs, entry)
        return held

    def _read_senses(self, keys: list[str]) -> dict[str, Senses]:
        found = [pair for index in self.indexes for pair in index.senses(keys)]
        concepts = self.identities.representatives([sense.concept for _, sense in found])
        senses: dict[str, list[Sense]] = {key: [] for key in keys}
        for (key, sense), concept in zip(found, concepts, strict=True):
            # What is another knowledge base's own label for a concept is a synonym to the one that stands for it.
            kind = "synonym" if sense.kind == "preferred" else sense.kind
            senses[key].append(sense if concept is sense.concept else replace(sense, concept=concept, kind=kind))
        for listed in senses.values():
            if len(listed) > 1:
                listed.sort(key=lambda sense: (KIND_RANKS[sense.kind], sense.concept.key, sense.name))
        return {key: Senses(listed, _usual(listed)) for key, listed in senses.items()}
