"""The strings that may be a text's topic, and the features that the SVM judges them by."""

from dataclasses import dataclass

import numpy as np

from kbgraph.classifier.evidence import TYPE_CODES, Evidence, repeats
from kbgraph.classifier.topics.layout import Layout
from kbgraph.linker.learning.arrays import (
    Bools,
    Column,
    Floats,
    Ints,
    appended,
    covered,
    group_ids,
    prefix_sums,
    range_sums,
)
from kbgraph.linker.learning.crf import SpanProbabilities
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.mentions.batch import is_generic
from kbgraph.linker.text.analysis import Tag
from kbgraph.linker.text.words import Is, listed_in

_SPAN_THRESHOLD = 0.004  # the CRF's probability from which a span goes to the SVM
_MENTION_THRESHOLD = 0.2  # the probability of being in a mention from which a word may be in a topic
_SHORT_TOPIC = 4  # tokens; a name that no knowledge base has may hold two that one does
_STANDS_IN = listed_in("topic_nouns")


@dataclass(frozen=True, slots=True)
class Candidates:
    """The first four have a row for each occurrence, in order; the rest, for each distinct string."""

    first: Ints
    stop: Ints
    string: Ints
    heads: Ints  # the entity that it is about, or -1
    text: Ints
    best: Ints  # the occurrence that the CRF likes most, or else the first
    numbers: dict[str, Floats]
    categories: dict[str, Column]

    def string_at(self, first: Ints, stop: Ints) -> Ints:
        """The string of each span, or -1 for one that is not among the occurrences."""
        places, wanted = _place(self.first, self.stop), _place(first, stop)
        rows = places.searchsorted(wanted)
        return np.where(appended(places, -1)[rows] == wanted, appended(self.string, -1)[rows], -1)


def _place(first: Ints, stop: Ints) -> Ints:
    return (first << 32) + stop


def _may_be_medical(evidence: Evidence, first: Ints, stop: Ints) -> Bools:
    """Nearly every training text has a topic, so the CRF finds one in "Where is the station?" too.

    A span needs a word that is linked or may be in a mention, or one that stands for a mention as in "this condition".
    A generic word alone is never a topic.
    """
    key = evidence.tokens.trait("key")
    telling = prefix_sums((evidence.entity >= 0) | (evidence.inside >= _MENTION_THRESHOLD) | _STANDS_IN(key))
    return (telling[stop] > telling[first]) & ~((stop - first == 1) & is_generic(key[first]))


def _proposals(evidence: Evidence, chances: SpanProbabilities | None) -> tuple[Ints, Ints, Floats]:
    entities, size = evidence.entities, len(evidence.tokens)
    first, stop, probability = entities.wide_first, entities.wide_stop, np.zeros(len(entities))
    if chances is not None:
        low, high, chance = chances.likely(_SPAN_THRESHOLD)
        # A topic holds its concept's whole name, and begins and ends as a name does.
        inside = appended(covered(size, entities.first + 1, entities.stop), False)
        flags = evidence.tokens.flags
        whole = ~inside[low] & ~inside[high] & ((flags[low] & Is.WORD) > 0)
        whole &= (flags[high - 1] & (Is.WORD | Is.CLOSING)) > 0
        # Nor does it run from one problem or drug over other words to another.
        kind = evidence.facts["type"][evidence.entity]
        named = (kind > 0) & (kind <= TYPE_CODES["drug"])
        runs = prefix_sums(named & ~evidence.tokens.shifted(named, -1))
        brackets = prefix_sums((flags & Is.OPENING) > 0)
        whole &= (runs[high] - runs[low] <= 1) | (brackets[high] > brackets[low]) | (high - low <= _SHORT_TOPIC)
        whole &= _may_be_medical(evidence, low, high)
        first, stop = np.concatenate([low[whole], first]), np.concatenate([high[whole], stop])
        probability = np.concatenate([chance[whole], probability])
        first, stop = np.concatenate([first, entities.first]), np.concatenate([stop, entities.stop])
        probability = np.concatenate([probability, np.zeros(len(entities))])
    _, rows = np.unique(_place(first, stop), return_index=True)
    return first[rows], stop[rows], probability[rows]


def _heads(evidence: Evidence, first: Ints, stop: Ints) -> Ints:
    """The entity that each span is about: the longest disorder or drug in it, or else the longest entity."""
    entities = evidence.entities
    low, high = entities.first.searchsorted(first), entities.first.searchsorted(stop)
    widths = evidence.tokens.plain_end[entities.stop - 1] - evidence.tokens.plain_start[entities.first]
    worth = appended(widths + 1000 * (evidence.facts["type"][:-1] <= 2), 0)
    ends, head = appended(entities.stop, 0), np.full(len(first), -1)
    for step in range((high - low).max(initial=0)):
        row = np.where(low + step < high, low + step, -1)
        head = np.where((ends[row] <= stop) & (worth[row] > worth[head]), row, head)
    # "Arms have fallen asleep" is about no arm, and the arms stay an entity of their own.
    verbs = prefix_sums(evidence.analysis.tagged(Tag.VERB) & (evidence.entity < 0))
    return np.where((evidence.facts["type"][head] == TYPE_CODES["anatomy"]) & (verbs[stop] > verbs[first]), -1, head)


def _greatest(groups: Ints, values: Floats) -> Floats:
    greatest = np.zeros(groups.max(initial=-1) + 1)
    np.maximum.at(greatest, groups, values)
    return greatest


def propose(evidence: Evidence, layout: Layout, chances: SpanProbabilities | None) -> Candidates:
    """The entities' spans, with and without the span rules, and the CRF's. Without a CRF, the paper's alone."""
    tokens, analysis, entities = evidence.tokens, evidence.analysis, evidence.entities
    all_first, all_stop, probability = _proposals(evidence, chances)
    probability = probability.round(6)
    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(tokens.trait("form"))])
    spelling = cross_features(sums[all_stop] - sums[all_first], tokens.trait("form")[all_first], tokens.text[all_first])
    _, earliest, string, frequency = np.unique(spelling, return_index=True, return_inverse=True, return_counts=True)
    # Strings are numbered in text order, which, unlike their hashes, is the same in every batch.
    order = np.argsort(earliest)
    string, earliest, frequency = np.argsort(order)[string], earliest[order], frequency[order]
    best = np.lexsort((-probability, string))[np.cumsum(frequency) - frequency]
    first, stop = all_first[best], all_stop[best]
    text, last = tokens.text[first], stop - 1
    heads = _heads(evidence, all_first, all_stop)
    head = heads[best]
    facts = evidence.facts[head]

    text_first, text_stop = tokens.text_bounds[text], tokens.text_bounds[text + 1]
    characters = tokens.plain_end[text_stop - 1]
    entities_before = entities.first.searchsorted(text_first)
    entity_count = entities.first.searchsorted(text_stop) - entities_before
    has_previous, has_next = first > text_first, stop < text_stop
    following = np.minimum(stop, len(tokens) - 1)
    numbers = {
        "DBpedia score": facts["open_score"],
        "UMLS score": facts["biomedical_score"],
        "ambiguity": facts["ambiguity"],
        "first position": tokens.plain_start[all_first[earliest]] / characters,
        "last position": _greatest(string, tokens.plain_start[all_first].astype(np.float64)) / characters,
        "position among entities": np.log1p(entities.first.searchsorted(all_first[earliest]) - entities_before),
        "frequency": np.log(frequency),
        "length in characters": np.log(tokens.plain_end[last] - tokens.plain_start[first]),
        "number of entities": np.log1p(entity_count),
        "length in tokens": np.log(stop - first),
    }
    categories = {
        "semantic type": facts["semantic_type"],
        "first token": tokens.trait("form")[first],
        "first lemma": analysis.lemmas[first],
        "first tag": analysis.tags[first],
        "preceding lemma": analysis.lemmas[first - 1] * has_previous,
        "preceding tag": (analysis.tags[first - 1] + 1) * has_previous,
    }
    if chances is not None:
        top, total = probability[best], np.bincount(string, probability).astype(np.float64)
        text_total = np.bincount(text, total)[text] + 0.01
        share = total / text_total
        gap = total / (_greatest(text, total)[text] + 0.01)
        by_total = np.lexsort((-total, text))
        rank = np.empty_like(by_total)
        rank[by_total] = repeats(text[by_total])[1]
        inside = prefix_sums((chances.inside * 1000).astype(np.intp))
        mean_inside = (inside[stop] - inside[first]) / (stop - first) / 1000
        # Spans about one concept compete with each other before they compete with the rest.
        family = group_ids(cross_features(np.where(head >= 0, facts["concept"], tokens.trait("key")[last]), text))
        family_total = np.bincount(family, total)[family]
        numbers |= {
            "CRF probability": top,
            "CRF log probability": np.log(top + _SPAN_THRESHOLD) / 3,
            "CRF log total": np.log(total + _SPAN_THRESHOLD) / 3,
            "CRF share of the text": share,
            "CRF ratio to the best": gap,
            "CRF word probability": mean_inside,
            "CRF share of the concept": total / (family_total + 0.01),
            "CRF concept's share": family_total / text_total,
        }
        negated, hypothetical, _ = evidence.assertions.of(first)
        numbers |= {
            "link probability": facts["probability"],
            "whole mention": evidence.begins[first] * evidence.ends[last],
            "in a mention": range_sums(evidence.inside, first, stop) / (stop - first),
            "negated": negated.astype(np.float64),
        }
        own_first, own_stop = appended(entities.first, -1)[head], appended(entities.stop, -1)[head]
        wide = (appended(entities.wide_first, -1)[head] == first) + 2 * (appended(entities.wide_stop, -1)[head] == stop)
        fit = (own_first == first) + 2 * (own_stop == stop) + 4 * wide
        kind, rank = facts["type"], np.minimum(rank, 4)
        categories |= {
            "CRF rank": cross_features(rank, layout.style[first]),
            "type and style": cross_features(kind, layout.style[first], rank > 0),
            "heading and question": cross_features(layout.word_moods[last], head >= 0),
            "rarity": cross_features(kind, layout.rarity[head], layout.rarity_rank[head]),
            "word and other disorders": cross_features(tokens.trait("key")[first], layout.disorders[first] & 3),
            "type and rank": cross_features(kind, rank),
            "fit to the entity": cross_features(fit, head >= 0),
            "type and text length": cross_features(kind, layout.size[first]),
            "type and order": cross_features(kind, layout.rank[head], layout.rivals[head]),
            "repetition": cross_features(layout.count[head], np.minimum(frequency, 3)),
            "sentence": cross_features(layout.mood[all_first[earliest]], layout.mood[first], np.minimum(frequency, 2)),
            "type and the text's other types": cross_features(kind, layout.kinds[first], hypothetical),
            "type and rivals": cross_features(kind, layout.kinds[first], layout.rivals[head], rank),
            "last lemma": analysis.lemmas[last],
            "next lemma": analysis.lemmas[following] * has_next,
            "last and next tag": cross_features(analysis.tags[last], (analysis.tags[following] + 1) * has_next),
            "preceding and first tag": cross_features(categories["preceding tag"], analysis.tags[first]),
        }
    return Candidates(all_first, all_stop, string, heads, text, best, numbers, categories)
