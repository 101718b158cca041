"""Keeps a long-lived process in step with the graph: each piece of work sees one state of it, and the newest."""

import gc
import hashlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from kbgraph.common.errors import InputError, ServerError
from kbgraph.common.progress import Reporter
from kbgraph.cypher.catalogue import LEASE_SECONDS, KnowledgeBase, knowledge_bases
from kbgraph.cypher.graph import Graph
from kbgraph.linker.pipeline import Linker
from kbgraph.loader.loading import load_starter, upgrade, was_unloaded
from kbgraph.loader.manifest import STARTER
from kbgraph.loader.starter import RECIPE

T = TypeVar("T")
Selection = tuple[str, ...] | None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A batch makes many objects and no cycles, and the collector would spend a tenth of the time searching them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Snapshots:
    def __init__(self, graph: Graph, home: Path, reporter: Reporter) -> None:
        self._graph, self._reporter = graph, reporter
        # The local server's port changes, and its graph does not.
        server = hashlib.sha256(f"{graph.uri} {graph.database}".encode()).hexdigest()[:16]
        self._folder = home / "name-filters" / ("local" if graph.password_file else server)
        self._known: dict[Selection, Linker] = {}
        self._confirmed: tuple[Linker | None, bool, float] = None, False, 0
        self._lock = threading.RLock()

    def read(self, names: Sequence[str] | None, work: Callable[[Linker], T]) -> T:
        """Do `work` on the named knowledge bases, or on all, and again if a load finished meanwhile."""
        selection = tuple(sorted({names} if isinstance(names, str) else set(names))) if names else None
        with self._lock:
            while True:
                linker = self._known.get(selection)
                catalogue = linker.catalogue if linker else self._prepare(selection)
                try:
                    if linker is None:
                        linker = self._known[selection] = self._open(catalogue, selection)
                    with _collector_paused():
                        result = work(linker)
                except ServerError:
                    # A load that replaces another drops its indices.
                    if knowledge_bases(self._graph) == catalogue:
                        raise
                else:
                    if self._is_current(linker):
                        return result
                self.forget()

    def forget(self) -> None:
        self._known, self._confirmed = {}, (None, False, 0)

    def _is_current(self, linker: Linker) -> bool:
        """Asks the graph, unless it was asked within the lease. That spares most single texts a round trip."""
        confirmed, had_network, when = self._confirmed
        # The wall clock, as the monotonic one stands still while a laptop sleeps. The lease does not cover the
        # Semantic Network, which changes at the very switch.
        now, has_network = time.time(), linker.network.is_read
        if confirmed is linker and had_network == has_network and 0 <= now - when < LEASE_SECONDS:
            return True
        if knowledge_bases(self._graph) != linker.catalogue:
            return False
        self._confirmed = linker, has_network, now
        return True

    def _prepare(self, selection: Selection) -> list[KnowledgeBase]:
        """The catalogue, once the starter is there if it is wanted, and all is up to date."""
        graph = self._graph
        catalogue = knowledge_bases(graph)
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
        return knowledge_bases(graph)

    def _open(self, catalogue: Sequence[KnowledgeBase], selection: Selection) -> Linker:
        used = [kb for kb in catalogue if selection is None or kb.name in selection]
        if not used:
            self._reporter.say("No knowledge base is loaded, so nothing is linked. Try `kbgraph load starter`.")
        return Linker(self._graph, catalogue, used, self._folder, self._reporter)
