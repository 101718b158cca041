"""A concept as the linker reads it from the graph. A batch makes thousands, and tuples are the quickest to make."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class ConceptNode(NamedTuple):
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
    has_twins: bool = False  # in another knowledge base; only asked where several are in use

    @property
    def key(self) -> tuple[str, str]:
        """An id is unique only within its knowledge base."""
        return self.kb, self.id

    @classmethod
    def from_row(cls, kb: str, row: Sequence[Any]) -> "ConceptNode":
        """From the list of properties that the queries in `link/` return."""
        id_, name, type_, url, semantic_types, xrefs, ingredients, broader, has_twins = row
        lists = tuple(semantic_types or ()), tuple(xrefs or ()), tuple(ingredients or ()), tuple(broader or ())
        return cls(id_, kb, name, type_, *lists, url, has_twins)


class Sense(NamedTuple):
    """A concept, with one of its names as written and that name's kind.

    A name from a table of one's own terms may apply only `near` certain words, and may block its concept.
    """

    concept: ConceptNode
    name: str
    kind: str
    near: tuple[str, ...] = ()
    blocks: bool = False
