"""Exact and partial precision, recall and F1 of topics, micro-averaged over each question's distinct strings."""

from collections.abc import Sequence

import numpy as np

from kbgraph.classifier.corpora.examples import Example, Span
from kbgraph.classifier.evaluation.measures import Score, score_counts
from kbgraph.classifier.topics.model import Topics
from kbgraph.linker.text.tokens import Tokens


def predicted_spans(tokens: Tokens, topics: Topics) -> list[list[Span]]:
    """Each text's topics, as offsets."""
    candidates = topics.candidates
    spans: list[list[Span]] = [[] for _ in tokens.texts]
    for row in np.flatnonzero(topics.chosen[candidates.string]):
        first, stop = candidates.first[row], candidates.stop[row]
        spans[tokens.text[first]].append((int(tokens.start[first]), int(tokens.end[stop - 1])))
    return spans


def count_matches(example: Example, predicted: Sequence[Span], *, partial: bool) -> tuple[int, int, int, int]:
    """Right predictions, predictions, gold topics found, and gold topics."""

    def string(span: Span) -> str:
        return example.text[span[0] : span[1]].lower()

    guesses, gold = set(map(string, predicted)), example.strings()
    right = found = guesses & gold
    if partial:
        pairs = [(a, b) for a in predicted for b in example.occurrences() if a[0] < b[1] and b[0] < a[1]]
        right, found = right | {string(a) for a, _ in pairs}, found | ({string(b) for _, b in pairs} & gold)
    return len(right), len(guesses), len(found), len(gold)


def score_topics(examples: Sequence[Example], predicted: Sequence[Sequence[Span]], *, partial: bool) -> Score:
    pairs = zip(examples, predicted, strict=True)
    return score_counts(np.array([count_matches(example, spans, partial=partial) for example, spans in pairs]))
