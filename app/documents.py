"""Turns a batch's arrays into the objects that users get. Nothing is decided here."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kbgraph.classifier.spans import EntitySpans
from kbgraph.classifier.terms.model import TermSpans
from kbgraph.classifier.topics.model import Topics
from kbgraph.clues import Clues
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.explanation import explain_links, topic_features
from kbgraph.linker.learning.arrays import appended
from kbgraph.linker.pipeline import Linked
from kbgraph.linker.text.tokens import Tokens
from kbgraph.results import Entity, LinkedConcept, Term


def terms_by_text(tokens: Tokens, terms: TermSpans) -> list[tuple[Term, ...]]:
    offsets = tokens.start[terms.first].tolist(), tokens.end[terms.stop - 1].tolist()
    found = tuple(map(Term, *offsets, tokens.strings(terms.first, terms.stop)))
    return [found[low:high] for low, high in pairwise(terms.first.searchsorted(tokens.text_bounds).tolist())]


def _concepts(linked: Linked, clues: Clues | None) -> list[tuple[LinkedConcept, ...]]:
    tokens = linked.batch.tokens
    links = [link for links in linked.entities.links for link in links]
    starts = tokens.start[[link.first for link in links]].tolist()
    ends = tokens.end[[link.stop - 1 for link in links]].tolist()
    reasons = [None] * len(links) if clues is None else explain_links(links, linked.ranking, clues)
    concepts = (
        LinkedConcept(
            (concept := link.sense.concept).id,
            concept.kb,
            concept.name,
            link.score,
            start,
            end,
            concept.semantic_types,
            concept.xrefs,
            reason,
            concept.url,
            concept.ingredients,
            concept.broader,
        )
        for link, start, end, reason in zip(links, starts, ends, reasons, strict=True)
    )
    return [tuple([next(concepts) for _ in links]) for links in linked.entities.links]


def entities_by_text(
    linked: Linked, spans: EntitySpans, topics: Topics, clues: Clues | None
) -> list[tuple[Entity, ...]]:
    """With `clues`, the entities come with their reasons."""
    tokens, links, rows = linked.batch.tokens, linked.entities.links, spans.linked.tolist()
    concepts = [*_concepts(linked, clues), ()]
    features: Sequence[tuple[tuple[str, float], ...] | None] = [None] * len(rows)
    if clues is not None:
        by_string = [*topic_features(topics), ()]
        features = [by_string[string] for string in spans.string.tolist()]
    # What is asserted of an entity is asserted of its concept's own words, without the modifiers around them.
    first = np.where(spans.linked >= 0, appended(linked.entities.first, 0)[spans.linked], spans.first)
    negated, hypothetical, of_another = linked.assertions.of(first)
    found = tuple(
        map(
            Entity,
            tokens.start[spans.first].tolist(),
            tokens.end[spans.stop - 1].tolist(),
            tokens.strings(spans.first, spans.stop),
            [ENTITY_TYPES[type_] for type_ in spans.type.tolist()],
            appended(topics.chosen, False)[spans.string].tolist(),
            appended(topics.scores, 0.0)[spans.string].tolist(),
            [concepts[row] for row in rows],
            negated.tolist(),
            ["other" if another else "self" for another in of_another.tolist()],
            [links[row][0].corrected if row >= 0 else None for row in rows],
            features,
            hypothetical.tolist(),
        )
    )
    return [found[low:high] for low, high in pairwise(spans.first.searchsorted(tokens.text_bounds).tolist())]
