"""A concept as the linker reads it from the graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class ConceptNode:
    """A concept of one knowledge base. One with no `type`, such as a film or a town, is not medical."""

    id: str
    kb: str
    name: str
    type: str | None
    semantic_types: tuple[str, ...] = ()
    xrefs: tuple[str, ...] = ()
    ingredients: tuple[str, ...] = ()
    broader: tuple[str, ...] = ()
    url: str | None = None

    @property
    def key(self) -> tuple[str, str]:
        """An id is unique only within its knowledge base."""
        return self.kb, self.id

    @classmethod
    def from_row(cls, kb: str, row: Sequence[Any]) -> "ConceptNode":
        """From the list of properties that the queries in `link/` return."""
        id_, name, type_, url, *lists = row
        semantic_types, xrefs, ingredients, broader = [tuple(values) if values else () for values in lists]
        return cls(id_, kb, name, type_, semantic_types, xrefs, ingredients, broader, url)


@dataclass(frozen=True, slots=True)
class Sense:
    """A concept, with one of its names as written and that name's kind.

    A name from a table of one's own terms may apply only `near` certain words, and may block its concept.
    """

    concept: ConceptNode
    name: str
    kind: str
    near: tuple[str, ...] = ()
    blocks: bool = False
