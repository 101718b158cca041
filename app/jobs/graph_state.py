"""Makes sure that all of one output comes from one state of the graph."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from kbgraph.api import Connection
from kbgraph.common.errors import InputError, KbgraphError


class GraphChangedError(KbgraphError):
    """A knowledge base was loaded or unloaded in the middle of a job."""


def _loads(connection: Connection, kbs: Sequence[str] | None) -> dict[str, str]:
    # The Semantic Network serves every knowledge base, whichever one brought it.
    return {kb.name: kb.state for kb in connection.knowledge_bases() if not kbs or kb.name in kbs or kb.type_relations}


@dataclass(frozen=True, slots=True)
class GraphState:
    """The state of each knowledge base that a job depends on.

    A state never comes back. So if they are still these after a piece of work, that work saw this state, in
    whichever process it was done.
    """

    kbs: Sequence[str] | None
    loads: dict[str, str]

    @classmethod
    def read(cls, connection: Connection, kbs: Sequence[str] | None) -> "GraphState":
        """The present state, once the starter is loaded if it is wanted."""
        connection.prepare(kbs)
        names = [kbs] if isinstance(kbs, str) else kbs
        return cls(names, _loads(connection, names))

    @contextmanager
    def held(self, connection: Connection) -> Iterator[None]:
        """Fails the work inside it if the graph has left this state."""
        try:
            yield
        except InputError:
            self._check(connection)  # An unloaded knowledge base first shows as an unknown name.
            raise
        self._check(connection)

    def _check(self, connection: Connection) -> None:
        now = _loads(connection, self.kbs)
        if changed := sorted(name for name in now | self.loads if now.get(name) != self.loads.get(name)):
            raise GraphChangedError(
                f"The knowledge base {changed[0]} was loaded or unloaded during the job, which has stopped so as not "
                "to mix two states of the graph. Start it afresh."
            )
