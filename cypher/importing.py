"""Imports the Neo4j driver without pandas and Arrow, which it takes if it finds them: 0.2 s and 70 MiB.

It wants them only so that their objects can be Cypher parameters. `Result.to_df` works without that.
"""

import sys
import threading
from importlib import import_module


class _Refusal:
    """An import hook that hides the two from one thread."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in ("pandas", "pyarrow") and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(name)


def import_driver() -> None:
    """A program that has imported pandas loses nothing, and nor does a notebook or prompt, which may do so later."""
    if "neo4j" in sys.modules or "IPython" in sys.modules or hasattr(sys, "ps1"):
        return
    sys.meta_path.insert(0, refusal := _Refusal())
    try:
        import_module("neo4j")
    finally:
        sys.meta_path.remove(refusal)
