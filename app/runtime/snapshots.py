"""Keeps a long-lived process in step with the graph: each piece of work sees one state of it, and the newest."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from kbgraph.common.errors import InputError
from kbgraph.common.progress import Reporter
from kbgraph.common.vocabulary import STARTER
from kbgraph.cypher.catalogue import KnowledgeBase, on_one_state
from kbgraph.cypher.graph import Graph
from kbgraph.cypher.snapshot import Snapshot, StaleSnapshotError
from kbgraph.linker.pipeline import Linker, Stages
from kbgraph.loader.loading import load_starter, upgrade, was_unloaded
from kbgraph.loader.starter import RECIPE
from kbgraph.runtime.blas import ONE_BLAS_THREAD

T = TypeVar("T")
Selection = tuple[str, ...] | None


class Snapshots:
    """Keeps a linker for each selection of knowledge bases, for as long as the same loads are in use."""

    def __init__(self, graph: Graph, home: Path, reporter: Reporter, stages: Callable[[], Stages]) -> None:
        self._graph, self._reporter, self._stages = graph, reporter, stages
        # The local server's port changes, and its graph does not.
        server = hashlib.sha256(f"{graph.uri} {graph.database}".encode()).hexdigest()[:16]
        self._folder = home / "name-filters" / ("local" if graph.password_file else server)
        self._known: dict[Selection, Linker] = {}
        self._snapshot: Snapshot | None = None
        self._lock = threading.RLock()

    def read(self, names: Sequence[str] | None, work: Callable[[Linker], T]) -> T:
        """Do `work` on the named knowledge bases, or on all, and again if a load finished meanwhile."""
        selection = tuple(sorted({names} if isinstance(names, str) else set(names))) if names else None
        with self._lock, ONE_BLAS_THREAD:
            while True:
                if self._snapshot is None or selection not in self._known:
                    catalogue = on_one_state(self._graph, partial(self._prepare, selection))
                    if self._snapshot is None or self._snapshot.catalogue != catalogue:
                        self._known, self._snapshot = {}, Snapshot(self._graph, catalogue)
                try:
                    with self._snapshot.reading():
                        if selection not in self._known:
                            self._known[selection] = self._open(self._snapshot, selection)
                        return work(self._known[selection])
                except StaleSnapshotError:
                    self.forget()

    def forget(self) -> None:
        self._known, self._snapshot = {}, None

    def _prepare(self, selection: Selection, catalogue: list[KnowledgeBase]) -> list[KnowledgeBase]:
        """Upgrade what an older kbgraph stored, load the starter if it is wanted, and hand back the catalogue."""
        graph = self._graph
        names = {kb.name for kb in catalogue}
        if unknown := [name for name in selection or () if name not in names | {STARTER}]:
            loaded = ", ".join(sorted(names)) or "none"
            raise InputError(
                f"No knowledge base is named {unknown[0]!r} (loaded: {loaded}). Add it with `kbgraph load`."
            )
        upgrade(graph, catalogue, self._reporter)
        if selection is None or STARTER in selection:
            recipe = next((kb.recipe for kb in catalogue if kb.name == STARTER), None)
            if recipe != RECIPE and (STARTER in names or selection or not was_unloaded(graph, STARTER)):
                load_starter(graph, self._reporter)
        return catalogue

    def _open(self, snapshot: Snapshot, selection: Selection) -> Linker:
        used = [kb for kb in snapshot.catalogue if selection is None or kb.name in selection]
        if not used:
            self._reporter.say("No knowledge base is loaded, so nothing is linked. Try `kbgraph load starter`.")
        return Linker(snapshot, snapshot.catalogue, used, self._stages(), self._folder, self._reporter)
