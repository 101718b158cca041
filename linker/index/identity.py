"""Concepts that `SAME_AS` joins across knowledge bases are one candidate, with one first id."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from kbgraph.cypher.catalogue import KnowledgeBase
from kbgraph.cypher.graph import Graph
from kbgraph.linker.index.concepts import ConceptNode
from kbgraph.linker.index.memo import BatchMemo

Key = tuple[str, str]
Twins = Mapping[Key, Sequence[ConceptNode]]

_CACHED_CONCEPTS = 15_000


class Identities:
    """`used` are the knowledge bases in their order of precedence."""

    def __init__(self, graph: Graph, used: Sequence[KnowledgeBase]) -> None:
        self._graph, self._loads = graph, {kb.name: kb.load for kb in used}
        self.precedence = {kb.name: place for place, kb in enumerate(used)}
        self.own = {kb.name for kb in used if kb.is_own}
        self._twins = BatchMemo(self._read_twins, _CACHED_CONCEPTS).get

    def _read_twins(self, keys: list[Key]) -> Twins:
        twins: dict[Key, list[ConceptNode]] = defaultdict(list)
        ids: dict[str, list[str]] = defaultdict(list)
        for kb, id_ in keys:
            ids[kb].append(id_)
        labels = [f"Concept_{load}" for load in self._loads.values()]
        for kb, asked in ids.items():
            [found] = self._graph.run("link/same_as", self._loads[kb], ids=asked, labels=labels)
            for id_, other, *row in found["twins"]:
                twins[kb, id_].append(ConceptNode.from_row(other, row))
        ordered = {
            key: sorted(found, key=lambda one: (self.precedence[one.kb], one.id)) for key, found in twins.items()
        }
        return dict.fromkeys(keys, ()) | ordered

    def twins(self, concepts: Iterable[ConceptNode]) -> Twins:
        """The same concept in the other knowledge bases, in their order. Any other key gives none."""
        return defaultdict(tuple, self._twins(concept.key for concept in concepts if concept.has_twins))

    def representatives(self, concepts: Sequence[ConceptNode]) -> list[ConceptNode]:
        """For each concept, itself or its twin in the first knowledge base that has one.

        One's own concepts stand for themselves alone, so that a table of terms changes no other link.
        """
        shared = [kb for kb in self.precedence if kb not in self.own]
        later = set(shared[1:])
        twins = self.twins(concept for concept in concepts if concept.kb in later)
        first = {}
        for key, found in twins.items():
            # Twins are in their order of precedence.
            twin = next((one for one in found if one.type and one.kb in shared), None)
            if twin and self.precedence[twin.kb] < self.precedence[key[0]]:
                first[key] = twin
        return [first.get(concept.key, concept) for concept in concepts] if first else list(concepts)


def with_codes_of(concept: ConceptNode, twins: Sequence[ConceptNode]) -> ConceptNode:
    """The concept with its twins' ids and xrefs among its own xrefs, and with what they know and it does not."""
    if not twins:
        return concept
    same = [concept, *twins]
    return concept._replace(
        xrefs=tuple(sorted({code for one in same for code in (one.id, *one.xrefs)} - {concept.id})),
        ingredients=next((one.ingredients for one in same if one.ingredients), ()),
        broader=next((one.broader for one in same if one.broader), ()),
        url=next((one.url for one in same if one.url), None),
    )
