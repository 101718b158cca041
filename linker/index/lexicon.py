"""The names of all the knowledge bases in use, as one dictionary."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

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


def _may_be_usual(sense: Sense) -> bool:
    return sense.concept.type is not None and not sense.blocks and not sense.near


class Lexicon:
    def __init__(self, indexes: Sequence[NameIndex], identities: Identities) -> None:
        self.indexes, self.identities = indexes, identities
        self._senses = BatchMemo(self._read_senses, _CACHED_KEYS).get
        # One's own terms come first where they are written, and do not stand in for what a model stored.
        self._standing = {kb: (kb in identities.own, place) for kb, place in identities.precedence.items()}
        self._by_standing = sorted(indexes, key=lambda index: self._standing[index.knowledge_base.name])

    def senses(self, keys: Iterable[str], only_usual: Container[str] = ()) -> dict[str, Senses]:
        """For the keys in `only_usual`, the later knowledge bases are left out if the first has the usual senses."""
        asked = ((key, len(self.indexes) > 1 and key in only_usual) for key in keys)
        return {key: senses for (key, _), senses in self._senses(asked).items()}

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

    def _read_senses(self, asked: list[tuple[str, bool]]) -> dict[tuple[str, bool], Senses]:
        several = len(self.indexes) > 1

        def read(indexes: Sequence[NameIndex], keys: list[str]) -> list[tuple[str, Sense]]:
            return [pair for index in indexes for pair in index.senses(keys, among_several=several)]

        found = read(self._by_standing[:1], [key for key, _ in asked])
        settled = {key for key, sense in found if _may_be_usual(sense)} if several else ()
        if rest := [key for key, only_usual in asked if not (only_usual and key in settled)]:
            found += read(self._by_standing[1:], rest)
        concepts = self.identities.representatives([sense.concept for _, sense in found])
        senses: dict[str, list[Sense]] = {key: [] for key, _ in asked}
        own_names = {(key, sense.concept.kb) for key, sense in found}
        for (key, sense), concept in zip(found, concepts, strict=True):
            if concept is sense.concept:
                senses[key].append(sense)
            elif (key, concept.kb) not in own_names:
                # A twin lends its names as synonyms, but does not overrule what the first knowledge base means by one.
                senses[key].append(
                    sense._replace(concept=concept, kind=max(sense.kind, "synonym", key=NAME_KINDS.index))
                )
        return dict(zip(asked, map(self._ordered, senses.values()), strict=True))

    def _ordered(self, senses: list[Sense]) -> Senses:
        if len(senses) > 1:
            senses.sort(key=lambda sense: (KIND_RANKS[sense.kind], sense.concept.key, sense.name))
        ranks = [
            (self._standing[one.concept.kb], KIND_RANKS[one.kind]) if _may_be_usual(one) else None for one in senses
        ]
        best, places = min(filter(None, ranks), default=()), self.identities.precedence
        is_usual = [rank == best for rank in ranks]
        traits = map(packed_traits, senses, [places[one.concept.kb] for one in senses], is_usual)
        return Senses(senses, list(compress(senses, is_usual)), b"".join(traits))
