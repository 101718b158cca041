"""The knowledge bases that are in use."""

import json
from collections.abc import Callable, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from kbgraph.common.errors import ServerError
from kbgraph.cypher.graph import Graph

T = TypeVar("T")

FORMAT_VERSION = 1
"""Raise this when the graph's layout changes: stored knowledge bases are then built again from their records."""

TABLE_FAMILIES = frozenset({"table", "relations"})
"""How a knowledge base's list of files marks a user's table: one with terms, and one with relations alone."""


@dataclass(frozen=True, slots=True)
class KnowledgeBase:
    """A knowledge base as its last load left it."""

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
    is_own: bool = False
    """Whether it is the user's own terms: it was built from tables alone, and at least one of them has terms."""
    revision: int = 0
    """How many times a few of the load's concepts were changed in place."""

    @property
    def state(self) -> str:
        """Never stands for two different contents, so it can key any cache."""
        return f"{self.load}-{self.revision}"

    def check_format(self) -> None:
        """Refuses a layout that this kbgraph does not know."""
        if self.format > FORMAT_VERSION:
            raise ServerError(
                f"A newer kbgraph wrote the knowledge base {self.name} (graph format {self.format}, and this one "
                f"reads {FORMAT_VERSION}). Upgrade kbgraph, or use another KBGRAPH_HOME or server."
            )


def knowledge_bases(graph: Graph) -> list[KnowledgeBase]:
    """Every knowledge base in use, by name. If a revision is being committed, this waits for it."""
    rows = [row.data() for row in graph.run("knowledge_bases")]
    if True in {row.pop("is_revising") for row in rows}:
        graph.run("revise/settle")
        return knowledge_bases(graph)
    return [KnowledgeBase(is_own=_lists_own_terms(row.pop("files")), **row) for row in rows]


def are_own_terms(families: Set[str]) -> bool:
    """Whether a knowledge base whose files are of these families is the user's own terms."""
    return "table" in families and families <= TABLE_FAMILIES


@lru_cache(maxsize=64)
def _lists_own_terms(files: str | None) -> bool:
    return are_own_terms({file["family"] for file in json.loads(files or "[]") if file["records"]})


def on_one_state(graph: Graph, work: Callable[[list[KnowledgeBase]], T]) -> T:
    """Call `work` with the knowledge bases in use, and call it again if a load or an unload finished meanwhile.

    A loader deletes a load only after taking it out of use. So if the same loads are in use after the work as before
    it, at the same revisions, the work saw all of their data.
    """
    catalogue = knowledge_bases(graph)
    while True:
        result = work(catalogue)
        if catalogue == (catalogue := knowledge_bases(graph)):
            return result
