"""The names of all the knowledge bases in use, as one dictionary."""

from collections.abc import Mapping, Sequence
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

    `usual` are the medical ones with the most trusted kind of name, in the first knowledge base that has any. A model
    that stores a concept by its name means those.
    """

    all: Sequence[Sense]
    usual: Sequence[Sense]


def _usual(senses: Sequence[Sense], precedence: Mapping[str, int]) -> Sequence[Sense]:
    medical = [sense for sense in senses if sense.concept.type and not sense.blocks and not sense.near]
    ranks = [(precedence[sense.concept.kb], KIND_RANKS[sense.kind]) for sense in medical]
    return [sense for sense, rank in zip(medical, ranks, strict=True) if rank == min(ranks)]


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
        own_names = {(key, sense.concept.kb) for key, sense in found}
        for (key, sense), concept in zip(found, concepts, strict=True):
            if concept is sense.concept:
                senses[key].append(sense)
            elif (key, concept.kb) not in own_names:
                # A twin lends its names as synonyms, but does not overrule what the first knowledge base means by one.
                senses[key].append(
                    replace(sense, concept=concept, kind=max(sense.kind, "synonym", key=NAME_KINDS.index))
                )
        for listed in senses.values():
            if len(listed) > 1:
                listed.sort(key=lambda sense: (KIND_RANKS[sense.kind], sense.concept.key, sense.name))
        # One's own terms come first where they are written, and do not stand in for what a model stored.
        identities = self.identities
        precedence = {
            kb: place + len(self.indexes) * (kb in identities.own) for kb, place in identities.precedence.items()
        }
        return {key: Senses(listed, _usual(listed, precedence)) for key, listed in senses.items()}
