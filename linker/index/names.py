"""One knowledge base's names: looked up exactly, or by full text and then rescored by TF-IDF."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress
from pathlib import Path

from kbgraph.common.progress import Reporter
from kbgraph.cypher.catalogue import KnowledgeBase
from kbgraph.cypher.graph import Graph
from kbgraph.linker.index.concepts import ConceptNode, Sense
from kbgraph.linker.index.meanings import MeaningIndex, build_meanings, is_describable
from kbgraph.linker.index.memo import BatchMemo
from kbgraph.linker.index.name_filter import (
    DISPENSABLE_WORDS,
    LONGEST_BAG,
    SIMILARITY_THRESHOLD,
    NameFilter,
    build_filter,
)
from kbgraph.linker.index.near_words import NearWords, build_near_words
from kbgraph.linker.index.stored import stored_arrays
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.text.english import word_hashes
from kbgraph.linker.text.vectors import WordVectors
from kbgraph.linker.text.words import FUNCTION_WORDS

Bag = tuple[str, ...]
"""The keys of a run's words, sorted and without function words."""

_PAGE = 50_000
_HITS_PER_SEARCH = 8
_CACHED_BAGS = 15_000
_MOST_SENSES = 16
"""Of one name. A few have hundreds, among which no context could choose. One's own terms are all read."""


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
    if similarity < SIMILARITY_THRESHOLD:
        return "it has too little in common with the term"
    if len(name) > LONGEST_BAG:
        return "it is too long to be matched loosely"
    if len(name) - len(extra) < len(bag):
        return "it lacks a word of the term"
    if len(extra) > 1 or not DISPENSABLE_WORDS.issuperset(extra):
        return "it says more than the term does"
    return None


class NameIndex:
    """Reads one state of one knowledge base, so all that is read may be remembered."""

    def __init__(
        self, graph: Graph, knowledge_base: KnowledgeBase, vectors: WordVectors, folder: Path, reporter: Reporter
    ) -> None:
        self.knowledge_base = knowledge_base
        self._graph = graph
        arrays = stored_arrays(folder, lambda: self._build(vectors, reporter))
        self.filter, self.near_words, self.meanings = NameFilter(arrays), NearWords(arrays), MeaningIndex(arrays)
        self.best_names = BatchMemo(self._find_best_names, _CACHED_BAGS).get

    def _build(self, vectors: WordVectors, reporter: Reporter) -> Arrays:
        describable: list[str] = []

        def pages() -> Iterator[tuple[list[str], list[bool]]]:
            after = ""
            while True:
                keys, types = self._graph.run("link/name_keys", self.knowledge_base.load, after=after, limit=_PAGE)[0]
                if not keys:
                    return
                describable.extend(compress(keys, map(is_describable, keys, types)))
                yield keys, list(map(bool, types))
                advance(len(keys))
                after = keys[-1]

        title = f"Indexing the names of {self.knowledge_base.name}"
        with reporter.task(title, self.knowledge_base.names, "names") as advance:
            arrays, words = build_filter(pages(), self.knowledge_base.names)
            return {**arrays, **build_near_words(words), **build_meanings(describable, vectors)}

    def senses(self, keys: Sequence[str], *, among_several: bool) -> list[tuple[str, Sense]]:
        """Each key with each concept that it names.

        Among several knowledge bases, many of the keys are another's names, and the concepts may have twins.
        """
        if among_several and not (keys := list(compress(keys, self.filter.may_name(keys).tolist()))):
            return []
        most = self.knowledge_base.concepts * _MOST_SENSES if self.knowledge_base.is_own else _MOST_SENSES
        [found] = self._graph.run(
            "link/exact_names", self.knowledge_base.load, keys=keys, most=most, twins=among_several
        )
        kb = self.knowledge_base.name
        return [
            (key, Sense(ConceptNode.from_row(kb, concept), text, kind, tuple(near) if near else (), bool(blocks)))
            for key, text, kind, near, blocks, *concept in found["senses"]
        ]

    def names_by_id(self, ids: Collection[str]) -> dict[str, str]:
        """The preferred name of the concept that has each id, as its own or else as an xref."""
        rows = self._graph.run("link/names_by_id", self.knowledge_base.load, ids=list(ids))
        return {row["id"]: row["name"] for row in reversed(rows)}

    def search(
        self, bags: Sequence[Bag], *, every: bool = True, limit: int = _HITS_PER_SEARCH
    ) -> list[dict[str, float]]:
        """For each bag, the keys that the full-text index retrieves, with their TF-IDF cosines."""
        searches = [lucene_query(bag, every=every) for bag in bags]
        [(found,)] = self._graph.run("link/search_names", self.knowledge_base.load, searches=searches, limit=limit)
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
