"""Votes for each word, and the labels that they amount to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from kbgraph.classifier.corpora.examples import Span
from kbgraph.classifier.corpora.stop_words import is_stop_word
from kbgraph.classifier.crowd.answers import Answer, word_keys, words
from kbgraph.linker.learning.arrays import Bools, Floats, Ints

PAPERS_SHARE = 2 / 5
"""The paper's best threshold was two votes of five."""

_ADJACENT = re.compile(r"\s*|[-‐‑–/.]")
_MOST_ROUNDS = 200
_CONVERGED = 1e-5
"""EM stops when no probability moves by this much in a round."""


@dataclass(frozen=True, slots=True)
class Votes:
    """`sentence`, `position`, `spans` and `is_stop` have a row for each word. The rest have one for each vote."""

    sentences: Sequence[str]
    sentence: Ints
    position: Ints  # among all the words of its sentence
    spans: Sequence[Span]
    is_stop: Bools
    word: Ints
    worker: Ints
    marked: Bools

    def yes(self) -> Ints:
        return np.bincount(self.word[self.marked], minlength=len(self.spans))

    def voters(self) -> Ints:
        return np.bincount(self.word, minlength=len(self.spans))

    def by_share(self, share: float) -> Bools:
        return self.yes() / self.voters() >= share - 1e-9

    def by_majority(self) -> Bools:
        return 2 * self.yes() > self.voters()

    def without_stop_words(self) -> "Votes":
        """The votes that the paper's statistics are about."""
        kept = ~self.is_stop
        spans, on_kept = list(compress(self.spans, kept)), kept[self.word]
        by_word = self.sentence[kept], self.position[kept], spans, self.is_stop[kept]
        word = (np.cumsum(kept) - 1)[self.word[on_kept]]
        return Votes(self.sentences, *by_word, word, self.worker[on_kept], self.marked[on_kept])

    def identities(self) -> list[tuple[tuple[str, ...], int]]:
        """What a word is known by in another group's votes."""
        keys = list(map(word_keys, self.sentences))
        return [(keys[row], at) for row, at in zip(self.sentence.tolist(), self.position.tolist(), strict=True)]


def count_votes(answers: Iterable[Answer]) -> Votes:
    """A worker's later answer for a sentence replaces their earlier one."""
    texts: dict[tuple[str, ...], str] = {}
    marks: dict[tuple[str, ...], dict[str, frozenset[int]]] = defaultdict(dict)
    for answer in answers:
        texts.setdefault(key := word_keys(answer.sentence), answer.sentence)
        marks[key][answer.worker] = answer.marked
    workers: dict[str, int] = {}
    places, spans, stops, judgements = [], list[Span](), [], []
    for number, (key, text) in enumerate(texts.items()):
        before = ""
        for at, (start, end) in enumerate(words(text)):
            for name, marked in marks[key].items():
                judgements.append((len(spans), workers.setdefault(name, len(workers)), at in marked))
            places.append((number, at))
            spans.append((start, end))
            stops.append(is_stop_word(text[start:end], before))
            before = text[start : end + 1].rstrip()
    sentence, position = np.array(places, np.intp).reshape(-1, 2).T
    word, worker, yes = np.array(judgements, np.intp).reshape(-1, 3).T
    return Votes(list(texts.values()), sentence, position, spans, np.array(stops, bool), word, worker, yes > 0)


def fleiss_kappa(counts: Ints) -> float | None:
    """From how many raters put each item in each category. Items may differ in their raters, and need two."""
    counts = counts[counts.sum(axis=1) > 1]
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return None
    raters = counts.sum(axis=1, keepdims=True)
    observed = (counts * (counts - 1) / (raters * (raters - 1))).sum(axis=1).mean()
    chance = ((counts / raters).mean(axis=0) ** 2).sum()
    return float((observed - chance) / (1 - chance))


def dawid_skene(votes: Votes) -> Floats:
    """Each word's probability of being medical, with every worker's two error rates learned by EM (1979).

    The rates are learned without stop words, which are easy and would flatter every worker, and then applied to all.
    """
    counted = ~votes.is_stop
    chance: Floats = votes.yes() / votes.voters()
    for _ in range(_MOST_ROUNDS):
        odds = np.full(len(chance), np.log((chance[counted].sum() + 1) / ((1 - chance[counted]).sum() + 1)))
        for sign, weight in ((1, (chance * counted)[votes.word]), (-1, ((1 - chance) * counted)[votes.word])):
            # Smoothed, so that a worker with few answers is not taken to be infallible.
            rate = (np.bincount(votes.worker, weight * votes.marked) + 0.5) / (np.bincount(votes.worker, weight) + 1)
            likelihood = np.where(votes.marked, rate[votes.worker], 1 - rate[votes.worker])
            odds += sign * np.bincount(votes.word, np.log(likelihood))
        earlier, chance = chance, (1 + np.tanh(odds / 2)) / 2
        if np.abs(chance - earlier)[counted].max(initial=0) < _CONVERGED:
            break
    return chance


def labelled_sentences(votes: Votes, medical: Bools) -> Iterator[dict[str, Any]]:
    """What `kbgraph train` reads: adjacent medical words joined into terms, with each word's votes beside them."""
    bounds = np.searchsorted(votes.sentence, np.arange(len(votes.sentences) + 1)).tolist()
    yes, voters = votes.yes().tolist(), votes.voters().tolist()
    for number, text in enumerate(votes.sentences):
        terms: list[Span] = []
        counted = []
        for row in range(bounds[number], bounds[number + 1]):
            start, end = votes.spans[row]
            counted.append({"start": start, "end": end, "text": text[start:end], "votes": yes[row], "of": voters[row]})
            if medical[row]:
                joins = terms and _ADJACENT.fullmatch(text, terms[-1][1], start)
                terms.append((terms.pop()[0] if joins else start, end))
        joined = [{"start": start, "end": end, "text": text[start:end]} for start, end in terms]
        yield {"id": number + 1, "text": text, "terms": joined, "words": counted}
