"""The features of the term CRF: a word's spelling, cluster and standing in medicine, and the links around it."""

import numpy as np

from kbgraph.classifier.evidence import Evidence, repeats
from kbgraph.classifier.terms.medical_words import medical_traits
from kbgraph.linker.learning.crf import Features
from kbgraph.linker.learning.weights import Column, pair
from kbgraph.linker.text.analysis import Tag
from kbgraph.linker.text.tokens import Bools, Ints, shifted
from kbgraph.linker.text.words import Is, affix

_RARE = 3  # a step of `rarity`: under once in four million words


def _phrase_types(evidence: Evidence, kind: Ints, opens: Bools) -> tuple[Ints, Ints]:
    """For a token outside any entity, the type of the nearest one before it in its noun phrase, and after it."""
    tokens, linked = evidence.tokens, evidence.entity >= 0
    hyphen = ((tokens.flags & Is.JOINER) > 0) & tokens.touches
    nominal = evidence.analysis.tagged(Tag.NOUN, Tag.ADJ, Tag.NUM) | linked | hyphen
    phrase, position = np.cumsum(~nominal | ~shifted(nominal, -1) | opens), np.arange(len(tokens))
    before = np.maximum.accumulate(position * linked)
    after = np.minimum.accumulate(np.where(linked, position, len(tokens) - 1)[::-1])[::-1]
    return kind[before] * ((phrase[before] == phrase) & ~linked), kind[after] * ((phrase[after] == phrase) & ~linked)


def term_features(evidence: Evidence) -> Features:
    tokens, tags, entity, facts = evidence.tokens, evidence.analysis.tags, evidence.entity, evidence.facts
    traits, english = tokens.words.traits, tokens.words.english
    typical, heads, usual_type = medical_traits(traits["key"])
    own = [traits[name] for name in ("key", "suffix3", "suffix4", "prefix5", "shape")]
    own += [english["coarse"], english["medium"], english["fine"], pair(english["frequency"] // 7, english["listed"])]
    own += [typical, pair(np.minimum(heads, 5), usual_type)]
    near = [traits["key"], english["medium"], typical]

    sentence = tokens.sentence_of + 1
    in_sentence = {offset: shifted(sentence, offset) == sentence for offset in (-2, -1, 1, 2)}

    def at(values: Column, offset: int) -> Column:
        return shifted(values, offset) * in_sentence[offset]

    key, shape, rarity = tokens.trait("key"), tokens.trait("shape"), english["frequency"][tokens.word] // 8
    linked, kind, rare = entity >= 0, facts["type"][entity], rarity < _RARE
    label = kind * 5 + evidence.place
    # Outside entities, a token's tag stands in for what no knowledge base said.
    sort, rough = np.where(linked, label, 64 + tags), np.where(linked, kind, 16 + tags)
    entities = np.bincount(tokens.text[linked & (kind <= 2)], minlength=len(tokens.texts))
    density = np.minimum(30 * entities // np.maximum(np.diff(tokens.text_bounds), 1), 4)[tokens.text]
    by_token = [
        label,
        pair(sort, at(sort, -1)),
        pair(sort, at(sort, 1)),
        pair(linked, at(rough, -2), at(rough, -1)),
        pair(linked, at(rough, 2), at(rough, 1)),
        *(pair(tags, linked, types) for types in _phrase_types(evidence, kind, ~in_sentence[-1])),
        pair(facts["semantic_type"], facts["kind"])[entity],
        pair(facts["score"] * 5, facts["respelled"], facts["type"])[entity],
        pair(rough, rarity),
        pair(rough, shape, rare, at(shape, -1) == affix("#")),
        pair(tags, linked, typical[tokens.word]),
        pair(tags, linked, rare, density),
        pair(linked, density),
        pair(linked, rarity <= _RARE, repeats(tokens.text, key)[1] > 0),
        pair(key, linked),
        pair(key, at(kind, -1)),
        pair(key, at(kind, 1)),
        pair(at(key, -1), linked, rare),
    ]
    return Features({0: own, -1: near, 1: near}, by_token)
