"""Trains the network that marks mentions and gives their types."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from context_model.data import DESCRIPTIONS, GENERAL, QUESTIONS, Labelled, TrainingData, Vocabulary
from context_model.sequence_training import Loss, Recipe, fit_network
from kbgraph.classifier.corpora.examples import NO_MENTION, Example
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.learning.arrays import Bools
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.text.context import Output, network_inputs
from kbgraph.linker.text.tokens import Tokens, tokenize
from kbgraph.linker.text.vectors import WordVectors

_RECIPE = Recipe(Output.WIDTH, width=80, epochs=10, tuned_uses=4, word_dropout=0.1)
_OUTSIDE, _ANY_TYPE = 0, -1
_RARE, _VERY_COMMON = 30, 58  # in tenths of a Zipf unit


def _with_words(example: Example, at: int, words: str) -> Example:
    """The example with other words in place of one of its mentions."""
    old = example.marks[at]
    shift = len(words) - (old.end - old.start)
    marks = [
        replace(one, start=one.start + shift * (one.start > old.start), end=one.end + shift * (one.end >= old.end))
        for one in example.marks
    ]
    return replace(example, text=example.text[: old.start] + words + example.text[old.end :], marks=tuple(marks))


def _augmented(data: TrainingData, chance: random.Random) -> Iterator[Labelled]:
    """Bare phrases put into their concept's sentences, and real questions with other names or in other case."""
    sentences, names = defaultdict(list), defaultdict(list)
    for one in data.texts:
        for mark in one.example.marks:
            if one.origin == DESCRIPTIONS and not mark.negated:
                sentences[mark.ids[0]].append(one)
            if one.origin == QUESTIONS and data.vocabulary.named(words := one.example.text[mark.start : mark.end]):
                names[mark.label].append(words)
    for phrase in data.phrases:
        if own := sentences[phrase.concept]:
            one = chance.choice(own)
            yield replace(one, example=_with_words(one.example, 0, phrase.text))
    for one in data.texts:
        if one.origin == QUESTIONS:
            example, swaps = one.example, {}
            for at, mark in enumerate(example.marks):
                words = one.example.text[mark.start : mark.end].lower()
                if id_ := data.vocabulary.named(words):
                    others = names[data.vocabulary.types[id_]] or [words]
                    example = _with_words(example, at, swaps.setdefault(words, chance.choice(others)))
            recased = chance.choices([str, str.lower, str.upper], [6, 3, 1])[0](example.text)
            yield replace(
                one, example=replace(example, text=recased if len(recased) == len(example.text) else example.text)
            )


def _named(tokens: Tokens, vocabulary: Vocabulary) -> Bools:
    """The tokens that are in a name. Where labels are incomplete, such a token may be in an unmarked mention."""
    keys, named = [tokens.words.keys[word] for word in tokens.word.tolist()], np.zeros(len(tokens), np.bool_)
    common = tokens.english["frequency"] >= _VERY_COMMON
    for length in (1, 2, 3):
        for first in range(len(keys) - length + 1):
            if " ".join(keys[first : first + length]) in vocabulary.by_key and (length > 1 or not common[first]):
                named[first : first + length] = True
    return named


def _loss(texts: Sequence[Labelled], tokens: Tokens, vocabulary: Vocabulary) -> Loss:
    edges, types = torch.zeros(len(tokens), 2), torch.full((len(tokens),), _OUTSIDE)
    origins = [one.origin for one in texts]
    weights = torch.tensor([origin.weight * origin.outside_weight for origin in origins])[tokens.text]
    rare = (tokens.english["frequency"] < _RARE) & (tokens.widths > 3)
    rare &= np.array([origin != GENERAL for origin in origins])[tokens.text]
    weights[
        (rare | _named(tokens, vocabulary)) & np.array([origin != QUESTIONS for origin in origins])[tokens.text]
    ] = 0
    for number, one in enumerate(texts):
        for mark in one.example.marks:
            first, stop = tokens.span(number, mark.start, mark.end)
            weights[first:stop] = one.origin.weight
            if first < stop and mark.label != NO_MENTION:
                types[first:stop] = 1 + ENTITY_TYPES.index(mark.label) if mark.label else _ANY_TYPE
                edges[first, Output.BEGINS] = edges[stop - 1, Output.ENDS] = 1

    def loss(outputs: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        of_edges = binary_cross_entropy_with_logits(outputs[:, :2], edges[rows], reduction="none").sum(dim=1)
        log_types = outputs[:, Output.TYPES].log_softmax(dim=1)
        known = log_types.gather(1, types[rows].clamp(min=0)[:, None])[:, 0]
        return (of_edges - torch.where(types[rows] == _ANY_TYPE, log_types[:, 1:].logsumexp(dim=1), known)) @ weights[
            rows
        ]

    return loss


def train_mentions(data: TrainingData, vectors: WordVectors) -> Arrays:
    texts = [one for one in (*data.texts, *_augmented(data, random.Random(0))) if one.origin.has_spans]
    tokens = tokenize([one.example.text for one in texts])
    inputs, loss = network_inputs(tokens, {}, vectors), _loss(texts, tokens, data.vocabulary)
    return fit_network(inputs.features, inputs.keys, inputs.rows, inputs.windows, loss, _RECIPE)
