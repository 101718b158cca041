"""The Python interface: the object that `connect()` returns."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from kbgraph.classifier.evidence import Evidence, gather
from kbgraph.classifier.model_files import OwnModels
from kbgraph.classifier.terms.model import shipped_term_model
from kbgraph.classifier.topics.model import shipped_topic_model
from kbgraph.collection.interface import SavedTexts
from kbgraph.common.errors import InputError
from kbgraph.common.progress import Reporter
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.cypher.catalogue import KnowledgeBase, knowledge_bases
from kbgraph.cypher.graph import Graph
from kbgraph.linker.pipeline import DEFAULT_STEPS, Linker, Stages, Steps, default_stages
from kbgraph.linker.text.analysis import Analysis, Analyzer, shipped_tagger
from kbgraph.loader import loading
from kbgraph.loader.reports import LoadReport
from kbgraph.lookup import Match, look_up
from kbgraph.pipeline import link_batch, tag_batch
from kbgraph.results import Document, DocumentId, TaggedText
from kbgraph.runtime.batches import Batch, Text, batches, checked
from kbgraph.runtime.snapshots import Snapshots

if TYPE_CHECKING:
    from kbgraph.collection.exploring import Neighbourhood

T = TypeVar("T")


def _filtered(document: Document, min_score: float, types: Collection[str] | None) -> Document:
    """A weak concept is dropped, and with its last concept an entity, unless it is a topic."""
    kept = []
    for entity in document.entities:
        concepts = tuple(concept for concept in entity.concepts if concept.score >= min_score)
        if (not types or entity.type in types) and (concepts or entity.topic or not min_score):
            kept.append(replace(entity, concepts=concepts))
    return replace(document, entities=tuple(kept))


class Connection(SavedTexts):
    """A graph with the models that link text to it. Threads may share one; they take turns."""

    def __init__(
        self,
        graph: Graph,
        home: Path,
        reporter: Reporter,
        models: OwnModels,
        analyzer: Analyzer | None,
        stages: Stages | None = None,
    ) -> None:
        self.graph = graph
        self._reporter, self._own_models, self._own_analyzer = reporter, models, analyzer
        self._snapshots = Snapshots(graph, home, reporter, cache(lambda: stages or default_stages(models.ranker)))

    @cached_property
    def _analyzer(self) -> Analyzer:
        return self._own_analyzer or shipped_tagger()

    def _each(
        self,
        texts: Iterable[Text],
        kbs: Sequence[str] | None,
        work: Callable[[Sequence[DocumentId], Analysis, Linker], list[T]],
    ) -> Iterator[T]:
        def one_batch(batch: Batch, linker: Linker) -> list[T]:
            return work(batch[0], self._analyzer.analyze(batch[1]), linker)

        for batch in batches(texts):
            yield from self._snapshots.read(kbs, partial(one_batch, batch))

    def link(self, text: str, *, id: DocumentId = None, **options: Any) -> Document:
        """One text's entities, concepts and topics. The options are those of `link_many`."""
        return next(self.link_many([(id, text)], **options))

    def link_many(
        self,
        texts: Iterable[Text],
        *,
        kbs: Sequence[str] | None = None,
        min_score: float = 0.0,
        types: Collection[str] | None = None,
        explain: bool = False,
    ) -> Iterator[Document]:
        """Link texts, or pairs of an id and a text, lazily and in order.

        `kbs` names the knowledge bases to use; by default all that are loaded, and the starter unless it was unloaded.
        """
        types = [types] if isinstance(types, str) else types
        if unknown := sorted(set(types or ()) - set(ENTITY_TYPES)):
            raise InputError(f"{unknown[0]!r} is not an entity type. Choose from {', '.join(ENTITY_TYPES)}.")
        own = self._own_models
        topics, terms = own.topics or shipped_topic_model(), own.terms or shipped_term_model()
        work = partial(link_batch, topic_model=topics, term_model=terms, explain=explain)
        for document in self._each(texts, kbs, work):
            yield _filtered(document, min_score, types) if min_score or types else document

    def tag(self, text: str, *, id: DocumentId = None, kbs: Sequence[str] | None = None) -> TaggedText:
        """One text's medical terms: those that `link` gives, at less cost."""
        return next(self.tag_many([(id, text)], kbs=kbs))

    def tag_many(self, texts: Iterable[Text], *, kbs: Sequence[str] | None = None) -> Iterator[TaggedText]:
        """Tag texts, or pairs of an id and a text, lazily and in order."""
        return self._each(texts, kbs, partial(tag_batch, term_model=self._own_models.terms or shipped_term_model()))

    def prepare(self, kbs: Sequence[str] | None = None) -> list[KnowledgeBase]:
        """Do now what the first text would wait for, and return the knowledge bases that it would be linked to."""
        self.link("", kbs=kbs)
        return [kb for kb in self.knowledge_bases() if not kbs or kb.name in ([kbs] if isinstance(kbs, str) else kbs)]

    def lookup(self, term: str, *, kbs: Sequence[str] | None = None, limit: int = 10) -> list[Match]:
        """The candidates for one term, and why each scored as it did; or the concepts that have an id."""
        search = partial(look_up, checked(term), graph=self.graph, analyzer=self._analyzer, limit=limit)
        return self._snapshots.read(kbs, search)

    def evidence(
        self, texts: Sequence[str], *, kbs: Sequence[str] | None = None, steps: Steps = DEFAULT_STEPS
    ) -> Evidence:
        """What the linker finds in a corpus, as the arrays that models are trained and evaluated on."""
        analysis = self.analyze(texts)
        return self.with_linker(lambda linker: gather(linker.link(analysis, steps)), kbs=kbs)

    def analyze(self, texts: Sequence[str]) -> Analysis:
        """The texts' tokens, sentences, tags and lemmas, which is what a `Linker` takes."""
        return self._analyzer.analyze([checked(text) for text in texts])

    def with_linker(self, work: Callable[[Linker], T], *, kbs: Sequence[str] | None = None) -> T:
        """Call `work` with the linker, on one state of the graph. It is called again if a load finishes meanwhile."""
        return self._snapshots.read(kbs, work)

    def concept(self, id: str, *, kbs: Sequence[str] | None = None, limit: int = 25) -> "list[Neighbourhood]":
        """A concept and its neighbours, in each knowledge base that has it."""
        from kbgraph.collection.exploring import neighbourhoods

        return neighbourhoods(self.graph, id, kbs, limit)

    def load(self, *sources: Any, **options: Any) -> list[LoadReport]:
        """Load files, folders or URLs. The options are those of `kbgraph.loader.loading.load`."""
        flat = [one for source in sources for one in (source if isinstance(source, list | tuple) else [source])]
        return loading.load(self.graph, flat, reporter=self._reporter, **options)

    def unload(self, name: str) -> None:
        loading.unload(self.graph, name, self._reporter)

    def knowledge_bases(self) -> list[KnowledgeBase]:
        return knowledge_bases(self.graph)

    def close(self) -> None:
        """Close the connection. The local server keeps running."""
        self._erase_replaced_text()
        self._snapshots.forget()
        self.graph.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
