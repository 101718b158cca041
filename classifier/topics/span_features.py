"""The features of the CRF that proposes topic spans."""

import numpy as np

from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.topics.layout import Layout
from kbgraph.linker.learning.crf import Features
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.text.analysis import Tag


def topic_span_features(evidence: Evidence, layout: Layout) -> Features:
    tokens, tags, entity = evidence.tokens, evidence.analysis.tags, evidence.entity
    traits, english = tokens.words.traits, tokens.words.english
    rarity = english["frequency"] // 7
    own = [traits[name] for name in ("key", "suffix3", "suffix4", "prefix5", "shape")]
    own += [english["coarse"], english["medium"], english["fine"], cross_features(rarity, english["listed"])]
    near, far = [traits["key"], traits["shape"], english["coarse"]], [traits["key"]]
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
    by_token = [
        cross_features(label, before),
        cross_features(label, after),
        cross_features(label, layout.style),
        cross_features(tags, neighbour(tags + 1, -1), entity >= 0),
        cross_features(tags, neighbour(tags + 1, 1), entity >= 0),
        cross_features(sort, after),
        cross_features(sort, before),
        cross_features(evidence.facts["semantic_type"][entity], evidence.facts["kind"][entity]),
        cross_features(sort, layout.size),
        cross_features(sort, layout.sentence),
        cross_features(sort, layout.style),
        cross_features(sort, layout.mood),
        cross_features(sort, layout.word_count),
        cross_features(sort, layout.word_moods),
        cross_features(sort, layout.novelty),
        cross_features(sort, layout.disorders),
        cross_features(kind, layout.rank[entity], layout.is_repeat[entity], layout.style == 1),
        cross_features(kind, layout.count[entity]),
        cross_features(kind, layout.rivals[entity]),
        cross_features(kind, layout.rarity[entity], layout.rarity_rank[entity]),
        cross_features(key, layout.disorders * (layout.style == 1), layout.novelty > 0),
        lemmas[governor] * governed,
        cross_features(lemmas[governor], neighbour(lemmas, -1)[governor])
        * (governed & ~tokens.by_text.opens[governor]),
    ]
    return Features({0: own, -1: near, 1: near, -2: far, 2: far}, by_token)
