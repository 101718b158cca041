"""The features of the CRF that proposes topic spans."""

import numpy as np

from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.topics.layout import Layout
from kbgraph.linker.learning.crf import Features
from kbgraph.linker.learning.weights import Column, pair
from kbgraph.linker.text.analysis import Tag
from kbgraph.linker.text.tokens import latest, shifted


def topic_span_features(evidence: Evidence, layout: Layout) -> Features:
    tokens, tags, entity = evidence.tokens, evidence.analysis.tags, evidence.entity
    traits, english = tokens.words.traits, tokens.words.english
    rarity = english["frequency"] // 7
    own = [traits[name] for name in ("key", "suffix3", "suffix4", "prefix5", "shape")]
    own += [english["coarse"], english["medium"], english["fine"], pair(rarity, english["listed"])]
    near, far = [traits["key"], traits["shape"], english["coarse"]], [traits["key"]]
    same_text = {offset: shifted(tokens.text + 1, offset) == tokens.text + 1 for offset in (-1, 1)}

    def neighbour(values: Column, offset: int) -> Column:
        return shifted(values, offset) * same_text[offset]

    kind, key = evidence.facts["type"][entity], tokens.trait("key")
    label = kind * 5 + evidence.place + 1
    # Outside entities, how rare a noun or adjective is stands in for the type that no knowledge base gave.
    sort = np.where(entity >= 0, kind, 16 + tags * 4 + np.minimum(rarity[tokens.word] // 2, 3))
    before, after = neighbour(label, -1), neighbour(label, 1)
    # The word that governs a noun phrase, such as "with" or "about", is seen from all through the phrase.
    in_phrase = evidence.analysis.tagged(Tag.NOUN, Tag.ADJ, Tag.DET, Tag.NUM) | (entity >= 0)
    governor = latest(~in_phrase)
    text_first = tokens.text_bounds[tokens.text]
    lemmas, governed = evidence.analysis.lemmas, in_phrase & (governor >= text_first)
    by_token = [
        pair(label, before),
        pair(label, after),
        pair(label, layout.style),
        pair(tags, neighbour(tags + 1, -1), entity >= 0),
        pair(tags, neighbour(tags + 1, 1), entity >= 0),
        pair(sort, after),
        pair(sort, before),
        pair(evidence.facts["semantic_type"][entity], evidence.facts["kind"][entity]),
        pair(sort, layout.size),
        pair(sort, layout.sentence),
        pair(sort, layout.style),
        pair(sort, layout.mood),
        pair(sort, layout.word_count),
        pair(sort, layout.word_moods),
        pair(sort, layout.novelty),
        pair(sort, layout.disorders),
        pair(kind, layout.rank[entity], layout.is_repeat[entity], layout.style == 1),
        pair(kind, layout.count[entity]),
        pair(kind, layout.rivals[entity]),
        pair(kind, layout.rarity[entity], layout.rarity_rank[entity]),
        pair(key, layout.disorders * (layout.style == 1), layout.novelty > 0),
        lemmas[governor] * governed,
        pair(lemmas[governor], lemmas.take(governor - 1, mode="clip")) * (governed & (governor > text_first)),
    ]
    return Features({0: own, -1: near, 1: near, -2: far, 2: far}, by_token)
