"""Steps A and B of the method: from analysed texts to typed entities and what is asserted of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kbgraph.common.normalise import NORMALISATION_VERSION
from kbgraph.common.progress import Reporter
from kbgraph.common.vocabulary import STARTER
from kbgraph.cypher.catalogue import KnowledgeBase
from kbgraph.cypher.graph import Graph
from kbgraph.linker.assertion import AssertionModel, Assertions, shipped_assertion_model
from kbgraph.linker.entities import Entities, extend_spans, merge
from kbgraph.linker.index.identity import Identities
from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.index.names import NameIndex
from kbgraph.linker.index.near_words import NearWords, build_near_words
from kbgraph.linker.index.relations import Relations
from kbgraph.linker.index.stored import prune, stored_arrays
from kbgraph.linker.mentions.batch import TextBatch
from kbgraph.linker.mentions.correction import correct_words
from kbgraph.linker.mentions.descriptions import Descriptions
from kbgraph.linker.mentions.link_counts import LinkCounts
from kbgraph.linker.mentions.names import exact_names, full_text_names
from kbgraph.linker.mentions.senses import SenseInventory
from kbgraph.linker.mentions.spelling import COMMON_FREQUENCY, Speller
from kbgraph.linker.mentions.table import Source, candidate_table
from kbgraph.linker.ranking.abbreviations import apply_definitions, find_definitions
from kbgraph.linker.ranking.coordination import add_coordinated
from kbgraph.linker.ranking.links import Link, Ranking, rank
from kbgraph.linker.ranking.own_terms import own_terms
from kbgraph.linker.ranking.products import absorb_suffixes
from kbgraph.linker.ranking.ranker import LearnedRanker, Ranker, shipped_ranker
from kbgraph.linker.text.analysis import Analysis
from kbgraph.linker.text.context import ContextModel, shipped_context_model
from kbgraph.linker.text.english import common_words

_LAYOUT = f"5.{NORMALISATION_VERSION}"
"""Raise the first number when the stored arrays would come out differently."""


@dataclass(frozen=True, slots=True)
class Stages:
    """The parts of the linker that are handed in. Change one with `dataclasses.replace(default_stages(), ...)`."""

    context: ContextModel
    sources: Sequence[Source]
    ranker: Ranker
    assertions: AssertionModel


def default_sources(context: ContextModel, counts: LinkCounts) -> list[Source]:
    return [exact_names, own_terms, full_text_names, SenseInventory(context), Descriptions(context), counts]


def default_stages(ranker: LearnedRanker | None = None, context: ContextModel | None = None) -> Stages:
    """With the shipped models, but for those that are given."""
    ranker, context = ranker or shipped_ranker(), context or shipped_context_model()
    return Stages(context, default_sources(context, ranker.counts), ranker, shipped_assertion_model())


@dataclass(frozen=True, slots=True)
class Steps:
    """The steps that an evaluation may switch off."""

    relations: bool = True
    span_rules: bool = True
    spelling: bool = True


DEFAULT_STEPS = Steps()


@dataclass(frozen=True, slots=True)
class Linked:
    """All that the linker found in a batch."""

    batch: TextBatch
    ranking: Ranking
    entities: Entities
    assertions: Assertions


class Linker:
    """Holds what has been read of one state of the graph."""

    def __init__(
        self,
        graph: Graph,
        catalogue: Sequence[KnowledgeBase],
        used: Sequence[KnowledgeBase],
        stages: Stages,
        folder: Path,
        reporter: Reporter,
    ) -> None:
        self.catalogue, self.stages, self._folder = catalogue, stages, folder
        used = sorted(used, key=lambda kb: (not kb.is_own, kb.name != STARTER, kb.name))
        folders = {kb.load: folder / f"{kb.state}-{_LAYOUT}-{stages.context.fingerprint}" for kb in catalogue}
        prune(folder, {f"english-{_LAYOUT}", *(path.name for path in folders.values())})
        indexes = [NameIndex(graph, kb, stages.context.vectors, folders[kb.load], reporter) for kb in used]
        self.lexicon = Lexicon(indexes, Identities(graph, used))
        self.relations = Relations(graph, used, self.lexicon.identities)

    @cached_property
    def _speller(self) -> Speller:
        folder = self._folder / f"english-{_LAYOUT}"
        english = stored_arrays(folder, lambda: build_near_words(common_words(COMMON_FREQUENCY)))
        return Speller(self.lexicon, NearWords(english))

    def read(self, analysis: Analysis, steps: Steps = DEFAULT_STEPS) -> TextBatch:
        """Corrects the spelling, and has the context model read each text."""
        words = correct_words(analysis.tokens, self._speller if steps.spelling else None)
        return TextBatch(analysis, words, self.stages.context.read(analysis.tokens, words.corrections()))

    def link(self, analysis: Analysis, steps: Steps = DEFAULT_STEPS) -> Linked:
        stages, lexicon = self.stages, self.lexicon
        batch = self.read(analysis, steps)
        table = candidate_table(batch, lexicon, stages.sources)
        ranking = rank(batch, table, lexicon, stages.ranker, self.relations if steps.relations else None)
        entities = merge(self._links(ranking), lexicon.identities)
        entities = extend_spans(entities, analysis) if steps.span_rules else entities
        return Linked(batch, ranking, entities, stages.assertions(batch, entities))

    def _links(self, ranking: Ranking) -> list[Link]:
        """The picked rows, and what follows from them in each knowledge base."""
        batch, picked = ranking.batch, ranking.links(list(ranking.chosen))
        definitions, links = find_definitions(batch.tokens), []
        for kb in self.lexicon.identities.precedence:
            own = absorb_suffixes([link for link in picked if link.concept.kb == kb], batch)
            links += add_coordinated(apply_definitions(own, definitions, ranking, kb), batch, self.lexicon)
        return links
