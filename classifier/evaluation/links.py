"""Each entity's best concept with the span that matched it, which is what linking is scored on."""

from dataclasses import dataclass

from kbgraph.classifier.evidence import Evidence
from kbgraph.linker.index.names import Concept
from kbgraph.linker.ranking.confidence import confidence


@dataclass(frozen=True, slots=True)
class BestLink:
    start: int
    end: int
    concept: Concept
    score: float
    is_ambiguous: bool
    is_respelled: bool

    @property
    def ids(self) -> set[str]:
        return {self.concept.id, *self.concept.xrefs}

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def best_links(evidence: Evidence) -> list[list[BestLink]]:
    """For each text."""
    tokens = evidence.tokens
    found: list[list[BestLink]] = [[] for _ in tokens.texts]
    for link, *_ in evidence.entities.links:
        mention = link.mention
        span = int(tokens.start[mention.first]), int(tokens.end[mention.stop - 1])
        flags = len(mention.candidates) > 1, mention.corrected is not None
        found[mention.text].append(BestLink(*span, link.chosen.concept, confidence(link), *flags))
    return found
