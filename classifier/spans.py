"""The entities that users get: the linked ones, the topics, and the medical terms that no knowledge base knows."""

from dataclasses import dataclass

import numpy as np

from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.terms.model import Terms
from kbgraph.classifier.topics.model import Topics
from kbgraph.linker.learning.arrays import Ints, covered, prefix_sums, range_sums
from kbgraph.linker.mentions.batch import TextBatch, is_generic
from kbgraph.linker.mentions.descriptions import likely_spans
from kbgraph.linker.text.context import MENTION_THRESHOLD
from kbgraph.linker.text.english import Listed
from kbgraph.linker.text.words import Is

_TERM_THRESHOLD = 0.25  # a term of the CRF is one too, unless the context model gives it less than this


@dataclass(frozen=True, slots=True)
class EntitySpans:
    """A row for each entity, in text order."""

    first: Ints
    stop: Ints
    linked: Ints  # its row among the linker's entities, or -1
    string: Ints  # its row among the topic strings, or -1 if it was never proposed as a topic
    type: Ints  # its place in `ENTITY_TYPES`


def _unlinked(batch: TextBatch, terms: Terms, first: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """The mentions that overlap none of these spans and name something: neither "doctor" nor "rare disease" does."""
    tokens, words = batch.tokens, batch.tokens.words
    generic = is_generic(words.traits["key"])
    specific = ~generic & ((words.traits["flags"] & Is.LETTERS) > 0) & (words.traits["length"] > 1)
    technical = prefix_sums((specific & ((words.english["listed"] & Listed.EVERYDAY) == 0))[tokens.word])
    sure = terms.sure()
    agreed = range_sums(batch.context.inside - _TERM_THRESHOLD, sure.first, sure.stop) > 0
    # Two likely spans can overlap only by sharing their end, and the shorter comes first.
    starts, ends = batch.token_spans(*likely_spans(batch, MENTION_THRESHOLD)[:2])
    shortest = np.unique(ends, return_index=True)[1]
    found = first[:0], stop[:0]
    for low, high in ((starts[shortest], ends[shortest]), (sure.first[agreed], sure.stop[agreed])):
        taken = prefix_sums(covered(len(tokens), np.append(first, found[0]), np.append(stop, found[1])))
        kept = (taken[high] == taken[low]) & (specific[tokens.word[high - 1]] | (technical[high] > technical[low]))
        found = np.append(found[0], low[kept]), np.append(found[1], high[kept])
    return found


def entity_spans(batch: TextBatch, evidence: Evidence, topics: Topics, terms: Terms) -> EntitySpans:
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
    low, high = _unlinked(batch, terms, first, stop)
    strings = np.append(strings, candidates.string_at(low, high))
    first, stop = np.concatenate([first, low]), np.concatenate([stop, high])
    linked = np.concatenate([heads, rest, np.full(len(low), -1)])
    guessed = range_sums(batch.context.types, first, stop).argmax(axis=1)
    types = np.where(linked >= 0, evidence.facts["type"][linked] - 1, guessed)
    order = np.lexsort((-stop, first))
    return EntitySpans(first[order], stop[order], linked[order], strings[order], types[order])
