"""Step C of the method: a linear SVM says which of the proposed spans are a question's topic."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.topics.candidates import Candidates, propose
from kbgraph.classifier.topics.layout import lay_out
from kbgraph.classifier.topics.span_features import topic_span_features
from kbgraph.common.errors import ModelError
from kbgraph.linker.learning.arrays import Bools, Floats
from kbgraph.linker.learning.crf import Crf
from kbgraph.linker.learning.model_file import read_model, write_model
from kbgraph.linker.learning.weights import Weights, select

SHIPPED_TOPICS = Path(__file__).parents[1] / "models" / "topics.npz"


@dataclass(frozen=True, slots=True)
class Svm:
    """Its weights and bias are scaled by Platt's method, so that their sum is the log odds of being a topic."""

    numbers: dict[str, tuple[float, float]]  # each one's mean in training, and its weight
    categories: Weights
    bias: float

    def contributions(self, candidates: Candidates) -> Floats:
        """What each feature adds to each candidate's log odds: a row for each number, then for each category."""
        fitted = np.array(list(self.numbers.values()))
        numbers = (np.array(select(candidates.numbers, self.numbers)) - fitted[:, :1]) * fitted[:, 1:]
        categories = self.categories.each(self.categories.buckets_of(candidates.categories))
        return np.concatenate([numbers, categories[:, :, 0]])

    def probabilities(self, candidates: Candidates) -> Floats:
        # A running sum fixes the order of additions, even for a lone candidate.
        odds = self.bias + np.add.accumulate(self.contributions(candidates))[-1]
        scores: Floats = (1 / (1 + np.exp(-odds))).round(4)
        return scores


@dataclass(frozen=True, slots=True)
class Topics:
    """`scores` and `chosen` have a row for each distinct string of `candidates`."""

    candidates: Candidates
    scores: Floats
    chosen: Bools


@dataclass(frozen=True, slots=True)
class TopicModel:
    """A text's top candidate is a topic if its probability is at least `top_threshold`.

    Any other needs `extra_threshold`.
    """

    crf: Crf | None
    svm: Svm
    top_threshold: float
    extra_threshold: float

    def classify(self, evidence: Evidence) -> Topics:
        layout = lay_out(evidence)
        chances = None
        if self.crf is not None:
            chances = self.crf.posterior(evidence.tokens, topic_span_features(evidence, layout)).spans()
        candidates = propose(evidence, layout, chances)
        scores = self.svm.probabilities(candidates)
        return Topics(
            candidates, scores, choose(evidence, candidates, scores, self.top_threshold, self.extra_threshold)
        )

    def save(self, path: Path) -> None:
        settings = {
            "numbers": self.svm.numbers,
            "bias": self.svm.bias,
            "least_first": self.top_threshold,
            "least_other": self.extra_threshold,
        }
        arrays = self.svm.categories.to_arrays("svm")
        write_model(path, "topics", settings, {**arrays, **(self.crf.to_arrays("chain") if self.crf else {})})

    @classmethod
    def load(cls, path: Path) -> "TopicModel":
        settings, arrays = read_model(path, "topics")
        try:
            chain = Crf.from_arrays(arrays, "chain") if "chain_rows" in arrays else None
            svm = Svm(settings["numbers"], Weights.from_arrays(arrays, "svm"), settings["bias"])
            return cls(chain, svm, settings["least_first"], settings["least_other"])
        except KeyError as missing:
            raise ModelError(f"{path} is damaged: it lacks {missing}. Copy or train it again.") from None


@cache
def shipped_topic_model() -> TopicModel:
    return TopicModel.load(SHIPPED_TOPICS)


def choose(
    evidence: Evidence, candidates: Candidates, scores: Floats, top_threshold: float, extra_threshold: float
) -> Bools:
    """The best strings of each text, of which no two overlap or are about one concept."""
    chosen = np.zeros(len(scores), np.bool_)
    rows = np.flatnonzero(scores >= min(top_threshold, extra_threshold))
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    spans: dict[int, list[tuple[int, int]]] = {row: [] for row in rows.tolist()}
    for first, stop, string in zip(
        *(c.tolist() for c in (candidates.first, candidates.stop, candidates.string)), strict=True
    ):
        if string in spans:
            spans[string].append((first, stop))
    taken = bytearray(len(evidence.tokens))
    concepts: dict[int, set[int]] = {}
    columns = (
        rows,
        candidates.text[rows],
        scores[rows],
        evidence.facts["concept"][candidates.heads[candidates.best[rows]]],
    )
    for row, text, score, concept in zip(*(column.tolist() for column in columns), strict=True):
        if text in concepts and (score < extra_threshold or (concept and concept in concepts[text])):
            continue
        if all(taken.find(1, first, stop) < 0 for first, stop in spans[row]):
            chosen[row] = True
            concepts.setdefault(text, set()).add(concept)
            for first, stop in spans[row]:
                taken[first:stop] = b"\1" * (stop - first)
    return chosen
