"""Writes values into a query, for a person to paste. Queries that kbgraph runs itself take parameters."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import getitem
from typing import Any

_PARAMETER = re.compile(r"\$(\w+(?:\.\w+)?)")


def cypher_string(text: str) -> str:
    """A string literal."""
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def _literal(value: object) -> str:
    if isinstance(value, str):
        return cypher_string(value)
    if isinstance(value, Mapping):
        # A key may be a user's date. Neo4j reads \u escapes even between backticks, so a key with one is left out.
        pairs = ((name.replace("`", "``"), item) for name, item in value.items() if "\\" not in name)
        return "{" + ", ".join(f"`{name}`: {_literal(item)}" for name, item in pairs) + "}"
    if isinstance(value, Sequence):
        return f"[{', '.join(map(_literal, value))}]"
    return json.dumps(value)


def with_values(cypher: str, values: Mapping[str, Any]) -> str:
    """A query with its parameters written in. Of a map, only the entry that is used is written."""
    return _PARAMETER.sub(lambda name: _literal(reduce(getitem, name[1].split("."), values)), cypher).strip()
