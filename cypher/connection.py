"""Opening the graph: the user's own server if they name one, else the local one."""

import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import neo4j
from neo4j.api import BookmarkManager
from neo4j.exceptions import ConfigurationError, GqlError

from kbgraph.common.errors import ServerError
from kbgraph.common.folders import home_folder
from kbgraph.common.progress import SILENT, Reporter
from kbgraph.cypher import failures
from kbgraph.cypher.graph import Graph
from kbgraph.cypher.server import settings
from kbgraph.cypher.server.local import LocalServer, Running

# Without a handler, Python prints the driver's complaints above the one line that explains them.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


def open_graph(
    reporter: Reporter = SILENT,
    *,
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    home: Path | None = None,
    driver: neo4j.Driver | None = None,
) -> Graph:
    """The server named by the arguments or the NEO4J_* variables, else the local one of `home`, started if need be.

    A `driver` that the caller hands in takes the place of the address and password, and stays the caller's to close.
    """
    database = database or os.environ.get("NEO4J_DATABASE") or None
    if driver is not None:
        return Graph(OwnConnection(driver, None, database), closes_driver=False)
    if uri := uri or own_server_uri():
        driver = _own_driver(uri, username or own_username(), password or os.environ.get("NEO4J_PASSWORD") or "")
        try:
            return Graph(OwnConnection(driver, uri, database))
        except ServerError:
            driver.close()
            raise
    server = LocalServer(home or home_folder())
    return Graph(LocalConnection(server, _started(server, reporter), reporter))


def _started(server: LocalServer, reporter: Reporter) -> Running:
    if running := server.running():
        return running
    from kbgraph.cypher.server.launch import start_server  # Slow to import, and most commands find the server running.

    return start_server(server, reporter)


def own_server_uri() -> str | None:
    return os.environ.get("NEO4J_URI", "").strip() or None


def own_username() -> str:
    return os.environ.get("NEO4J_USERNAME") or settings.USERNAME


class LocalConnection:
    """A connection to the local server. It starts the server again when that is gone, unless `restart` is off."""

    def __init__(
        self, server: LocalServer, running: Running, reporter: Reporter = SILENT, restart: bool = True
    ) -> None:
        self._server, self._running, self._reporter, self._restart = server, running, reporter, restart
        self.uri = running.uri
        # A bolt:// address and a named database spare the round trips for routing and for the home database.
        self.database: str | None = settings.DATABASE
        self.browser_url: str | None = running.browser_url
        self.password_file: Path | None = server.password_file
        self.bookmarks: BookmarkManager | None = None
        self.driver = _driver(self.uri, settings.USERNAME, server.password())

    def renewed(self) -> "LocalConnection":
        if not self._restart or self._server.is_up(self._running):
            return self
        renewed = LocalConnection(self._server, _started(self._server, self._reporter), self._reporter)
        self.driver.close()
        return renewed

    def failure(self, error: Exception, query: str | None) -> ServerError:
        if self._restart and (trouble := self._server.stop_if_broken()):
            return trouble
        return failures.query_failure(error, self.uri, self.database, query, local=True)


class OwnConnection:
    """A connection to a user's server, which kbgraph never starts or stops."""

    def __init__(self, driver: neo4j.Driver, uri: str | None, database: str | None) -> None:
        try:
            server = driver.get_server_info()
        except (GqlError, OSError, ValueError) as error:
            raise failures.connection_failure(error, uri or "the driver's address", database) from error
        self.driver = driver
        self.uri = uri or f"bolt{'+s' if driver.encrypted else ''}://{server.address}"
        self.database = database
        self.browser_url = browser_url_of(self.uri)
        self.password_file: Path | None = None
        self.bookmarks: BookmarkManager | None = neo4j.GraphDatabase.bookmark_manager()
        failures.check_version(server.agent, self.uri)

    def renewed(self) -> Self:
        return self

    def failure(self, error: Exception, query: str | None) -> ServerError:
        if failures.is_unknown_bookmark(error):
            # The database was replaced or restored from a backup, and will never reach the old bookmarks.
            self.bookmarks = neo4j.GraphDatabase.bookmark_manager()
        return failures.query_failure(error, self.uri, self.database, query)


def browser_url_of(uri: str) -> str | None:
    """Where Neo4j Browser usually is. Bolt does not tell, so a server on another port than the default has no guess."""
    address = urlsplit(uri)
    if not address.hostname or address.port not in (None, 7687) or address.hostname.endswith(".neo4j.io"):
        return None
    host = f"[{address.hostname}]" if ":" in address.hostname else address.hostname
    return f"https://{host}:7473/browser/" if "+s" in address.scheme else f"http://{host}:7474/browser/"


def _own_driver(uri: str, username: str, password: str) -> neo4j.Driver:
    if "@" in uri:
        raise ServerError("NEO4J_URI must not hold a user or password. Set NEO4J_USERNAME and NEO4J_PASSWORD.")
    with suppress(ConfigurationError, ValueError):
        address = urlsplit(uri)
        if address.scheme.startswith(("bolt", "neo4j")) and address.hostname and address.port != 0:
            # A firewall may drop an idle connection, and a write cannot be retried.
            return _driver(uri, username, password, connection_timeout=10, liveness_check_timeout=30)
    raise ServerError(f"NEO4J_URI is {uri!r}. Give an address such as bolt://localhost:7687.")


def _driver(uri: str, username: str, password: str, **options: Any) -> neo4j.Driver:
    return neo4j.GraphDatabase.driver(uri, auth=(username, password), telemetry_disabled=True, **options)
