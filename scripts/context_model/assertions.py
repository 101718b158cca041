"""Trains the network that says whether a mention is negated, hypothetical or someone else's."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from context_model.data import ASSERTIONS, QUESTIONS, Labelled, TrainingData
from context_model.sequence_training import Recipe, fit_network
from context_model.written import sentence
from kbgraph.classifier.corpora.examples import Example
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.assertion import masked_inputs
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.text.context import MENTION_THRESHOLD, ContextModel, windows
from kbgraph.linker.text.tokens import tokenize

_RECIPE = Recipe(3, width=64, epochs=12, tuned_uses=6, word_dropout=0.05)
_REAL_REPEATS, _SHORT_QUESTION = 2, 120  # the second is in characters
_LISTS = 400
_MISSED = 0.06  # the share of the labelled mentions that are left as the context model saw them


def _joined(before: Example, after: Example, gap: str) -> Example:
    shift = len(before.text) + len(gap)
    marks = (*before.marks, *(replace(mark, start=mark.start + shift, end=mark.end + shift) for mark in after.marks))
    return replace(after, text=before.text + gap + after.text, marks=marks)


def _augmented(texts: Sequence[Labelled], chance: random.Random) -> Iterator[Labelled]:
    """Real questions deny little and run on without punctuation, and the written texts are the opposite.

    So the real ones count several times, and each written one also runs on from a real one, in lower case.
    """
    real = [one for one in texts if one.origin == QUESTIONS]
    yield from real * _REAL_REPEATS
    own = [one.example for one in real if not any(mark.of_another for mark in one.example.marks)]
    short = [one for one in own if len(one.text) < _SHORT_QUESTION]
    for one in texts:
        if one.origin == ASSERTIONS:
            careless = replace(one.example, text=one.example.text.lower().rstrip(".?!"))
            before = chance.choice(short)
            before = replace(before, text=before.text.rstrip(".?! ")) if chance.random() < 0.5 else before
            pair = (before, careless) if chance.random() < 0.6 else (careless, before)
            yield replace(
                one, example=_joined(*pair, " " if pair[0] is before else chance.choice([". ", " and ", " "]))
            )


def _lists(texts: Sequence[Labelled], chance: random.Random) -> Iterator[Labelled]:
    """Bare lists of problems. Most written lists follow a denial, and commas must not come to mean one."""
    names = [
        one.example.text[mark.start : mark.end]
        for one in texts
        for mark in one.example.marks
        if mark.label == "disorder"
    ]
    names = [name for name in names if name.isalpha()]
    for _ in range(_LISTS):
        items = ", ".join(f"[{name}]" for name in chance.sample(names, chance.randint(1, 4)))
        ending = chance.choice(["", ".", ", etc.", " and more", "...", f" and [{chance.choice(names)}]."])
        yield Labelled(sentence(items + ending), ASSERTIONS, 0)


def train_assertions(data: TrainingData, model: ContextModel) -> Arrays:
    chance = random.Random(0)
    texts = [one for one in data.texts if any(one.origin.assertions) and one.example.marks]
    texts += [*_augmented(texts, chance), *_lists(texts, chance)]
    tokens = tokenize([one.example.text for one in texts])
    context = model.read(tokens, {})
    guessed = context.types.argmax(axis=1)
    types = np.where(context.inside >= MENTION_THRESHOLD, guessed, -1)
    flags, weights = np.zeros((2, len(tokens), 3), np.float32)
    for number, one in enumerate(texts):
        for mark in one.example.marks:
            first, stop = tokens.span(number, mark.start, mark.end)
            if first < stop:
                flags[first:stop] = mark.negated, mark.hypothetical, mark.of_another
                weights[first:stop] = np.array(one.origin.assertions) / (stop - first)
                if one.origin.has_spans and chance.random() > _MISSED:
                    types[first:stop] = ENTITY_TYPES.index(mark.label) if mark.label else guessed[stop - 1]

    def loss(outputs: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        labels, counted = torch.from_numpy(flags[rows]), torch.from_numpy(weights[rows])
        return binary_cross_entropy_with_logits(outputs, labels, counted, reduction="sum")

    return fit_network(*masked_inputs(context.inputs, types), windows(tokens).bounds, loss, _RECIPE)
