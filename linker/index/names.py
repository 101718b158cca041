"""One knowledge base's candidates for a run of words: exact names, and full-text hits rescored by TF-IDF."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from kbgraph.common.progress import Reporter
from kbgraph.cypher.catalogue import KnowledgeBase
from kbgraph.cypher.graph import Graph
from kbgraph.linker.index.memo import BatchMemo
from kbgraph.linker.index.name_filter import DISPENSABLE_WORDS, LEAST_SIMILARITY, LONGEST_BAG, NameFilter, build_filter
from kbgraph.linker.index.near_words import NearWords, build_near_words
from kbgraph.linker.index.stored import stored_arrays
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.text.english import word_hashes
from kbgraph.linker.text.words import FUNCTION_WORDS

Bag = tuple[str, ...]
"""The keys of a run's words, sorted and without function words."""

_PAGE = 50_000
_HITS_PER_SEARCH = 8
_CACHED_KEYS = 15_000


@dataclass(frozen=True, slots=True)
class Concept:
    id: str
    kb: str
    name: str
    type: str | None
    semantic_types: tuple[str, ...]
    xrefs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Sense:
    """A concept, with one of its names as written and that name's kind."""

    concept: Concept
    name: str
    kind: str


def bag_of(keys: Sequence[str]) -> Bag:
    return tuple(sorted(key for key in keys if key not in FUNCTION_WORDS))


def lucene_query(words: Sequence[str], *, every: bool = True) -> str:
    """A query for names with every one of the words, or any. Each is quoted, so none is read as syntax."""
    quoted = ('"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"' for word in words)
    return " ".join(f"+{word}" if every else word for word in quoted)


def cosine(first: Bag, second: Bag, weights: Mapping[str, float]) -> float:
    """The cosine of two bags' TF-IDF vectors."""

    def dot(left: Bag, right: Bag) -> float:
        return sum(right.count(word) * weights[word] ** 2 for word in left)

    return dot(first, second) / (math.sqrt(dot(first, first) * dot(second, second)) or 1)


def mismatch(bag: Bag, key: str, similarity: float) -> str | None:
    """Why a full-text hit cannot stand for a run of words; None if it can."""
    name = bag_of(key.split())
    extra = list((Counter(name) - Counter(bag)).elements())
    if similarity < LEAST_SIMILARITY:
        return f"under the threshold of {LEAST_SIMILARITY}"
    if len(name) > LONGEST_BAG:
        return "too long to be matched loosely"
    if len(name) - len(extra) < len(bag):
        return "it lacks a word of the term"
    if len(extra) > 1 or not DISPENSABLE_WORDS.issuperset(extra):
        return "it says more than the term does"
    return None


class NameIndex:
    """Reads one load of one knowledge base. A load never changes, so all that is read may be remembered."""

    def __init__(self, graph: Graph, knowledge_base: KnowledgeBase, folder: Path, reporter: Reporter) -> None:
        self.knowledge_base = knowledge_base
        self._graph = graph
        arrays = stored_arrays(folder, lambda: self._build(reporter))
        self.filter = NameFilter(arrays)
        self.near_words = NearWords(arrays)
        self.senses = BatchMemo(self._read_senses, _CACHED_KEYS).get
        self.best_names = BatchMemo(self._find_best_names, _CACHED_KEYS).get

    def _build(self, reporter: Reporter) -> Arrays:
        def pages() -> Iterator[tuple[list[str], list[bool]]]:
            after = ""
            while True:
                keys, medical = self._graph.run("link/name_keys", self.knowledge_base.load, after=after, limit=_PAGE)[0]
                if not keys:
                    return
                yield keys, medical
                advance(len(keys))
                after = keys[-1]

        title = f"Indexing the names of {self.knowledge_base.name}"
        with reporter.task(title, self.knowledge_base.names, "names") as advance:
            arrays, words = build_filter(pages(), self.knowledge_base.names)
            return {**arrays, **build_near_words(words)}

    def _read_senses(self, keys: list[str]) -> dict[str, list[Sense]]:
        senses: dict[str, list[Sense]] = {key: [] for key in keys}
        rows = self._graph.run("link/exact_names", self.knowledge_base.load, keys=keys)[0][0]
        concepts: dict[str, Concept] = {}
        for key, text, kind, id_, name, type_, semantic_types, xrefs in rows:
            if id_ not in concepts:
                lists = tuple(semantic_types or ()), tuple(xrefs or ())
                concepts[id_] = Concept(id_, self.knowledge_base.name, name, type_, *lists)
            senses[key].append(Sense(concepts[id_], text, kind))
        return senses

    def search(
        self, bags: Sequence[Bag], *, every: bool = True, limit: int = _HITS_PER_SEARCH
    ) -> list[dict[str, float]]:
        """For each bag, the keys that the full-text index retrieves, with their TF-IDF cosines."""
        searches = [lucene_query(bag, every=every) for bag in bags]
        found = self._graph.run("link/search_names", self.knowledge_base.load, searches=searches, limit=limit)[0][0]
        names = {key: bag_of(key.split()) for keys in found for key in keys}
        words = list({word for bag in (*bags, *names.values()) for word in bag})
        weights = self.filter.weights(word_hashes(words))
        weight_of = dict(zip(words, weights.tolist(), strict=True))
        return [
            {key: round(cosine(bag, names[key], weight_of), 4) for key in keys}
            for bag, keys in zip(bags, found, strict=True)
        ]

    def _find_best_names(self, bags: list[Bag]) -> dict[Bag, tuple[list[str], float]]:
        """The keys that share each bag's top score, of those that may stand for it."""
        best = {}
        for bag, scores in zip(bags, self.search(bags), strict=True):
            close = {key: score for key, score in scores.items() if not mismatch(bag, key, score)}
            top = max(close.values(), default=0.0)
            best[bag] = sorted(key for key, score in close.items() if score == top), top
        return best

    def relation_counts(self, ids: Collection[str]) -> Counter[tuple[str, str]]:
        """The number of relations between each two of these concepts, in either direction, under both orders."""
        counts: Counter[tuple[str, str]] = Counter()
        if self.knowledge_base.relations:
            for subject, object_, count in self._graph.run(
                "link/relation_counts", self.knowledge_base.load, ids=[*ids]
            )[0][0]:
                if subject != object_:
                    counts[subject, object_] += count
                    counts[object_, subject] += count
        return counts
