"""Which saved texts and mentions a question is about."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from neo4j import Record

from kbgraph.collection.literals import with_values
from kbgraph.collection.records import COLUMN_PREFIX
from kbgraph.collection.saving import check_collection
from kbgraph.common.characters import encodable, without_controls
from kbgraph.common.errors import InputError
from kbgraph.common.vocabulary import QUESTION_TYPES
from kbgraph.cypher.catalogue import KnowledgeBase, knowledge_bases, on_one_state
from kbgraph.cypher.graph import Graph, query_text
from kbgraph.results.origins import cell_text

_NO_LIMIT = 2**31 - 1
_DAY_OR_MONTH = re.compile(r"(19|20)\d\d-(0[1-9]|1[0-2])(-[0-3]\d)?")


@dataclass(frozen=True, slots=True)
class Scope:
    """`collection`, `where` and `asks` choose texts. `topic`, `experiencer` and `negated` choose their mentions.

    `where` gives a column's value, or a list of values of which any will do. With `topic`, only a mention that is its
    text's topic counts. With `negated`, denials count too. `kbs` names the knowledge bases to use.
    """

    collection: str | None = None
    where: Mapping[str, object] = field(default_factory=dict)
    asks: str | None = None
    topic: bool = False
    experiencer: str | None = None
    negated: bool = False
    kbs: Sequence[str] | None = None

    def check(self, graph: Graph) -> None:
        """A mistyped name must not pass for an answer of none."""
        if self.asks not in (None, *QUESTION_TYPES):
            raise InputError(f"{self.asks!r} is not a type of question. Choose from {', '.join(QUESTION_TYPES)}.")
        if self.experiencer not in (None, "self", "other"):
            raise InputError(f"{self.experiencer!r} is not an experiencer. Choose self or other.")
        self._loads(knowledge_bases(graph))
        check_collection(graph, self.collection)
        for name in self.where:
            self.column_sample(graph, name)

    def column_sample(self, graph: Graph, name: str) -> str:
        """One of a column's values."""
        if rows := graph.run("documents/column_sample", property=column_property(name), collection=self.collection):
            return str(rows[0]["value"])
        names = ", ".join(repr(row["name"]) for row in graph.run("documents/column_names", collection=self.collection))
        raise InputError(f"No saved text has a column {name!r} (saved: {names or 'none'}).")

    def run(self, graph: Graph, query: str, **parameters: Any) -> list[Record]:
        def rows(catalogue: list[KnowledgeBase]) -> list[Record]:
            loads = self._loads(catalogue)
            return graph.run(query, loads, **self._parameters(loads, parameters))

        return on_one_state(graph, rows)

    def cypher(self, graph: Graph, query: str, **parameters: Any) -> str:
        """The query that `run` sends, with its values written in, ready to paste into Neo4j Browser."""
        loads = self._loads(knowledge_bases(graph))
        return with_values(query_text(query, loads), self._parameters(loads, parameters))

    def _loads(self, catalogue: Sequence[KnowledgeBase]) -> list[str]:
        loads = {kb.name: kb.load for kb in catalogue}
        names = [self.kbs] if isinstance(self.kbs, str) else self.kbs or list(loads)
        if unknown := [name for name in names if name not in loads]:
            raise InputError(f"No knowledge base is named {unknown[0]!r} (loaded: {', '.join(loads) or 'none'}).")
        return [loads[name] for name in names]

    def _parameters(self, loads: Sequence[str], own: Mapping[str, Any]) -> dict[str, Any]:
        """All but numbers and flags go in the map `asked`.

        Neo4j plans a query again whenever a parameter has another type or size, which takes longer than running it.
        It does not look into a map.
        """
        columns = [_condition(name, given) for name, given in self.where.items()]
        texts = {"collection": self.collection, "columns": columns, "asks": self.asks}
        mentions = {"topic": bool(self.topic), "experiencer": self.experiencer, "negated": bool(self.negated)}
        flags = {"every_text": not any(texts.values()), "anyone": not self.experiencer, "several_kbs": len(loads) > 1}
        values = {**texts, **mentions, **flags, **own}
        plain = {name: value for name, value in values.items() if isinstance(value, int)}
        return plain | {"asked": {name: value for name, value in values.items() if name not in plain}}


def _condition(name: str, given: object) -> dict[str, object]:
    """A day such as 2026-03-31 stands for any time on it, and a month such as 2026-03 for any of its days."""
    values = [encodable(cell_text(value)) for value in (given if isinstance(given, list | tuple | set) else [given])]
    starts = [value + mark for value in values if _DAY_OR_MONTH.fullmatch(value) for mark in "- T"]
    return {"property": column_property(name), "values": values, "starts": starts}


def column_property(name: str) -> str:
    return COLUMN_PREFIX + without_controls(name)


def checked_limit(limit: int | None) -> int:
    """The limit as Cypher takes it, which has no value for none."""
    if limit is not None and limit < 1:
        raise InputError("A limit must be at least 1.")
    return min(int(limit or _NO_LIMIT), _NO_LIMIT)
