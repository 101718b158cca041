"""The few records that every file format becomes."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Concept:
    """`id` and `xrefs` are CURIEs, `type` is one of `ENTITY_TYPES`, and `semantic_types` are TUIs.

    `url` is a page for a person to read, and `ingredients` are the names of a drug product's active ingredients.
    `broader` holds the MeSH and ICD-10-CM ids of the nearest broader concepts, where the concept has none of its own.
    """

    id: str
    type: str | None = None
    semantic_types: tuple[str, ...] = ()
    xrefs: tuple[str, ...] = ()
    definition: str = ""
    url: str = ""
    ingredients: tuple[str, ...] = ()
    broader: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Name:
    """One way to write a concept. `kind` is one of `NAME_KINDS`."""

    concept: str
    text: str
    kind: str = "synonym"


@dataclass(frozen=True, slots=True)
class Relation:
    """A relation between two concepts. `predicate` is the relationship type, such as `IS_A`.

    `source` names who says so, such as "DrugCentral".
    """

    subject: str
    predicate: str
    object: str
    source: str = ""


@dataclass(frozen=True, slots=True)
class SemanticType:
    """A node of the Semantic Network. `id` is its TUI."""

    id: str
    name: str


@dataclass(frozen=True, slots=True)
class TypeRelation:
    """A row of the expanded Semantic Network, between two TUIs."""

    subject: str
    predicate: str
    object: str


Record = Concept | Name | Relation | SemanticType | TypeRelation
