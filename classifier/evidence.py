"""What the linker found in a batch, as arrays that the topic and term models take their features from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kbgraph.common.vocabulary import ENTITY_TYPES, NAME_KINDS
from kbgraph.linker.entities import Entities
from kbgraph.linker.learning.arrays import Column, Ints, appended
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.ranking.coherence import Link
from kbgraph.linker.text.analysis import Analysis
from kbgraph.linker.text.english import word_hash
from kbgraph.linker.text.tokens import Tokens

TYPE_CODES: dict[str | None, int] = {name: code for code, name in enumerate(ENTITY_TYPES, 1)}
_KIND_CODES = {name: code for code, name in enumerate(NAME_KINDS, 1)}
_ROW = np.dtype(
    [("concept", "u8"), ("semantic_type", "u8"), ("type", "i8"), ("kind", "i8"), ("respelled", "?")]
    + [(name, "f8") for name in ("score", "open_score", "biomedical_score", "ambiguity")]
)
_hash = lru_cache(maxsize=1 << 14)(word_hash)


@dataclass(frozen=True, slots=True)
class Evidence:
    """`facts` has a row for each entity, then a row of zeros: `entity` is -1 for a token that is in none."""

    analysis: Analysis
    entities: Entities
    facts: NDArray[np.void]
    entity: Ints
    place: Ints  # a token's place in its entity: 0 outside, 1 inside, 2 first, 3 last, 4 alone

    @property
    def tokens(self) -> Tokens:
        return self.analysis.tokens


def _facts(links: Sequence[Link]) -> tuple[int, int, int, int, bool, float, float, float, float]:
    best = links[0].chosen
    # DBpedia's concepts have no semantic types, and those of UMLS and the starter do.
    semantic_type, open_score, biomedical_score, ambiguity = "", 0.0, 0.0, 0.0
    for link in reversed(links):
        if types := link.chosen.concept.semantic_types:
            semantic_type, biomedical_score = types[0], link.chosen.score
        else:
            open_score = link.chosen.score
        ambiguity += (1 - 1 / len(link.mention.candidates)) / len(links)
    codes = TYPE_CODES.get(best.concept.type, 0), _KIND_CODES.get(best.kind, 0), links[0].mention.corrected is not None
    return _hash(best.concept.id), _hash(semantic_type), *codes, best.score, open_score, biomedical_score, ambiguity


def gather(analysis: Analysis, entities: Entities) -> Evidence:
    facts = np.array([*map(_facts, entities.links), np.zeros((), _ROW).item()], _ROW)
    lengths = entities.stop - entities.first
    rows = np.repeat(np.arange(len(entities)), lengths)
    places = np.arange(len(rows)) + (entities.stop - np.cumsum(lengths))[rows]
    # Where entities overlap, a token belongs to the later one.
    entity = np.full(len(analysis.tokens), -1)
    np.maximum.at(entity, places, rows)
    position = np.arange(len(entity))
    opens, closes = (
        appended(entities.first, -1)[entity] == position,
        appended(entities.stop, -1)[entity] == position + 1,
    )
    return Evidence(analysis, entities, facts, entity, (entity >= 0) * (1 + opens + 2 * closes))


def repeats(*columns: Column) -> tuple[Ints, Ints]:
    """For each row, how many rows have the same values, and how many of those come before it."""
    values = cross_features(*columns)
    order = np.argsort(values, kind="stable")
    ordered, position = values[order], np.arange(len(values))
    opens = np.ones(len(values), np.bool_)
    opens[1:] = ordered[1:] != ordered[:-1]
    group = np.cumsum(opens)
    counts, earlier = np.empty_like(order), np.empty_like(order)
    counts[order], earlier[order] = np.bincount(group)[group], position - np.maximum.accumulate(position * opens)
    return counts, earlier
