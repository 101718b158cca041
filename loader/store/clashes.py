"""Refuses two tables of one knowledge base that use one id for different things.

A table's own ids take the file's name as their prefix, so this happens between files of one name in two folders.
"""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import pyarrow.parquet as pq

from kbgraph.common.errors import InputError
from kbgraph.common.normalise import name_key
from kbgraph.loader.manifest import Part


def refuse_clashing_ids(paths: Mapping[Part, Path]) -> None:
    """`paths` gives the file of facts of each part of a knowledge base."""
    tables = [part for part in paths if part.family == "table"]
    seen: dict[str, tuple[Part, list[str]]] = {}
    for part in tables if len(tables) > 1 else ():
        for id, names in _own_concepts(paths[part]).items():
            other, other_names = seen.setdefault(id, (part, names))
            if not set(map(name_key, names)) & set(map(name_key, other_names)):
                raise InputError(
                    f"The id {id.partition(':')[2]!r} is {other_names[0]!r} in {other.location}, and {names[0]!r} in "
                    f"{part.location}. Rename one file, so that each has ids of its own or, if the second takes the "
                    "place of the first, load it with --replace."
                )


def _own_concepts(path: Path) -> dict[str, list[str]]:
    """The names of each concept that a table defines under an id of its own."""
    facts = pq.ParquetFile(path).read().to_pylist()
    defined = {fact["subject"] for fact in facts if fact["predicate"] == "proposed" or fact["role"] == "placeholder"}
    defined -= {fact["subject"] for fact in facts if fact["role"] == "reference"}
    names = defaultdict(list)
    for fact in facts:
        if fact["role"] in ("name", "rule") and fact["subject"] in defined:
            names[fact["subject"]].append(fact["object"])
    return names
