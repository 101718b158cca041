"""The full-text index of saved texts, which only `similar` reads."""

from kbgraph.common.progress import Reporter
from kbgraph.cypher.graph import Graph

_FEWEST_FOR_REBUILD = 10_000
"""The index of fewer texts is built in under a second, when it is first needed."""
_SPEEDUP_IN_BULK = 5
"""Building the index is about this many times as quick, for each text, as adding to it."""


def worth_rebuilding(saved: int) -> int:
    """From how many texts a save should drop the index and build it again, if so many were `saved` before."""
    return max(_FEWEST_FOR_REBUILD, saved // _SPEEDUP_IN_BULK)


def drop(graph: Graph) -> None:
    graph.run("documents/drop_text_index")


def start_building(graph: Graph) -> None:
    """The server builds it in the background."""
    graph.run("documents/create_text_index")


def prepare(graph: Graph, reporter: Reporter) -> None:
    if [row["state"] for row in graph.run("documents/text_index_state")] != ["ONLINE"]:
        with reporter.task("Indexing the saved texts"):
            start_building(graph)
            graph.run("documents/await_text_index")
