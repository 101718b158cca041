"""The spans that linking finds in a text. Offsets count code points, so `text[start:end]` is the mention."""

from dataclasses import dataclass
from typing import Any

from kbgraph.results.reasons import topic_reasons


@dataclass(frozen=True, slots=True)
class Rival:
    """A candidate for a mention. `score` is its probability, and `prior` is that before the graph's relations count."""

    id: str
    name: str
    matched_name: str
    kind: str
    score: float
    prior: float


@dataclass(frozen=True, slots=True)
class Related:
    """Another concept of the same text, and the relations to it that spoke for the chosen one."""

    id: str
    name: str
    triples: int
    type_relations: int
    types: tuple[str, ...] = ()  # of the triples, such as TREATS


def fields_of(one: Any) -> dict[str, Any]:
    """A slotted dataclass as a dict. `dataclasses.asdict` copies every value, which would slow a large export."""
    return {name: getattr(one, name) for name in one.__slots__}


@dataclass(frozen=True, slots=True)
class MatchExplanation:
    """`how` is "exact", "respelled", "full-text", "sense", "meaning", "learned", "abbreviation" or "coordination".

    `clues` are the nearby words that spoke most for a sense. `reasons` say all of this in plain sentences.
    """

    how: str
    winner: Rival
    losers: tuple[Rival, ...]
    relations: tuple[Related, ...]
    clues: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class LinkedConcept:
    """One knowledge base's concept for an entity, with the span that matched it."""

    id: str
    kb: str
    name: str
    score: float
    start: int
    end: int
    semantic_types: tuple[str, ...]
    xrefs: tuple[str, ...]
    explanation: MatchExplanation | None = None
    url: str | None = None  # a page for a person to read
    ingredients: tuple[str, ...] = ()  # of a drug product
    broader: tuple[str, ...] = ()  # the MeSH and ICD-10-CM ids of its nearest broader concepts, where it has none

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "id": self.id,
            "kb": self.kb,
            "name": self.name,
            "score": self.score,
            "start": self.start,
            "end": self.end,
            "semantic_types": list(self.semantic_types),
            "xrefs": list(self.xrefs),
            "broader": list(self.broader),
            "ingredients": list(self.ingredients),
            "url": self.url,
        }
        if why := self.explanation:
            lists = {
                "losers": list(map(fields_of, why.losers)),
                "relations": [fields_of(one) | {"types": list(one.types)} for one in why.relations],
                "clues": list(why.clues),
                "reasons": list(why.reasons),
            }
            fields["explanation"] = {"how": why.how, "winner": fields_of(why.winner), **lists}
        return fields


@dataclass(frozen=True, slots=True)
class Entity:
    """`concepts` is best first, and empty for a term that no knowledge base knows."""

    start: int
    end: int
    text: str
    type: str
    topic: bool
    topic_score: float
    concepts: tuple[LinkedConcept, ...]
    negated: bool = False
    experiencer: str = "self"
    corrected: str | None = None  # the words as they were read, if any was respelled
    topic_features: tuple[tuple[str, float], ...] | None = None  # what moved the topic's log odds most
    hypothetical: bool = False  # asked about, feared or suspected, and not reported as fact

    def to_dict(self) -> dict[str, Any]:
        fields = {
            "start": self.start,
            "end": self.end,
            "text": self.text,
            "type": self.type,
            "topic": self.topic,
            "topic_score": self.topic_score,
            "negated": self.negated,
            "hypothetical": self.hypothetical,
            "experiencer": self.experiencer,
            "corrected": self.corrected,
            "concepts": [concept.to_dict() for concept in self.concepts],
        }
        if self.topic_features is not None:
            fields["topic_features"] = dict(self.topic_features)
            fields["topic_reasons"] = topic_reasons(self)
        return fields


@dataclass(frozen=True, slots=True)
class Term:
    """A medically relevant term."""

    start: int
    end: int
    text: str

    def to_dict(self) -> dict[str, Any]:
        return {"start": self.start, "end": self.end, "text": self.text}
