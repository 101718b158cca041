"""The names of all the knowledge bases in use, as one dictionary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbgraph.common.vocabulary import NAME_KINDS
from kbgraph.linker.index.concepts import Sense
from kbgraph.linker.index.identity import Identities
from kbgraph.linker.index.memo import BatchMemo
from kbgraph.linker.index.name_filter import Entry
from kbgraph.linker.index.names import NameIndex
from kbgraph.linker.index.traits import KIND_RANKS, packed_traits
from kbgraph.linker.learning.arrays import Bools, Hashes

_CACHED_KEYS = 20_000


@dataclass(frozen=True, slots=True)
class Senses:
    """`all` are a key's senses, most trusted first.

    `usual` are the medical ones with the most trusted kind of name, in the first knowledge base that has any. A model
    that stores a concept by its name means those. `traits` has a packed row for each of `all`.
    """

    all: Sequence[Sense]
    usual: Sequence[Sense]
    traits: bytes


class Lexicon:
    def __init__(self, indexes: Sequence[NameIndex], identities: Identities) -> None:
        self.indexes, self.identities = indexes, identities
        self.senses = BatchMemo(self._read_senses, _CACHED_KEYS).get
        # One's own terms come first where they are written, and do not stand in for what a model stored.
        self._standing = {kb: (kb in identities.own, place) for kb, place in identities.precedence.items()}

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
        own_names = {(key, sense.concept.kb) for key, sense in found}
        for (key, sense), concept in zip(found, concepts, strict=True):
            if concept is sense.concept:
                senses[key].append(sense)
            elif (key, concept.kb) not in own_names:
                # A twin lends its names as synonyms, but does not overrule what the first knowledge base means by one.
                senses[key].append(
                    sense._replace(concept=concept, kind=max(sense.kind, "synonym", key=NAME_KINDS.index))
                )
        return dict(zip(senses, map(self._ordered, senses.values()), strict=True))

    def _ordered(self, senses: list[Sense]) -> Senses:
        if len(senses) > 1:
            senses.sort(key=lambda sense: (KIND_RANKS[sense.kind], sense.concept.key, sense.name))
        usual = [sense for sense in senses if sense.concept.type and not sense.blocks and not sense.near]
        if len(usual) > 1:
            ranks = [(self._standing[sense.concept.kb], KIND_RANKS[sense.kind]) for sense in usual]
            usual = [sense for sense, rank in zip(usual, ranks, strict=True) if rank == min(ranks)]
        places = self.identities.precedence
        return Senses(
            senses, usual, b"".join([packed_traits(one, places[one.concept.kb], one in usual) for one in senses])
        )
