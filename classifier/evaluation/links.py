"""Each entity's best concept with the span that matched it, which is what linking is scored on."""

from dataclasses import dataclass

from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.linking.judging import ids_of
from kbgraph.linker.index.concepts import ConceptNode


@dataclass(frozen=True, slots=True)
class BestLink:
    start: int
    end: int
    concept: ConceptNode
    score: float
    is_ambiguous: bool
    is_respelled: bool

    @property
    def ids(self) -> set[str]:
        return ids_of(self.concept)

    @property
    def own_ids(self) -> set[str]:
        """Without those of broader concepts."""
        return {self.concept.id, *self.concept.xrefs}

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def best_links(evidence: Evidence) -> list[list[BestLink]]:
    """For each text."""
    tokens = evidence.tokens
    found: list[list[BestLink]] = [[] for _ in tokens.texts]
    for (link, *_), ambiguity in zip(evidence.entities.links, evidence.facts["ambiguity"].tolist(), strict=False):
        span = int(tokens.start[link.first]), int(tokens.end[link.stop - 1])
        found[link.text].append(BestLink(*span, link.concept, link.score, ambiguity > 0, link.corrected is not None))
    return found
