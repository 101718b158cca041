"""A connection that runs the named queries in `queries/`."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from textwrap import indent
from typing import Any, Protocol

import neo4j
from neo4j.api import BookmarkManager
from neo4j.exceptions import GqlError

from kbgraph.common.errors import ServerError
from kbgraph.cypher.failures import is_lost_connection

Loads = str | Sequence[str] | None
"""The load that a query is about, or several. `query_text` writes them into it."""

NO_LOAD = "0"
"""An id that no load has, so that a query about an empty graph is still valid Cypher."""

# Rows for each round trip. The driver's default is 1,000.
_ALL, _PAGE = -1, 20_000

# Any procedure but a full-text search counts as a write: such a wrong guess costs only the retry and the read access.
_MAY_WRITE = re.compile(
    r"\b(CREATE|INSERT|MERGE|SET|REMOVE|DELETE|DROP|ALTER|TERMINATE|CALL\s+(?!db\.index\.fulltext\.query)\w+)\b",
    re.IGNORECASE,
)


@cache
def _source(query: str) -> str:
    """A line `// include NAME` stands for that file, without its comment, so that queries can share a part."""
    text = files("kbgraph.cypher").joinpath("queries", f"{query}.cypher").read_text(encoding="utf-8")
    return re.sub(
        r"(?m)^( *)// include (\S+)\n", lambda line: indent(_source(line[2]).partition("\n")[2], line[1]), text
    )


def query_text(query: str, load: Loads = None) -> str:
    """The named query, with the ids of loads written into it.

    One id replaces `_LOAD` in labels and index names. A list of ids replaces the label `Concept_LOADS`, which then
    matches the concepts of any of those loads. Neo4j 5.26 uses an index only for a label that is written out, so these
    values cannot be parameters.
    """
    if load is None:
        return _source(query)
    if isinstance(load, str):
        return _source(query).replace("_LOAD", f"_{_checked(load)}")
    return _source(query).replace("Concept_LOADS", "|".join(f"Concept_{_checked(one)}" for one in load or [NO_LOAD]))


def _checked(load: str) -> str:
    if not re.fullmatch(r"[0-9a-f]+", load):
        raise ValueError(f"not a load id: {load!r}")
    return load


@cache
def only_reads(query: str) -> bool:
    """Whether the named query surely writes nothing."""
    return not _MAY_WRITE.search(re.sub(r"(?m)^\s*//.*", "", _source(query)))


class Connection(Protocol):
    """A driver for one run of one server."""

    driver: neo4j.Driver
    uri: str
    database: str | None
    browser_url: str | None
    password_file: Path | None
    bookmarks: BookmarkManager | None
    """Makes a read wait until its member of a cluster has caught up with what this client has written or seen."""

    def renewed(self) -> "Connection":
        """This connection, or a new one if its server is gone and can be started again."""

    def failure(self, error: Exception, query: str | None) -> ServerError:
        """What to tell the user of a driver's error."""


class _Handle:
    """Holds the current connection, for a graph and its snapshots."""

    def __init__(self, connection: Connection, closes_driver: bool) -> None:
        self.connection = connection
        self._closes_driver = closes_driver
        self._lock = threading.Lock()
        self._closed = False

    def connected(self) -> Connection:
        with self._lock:
            if self._closed:
                raise ServerError("This connection to Neo4j is closed. Open a new one.")
            self.connection = self.connection.renewed()
            return self.connection

    def close(self) -> None:
        self._closed = True
        if self._closes_driver:
            self.connection.driver.close()


class Graph:
    """Owns the driver. Safe to share between threads.

    A query that only reads declares read access, so a cluster may send it to any member. It is sent a second time if
    the connection breaks before any row was handed out. A write is never sent twice: it may have been committed.
    """

    def __init__(self, connection: Connection, closes_driver: bool = True) -> None:
        self._handle = _Handle(connection, closes_driver)

    @property
    def uri(self) -> str:
        return self._handle.connection.uri

    @property
    def browser_url(self) -> str | None:
        """Neo4j Browser's address, if it is known."""
        return self._handle.connection.browser_url

    @property
    def password_file(self) -> Path | None:
        """Where the local server's password is; None for a user's server."""
        return self._handle.connection.password_file

    @property
    def database(self) -> str | None:
        return self._handle.connection.database

    @property
    def driver(self) -> neo4j.Driver:
        """The driver, for one's own Cypher. It is replaced when the local server restarts, so do not keep it."""
        return self._handle.connected().driver

    def stream(self, query: str, load: Loads = None, /, **parameters: Any) -> Iterator[neo4j.Record]:
        """The rows of a named query, in a transaction of its own, as they arrive."""
        return self._rows(query, query_text(query, load), parameters, at_once=False)

    def run(self, query: str, load: Loads = None, /, **parameters: Any) -> list[neo4j.Record]:
        """All rows of a named query, in a transaction of its own."""
        return list(self._rows(query, query_text(query, load), parameters, at_once=True))

    @contextmanager
    def session(self) -> Iterator[neo4j.Session]:
        """A session for explicit transactions. A driver's error that escapes it becomes a ServerError."""
        connection = self._handle.connected()
        try:
            with _session(connection, _ALL, neo4j.WRITE_ACCESS) as session:
                yield session
        except GqlError as error:
            raise connection.failure(error, None) from None

    def close(self) -> None:
        self._handle.close()

    def _rows(self, query: str, cypher: str, parameters: dict[str, Any], at_once: bool) -> Iterator[neo4j.Record]:
        may_retry = only_reads(query)
        access = neo4j.READ_ACCESS if only_reads(query) else neo4j.WRITE_ACCESS
        while True:
            connection = self._handle.connected()
            try:
                with _session(connection, _ALL if at_once else _PAGE, access) as session:
                    result = session.run(cypher, parameters)
                    for row in list(result) if at_once else result:
                        may_retry = False
                        yield row
                return
            except GqlError as error:
                if not (may_retry and is_lost_connection(error)):
                    # Not chained: a logged traceback would show Neo4j's message, which can quote the parameters.
                    raise connection.failure(error, query) from None
                may_retry = False


def _session(connection: Connection, fetch_size: int, access: str) -> neo4j.Session:
    return connection.driver.session(
        database=connection.database,
        fetch_size=fetch_size,
        default_access_mode=access,
        bookmark_manager=connection.bookmarks,
        notifications_min_severity=neo4j.NotificationMinimumSeverity.OFF,
    )
