"""Imports the Neo4j driver without the optional packages that it would import if it found them.

The driver wants pandas, Arrow and NumPy only so that their objects can be Cypher parameters. The first two cost 0.2 s
and 70 MiB. Leaving them out changes the driver for the whole process, so only kbgraph's own processes do it: the
command line and the server's watcher.
"""

import sys
from collections.abc import Iterable
from importlib import import_module


def import_driver(without: Iterable[str] = ("pandas", "pyarrow")) -> None:
    """Call this before any thread starts. The packages can be imported as usual afterwards."""
    hidden = [name for name in without if name not in sys.modules]
    # Python refuses to import a module whose entry is None.
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("neo4j")
    finally:
        for name in hidden:
            del sys.modules[name]
