from collections import defaultdict

import pytest
from small_wheels import write_tables, write_wheel

from kbgraph.common.normalise import name_key
from kbgraph.common.vocabulary import NAME_KINDS
from kbgraph.loader.records import Concept, Name, Relation
from kbgraph.loader.starter import sources
from kbgraph.loader.starter.build import build_records


class Built:
    """Records, arranged for asking about."""

    def __init__(self, records):
        self.records = list(records)
        self.concepts = {record.id: record for record in self.records if isinstance(record, Concept)}
        self.names = [record for record in self.records if isinstance(record, Name)]
        self.relations = {(r.subject, r.predicate, r.object) for r in self.records if isinstance(r, Relation)}
        self._by_key = defaultdict(list)
        for name in self.names:
            self._by_key[name_key(name.text)].append(name)

    def claims(self, text):
        """The kind of name that `text` is for each concept that has it."""
        return {name.concept: name.kind for name in self._by_key.get(name_key(text), ())}

    def best(self, text):
        """The ids of the concepts that have `text` as their most trusted kind of name."""
        claims = self.claims(text)
        kind = min(claims.values(), key=NAME_KINDS.index, default=None)
        return [id_ for id_ in claims if claims[id_] == kind]

    def ancestors(self, id_):
        found, level = set(), {id_}
        while level := {b for a, predicate, b in self.relations if a in level and predicate == "IS_A"} - found:
            found |= level
        return found

    def spellings(self, id_):
        return {name.text for name in self.names if name.concept == id_}


@pytest.fixture(scope="session")
def arrange():
    return Built


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Builds from small sources. `tables` maps a table's name to its rows; the others hold only their rules."""

    def build(tables=None, **contents):
        write_tables(tmp_path / "tables", sources.TABLES, tables or {})
        write_wheel(tmp_path / "all.whl", **contents)
        with monkeypatch.context() as patch:
            patch.setattr(sources, "TABLES", tmp_path / "tables")
            return Built(build_records(sources.Archives(*[tmp_path / "all.whl"] * len(sources.WHEELS))))

    return build
