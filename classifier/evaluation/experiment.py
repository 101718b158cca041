"""What an evaluation runs on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from kbgraph.classifier.corpora.examples import Example
from kbgraph.classifier.corpora.tasks import Part
from kbgraph.classifier.evidence import Evidence
from kbgraph.common.progress import SILENT, Reporter
from kbgraph.linker.learning.arrays import Bools
from kbgraph.linker.pipeline import DEFAULT_STEPS, Steps


class EvidenceSource(Protocol):
    def evidence(
        self, texts: Sequence[str], *, kbs: Sequence[str] | None = None, steps: Steps = DEFAULT_STEPS
    ) -> Evidence: ...


@dataclass(frozen=True, slots=True)
class Experiment:
    """Every `tested` example is predicted, and those in `part` are scored. `training` ones only train."""

    linker: EvidenceSource
    kbs: Sequence[str] | None
    tested: Sequence[Example]
    training: Sequence[Example] = ()
    folds: int = 1
    part: Part = Part.ALL
    reporter: Reporter = SILENT

    @property
    def examples(self) -> list[Example]:
        return [*self.tested, *self.training]

    def scored(self) -> Bools:
        """A row for each of `examples`."""
        return np.array([one.is_in(self.part) for one in self.tested] + [False] * len(self.training))

    def scored_examples(self) -> list[Example]:
        return [one for one in self.tested if one.is_in(self.part)]

    def evidence(self, examples: Sequence[Example], steps: Steps = DEFAULT_STEPS) -> Evidence:
        return self.linker.evidence([one.text for one in examples], kbs=self.kbs, steps=steps)
