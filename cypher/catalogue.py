"""The knowledge bases that are in use."""

from dataclasses import dataclass

from kbgraph.common.errors import ServerError
from kbgraph.cypher.graph import Graph

FORMAT_VERSION = 1
"""Raise this when the graph's layout changes: stored knowledge bases are then built again from their records."""

LEASE_SECONDS = 0.05
"""How long a reading of the catalogue stays true. A loader waits this long before it deletes a load or returns."""


@dataclass(frozen=True, slots=True)
class KnowledgeBase:
    """A knowledge base as one load left it. A load never changes, so its id can key any cache."""

    name: str
    load: str
    version: str
    licence: str
    concepts: int
    names: int
    relations: int
    type_relations: int
    format: int
    normalisation: int
    recipe: str | None

    def check_format(self) -> None:
        """Refuses a layout that this kbgraph does not know."""
        if self.format > FORMAT_VERSION:
            raise ServerError(
                f"A newer kbgraph wrote the knowledge base {self.name} (graph format {self.format}, and this one "
                f"reads {FORMAT_VERSION}). Upgrade kbgraph, or use another KBGRAPH_HOME or server."
            )


def knowledge_bases(graph: Graph) -> list[KnowledgeBase]:
    """Every knowledge base in use, by name."""
    return [KnowledgeBase(**row) for row in graph.run("knowledge_bases")]
