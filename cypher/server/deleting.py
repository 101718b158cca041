"""Deletes loads that are out of use. On the local server the watcher deletes large ones, so that no command waits."""

import threading
from collections.abc import Sequence

from kbgraph.common.errors import ServerError
from kbgraph.cypher.graph import Graph

_ATTEMPTS = 5


def delete_nodes(graph: Graph, load: str) -> None:
    """Deletes a load's names and concepts. Two loads that are joined may be deleted at once, and then deadlock."""
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            for query in ("delete_names", "delete_relations", "delete_concepts"):
                graph.run(f"load/{query}", load)
            return
        except ServerError as error:
            if not attempts_left or "Deadlock" not in str(error):
                raise


class Deleter:
    """Empties retired loads in a thread of its own. After a failure, the rest waits for the server's next start."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._ready = True

    def look(self) -> None:
        """Starts on the retired loads, unless it is at work already."""
        try:
            loads = [load for (load,) in self._graph.run("load/retired")] if self._ready else []
        except ServerError:
            return
        if loads:
            self._ready = False
            threading.Thread(target=self._empty, args=[loads], daemon=True).start()

    def _empty(self, loads: Sequence[str]) -> None:
        for load in loads:
            delete_nodes(self._graph, load)
            # What is left of it is shared with other loads, and so needs the loaders' lock. The next sweep takes it.
            self._graph.run("load/retire", id=load, retired=None)
        self._ready = True
