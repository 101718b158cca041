"""The features of the term CRF: a word's spelling, cluster and standing in medicine, and the links around it."""

import numpy as np

from kbgraph.classifier.evidence import Evidence, repeats
from kbgraph.classifier.terms.medical_words import medical_traits
from kbgraph.linker.learning.arrays import Ints
from kbgraph.linker.learning.crf import Features
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.text.analysis import Tag
from kbgraph.linker.text.words import Is, affix

_RARE = 3  # a step of `rarity`: under once in four million words


def _phrase_types(evidence: Evidence, kind: Ints) -> tuple[Ints, Ints]:
    """For a token outside any entity, the type of the nearest one before it in its noun phrase, and after it."""
    tokens, linked = evidence.tokens, evidence.entity >= 0
    hyphen = ((tokens.flags & Is.JOINER) > 0) & tokens.touches
    nominal = evidence.analysis.tagged(Tag.NOUN, Tag.ADJ, Tag.NUM) | linked | hyphen
    phrase, position = np.cumsum(~nominal | ~tokens.by_sentence.shifted(nominal, -1)), np.arange(len(tokens))
    before = np.maximum.accumulate(position * linked)
    after = np.minimum.accumulate(np.where(linked, position, len(tokens) - 1)[::-1])[::-1]
    return kind[before] * ((phrase[before] == phrase) & ~linked), kind[after] * ((phrase[after] == phrase) & ~linked)


def term_features(evidence: Evidence) -> Features:
    tokens, tags, entity, facts = evidence.tokens, evidence.analysis.tags, evidence.entity, evidence.facts
    traits, english = tokens.words.traits, tokens.words.english
    typical, heads, usual_type = medical_traits(traits["key"])
    own = tokens.words.columns("key", "suffix3", "suffix4", "prefix5", "shape", "coarse", "medium", "fine") | {
        "rarity": cross_features(english["frequency"] // 7, english["listed"]),
        "medical use": typical,
        "usual type": cross_features(np.minimum(heads, 5), usual_type),
    }
    near = tokens.words.columns("key", "medium") | {"medical use": typical}

    at = tokens.by_sentence.shifted
    key, shape, rarity = tokens.trait("key"), tokens.trait("shape"), english["frequency"][tokens.word] // 8
    linked, kind, rare = entity >= 0, facts["type"][entity], rarity < _RARE
    label = kind * 5 + evidence.place
    # Outside entities, a token's tag stands in for what no knowledge base said.
    sort, rough = np.where(linked, label, 64 + tags), np.where(linked, kind, 16 + tags)
    entities = np.bincount(tokens.text[linked & (kind <= 2)], minlength=len(tokens.texts))
    density = np.minimum(30 * entities // np.maximum(np.diff(tokens.text_bounds), 1), 4)[tokens.text]
    type_before, type_after = _phrase_types(evidence, kind)
    inside, edges = evidence.mention_steps()
    by_token = {
        "label": label,
        "previous label": cross_features(sort, at(sort, -1)),
        "next label": cross_features(sort, at(sort, 1)),
        "two types before": cross_features(linked, at(rough, -2), at(rough, -1)),
        "two types after": cross_features(linked, at(rough, 2), at(rough, 1)),
        "type earlier in the phrase": cross_features(tags, linked, type_before),
        "type later in the phrase": cross_features(tags, linked, type_after),
        "semantic type": cross_features(facts["semantic_type"], facts["kind"])[entity],
        "match": cross_features(facts["score"] * 5, facts["respelled"], facts["type"])[entity],
        "type and rarity": cross_features(rough, rarity),
        "type and shape": cross_features(rough, shape, rare, at(shape, -1) == affix("#")),
        "tag and medical use": cross_features(tags, linked, typical[tokens.word]),
        "tag and density": cross_features(tags, linked, rare, density),
        "density": cross_features(linked, density),
        "repeated": cross_features(linked, rarity <= _RARE, repeats(tokens.text, key)[1] > 0),
        "word": cross_features(key, linked),
        "word and previous type": cross_features(key, at(kind, -1)),
        "word and next type": cross_features(key, at(kind, 1)),
        "mention edges": cross_features(edges, linked),
        "mention type": cross_features(inside, (inside > 0) * evidence.mention_type, linked),
        "previous word": cross_features(at(key, -1), linked, rare),
    }
    return Features({0: own, -1: near, 1: near}, by_token)
