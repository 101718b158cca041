"""The scratch database that a load sorts and joins in. It has a memory limit, and spills the rest to disk."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from kbgraph.common.errors import KbgraphError

Tables = duckdb.DuckDBPyConnection

_MEMORY = "300MB"


@contextmanager
def scratch_database(folder: Path) -> Iterator[Tables]:
    """An empty database that spills into `folder`."""
    config: dict[str, Any] = {"memory_limit": _MEMORY, "threads": 2, "temp_directory": str(folder / "spill")}
    config |= {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    try:
        with duckdb.connect(config=config) as tables:
            tables.execute("SET enable_progress_bar = false")
            yield tables
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        cause = str(error).splitlines()[0]
        raise KbgraphError(f"The load ran out of room in {folder.parent} ({cause}). Free some disk space.") from error


def view_parquet(tables: Tables, view: str, paths: Sequence[Path]) -> None:
    """Makes a view of these files. Their columns are matched by name."""
    # DuckDB takes a path for a pattern.
    literal = [str(path).translate({ord(mark): f"[{mark}]" for mark in "[*?"}) for path in paths]
    tables.read_parquet(literal, hive_partitioning=False, union_by_name=True).create_view(view)
