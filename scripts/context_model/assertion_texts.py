"""More texts for the assertion model: labelled ones in new company, and new ones for its teacher to label."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from context_model.data import ASSERTIONS, QUESTIONS, Labelled
from context_model.written import sentence
from kbgraph.classifier.corpora.examples import Example, Mark
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.learning.arrays import run_starts
from kbgraph.linker.text.context import ContextModel, mention_types
from kbgraph.linker.text.tokens import tokenize

_SHORT_QUESTION = 120  # characters
_LISTS, _RECOMBINED = 400, 7_000
_WORD_LOSS = 0.04  # the share of a recombined text's words that are left out


def _joined(before: Example, after: Example, gap: str) -> Example:
    shift = len(before.text) + len(gap)
    marks = (*before.marks, *(replace(mark, start=mark.start + shift, end=mark.end + shift) for mark in after.marks))
    return replace(after, text=before.text + gap + after.text, marks=marks)


def run_on(texts: Sequence[Labelled], chance: random.Random) -> Iterator[Labelled]:
    """Each written text, in lower case, run on from a real question. Real ones deny little and punctuate little."""
    own = [one.example for one in texts if one.origin == QUESTIONS and len(one.example.text) < _SHORT_QUESTION]
    short = [one for one in own if not any(mark.of_another for mark in one.marks)]
    for one in texts:
        if one.origin == ASSERTIONS:
            careless = replace(one.example, text=one.example.text.lower().rstrip(".?!"))
            before = chance.choice(short)
            before = replace(before, text=before.text.rstrip(".?! ")) if chance.random() < 0.5 else before
            pair = (before, careless) if chance.random() < 0.6 else (careless, before)
            gap = " " if pair[0] is before else chance.choice([". ", " and ", " "])
            yield replace(one, example=_joined(*pair, gap))


def bare_lists(texts: Sequence[Labelled], chance: random.Random) -> Iterator[Labelled]:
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


def recombined(texts: Sequence[str], chance: random.Random) -> Iterator[str]:
    """Sentences of different texts side by side, some with their case, their full stop or a few words lost."""
    tokens = tokenize(texts)
    sentences = tokens.plain_strings(tokens.sentence_bounds[:-1], tokens.sentence_bounds[1:])
    for _ in range(_RECOMBINED):
        parts = chance.sample(sentences, chance.randint(1, 4))
        text = " ".join(one.lower().rstrip(".?!") if chance.random() < 0.3 else one for one in parts)
        yield " ".join(word for word in text.split() if chance.random() > _WORD_LOSS)


def with_mentions(texts: Sequence[str], model: ContextModel) -> list[Example]:
    """The texts in which the context model finds mentions, with those as their marks."""
    tokens = tokenize(texts)
    types = mention_types(model.read(tokens, {}))
    marks: list[list[Mark]] = [[] for _ in texts]
    for first, stop in pairwise([*np.flatnonzero(run_starts(types) | tokens.by_text.opens), len(tokens)]):
        if types[first] >= 0:
            span = int(tokens.start[first]), int(tokens.end[stop - 1])
            marks[tokens.text[first]].append(Mark(*span, ENTITY_TYPES[types[first]]))
    return [Example(text, text, (), tuple(own)) for text, own in zip(texts, marks, strict=True) if own]
