"""The bodies of requests, which are checked, and of answers, which only document what `to_dict` writes."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, PlainValidator, Tag
from pydantic_core import PydanticCustomError

from kbgraph.collection.exploring import MOST_CONCEPTS, Subgraph
from kbgraph.common.id_sources import IdSource
from kbgraph.common.vocabulary import ENTITY_TYPES, QUESTION_TYPES
from kbgraph.results import DocumentId, LinkedConcept, Term
from kbgraph.runtime.batches import Text

MOST_TEXTS = 1_000


def _document_id(value: object) -> DocumentId:
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise PydanticCustomError("id_type", "Input should be a string or a whole number")
    return value


Id = Annotated[DocumentId, PlainValidator(_document_id, json_schema_input_type=DocumentId)]
ConceptId = Annotated[str, Field(min_length=1, max_length=1_000)]
EntityType = Literal[ENTITY_TYPES]  # type: ignore[valid-type]
QuestionType = Literal[QUESTION_TYPES]  # type: ignore[valid-type]


class Body(BaseModel):
    """A mistyped field is refused, not passed over."""

    model_config = ConfigDict(extra="forbid", strict=True)


class OneText(Body):
    text: str = Field(examples=["Is asthma inherited?"])
    id: Id = Field(None, description="Given back as it is.", examples=["q1"])

    @property
    def items(self) -> list[Text]:
        return [(self.id, self.text)]


class ManyTexts(Body):
    texts: list[str] = Field(
        max_length=MOST_TEXTS, fail_fast=True, examples=[["Is asthma inherited?", "My knee hurts"]]
    )

    @property
    def items(self) -> list[Text]:
        return list(self.texts)


class LinkOptions(Body):
    explain: bool = Field(False, description="Say why each concept and topic was chosen.")
    min_score: float = Field(0, ge=0, le=1, allow_inf_nan=False, description="Leave out concepts that score less.")
    types: list[EntityType] = Field([], fail_fast=True, description="Keep only these entity types.", examples=[[]])


class LinkOne(LinkOptions, OneText):
    """One text, answered with one document."""


class LinkMany(LinkOptions, ManyTexts):
    """Several texts, answered with a list in the same order."""


def _shape(body: Any) -> str:
    return "<many>" if isinstance(body, dict) and "texts" in body else "<one>"


LinkBody = Annotated[Annotated[LinkOne, Tag("<one>")] | Annotated[LinkMany, Tag("<many>")], Discriminator(_shape)]
TagBody = Annotated[Annotated[OneText, Tag("<one>")] | Annotated[ManyTexts, Tag("<many>")], Discriminator(_shape)]


class LookupBody(Body):
    term: str = Field(min_length=1, max_length=1_000, examples=["heart attack"])
    limit: int = Field(10, ge=1, le=100)


class GraphBody(Body):
    ids: list[ConceptId] = Field(max_length=MOST_CONCEPTS, fail_fast=True, examples=[["MESH:D001249", "MESH:D003371"]])
    expand: list[ConceptId] = Field(
        [], max_length=MOST_CONCEPTS, fail_fast=True, description="Add these concepts' neighbours.", examples=[[]]
    )


class Correction(Body):
    words: str = Field(min_length=1, max_length=1_000, examples=["fits"])
    right: ConceptId | None = Field(description="What the words mean; null for no concept.", examples=["MESH:D004827"])
    wrong: list[ConceptId] = Field([], fail_fast=True, description="What they were linked to.", examples=[[]])
    near: str = Field("", max_length=1_000, description="Words, of which the sentence needs one.", examples=["keppra"])


class CorrectionsBody(Body):
    corrections: list[Correction] = Field(fail_fast=True)


class Entity(Body):
    """Offsets count code points. One entity may lie inside another."""

    start: int
    end: int
    text: str
    type: EntityType
    topic: bool
    topic_score: float
    negated: bool
    hypothetical: bool
    experiencer: Literal["self", "other"]
    corrected: str | None = Field(description="The words as they were read, if any was respelled.")
    concepts: list[LinkedConcept] = Field(description="The chosen concept of each knowledge base, best first.")
    topic_features: dict[str, float] = Field({}, description="With `explain`: what moved the topic's log odds most.")
    topic_reasons: list[str] = Field([], description="With `explain`: the same in plain sentences.")


class TaggedText(Body):
    id: DocumentId
    text: str
    terms: list[Term]


class Document(TaggedText):
    """A line of `kbgraph link --format jsonl`."""

    entities: list[Entity]
    asks: list[QuestionType] = Field(description="What it asks, likeliest first. Empty if it asks nothing.")


class Drawing(Body):
    graph: Subgraph
    semantic_types: dict[str, str] = Field(description="The names of these concepts' semantic types.")
    id_sources: dict[str, IdSource] = Field(description="The vocabulary and the page of each of these concepts' ids.")
    left_out: int = Field(description="How many neighbours of the concepts in `expand` there was no room for.")
    browser_url: str | None = Field(description="Opens the same view in Neo4j Browser, if it is known where that is.")


class KnowledgeBase(Body):
    name: str
    version: str
    licence: str
    concepts: int
    names: int
    relations: int


class Health(Body):
    status: Literal["ok"] = "ok"


class Refusal(Body):
    detail: str = Field(description="The cause, in one line.")
