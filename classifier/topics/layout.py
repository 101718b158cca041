"""Where words and entities stand in their text, which says more about topics than what they are."""

from dataclasses import dataclass

import numpy as np

from kbgraph.classifier.evidence import TYPE_CODES, Evidence, repeats
from kbgraph.linker.learning.arrays import Bools, Ints, appended, group_ids, prefix_sums
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.text.analysis import Tag
from kbgraph.linker.text.english import Listed
from kbgraph.linker.text.words import Is, affix, key_set, listed_in

_ASKS = listed_in("question_openers")
_SIZES = [14, 30, 60, 120]  # tokens
_LONGEST_HEADING = 20  # tokens
_I = key_set(["i"])


@dataclass(frozen=True, slots=True)
class Layout:
    """The first group has a row for each token. The second has one for each entity, and a last one of zeros."""

    style: Ints  # of the text: 0 a bare query, 1 edited prose, 2 typed freely, 3 with a subject line
    size: Ints  # how long the text is, in five steps
    sentence: Ints  # first, second, third or later; and whether it is the last
    mood: Ints  # whether the sentence asks, and whether it is a heading
    word_count: Ints  # how often the word stands in the text, up to 3
    word_moods: Ints  # whether the word stands anywhere in a question, in the heading, and in a plain sentence
    novelty: Ints  # how many different rare nouns come before it, up to 3
    disorders: Ints  # whether the text names a disorder, a rare one, and one before this token

    kinds: Ints  # whether the text has a problem that it does not deny, a drug, and a procedure or test
    mentions_before: Ints  # how many mentions end before it, up to 3

    rank: Ints  # among the text's concepts of its type, up to 3
    count: Ints  # how often its concept is named, up to 3
    is_repeat: Ints
    rivals: Ints  # how many concepts of its type the text has, up to 4
    rarity: Ints  # of its rarest word, in five steps
    rarity_rank: Ints  # among the text's concepts of its type, up to 2


def _any(groups: Ints, marked: Bools) -> Bools:
    """For each row, whether any row of its group is marked."""
    found: Bools = np.bincount(groups, marked)[groups] > 0
    return found


def _rank_concepts(group: Ints, concept: Ints, is_first: Bools, order: Ints) -> Ints:
    """For each entity, how many other concepts of its group come before its own in `order`."""
    firsts = order[is_first[order]]
    rank = np.zeros(concept.max(initial=-1) + 1, np.intp)
    rank[concept[firsts]] = repeats(group[firsts])[1]
    return rank[concept]


def lay_out(evidence: Evidence) -> Layout:
    tokens, analysis, entities, facts = evidence.tokens, evidence.analysis, evidence.entities, evidence.facts[:-1]
    key, sentence, bounds, text = tokens.trait("key"), tokens.sentence_of, tokens.sentence_bounds, tokens.text
    english, shape = tokens.english, tokens.trait("shape")
    text_first, text_stop = tokens.by_text.first, tokens.by_text.stop
    number, is_last = sentence - sentence[text_first], bounds[sentence + 1] == text_stop
    asks = ((shape[bounds[1:] - 1] == affix("?")) | _ASKS(key[bounds[:-1]]))[sentence]
    # A first line is a subject line if only a line break ends it, or if a label such as "Message:" follows.
    unfinished = (tokens.flags[bounds[1:] - 1] & Is.END_MARK) == 0
    labelled = tokens.shifted(shape, 2)[bounds[1:] - 1] == affix(":")
    ends_line = ((unfinished | labelled) & (bounds[1:] - bounds[:-1] < _LONGEST_HEADING))[sentence]
    heading = (number == 0) & ~is_last & (ends_line | ~_any(sentence, analysis.tagged(Tag.VERB, Tag.AUX)))

    lower = (tokens.flags & Is.LOWER) > 0
    careless = (lower & _I(key)) | (lower & (bounds[sentence] == np.arange(len(tokens))))
    careless |= ((tokens.flags & Is.END_MARK) == 0) & (np.arange(len(tokens)) == text_stop - 1)
    careless |= ((shape == affix(",")) | ((tokens.flags & Is.END_MARK) > 0)) & ~tokens.touches
    free = np.where(text_stop - text_first < 20, 0, 2)
    style = np.where(_any(text, heading), 3, np.where(_any(text, careless), free, 1))

    _, word, word_count = np.unique(cross_features(text, key), return_inverse=True, return_counts=True)
    rare = (english["frequency"] < 33) & analysis.tagged(Tag.NOUN) & ((english["listed"] & Listed.EVERYDAY) == 0)
    rare_before = np.cumsum(rare & ~tokens.shifted(rare, -1)) - rare
    disorder = evidence.facts["type"][evidence.entity] == TYPE_CODES["disorder"]
    disorders_before = prefix_sums(disorder & (evidence.place >= 3))
    disorders = (
        _any(text, disorder)
        + 2 * _any(text, disorder & rare)
        + 4 * (disorders_before[:-1] > disorders_before[text_first])
    )

    told = np.where((evidence.inside >= 0.5) & (evidence.assertions.log_odds[:, 0] <= 0), evidence.mention_type + 1, 0)
    care = (told == TYPE_CODES["procedure"]) | (told == TYPE_CODES["diagnostic"])
    kinds = (
        _any(text, told == TYPE_CODES["disorder"]) + 2 * _any(text, told == TYPE_CODES["drug"]) + 4 * _any(text, care)
    )
    ended = prefix_sums(evidence.ends >= 0.5)

    own_text = text[entities.first]
    group = group_ids(cross_features(own_text, facts["type"]))
    _, earliest, concept, count = np.unique(
        cross_features(own_text, facts["concept"], facts["type"]),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    is_first = earliest[concept] == np.arange(len(entities))
    frequency = np.full(len(entities) + 1, 99)
    np.minimum.at(frequency, evidence.entity, english["frequency"].astype(np.intp))
    by_entity = (
        np.minimum(_rank_concepts(group, concept, is_first, np.arange(len(entities))), 3),
        np.minimum(count[concept], 3),
        ~is_first,
        np.minimum(np.bincount(group, is_first)[group], 4),
        np.searchsorted([20, 30, 37, 44], frequency[:-1]),
        np.minimum(_rank_concepts(group, concept, is_first, np.argsort(frequency[:-1], kind="stable")), 2),
    )
    return Layout(
        style,
        np.searchsorted(_SIZES, text_stop - text_first),
        np.minimum(number, 3) * 2 + is_last,
        asks + 2 * heading,
        np.minimum(word_count[word], 3),
        _any(word, asks & ~heading) + 2 * _any(word, heading) + 4 * _any(word, ~asks & ~heading),
        np.minimum(rare_before - rare_before[text_first], 3),
        disorders,
        kinds,
        np.minimum(ended[:-1] - ended[text_first], 3),
        *(appended(column, 0).astype(np.intp) for column in by_entity),
    )


def edited_questions(evidence: Evidence, layout: Layout) -> Bools:
    """The tokens of the texts that are like NLM's: edited requests, and short questions about one drug.

    Those have no denial, and never ask about two drugs.
    """
    text, kind = evidence.tokens.text, evidence.facts["type"][evidence.entity]
    denied = (kind > 0) & (evidence.assertions.log_odds[:, 0] > 0)
    drugs = np.bincount(text, (kind == TYPE_CODES["drug"]) & (evidence.place >= 3))[text]
    is_request = (layout.style == 1) & (layout.size < len(_SIZES)) & (drugs < 2)
    return (is_request | ((layout.size <= 1) & (drugs == 1))) & ~_any(text, denied)
