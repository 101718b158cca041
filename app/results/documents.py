"""A text with what was found in it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

from kbgraph.common.characters import encodable
from kbgraph.results.cells import ENTITY_COLUMNS, TERM_COLUMNS, Row, span_cells
from kbgraph.results.entities import Entity, Term
from kbgraph.results.html import STYLE, article

if TYPE_CHECKING:
    import pandas

DocumentId = str | int | None


class _Shown:
    """What notebooks and pandas need of a result."""

    __slots__ = ()

    def to_dataframe(self: Any) -> "pandas.DataFrame":
        """A row for each entity, or term. `kbgraph.to_dataframe` does the same for many results."""
        return to_dataframe(self)

    def _repr_html_(self: Any) -> str:
        return STYLE + article(self.id, self.text, spans(self), unfolded=True)


@dataclass(frozen=True, slots=True)
class TaggedText(_Shown):
    """A text and its medical terms, in text order."""

    id: DocumentId
    text: str
    terms: tuple[Term, ...]

    def to_dict(self) -> dict[str, Any]:
        """The object that `tag --format jsonl` prints, and that `train` reads."""
        return {"id": self.id, "text": self.text, "terms": [term.to_dict() for term in self.terms]}


@dataclass(frozen=True, slots=True)
class Document(_Shown):
    """Entities are in text order. One may lie inside another: the knee in "pain in my left knee"."""

    id: DocumentId
    text: str
    entities: tuple[Entity, ...]
    terms: tuple[Term, ...] = ()

    @property
    def topics(self) -> tuple[Entity, ...]:
        return tuple(entity for entity in self.entities if entity.topic)

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format jsonl` prints."""
        entities, terms = [entity.to_dict() for entity in self.entities], [term.to_dict() for term in self.terms]
        return {"id": self.id, "text": self.text, "entities": entities, "terms": terms}


Result = Document | TaggedText


def spans(result: Result) -> tuple[Entity, ...] | tuple[Term, ...]:
    """What a result's text is marked with."""
    return result.entities if isinstance(result, Document) else result.terms


def columns(kind: type[Result]) -> dict[str, str | None]:
    """The columns of `rows`, each with its pandas type."""
    return ENTITY_COLUMNS if kind is Document else TERM_COLUMNS


def rows(results: Iterable[Result]) -> Iterator[Row]:
    """Results as a flat table: a row for each entity, or for each term."""
    return ((result.id, *span_cells(span)) for result in results for span in spans(result))


def to_dataframe(results: Result | Iterable[Result]) -> "pandas.DataFrame":
    """A row for each entity of `link_many`, or each term of `tag_many`. A text with no id has its position."""
    import pandas

    stream = iter([results] if isinstance(results, Result) else results)
    first = next(stream, Document(None, "", ()))
    types = columns(type(first))
    table = [
        (place if id_ is None else id_, *(encodable(cell) if isinstance(cell, str) else cell for cell in cells))
        for place, result in enumerate(chain([first], stream))
        for id_, *cells in rows([result])
    ]
    return pandas.DataFrame(table, columns=list(types)).astype({name: kind for name, kind in types.items() if kind})
