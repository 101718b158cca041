"""A spaCy component: `nlp.add_pipe("kbgraph")`. Needs `kbgraph[spacy]`."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from kbgraph.common.extras import needs_extra
from kbgraph.connecting import connect
from kbgraph.results import Document

with needs_extra("spacy", "The spaCy component"):
    from spacy.language import Language
    from spacy.tokens import Doc, Span
    from spacy.util import filter_spans

if TYPE_CHECKING:
    from kbgraph.api import Connection

_KEY = "kbgraph"


def _entity(span: Span) -> dict[str, Any] | None:
    """A span's entity, found by the span's id. spaCy's own storage goes by offsets, which two entities may share."""
    name, _, number = span.id_.partition(":")
    entities: list[dict[str, Any]] = span.doc._.kbgraph["entities"] if span.doc._.kbgraph else []
    return entities[int(number)] if name == _KEY and int(number) < len(entities) else None


class Linker:
    """Connects at its first text, so that a pipeline can be saved, loaded and sent to other processes."""

    def __init__(self, options: dict[str, Any], model: list[str] | None, set_ents: bool) -> None:
        self._options, self._model, self._set_ents = options, model, set_ents
        self._process: int | None = None
        self.connection: Connection | None = None
        """Set this to use a connection of your own."""

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1_000) -> Iterator[Doc]:
        docs = iter(stream)
        while batch := list(islice(docs, batch_size)):
            documents = self._connected().link_many([doc.text for doc in batch], **self._options)
            yield from map(self._annotate, batch, documents)

    def _connected(self) -> "Connection":

        # A forked process must not talk over its parent's socket.
        if self.connection is None or self._process not in (None, os.getpid()):
            self.connection, self._process = connect(model=self._model), os.getpid()
        return self.connection

    def _annotate(self, doc: Doc, document: Document) -> Doc:
        doc._.kbgraph = document.to_dict()
        spans = [
            doc.char_span(
                entity.start,
                entity.end,
                label=entity.type,
                kb_id=entity.concepts[0].id if entity.concepts else "",
                span_id=f"{_KEY}:{number}",
                alignment_mode="expand",
            )
            for number, entity in enumerate(document.entities)
        ]
        doc.spans[_KEY] = spans
        if self._set_ents:
            taken = {token.i for span in doc.ents for token in span}
            free = filter_spans(span for span in spans if taken.isdisjoint(range(span.start, span.end)))
            doc.set_ents(free, default="unmodified")
        return doc

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"connection": None}


Doc.set_extension(_KEY, default=None, force=True)
Span.set_extension(_KEY, getter=_entity, force=True)


def make_linker(
    nlp: Language,
    name: str,
    kbs: list[str] | None,
    min_score: float,
    types: list[str] | None,
    model: list[str] | None,
    set_ents: bool,
) -> Linker:
    """The server is not among the settings: spaCy writes them to disk with the pipeline, and would write a password."""
    return Linker({"kbs": kbs, "min_score": min_score, "types": types}, model, set_ents)


Language.factory(
    _KEY,
    default_config={"kbs": None, "min_score": 0.0, "types": None, "model": None, "set_ents": True},
    assigns=["doc.ents", "doc.spans"],
    func=make_linker,
)
