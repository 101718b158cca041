"""The method, a line a step."""

from collections.abc import Sequence

from kbgraph.assembly import assemble, terms_by_text
from kbgraph.classifier.asks.model import shipped_asks_model
from kbgraph.classifier.evidence import gather
from kbgraph.classifier.terms.model import TermModel
from kbgraph.classifier.topics.model import TopicModel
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
    evidence = gather(analysis, linker.entities(analysis))
    topics = topic_model.classify(evidence)
    terms = term_model.tag(evidence)
    entities = assemble(evidence, topics, terms.sure(), topic_model, explain=explain)
    asks = shipped_asks_model().classify(analysis)
    spans = map(tuple, entities), terms_by_text(analysis.tokens, terms)
    return list(map(Document, ids, analysis.tokens.texts, *spans, asks))


def tag_batch(
    ids: Sequence[DocumentId], analysis: Analysis, linker: Linker, *, term_model: TermModel
) -> list[TaggedText]:
    """The same terms as `link_batch` gives, without the steps that they do not depend on."""
    evidence = gather(analysis, linker.entities(analysis, Steps(span_rules=False)))
    return list(map(TaggedText, ids, analysis.tokens.texts, terms_by_text(analysis.tokens, term_model.tag(evidence))))
