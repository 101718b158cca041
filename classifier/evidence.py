"""What the linker found in a batch, as arrays that the topic and term models take their features from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kbgraph.common.vocabulary import ENTITY_TYPES, NAME_KINDS
from kbgraph.linker.assertion import Assertions
from kbgraph.linker.entities import Entities
from kbgraph.linker.learning.arrays import Column, Floats, Ints, appended, expand_ranges, run_starts
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.pipeline import Linked
from kbgraph.linker.ranking.links import Link
from kbgraph.linker.text.analysis import Analysis
from kbgraph.linker.text.english import word_hash
from kbgraph.linker.text.tokens import Tokens

TYPE_CODES: dict[str | None, int] = {name: code for code, name in enumerate(ENTITY_TYPES, 1)}
_KIND_CODES = {name: code for code, name in enumerate(NAME_KINDS, 1)}
_ROW = np.dtype(
    [("concept", "u8"), ("semantic_type", "u8"), ("type", "i8"), ("kind", "i8"), ("respelled", "?"), ("described", "?")]
    + [(name, "f8") for name in ("score", "open_score", "biomedical_score", "ambiguity", "probability")]
)
_UNMATCHED = 0.85  # stands in for the TF-IDF cosine of a concept that was not found by its name
_RIVAL = 0.05  # the probability from which a candidate makes its span ambiguous
_PROBABILITY_STEPS = np.array([0.1, 0.5, 0.9])[:, None, None]
_hash = lru_cache(maxsize=1 << 14)(word_hash)


@dataclass(frozen=True, slots=True)
class Evidence:
    """`facts` has a row for each entity, then a row of zeros: `entity` is -1 for a token that is in none."""

    analysis: Analysis
    entities: Entities
    facts: NDArray[np.void]
    entity: Ints
    place: Ints  # a token's place in its entity: 0 outside, 1 inside, 2 first, 3 last, 4 alone
    begins: Floats  # the context model's probability that a mention begins at each token
    ends: Floats
    inside: Floats
    mention_type: Ints  # the likeliest type of a mention there, as its place in `ENTITY_TYPES`
    assertions: Assertions

    @property
    def tokens(self) -> Tokens:
        return self.analysis.tokens

    def mention_steps(self) -> tuple[Ints, Ints]:
        """For each token, how likely it is in a mention, in four steps; and that together with its place in one."""
        inside, begins, ends = (np.array([self.inside, self.begins, self.ends]) >= _PROBABILITY_STEPS).sum(axis=0)
        return inside, inside + 4 * begins + 16 * ends


def _facts(links: Sequence[Link], similarity: Sequence[float], rivals: Sequence[int]) -> tuple[object, ...]:
    best = links[0]
    # DBpedia's concepts have no semantic types, and those of UMLS and the starter do.
    semantic_type, open_score, biomedical_score = "", 0.0, 0.0
    for link in reversed(links):
        if types := link.sense.concept.semantic_types:
            semantic_type, biomedical_score = types[0], similarity[link.row]
        else:
            open_score = similarity[link.row]
    concept = best.sense.concept
    codes = TYPE_CODES[concept.type], _KIND_CODES[best.sense.kind], best.corrected is not None, best.how == "meaning"
    scores = similarity[best.row], open_score, biomedical_score, 1 - 1 / rivals[best.row], best.score
    return _hash(concept.id), _hash(semantic_type), *codes, *scores


def gather(linked: Linked) -> Evidence:
    entities, table, context = linked.entities, linked.ranking.table, linked.batch.context
    similarity = np.where(table.feature("TF-IDF") > 0, table.feature("TF-IDF"), _UNMATCHED).tolist()
    rivals = np.maximum(np.bincount(table.span, linked.ranking.priors >= _RIVAL)[table.span], 1).tolist()
    facts = np.array(
        [*(_facts(links, similarity, rivals) for links in entities.links), np.zeros((), _ROW).item()], _ROW
    )
    places, rows = expand_ranges(entities.first, entities.stop)
    analysis = linked.batch.analysis
    # Where entities overlap, a token belongs to the later one.
    entity = np.full(len(analysis.tokens), -1)
    np.maximum.at(entity, places, rows)
    position = np.arange(len(entity))
    opens, closes = (
        appended(entities.first, -1)[entity] == position,
        appended(entities.stop, -1)[entity] == position + 1,
    )
    place, mention_type = (entity >= 0) * (1 + opens + 2 * closes), context.types.argmax(axis=1)
    return Evidence(
        analysis,
        entities,
        facts,
        entity,
        place,
        context.begins,
        context.ends,
        context.inside,
        mention_type,
        linked.assertions,
    )


def repeats(*columns: Column) -> tuple[Ints, Ints]:
    """For each row, how many rows have the same values, and how many of those come before it."""
    values = cross_features(*columns)
    order = np.argsort(values, kind="stable")
    opens, position = run_starts(values[order]), np.arange(len(values))
    group = np.cumsum(opens)
    counts, earlier = np.empty_like(order), np.empty_like(order)
    counts[order], earlier[order] = np.bincount(group)[group], position - np.maximum.accumulate(position * opens)
    return counts, earlier
