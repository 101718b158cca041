"""What the page draws: concepts, the paths between them, and the neighbours of those that the user has opened."""

from collections.abc import Sequence

from kbgraph.collection.browsing import Ready, browser_address, ready_query
from kbgraph.collection.exploring import Edge, Neighbourhood, Subgraph, neighbourhoods, paths_between
from kbgraph.common.id_sources import id_source
from kbgraph.cypher.graph import Graph
from kbgraph.loader.semantic_types import SEMANTIC_TYPES
from kbgraph.service.schemas import Drawing, GraphBody

_NEIGHBOURS_PER_RELATION = 4
"""A disorder has about five relations, and a drawing stays readable when it grows by about 20 concepts."""


def _with_neighbours(subgraph: Subgraph, opened: Sequence[Neighbourhood]) -> Subgraph:
    places = {concept: place for place, concept in enumerate(subgraph.concepts)}
    edges = set(subgraph.relations)
    for neighbourhood in opened:
        centre = places.setdefault(neighbourhood.concept, len(places))
        for group in neighbourhood.neighbours:
            for concept, source in zip(group.concepts, group.sources, strict=True):
                other = places.setdefault(concept, len(places))
                subject, object_ = (centre, other) if group.outgoing else (other, centre)
                edges.add(Edge(subject, group.relation, object_, source))
    return Subgraph(tuple(places), tuple(sorted(edges)))


def drawing(graph: Graph, body: GraphBody, kbs: Sequence[str] | None, browser_url: str | None) -> Drawing:
    opened = [found for id_ in body.expand for found in neighbourhoods(graph, id_, kbs, _NEIGHBOURS_PER_RELATION)]
    subgraph = _with_neighbours(paths_between(graph, body.ids, kbs), opened)
    concepts = subgraph.concepts
    # Only ids that the graph itself holds go into the query.
    known = list(dict.fromkeys(concept.id for concept in concepts if concept.id in body.ids))
    return Drawing(
        graph=subgraph,
        semantic_types={tui: SEMANTIC_TYPES.get(tui, tui) for one in concepts for tui in one.semantic_types},
        id_sources={id_: id_source(id_) for one in concepts for id_ in (one.id, *one.xrefs, *one.broader)},
        left_out=sum(group.total - len(group.concepts) for found in opened for group in found.neighbours),
        browser_url=browser_address(graph, ready_query(graph, Ready.PATHS, known, kbs), browser_url),
    )
