"""Turns a batch's arrays into the entities that users get."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.terms.model import TermSpans
from kbgraph.classifier.topics.model import TopicModel, Topics
from kbgraph.classifier.topics.span_types import guess_types
from kbgraph.explanation import explain_link, topic_features
from kbgraph.linker.assertion import negated, of_another
from kbgraph.linker.learning.arrays import Ints, appended, covered, prefix_sums
from kbgraph.linker.mentions.name_rules import is_generic
from kbgraph.linker.ranking.coherence import Link
from kbgraph.linker.ranking.confidence import confidence
from kbgraph.linker.text.english import Listed
from kbgraph.linker.text.tokens import Tokens
from kbgraph.linker.text.words import Is
from kbgraph.results import Entity, LinkedConcept, Term


@dataclass(frozen=True, slots=True)
class _Spans:
    """The final entities, in order: their tokens, their row among the linked ones and among the topic strings."""

    first: Ints
    stop: Ints
    linked: Ints  # -1 for none
    string: Ints  # -1 for a term that was never proposed as a topic


def _unknown_terms(tokens: Tokens, terms: TermSpans, first: Ints, stop: Ints) -> TermSpans:
    """The terms that overlap none of these spans and name something: neither "doctor" nor "rare disease" does."""
    taken = prefix_sums(covered(len(tokens), first, stop))
    free = taken[terms.stop] == taken[terms.first]
    first, stop, words = terms.first[free], terms.stop[free], tokens.words
    generic = is_generic(words.traits["key"])
    specific = ~generic & ((words.traits["flags"] & Is.LETTERS) > 0) & (words.traits["length"] > 1)
    technical = prefix_sums((specific & ((words.english["listed"] & Listed.EVERYDAY) == 0))[tokens.word])
    named = specific[tokens.word[stop - 1]] | (technical[stop] > technical[first])
    return TermSpans(first[named], stop[named])


def _final_spans(evidence: Evidence, topics: Topics, terms: TermSpans) -> _Spans:
    """A topic's span replaces that of the entity it is about. The other entities keep theirs."""
    entities, candidates, size = evidence.entities, topics.candidates, len(evidence.tokens)
    chosen = np.flatnonzero(topics.chosen[candidates.string])
    # A string such as "pain pain" may overlap itself.
    chosen = chosen[candidates.first[chosen] >= np.append(0, candidates.stop[chosen][:-1])]
    topic_first, topic_stop, heads = candidates.first[chosen], candidates.stop[chosen], candidates.heads[chosen]
    rest = np.flatnonzero(np.bincount(heads + 1, minlength=len(entities) + 1)[1:] == 0)
    in_topic = prefix_sums(covered(size, topic_first, topic_stop))
    clear = in_topic[entities.wide_stop[rest]] == in_topic[entities.wide_first[rest]]
    first = np.where(clear, entities.wide_first[rest], entities.first[rest])
    stop = np.where(clear, entities.wide_stop[rest], entities.stop[rest])
    strings = np.concatenate([candidates.string[chosen], candidates.string_at(first, stop)])
    first, stop = np.concatenate([topic_first, first]), np.concatenate([topic_stop, stop])
    unknown = _unknown_terms(evidence.tokens, terms, first, stop)
    strings = np.append(strings, candidates.string_at(unknown.first, unknown.stop))
    first, stop = np.concatenate([first, unknown.first]), np.concatenate([stop, unknown.stop])
    linked = np.concatenate([heads, rest, np.full(len(unknown.first), -1)])
    order = np.lexsort((-stop, first))
    return _Spans(first[order], stop[order], linked[order], strings[order])


def terms_by_text(tokens: Tokens, terms: TermSpans) -> list[tuple[Term, ...]]:
    offsets = tokens.start[terms.first].tolist(), tokens.end[terms.stop - 1].tolist()
    found = tuple(map(Term, *offsets, tokens.strings(terms.first, terms.stop)))
    return [found[low:high] for low, high in pairwise(terms.first.searchsorted(tokens.text_bounds).tolist())]


def _concepts(evidence: Evidence, explain: bool) -> list[tuple[LinkedConcept, ...]]:
    tokens = evidence.tokens
    links: Sequence[Link] = [link for links in evidence.entities.links for link in links]
    starts = tokens.start[[link.mention.first for link in links]].tolist()
    ends = tokens.end[[link.mention.stop - 1 for link in links]].tolist()
    concepts = (
        LinkedConcept(
            (concept := link.chosen.concept).id,
            concept.kb,
            concept.name,
            confidence(link),
            start,
            end,
            concept.semantic_types,
            concept.xrefs,
            explain_link(link) if explain else None,
        )
        for link, start, end in zip(links, starts, ends, strict=True)
    )
    return [tuple([next(concepts) for _ in links]) for links in evidence.entities.links]


def assemble(
    evidence: Evidence, topics: Topics, terms: TermSpans, model: TopicModel, *, explain: bool
) -> list[list[Entity]]:
    """Each text's entities."""
    tokens, links = evidence.tokens, evidence.entities.links
    spans = _final_spans(evidence, topics, terms)
    first, stop, unlinked = spans.first, spans.stop, spans.linked < 0
    guessed = iter(guess_types(model.types, tokens, first[unlinked], stop[unlinked]))
    concepts = _concepts(evidence, explain)
    features = [*topic_features(model.svm, topics.candidates), ()] if explain else None
    identity = np.where(unlinked, tokens.trait("key")[stop - 1], evidence.facts["concept"][spans.linked])
    columns = (
        tokens.text[first],
        tokens.start[first],
        tokens.end[stop - 1],
        spans.linked,
        spans.string,
        appended(topics.chosen, False)[spans.string],
        appended(topics.scores, 0.0)[spans.string],
        negated(evidence.analysis, first, stop),
        of_another(evidence.analysis, first, identity),
    )
    entities: list[list[Entity]] = [[] for _ in tokens.texts]
    for text, start, end, row, string, is_topic, score, denied, another in zip(
        *(c.tolist() for c in columns), strict=True
    ):
        best = links[row][0] if row >= 0 else None
        entity = Entity(
            start,
            end,
            tokens.texts[text][start:end],
            (best and best.chosen.concept.type) or next(guessed),
            is_topic,
            score,
            concepts[row] if best else (),
            denied,
            "other" if another else "self",
            best.mention.corrected if best else None,
            features[string] if features else None,
        )
        entities[text].append(entity)
    return entities
