"""Step C of the method: a linear SVM says which of the proposed spans are a question's topic."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.topics.candidates import Candidates, propose
from kbgraph.classifier.topics.layout import edited_questions, lay_out
from kbgraph.classifier.topics.span_features import topic_span_features
from kbgraph.common.errors import ModelError
from kbgraph.linker.learning.arrays import Bools, Floats
from kbgraph.linker.learning.crf import Crf, only_at
from kbgraph.linker.learning.model_file import Arrays, read_model, write_model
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

    def probabilities(self, contributions: Floats) -> Floats:
        # A running sum fixes the order of additions, even for a lone candidate.
        odds = self.bias + np.add.accumulate(contributions)[-1]
        scores: Floats = (1 / (1 + np.exp(-odds))).round(4)
        return scores


@dataclass(frozen=True, slots=True)
class Topics:
    """`scores` and `chosen` have a row for each distinct string of `candidates`, and `contributions` a column."""

    candidates: Candidates
    scores: Floats
    chosen: Bools
    features: list[str]
    contributions: Floats  # what each feature added to the log odds


@dataclass(frozen=True, slots=True)
class TopicModel:
    """A text's top candidate is a topic if its probability is at least `top_threshold`.

    Any other needs `extra_threshold`.

    `for_edited` takes over for short, edited questions. NLM's labels of those nearly always choose the disease or drug,
    and one set of weights could not learn both that and the topics of rambling posts.
    """

    crf: Crf | None
    svm: Svm
    top_threshold: float
    extra_threshold: float
    for_edited: "TopicModel | None" = None

    def classify(self, evidence: Evidence) -> Topics:
        tokens, layout = evidence.tokens, lay_out(evidence)
        is_edited = edited_questions(evidence, layout) & (self.for_edited is not None)
        # The first model's output stands wherever the second's is not wanted.
        first = self.for_edited if self.for_edited and is_edited.all() else self
        second = self.for_edited if first is self and is_edited.any() else None
        chances = None
        if first.crf is not None:
            features = topic_span_features(evidence, layout)
            chances = first.crf.posterior(tokens, features).spans()
            if second and second.crf:
                rows = is_edited.nonzero()[0]
                chances.replace_at(rows, second.crf.posterior(*only_at(rows, tokens, features)).spans())
        candidates = propose(evidence, layout, chances)
        contributions = first.svm.contributions(candidates)
        scores = first.svm.probabilities(contributions)
        if second:
            own, others = is_edited[candidates.first[candidates.best]], second.svm.contributions(candidates)
            contributions[:, own], scores[own] = others[:, own], second.svm.probabilities(others)[own]
        chosen = choose(evidence, candidates, scores, self.top_threshold, self.extra_threshold)
        return Topics(candidates, scores, chosen, [*self.svm.numbers, *self.svm.categories.features], contributions)

    def _stored(self, prefix: str) -> tuple[dict[str, Any], Arrays]:
        settings = {
            "numbers": self.svm.numbers,
            "bias": self.svm.bias,
            "least_first": self.top_threshold,
            "least_other": self.extra_threshold,
        }
        arrays = {
            **self.svm.categories.to_arrays(f"{prefix}svm"),
            **(self.crf.to_arrays(f"{prefix}chain") if self.crf else {}),
        }
        if self.for_edited:
            settings["edited"], more = self.for_edited._stored("edited_")
            arrays |= more
        return settings, arrays

    def save(self, path: Path) -> None:
        write_model(path, "topics", *self._stored(""))

    @classmethod
    def _from_stored(cls, settings: dict[str, Any], arrays: Arrays, prefix: str) -> "TopicModel":
        chain = Crf.from_arrays(arrays, f"{prefix}chain") if f"{prefix}chain_rows" in arrays else None
        svm = Svm(settings["numbers"], Weights.from_arrays(arrays, f"{prefix}svm"), settings["bias"])
        edited = cls._from_stored(settings["edited"], arrays, "edited_") if "edited" in settings else None
        return cls(chain, svm, settings["least_first"], settings["least_other"], edited)

    @classmethod
    def load(cls, path: Path) -> "TopicModel":
        try:
            return cls._from_stored(*read_model(path, "topics"), "")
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
