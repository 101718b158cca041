"""The ranker gives each row of the table of candidates its log odds of being a right link."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from kbgraph.common.errors import ModelError
from kbgraph.linker.learning.arrays import Bools, Floats
from kbgraph.linker.learning.model_file import read_model, write_model
from kbgraph.linker.learning.trees import Trees
from kbgraph.linker.mentions.batch import TextBatch
from kbgraph.linker.mentions.link_counts import LinkCounts
from kbgraph.linker.mentions.table import CandidateTable
from kbgraph.linker.ranking.features import Features, candidate_features

SHIPPED_RANKER = Path(__file__).parents[1] / "models" / "ranker.npz"

_SURE = 0.85
_DISPUTED = -1.0  # the most log odds that a disputed row gets

ANY_RELATION = "any relation"
"""The kind whose weight a relation has if training never saw its type."""
SEMANTIC_TYPES = "semantic types"
"""The kind of a relation in the Semantic Network between two concepts' types."""


def _is_disputed(features: Features) -> Bools:
    """The rows with an everyday word that the inventory or its collocations surely take for something else.

    In training such links are right about half the time, and a wrong disease is worse than none.
    """
    part = np.minimum(features["doubt in the same sense of a part"], features["no-concept probability of a part"])
    is_word = (features["words"] == 1) & features["lower case"] & features["everyday word"]
    return np.where(is_word, features["other use"], part * (features["exact"] == 0)) > _SURE


class Ranker(Protocol):
    def log_odds(self, table: CandidateTable, batch: TextBatch) -> Floats:
        """For each row, before the graph's relations are counted."""

    def relation_weight(self, kind: str) -> float:
        """The log odds that a candidate gains from a relation of this kind to another concept of its text."""


@dataclass(frozen=True, slots=True)
class LearnedRanker:
    """Boosted trees over named features. Their output is calibrated by `slope` and `bias`."""

    trees: Trees
    counts: LinkCounts
    slope: float
    bias: float
    relation_weights: Mapping[str, float]

    def log_odds(self, table: CandidateTable, batch: TextBatch) -> Floats:
        features = candidate_features(table, batch, self.counts)
        log_odds = self.slope * self.trees.log_odds(features) + self.bias
        return np.where(_is_disputed(features), np.minimum(log_odds, _DISPUTED), log_odds)

    def relation_weight(self, kind: str) -> float:
        return self.relation_weights.get(kind, self.relation_weights[ANY_RELATION])

    def save(self, path: Path) -> None:
        settings = {"slope": self.slope, "bias": self.bias, "relation_weights": self.relation_weights}
        write_model(path, "ranker", settings, {**self.trees.to_arrays(), **self.counts.to_arrays()})

    @classmethod
    def load(cls, path: Path) -> "LearnedRanker":
        settings, arrays = read_model(path, "ranker")
        try:
            numbers = settings["slope"], settings["bias"], settings["relation_weights"]
            return cls(Trees.from_arrays(arrays), LinkCounts.from_arrays(arrays), *numbers)
        except KeyError as missing:
            raise ModelError(f"{path} is damaged: it lacks {missing}. Copy or train it again.") from None


@cache
def shipped_ranker() -> LearnedRanker:
    return LearnedRanker.load(SHIPPED_RANKER)
