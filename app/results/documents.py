"""A text with what was found in it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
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
    asks: tuple[str, ...] = ()  # the types of its questions, likeliest first
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)  # the other cells of the text's row

    @property
    def topics(self) -> tuple[Entity, ...]:
        return tuple(entity for entity in self.entities if entity.topic)

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format jsonl` prints."""
        entities, terms = [entity.to_dict() for entity in self.entities], [term.to_dict() for term in self.terms]
        fields = {"id": self.id, "text": self.text, "entities": entities, "terms": terms, "asks": list(self.asks)}
        return fields | {"columns": dict(self.columns)} if self.columns else fields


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


def with_own_columns(header: Sequence[str], own: Iterable[str]) -> list[str]:
    """A table's headings and then the user's. One that is already taken is set apart as `column.NAME`."""
    return [*header, *(f"column.{name}" if name in header else name for name in own)]


def sheet_rows(documents: Iterable[Document]) -> Iterator[Row]:
    """`rows`, with the user's columns. A text with no entity gets a row that has only those and its id."""
    for document in documents:
        for row in list(rows([document])) or [(document.id, *[None] * (len(ENTITY_COLUMNS) - 1))]:
            yield *row, *document.columns.values()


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
