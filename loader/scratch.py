"""The scratch folder and database that a load sorts and joins in."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from kbgraph.common.errors import KbgraphError
from kbgraph.common.folders import home_folder
from kbgraph.cypher.graph import Graph

Tables = duckdb.DuckDBPyConnection

_MEMORY = "300MB"


@contextmanager
def scratch_folder(graph: Graph) -> Iterator[Path]:
    """Yields a new scratch folder, and deletes those that killed loads left.

    It lies in the home, because the system's temporary folder may be held in memory.
    """
    root = (graph.password_file.parent if graph.password_file else home_folder()) / "scratch"
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / "lock"):
        for folder in filter(Path.is_dir, root.iterdir()):
            with suppress(Timeout), FileLock(folder / "lock", timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
        work = Path(tempfile.mkdtemp(dir=root))
        in_use = FileLock(work / "lock")
        in_use.acquire()
    try:
        yield work
    finally:
        in_use.release()
        shutil.rmtree(work, ignore_errors=True)


@contextmanager
def scratch_database(folder: Path) -> Iterator[Tables]:
    """An empty database with a memory limit, which spills the rest into `folder`."""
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
