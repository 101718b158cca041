"""The features of the CRF that proposes topic spans."""

import numpy as np

from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.topics.layout import Layout
from kbgraph.linker.learning.crf import Features
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.text.analysis import Tag


def topic_span_features(evidence: Evidence, layout: Layout) -> Features:
    tokens, tags, entity = evidence.tokens, evidence.analysis.tags, evidence.entity
    english = tokens.words.english
    rarity = english["frequency"] // 7
    own = tokens.words.columns("key", "suffix3", "suffix4", "prefix5", "shape", "coarse", "medium", "fine")
    own["rarity"] = cross_features(rarity, english["listed"])
    near, far = tokens.words.columns("key", "shape", "coarse"), tokens.words.columns("key")
    neighbour = tokens.shifted
    kind, key = evidence.facts["type"][entity], tokens.trait("key")
    label = kind * 5 + evidence.place + 1
    # Outside entities, how rare a noun or adjective is stands in for the type that no knowledge base gave.
    sort = np.where(entity >= 0, kind, 16 + tags * 4 + np.minimum(rarity[tokens.word] // 2, 3))
    before, after = neighbour(label, -1), neighbour(label, 1)
    # The word that governs a noun phrase, such as "with" or "about", is seen from all through the phrase.
    in_phrase = evidence.analysis.tagged(Tag.NOUN, Tag.ADJ, Tag.DET, Tag.NUM) | (entity >= 0)
    governor = tokens.by_text.previous_true_index(~in_phrase)
    lemmas, governed = evidence.analysis.lemmas, in_phrase & (governor >= 0)
    inside, edges = evidence.mention_steps()
    mention = (inside > 1) * (evidence.mention_type + 1)
    asserted = (inside > 0) * ((evidence.assertions.log_odds > 0) @ np.array([1, 2, 4]))
    by_token = {
        "previous label": cross_features(label, before),
        "next label": cross_features(label, after),
        "label and style": cross_features(label, layout.style),
        "previous tag": cross_features(tags, neighbour(tags + 1, -1), entity >= 0),
        "next tag": cross_features(tags, neighbour(tags + 1, 1), entity >= 0),
        "type and next label": cross_features(sort, after),
        "type and previous label": cross_features(sort, before),
        "semantic type": cross_features(evidence.facts["semantic_type"][entity], evidence.facts["kind"][entity]),
        "text length": cross_features(sort, layout.size),
        "sentence": cross_features(sort, layout.sentence),
        "style": cross_features(sort, layout.style),
        "mood": cross_features(sort, layout.mood),
        "word count": cross_features(sort, layout.word_count),
        "word moods": cross_features(sort, layout.word_moods),
        "novelty": cross_features(sort, layout.novelty),
        "disorders": cross_features(sort, layout.disorders),
        "rank": cross_features(kind, layout.rank[entity], layout.is_repeat[entity], layout.style == 1),
        "concept count": cross_features(kind, layout.count[entity]),
        "rivals": cross_features(kind, layout.rivals[entity]),
        "rarity rank": cross_features(kind, layout.rarity[entity], layout.rarity_rank[entity]),
        "word and disorders": cross_features(key, layout.disorders * (layout.style == 1), layout.novelty > 0),
        "mention edges": cross_features(edges, entity >= 0),
        "mention type": cross_features(mention, entity >= 0),
        "mention type and others": cross_features(mention, layout.kinds),
        "mention and mood": cross_features(mention, layout.mood, asserted),
        "assertion": cross_features(inside > 0, asserted, layout.size),
        "mention and order": cross_features(mention, layout.mentions_before, layout.style),
        "link probability": cross_features(
            kind, evidence.facts["probability"][entity] * 4, evidence.facts["described"][entity]
        ),
        "governor": lemmas[governor] * governed,
        "governor pair": cross_features(lemmas[governor], neighbour(lemmas, -1)[governor])
        * (governed & ~tokens.by_text.opens[governor]),
    }
    return Features({0: own, -1: near, 1: near, -2: far, 2: far}, by_token)
