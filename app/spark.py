"""Links a column of a Spark DataFrame. Needs `kbgraph[spark]` on the driver, and kbgraph on every executor."""

import atexit
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from kbgraph.api import Connection
from kbgraph.common.errors import InputError
from kbgraph.connecting import connect
from kbgraph.jobs import patiently
from kbgraph.jobs.graph_state import GraphState
from kbgraph.outputs.arrow import ENTITIES

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_ROWS_AT_ONCE = 1_000


@dataclass(frozen=True, slots=True)
class _Server:
    """How executors reach Neo4j. It travels inside the pickled function, because Spark shows options and columns."""

    uri: str
    username: str | None
    password: str | None = field(repr=False)
    database: str | None
    home: str | Path | None
    model: tuple[str, ...]


@cache
def _connection(server: _Server) -> Connection:
    """A Python worker's one connection. Spark keeps the worker, and so the caches, from task to task."""
    login: dict[str, Any] = {"username": server.username, "password": server.password, "database": server.database}
    connection = patiently(partial(connect, server.uri, **login, home=server.home, model=server.model))
    atexit.register(connection.close)
    return connection


def _entities(connection: Connection, state: GraphState, texts: list[str | None], options: dict[str, Any]) -> Any:
    with state.held(connection):
        documents = connection.link_many([text for text in texts if text is not None], **options)
        rows = [None if text is None else [entity.to_dict() for entity in next(documents).entities] for text in texts]
    return pa.array(rows, ENTITIES)


def _add_entities(
    batches: Iterator[Any], server: _Server, state: GraphState, column: int, name: str, options: dict[str, Any]
) -> Iterator[Any]:
    for batch in batches:
        connection = _connection(server)
        for start in range(0, len(batch), _ROWS_AT_ONCE):
            rows = batch.slice(start, _ROWS_AT_ONCE)
            work = partial(_entities, connection, state, rows.column(column).to_pylist(), options)
            yield rows.append_column(name, patiently(work, connection.knowledge_bases))


def _text_column(frame: "DataFrame", column: str, output: str) -> int:
    names = [name.lower() for name in frame.columns]
    if column.lower() not in names:
        raise InputError(f"The DataFrame has no column {column!r}. It has {', '.join(frame.columns)}.")
    if output.lower() in names:
        raise InputError(f"The DataFrame already has a column {output!r}. Name another with `output`.")
    place: int = frame.columns.index(column) if column in frame.columns else names.index(column.lower())
    if not (kind := frame.dtypes[place][1]).startswith(("string", "varchar", "char")):
        raise InputError(f"The column {column!r} holds {kind}, not strings.")
    return place


def link(
    frame: "DataFrame",
    column: str = "text",
    *,
    output: str = "entities",
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    home: str | Path | None = None,
    model: str | Path | Sequence[str | Path] | None = None,
    **options: Any,
) -> "DataFrame":
    """`frame` with a typed column of each text's entities, which is null where the text is.

    The server is found as `connect` finds it, here on the driver, and all executors then use that one. `home` and
    `model` are paths that executors have too. The other options are those of `link_many`, but for `explain`.
    """
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import StructField, StructType

    place = _text_column(frame, column, output)
    if options.get("explain"):
        raise InputError("The column of entities has no place for `explain`.")
    models = tuple(str(Path(path).absolute()) for path in ([model] if isinstance(model, str | Path) else model or ()))
    # A wrong password or option fails here, once, and the starter is loaded before any executor wants it.
    with connect(uri, username=username, password=password, database=database, home=home, model=models) as connection:
        connection.link("", **options)
        state = GraphState.read(connection, options.get("kbs"))
        graph = connection.graph
        if graph.password_file:
            username, password = "neo4j", graph.password_file.read_text(encoding="utf-8").strip()
        login = username or os.environ.get("NEO4J_USERNAME"), password or os.environ.get("NEO4J_PASSWORD")
        server = _Server(graph.uri, *login, graph.database, home, models)

    # Spark names a plan's step after the function, and would print a `partial` with its arguments.
    def kbgraph_link(batches: Iterator[Any]) -> Iterator[Any]:
        return _add_entities(batches, server, state, place, output, options)

    schema = StructType([*frame.schema.fields, StructField(output, from_arrow_type(ENTITIES))])
    return frame.mapInArrow(kbgraph_link, schema)
