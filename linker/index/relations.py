"""The graph's relations among candidates: between the concepts themselves, and between their semantic types."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, lru_cache

from kbgraph.cypher.catalogue import KnowledgeBase
from kbgraph.cypher.graph import Graph
from kbgraph.linker.index.concepts import ConceptNode
from kbgraph.linker.index.identity import Identities, Key

RelationTypes = Mapping[Key, Mapping[Key, Collection[str]]]
"""For each concept that has any, its related concepts and the types of their relations, in either direction."""


class Relations:
    def __init__(self, graph: Graph, used: Sequence[KnowledgeBase], identities: Identities) -> None:
        self._graph, self._identities = graph, identities
        self._loads = {kb.name: kb.load for kb in used if kb.relations}
        self.between_types = lru_cache(maxsize=1 << 14)(self._between_types)

    def among(self, concepts: Collection[ConceptNode]) -> RelationTypes:
        """A concept has the relations of its twins in the other knowledge bases too."""
        twins = self._identities.twins(concepts)
        stands_for: dict[str, dict[str, list[Key]]] = defaultdict(lambda: defaultdict(list))
        for concept in concepts:
            for same in (concept, *twins[concept.key]):
                stands_for[same.kb][same.id].append(concept.key)
        found: dict[Key, dict[Key, set[str]]] = defaultdict(dict)
        for kb, keys in stands_for.items():
            if kb in self._loads and len(keys) > 1:
                rows = self._graph.run("link/relations_among", self._loads[kb], ids=list(keys))[0]["relations"]
                for subject, type_, object_ in rows:
                    for one, other in ((a, b) for a in keys[subject] for b in keys[object_] if a != b):
                        found[one].setdefault(other, set()).add(type_)
                        found[other].setdefault(one, set()).add(type_)
        return dict(found)

    @cached_property
    def _network(self) -> Mapping[tuple[str, str], int]:
        rows = self._graph.run("link/type_relations")[0]["counts"]
        return {(subject, object_): count for subject, object_, count in rows}

    def _between_types(self, first: tuple[str, ...], second: tuple[str, ...]) -> int:
        """The Semantic Network's count for the two best-related types, so that having many gains a concept nothing."""
        counts = (self._network.get((a, b), 0) + self._network.get((b, a), 0) for a in first for b in second)
        return max(counts, default=0)
