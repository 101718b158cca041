"""Turns the written sense inventory into a vector and a prior for each sense."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from context_model.data import TrainingData
from context_model.distillation import joined
from context_model.written import WrittenSense
from kbgraph.common.normalise import name_key
from kbgraph.linker.index.name_filter import key_hashes
from kbgraph.linker.index.traits import is_acronym
from kbgraph.linker.learning.arrays import prefix_sums
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.mentions.senses import CLUE_STEPS
from kbgraph.linker.text.english import entries, word_hashes
from kbgraph.linker.text.vectors import WordVectors, normalised

# These were fitted by logistic regression, on sentences by another writer than the inventory's.
_SHARPNESS = 8.0  # log odds for each unit of cosine
_CLUE_WEIGHT, _SENTENCE_WEIGHT = 0.7, 0.18  # log odds for each unit of a word's IDF, if it is listed or used so

_COMMON = 50  # tenths of a Zipf unit
_PRIOR_STEP = 2.4  # how many times likelier a sense is, with no clue, than one that is a step less frequent


def _clues(sense: WrittenSense) -> str:
    return name_key(f"{sense.clues} {sense.name}")


def _contexts(sense: WrittenSense) -> list[str]:
    return [
        name_key(f"{one.text[: mark.start]} {one.text[mark.end :]}")
        for one in sense.sentences
        for mark in one.marks[:1]
    ]


def _vector(sense: WrittenSense, vectors: WordVectors) -> np.ndarray:
    sentences = normalised(vectors.phrase_contexts(_contexts(sense)).sum(axis=0, keepdims=True))
    return (vectors.phrase_contexts([_clues(sense)]) + sentences)[0]


def _clue_weights(senses: Sequence[WrittenSense]) -> Arrays:
    words = [(set(_clues(sense).split()), set(" ".join(_contexts(sense)).split())) for sense in senses]
    # A common word stands in a sense's few sentences by chance.
    common = {word for _, used in words for word in used if entries(word_hashes([word]))["frequency"][0] >= _COMMON}
    spread = Counter(word for listed, used in words for word in listed | used)
    found = [
        (
            row,
            word,
            np.log(len(senses) / (1 + spread[word]))
            * (_CLUE_WEIGHT * (word in listed) + _SENTENCE_WEIGHT * (word in used)),
        )
        for row, (listed, used) in enumerate(words)
        for word in listed | (used - common)
    ]
    rows, keys, weights = zip(*found, strict=True)
    clues = cross_features(np.array(rows), word_hashes(keys))
    order = np.argsort(clues)
    return {
        "sense_clues": clues[order],
        "sense_clue_weights": np.rint(np.array(weights)[order] * CLUE_STEPS).astype(np.int16),
    }


def build_inventory(data: TrainingData, vectors: WordVectors) -> Arrays:
    """A form stands for its key, and for the keys of the inflections that its sentences have."""
    inflections = {sense.form: {name_key(sense.form)} for sense in data.senses}
    for sense in data.senses:
        inflections[sense.form] |= {
            name_key(one.text[mark.start : mark.end]) for one in sense.sentences for mark in one.marks
        }
    # "PTs" is a plural of PT, but "ODD" is a form of its own and no inflection of OD.
    own = {name_key(form) for form in inflections}
    inflections = {form: {name_key(form)} | (keys - own) for form, keys in inflections.items()}
    by_form: dict[str, list[WrittenSense]] = defaultdict(list)
    for sense in data.senses:
        for key in sorted(inflections[sense.form] - {""}):
            by_form[key].append(sense)
    forms = sorted(zip(key_hashes(list(by_form)).tolist(), by_form.values(), strict=True), key=lambda form: form[0])
    senses = [sense for _, some in forms for sense in some]
    ids = [data.vocabulary.named(sense.name) if sense.is_concept else None for sense in senses]
    bounds = prefix_sums(np.array([len(some) for _, some in forms]))
    return {
        "sense_forms_medical": np.logical_or.reduceat(np.array([sense.is_concept for sense in senses]), bounds[:-1]),
        "sense_forms_short": np.array([any(is_acronym(sense.form) for sense in some) for _, some in forms]),
        "sense_forms": np.array([form for form, _ in forms], np.uint64),
        "sense_bounds": bounds,
        "sense_keys": joined(data.vocabulary.key(id_) if id_ else "" for id_ in ids),
        "sense_vectors": normalised(np.array([_vector(sense, vectors) for sense in senses])).astype(np.int8),
        "sense_priors": np.array([_PRIOR_STEP**sense.frequency for sense in senses]),
        "sense_sharpness": np.array(_SHARPNESS),
        **_clue_weights(senses),
    }
