"""Reports whether the server runs and what is loaded, without starting anything."""

import json
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from kbgraph.common.errors import ServerError
from kbgraph.common.folders import home_folder
from kbgraph.cypher.catalogue import KnowledgeBase, knowledge_bases
from kbgraph.cypher.connection import LocalConnection, open_graph, own_server_uri
from kbgraph.cypher.graph import Graph
from kbgraph.cypher.server.local import LocalServer, Running


@dataclass(frozen=True, slots=True)
class Status:
    """For a stopped server, `knowledge_bases` is as it was last seen, or None if it never was."""

    running: bool
    local: bool
    uri: str | None
    browser_url: str | None
    password_file: Path | None
    home: Path | None
    knowledge_bases: list[KnowledgeBase] | None


def current_status() -> Status:
    if own_server_uri():
        with closing(open_graph()) as graph:
            return Status(True, False, graph.uri, graph.browser_url, None, None, knowledge_bases(graph))
    server = LocalServer(home_folder())
    if running := server.running():
        with closing(Graph(LocalConnection(server, running, restart=False))) as graph:
            loaded = knowledge_bases(graph)
        return Status(True, True, running.uri, running.browser_url, server.password_file, server.home, loaded)
    password_file = server.password_file if server.password_file.exists() else None
    return Status(False, True, None, None, password_file, server.home, _recall(server))


def remember(server: LocalServer, running: Running) -> None:
    """Note the knowledge bases for when the server is stopped. A failure here must not keep it running."""
    with suppress(ServerError, OSError), closing(Graph(LocalConnection(server, running, restart=False))) as graph:
        server.catalogue_file.write_text(json.dumps([asdict(kb) for kb in knowledge_bases(graph)]), encoding="utf-8")


def _recall(server: LocalServer) -> list[KnowledgeBase] | None:
    if not (server.folder / "data").exists():
        return []
    try:
        return [KnowledgeBase(**kb) for kb in json.loads(server.catalogue_file.read_bytes())]
    except (OSError, ValueError, TypeError):
        return None
