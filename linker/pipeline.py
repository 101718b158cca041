"""Steps A and B of the method, over the knowledge bases as they stand at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from kbgraph.common.normalise import NORMALISATION_VERSION
from kbgraph.common.progress import Reporter
from kbgraph.cypher.catalogue import KnowledgeBase
from kbgraph.cypher.graph import Graph
from kbgraph.linker.entities import Entities, extend_spans, merge, recognize
from kbgraph.linker.index.names import NameIndex
from kbgraph.linker.index.near_words import NearWords, build_near_words
from kbgraph.linker.index.stored import prune, stored_arrays
from kbgraph.linker.mentions.abbreviations import apply_definitions, find_definitions
from kbgraph.linker.mentions.coordination import add_coordinated
from kbgraph.linker.mentions.correction import read
from kbgraph.linker.mentions.matching import find_mentions
from kbgraph.linker.mentions.runs import roles
from kbgraph.linker.mentions.spelling import COMMON_FREQUENCY, Speller
from kbgraph.linker.ranking.coherence import Link, Points, SemanticNetwork, disambiguate
from kbgraph.linker.text.analysis import Analysis
from kbgraph.linker.text.english import common_words

_LAYOUT = f"4.{NORMALISATION_VERSION}"
"""Raise the first number when the stored arrays would come out differently."""


@dataclass(frozen=True, slots=True)
class Steps:
    """The parts of the linker that an evaluation may switch off. `points` is None for the first candidate."""

    points: Points | None = field(default_factory=Points)
    span_rules: bool = True
    spelling: bool = True
    abbreviations: bool = True


DEFAULT_STEPS = Steps()


class Linker:
    """Holds what has been read of one state of the graph. Two threads may use it at once."""

    def __init__(
        self,
        graph: Graph,
        catalogue: Sequence[KnowledgeBase],
        used: Sequence[KnowledgeBase],
        folder: Path,
        reporter: Reporter,
    ) -> None:
        self.catalogue = catalogue
        self._folder = folder
        prune(folder, {f"{name}-{_LAYOUT}" for name in ("english", *(kb.load for kb in catalogue))})
        self.indexes = [NameIndex(graph, kb, folder / f"{kb.load}-{_LAYOUT}", reporter) for kb in used]
        self.network = SemanticNetwork(graph)

    @cached_property
    def speller(self) -> Speller:
        folder = self._folder / f"english-{_LAYOUT}"
        english = stored_arrays(folder, lambda: build_near_words(common_words(COMMON_FREQUENCY)))
        return Speller(self.indexes, NearWords(english))

    def entities(self, analysis: Analysis, steps: Steps = DEFAULT_STEPS) -> Entities:
        tokens = analysis.tokens
        words_ = read(tokens, self.speller if steps.spelling else None)
        role = roles(analysis, words_)
        definitions = find_definitions(tokens) if steps.abbreviations else []
        links: list[Link] = []
        for index in self.indexes:
            mentions = apply_definitions(find_mentions(tokens, words_, role, index), definitions, tokens)
            mentions = add_coordinated(mentions, tokens, words_, role, index)
            links += disambiguate(mentions, index, self.network, steps.points)
        entities = merge(recognize(links))
        return extend_spans(entities, analysis) if steps.span_rules else entities
