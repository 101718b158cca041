"""Trains the network that says whether a mention is negated, hypothetical or someone else's."""

import random
from collections.abc import Sequence

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from context_model.assertion_teacher import AssertionTeacher, flags_of
from context_model.assertion_texts import bare_lists, recombined, run_on, with_mentions
from context_model.data import DESCRIPTIONS, NEGEX, POSTS, QUESTIONS, Labelled, TrainingData
from context_model.sequence_training import Recipe, fit_network
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.assertion import masked_inputs
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.text.context import ContextModel, mention_types
from kbgraph.linker.text.tokens import tokenize

_RECIPE = Recipe(3, width=80, epochs=13, tuned_uses=8, word_dropout=0.05)
_REPEATS = {QUESTIONS: 2, NEGEX: 3}  # of the real texts
_MISSED = 0.12  # the share of the labelled mentions that are left as the context model saw them
_DESCRIPTION_STEP = 6  # the teacher learns from every sixth description, as they are many and alike


def _labelled(data: TrainingData) -> list[Labelled]:
    return [one for one in data.texts if any(one.origin.assertions) and one.example.marks]


def train_teacher(data: TrainingData) -> AssertionTeacher:
    teacher = AssertionTeacher()
    texts = enumerate(_labelled(data))
    teacher.fit([one for number, one in texts if one.origin != DESCRIPTIONS or number % _DESCRIPTION_STEP == 0])
    return teacher


def _fit(texts: Sequence[Labelled], targets: torch.Tensor, model: ContextModel, chance: random.Random) -> Arrays:
    """`targets` has a row for each mark."""
    tokens = tokenize([one.example.text for one in texts])
    context = model.read(tokens, {})
    types = mention_types(context)
    marks = [
        (*tokens.span(number, mark.start, mark.end), mark, one.origin)
        for number, one in enumerate(texts)
        for mark in one.example.marks
    ]
    for first, stop, mark, origin in marks:
        if origin.has_spans and chance.random() > _MISSED:
            types[first:stop] = ENTITY_TYPES.index(mark.label) if mark.label else context.types[stop - 1].argmax()
    features, keys, rows, windows, places = masked_inputs(context.inputs, types)
    flags, weights = torch.zeros(2, len(rows), 3)
    for (first, stop, _, origin), target in zip(marks, targets, strict=True):
        if first < stop:
            own = slice(places[first], places[stop - 1] + 1)
            flags[own], weights[own] = target, torch.tensor(origin.assertions) / (own.stop - own.start)

    def loss(outputs: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
        return binary_cross_entropy_with_logits(outputs, flags[chosen], weights[chosen], reduction="sum")

    return fit_network(features, keys, rows, windows, loss, _RECIPE)


def train_assertions(data: TrainingData, model: ContextModel, teacher: AssertionTeacher) -> Arrays:
    """From the labelled texts, and from what the teacher makes of unlabelled and of recombined ones."""
    chance, texts = random.Random(0), _labelled(data)
    again = [one for one in texts for _ in range(_REPEATS.get(one.origin, 1) - 1)]
    sources = [*data.unlabelled, *(one.example.text for one in texts if one.origin in (QUESTIONS, POSTS))]
    taught = with_mentions([*data.unlabelled, *recombined(sources, chance)], model)
    texts += [*again, *run_on(texts, chance), *bare_lists(texts, chance)]
    targets = torch.cat([flags_of([one.example for one in texts]), teacher.probabilities(taught)])
    return _fit([*texts, *(Labelled(one, POSTS, 0) for one in taught)], targets, model, chance)
