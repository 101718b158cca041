"""Small parts of the graph, for a person to look at: a concept with its neighbours, and the paths between concepts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

from neo4j import Record
from neo4j.graph import Node, Path

from kbgraph.cypher.catalogue import KnowledgeBase, on_one_state
from kbgraph.cypher.graph import Graph

MOST_CONCEPTS = 50
"""The most concepts in one drawing. More cannot be read, and the time to find their paths grows quadratically."""


@dataclass(frozen=True, slots=True)
class StoredConcept:
    """A concept as its knowledge base holds it. `type` is None for one that is not medical."""

    id: str
    kb: str
    name: str
    type: str | None
    definition: str | None
    semantic_types: tuple[str, ...]
    xrefs: tuple[str, ...]
    url: str | None = None
    ingredients: tuple[str, ...] = ()
    broader: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Neighbours:
    """A concept's neighbours by one relation and direction. `concepts` holds the first of the `total`, by name.

    `sources` says, for each of those in turn, who states the relation. It is None where that is not known.
    """

    relation: str
    outgoing: bool
    total: int
    concepts: tuple[StoredConcept, ...]
    sources: tuple[str | None, ...] = ()


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    concept: StoredConcept
    neighbours: tuple[Neighbours, ...]


@dataclass(frozen=True, slots=True, order=True)
class Edge:
    """`subject` and `object` are places in the list of concepts, as two knowledge bases may share an id."""

    subject: int
    relation: str
    object: int
    source: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Subgraph:
    concepts: tuple[StoredConcept, ...]
    relations: tuple[Edge, ...]


def _concept(node: Node) -> StoredConcept:
    texts: dict[str, Any] = {name: node.get(name) for name in ("id", "kb", "name", "type", "definition", "url")}
    lists: dict[str, Any] = {
        name: tuple(node.get(name, ())) for name in ("semantic_types", "xrefs", "ingredients", "broader")
    }
    return StoredConcept(**texts, **lists)


def _neighbours(relation: str, outgoing: bool, total: int, paths: Sequence[Path]) -> Neighbours:
    sources = tuple(path.relationships[0].get("source") for path in paths)
    return Neighbours(relation, outgoing, total, tuple(_concept(path.end_node) for path in paths), sources)


def _rows(graph: Graph, query: str, **parameters: Any) -> list[Record]:
    """Run a query on the concepts of all knowledge bases in use."""
    return on_one_state(graph, lambda catalogue: graph.run(query, [kb.load for kb in catalogue], **parameters))


def resolve(graph: Graph, id: str, kbs: Collection[str] | None = None) -> list[str]:
    """The concepts that an id means: the one that has it, or else those that have it as an xref or in another case."""

    def find(catalogue: list[KnowledgeBase]) -> list[str]:
        loads = [kb.load for kb in catalogue if not kbs or kb.name in kbs]
        if any(graph.run("load/concepts_by_id", load, ids=[id]) for load in loads):
            return [id]
        return list(dict.fromkeys(row["id"] for load in loads for row in graph.run("concept_ids", load, id=id)))

    return on_one_state(graph, find)


def neighbourhoods(graph: Graph, id: str, kbs: Collection[str] | None = None, limit: int = 25) -> list[Neighbourhood]:
    """Each knowledge base's concept with this id or xref, and up to `limit` neighbours for each of its relations."""
    rows = _rows(graph, "explore/neighbourhood", ids=resolve(graph, id, kbs), limit=limit)
    found = []
    for node, groups in groupby(rows, itemgetter("concept")):
        neighbours = tuple(
            _neighbours(relation, outgoing, total, paths) for _, relation, outgoing, total, paths in groups if total
        )
        if not kbs or node["kb"] in kbs:
            found.append(Neighbourhood(_concept(node), neighbours))
    return found


def paths_between(graph: Graph, ids: Sequence[str], kbs: Collection[str] | None = None) -> Subgraph:
    """These concepts, the paths of one or two steps between them, and a parent of each that has none."""
    rows = _rows(graph, "explore/paths", ids=list(ids))
    paths = [path for row in rows for path in row["paths"] if not kbs or all(node["kb"] in kbs for node in path.nodes)]
    asked = [row["concept"] for row in rows if not kbs or row["concept"]["kb"] in kbs]
    nodes = dict.fromkeys([*asked, *(node for path in paths for node in path.nodes)])
    place = {node: number for number, node in enumerate(nodes)}
    steps = (step for path in paths for step in path)
    edges = {Edge(place[step.start_node], step.type, place[step.end_node], step.get("source")) for step in steps}
    return Subgraph(tuple(map(_concept, nodes)), tuple(sorted(edges)))
