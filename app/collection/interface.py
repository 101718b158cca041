"""The part of the Python interface that is about saved texts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice, tee
from typing import TYPE_CHECKING, Any

from kbgraph.collection import counting, finding, forgetting, relinking, saving, text_index
from kbgraph.collection.filing import DEFAULT_COLLECTION, Filing, SaveReport, save_placed
from kbgraph.collection.naming import concepts_meant
from kbgraph.collection.records import SavedDocument
from kbgraph.collection.scope import Scope, checked_limit
from kbgraph.common.errors import InputError
from kbgraph.common.progress import Reporter
from kbgraph.cypher.catalogue import knowledge_bases
from kbgraph.cypher.graph import Graph
from kbgraph.results import Document, DocumentId
from kbgraph.results.origins import Origin, cell_text
from kbgraph.runtime.batches import Text

if TYPE_CHECKING:
    from kbgraph.collection.encoder import Encoder
    from kbgraph.collection.similarity import SimilarTexts
    from kbgraph.lookup import Match


def _with_columns(documents: Iterable[Document], columns: Iterable[Mapping[str, object]]) -> Iterator[Document]:
    rows = iter(columns)
    for document in documents:
        if (row := next(rows, None)) is None:
            raise InputError("There are more documents than rows of columns. Give one row for each.")
        yield replace(document, columns={str(name): cell_text(value) for name, value in row.items()})


class SavedTexts(ABC):
    """The methods of `Connection` that store texts and ask about them."""

    graph: Graph
    _reporter: Reporter
    _has_replaced_text = False

    @abstractmethod
    def link_many(self, texts: Iterable[Text], *, kbs: Sequence[str] | None = None) -> Iterator[Document]: ...

    @abstractmethod
    def lookup(self, term: str, *, kbs: Sequence[str] | None = None, limit: int = 10) -> "list[Match]": ...

    def save(
        self,
        documents: Document | Iterable[Document],
        *,
        collection: str | None = None,
        columns: Iterable[Mapping[str, object]] | None = None,
    ) -> SaveReport:
        """Store documents and their entities in a collection. No other call stores any text.

        An id replaces its earlier text in the collection. Without an id, the same text is the same document.
        `columns` has a mapping for each document, such as its date and author, to narrow and split questions by.
        """
        given = [documents] if isinstance(documents, Document) else documents
        stream, to_file = tee(given if columns is None else _with_columns(given, columns))
        with self.filing(collection) as filing:
            places = filing.placed((Origin(one.id, one.id is not None, None, one.columns), one.text) for one in to_file)
            placed = ((document, place) for (_, _, place), document in zip(places, stream, strict=True))
            while batch := list(islice(placed, saving.DOCUMENTS_AT_ONCE)):
                save_placed(self.graph, batch)
        return (filing.reports() or [SaveReport(collection or DEFAULT_COLLECTION)])[0]

    @contextmanager
    def filing(self, collection: str | None) -> Iterator[Filing]:
        """The first half of `save`, for a job whose workers do the writing."""
        self._upgrade_documents()
        filing = Filing(self.graph, collection)
        try:
            yield filing
        finally:
            self._has_replaced_text |= filing.replaces_text
        filing.finish()

    def saved(self, *, collection: str | None = None) -> Iterator[SavedDocument]:
        """The documents that were saved."""
        return saving.saved_documents(self.graph, collection)

    def collections(self) -> list[saving.Collection]:
        """The collections that hold saved texts."""
        return saving.collections(self.graph)

    def forget(self, *ids: DocumentId, collection: str | None = None) -> int:
        """Delete the saved documents with these ids, and return how many there were.

        The local server restarts to erase them from its files, so give many ids to one call.
        """
        return self._forget(ids, collection) if ids else 0

    def forget_all(self, *, collection: str | None = None) -> int:
        """Delete all saved documents, or all of one collection, and return how many there were."""
        return self._forget(None, collection)

    def relink(self, *, collection: str | None = None, apply: bool = False, **options: Any) -> relinking.RelinkReport:
        """Tell what linking the saved texts again would change. With `apply`, store the new results too.

        The other options are those of `link_many`.
        """
        link = partial(self.link_many, **options)
        return relinking.relink(self.graph, link, self.saved_keys(collection), apply, self._reporter)

    def saved_keys(self, collection: str | None = None) -> list[str]:
        """The first half of `relink`, for a job whose workers do the linking."""
        self._upgrade_documents()
        return saving.saved_keys(self.graph, collection)

    def find(self, *terms: str, limit: int | None = None, **scope: Any) -> finding.FoundTexts:
        """The saved texts that mention all of these terms or ids, or anything narrower.

        The other options are the fields of `Scope`: `collection`, `where`, `asks`, `topic`, `experiencer`, `negated`
        and `kbs`.
        """
        return finding.find(self.graph, *self._find_question(terms, scope), limit)

    def find_cypher(self, *terms: str, limit: int | None = None, **scope: Any) -> str:
        """The query behind `find`, ready to paste into Neo4j Browser."""
        return finding.find_cypher(self.graph, *self._find_question(terms, scope), limit)

    def count(self, **options: Any) -> counting.ConceptCounts:
        """How many saved texts mention each concept, or anything narrower.

        `types` keeps these entity types, and `under` a term or id with what is narrower. `with_` counts co-mentions
        with a term or id. `by` splits by a saved column, or by month if it holds dates. `limit` keeps the commonest
        concepts. The other options are those of `find`.
        """
        return counting.count(self.graph, *self._count_question(**options))

    def count_cypher(self, **options: Any) -> str:
        """The query behind `count`, ready to paste into Neo4j Browser."""
        return counting.count_cypher(self.graph, *self._count_question(**options))

    def similar(self, text: str, *, id: DocumentId = None, **options: Any) -> "SimilarTexts":
        """The saved texts that ask the same as this one, best first. The options are those of `similar_many`."""
        return next(self.similar_many([(id, text)], **options))

    def similar_many(self, texts: Iterable[Text], *, limit: int = 5, **options: Any) -> "Iterator[SimilarTexts]":
        """`similar` for texts, or pairs of an id and a text, lazily and in order. None of them is stored.

        The other options are those of `find`. With `topic`, a saved text must have one of the text's own topics.
        """
        from kbgraph.collection import similarity

        limit, scope = checked_limit(limit), self._scope(options)
        text_index.prepare(self.graph, self._reporter)
        for document in self.link_many(texts, kbs=self._loaded(scope.kbs)):
            yield similarity.similar(self.graph, self._encoder, document, scope, limit)

    @cached_property
    def _encoder(self) -> "Encoder":
        from kbgraph.collection.encoder import Encoder

        return Encoder(self._reporter)

    def _scope(self, options: Mapping[str, Any]) -> Scope:
        self._upgrade_documents()
        scope = Scope(**{name: value for name, value in options.items() if value is not None})
        scope.check(self.graph)
        return scope

    def _find_question(self, terms: Sequence[str], options: Mapping[str, Any]) -> tuple[list[list[str]], Scope]:
        if not terms:
            raise InputError("Give at least one term or id to find.")
        scope = self._scope(options)
        return [concepts_meant(self, term, self._loaded(scope.kbs)) for term in terms], scope

    def _count_question(
        self,
        *,
        types: Sequence[str] = (),
        under: str | None = None,
        with_: str | None = None,
        by: str | None = None,
        limit: int | None = None,
        **options: Any,
    ) -> tuple[counting.Question, Scope]:
        scope = self._scope(options)
        kbs = self._loaded(scope.kbs)
        narrower, beside = ([] if term is None else concepts_meant(self, term, kbs) for term in (under, with_))
        return counting.Question([types] if isinstance(types, str) else types, narrower, beside, by, limit), scope

    def _forget(self, ids: Sequence[DocumentId] | None, collection: str | None) -> int:
        deleted = forgetting.delete_documents(self.graph, ids, collection)
        # This happens even if nothing was left to delete, as an earlier kbgraph did not erase what it deleted.
        forgetting.erase(self.graph, self._reporter)
        self._has_replaced_text = False
        return deleted

    def _erase_replaced_text(self) -> None:
        """This waits for the connection's end, as a restart after each of many small saves would be slow."""
        if self._has_replaced_text:
            self._has_replaced_text = False
            forgetting.erase(self.graph, self._reporter)

    def _loaded(self, kbs: Sequence[str] | None = None) -> Sequence[str]:
        """Saved texts are asked about with the knowledge bases that are there. None is loaded for the purpose."""
        return [kbs] if isinstance(kbs, str) else kbs or [kb.name for kb in knowledge_bases(self.graph)]

    def _upgrade_documents(self) -> None:
        relinking.upgrade_documents(self.graph, lambda texts: self.link_many(texts, kbs=self._loaded()), self._reporter)
