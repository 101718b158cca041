"""The method, a line a step."""

from collections.abc import Sequence

from kbgraph.classifier.asks import shipped_asks_model
from kbgraph.classifier.evidence import gather
from kbgraph.classifier.spans import entity_spans
from kbgraph.classifier.terms.model import TermModel
from kbgraph.classifier.topics.model import TopicModel
from kbgraph.clues import find_clues
from kbgraph.documents import entities_by_text, terms_by_text
from kbgraph.linker.pipeline import Linker, Steps
from kbgraph.linker.text.analysis import Analysis
from kbgraph.results import Document, DocumentId, TaggedText


def link_batch(
    ids: Sequence[DocumentId],
    analysis: Analysis,
    linker: Linker,
    *,
    topic_model: TopicModel,
    term_model: TermModel,
    explain: bool,
) -> list[Document]:
    linked = linker.link(analysis)  # spelling, context, candidates, ranking, entities and assertions
    evidence = gather(linked)
    terms = term_model.tag(evidence)
    topics = topic_model.classify(evidence)
    asks = shipped_asks_model().classify(analysis.tokens, linked.batch.context)
    spans = entity_spans(linked.batch, evidence, topics, terms)
    entities = entities_by_text(linked, spans, topics, find_clues(linked, linker) if explain else None)
    return list(map(Document, ids, analysis.tokens.texts, entities, terms_by_text(analysis.tokens, terms), asks))


def tag_batch(
    ids: Sequence[DocumentId], analysis: Analysis, linker: Linker, *, term_model: TermModel
) -> list[TaggedText]:
    """The same terms as `link_batch` gives, without the steps that they do not depend on."""
    evidence = gather(linker.link(analysis, Steps(span_rules=False)))
    return list(map(TaggedText, ids, analysis.tokens.texts, terms_by_text(analysis.tokens, term_model.tag(evidence))))
