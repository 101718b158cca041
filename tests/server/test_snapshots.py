"""Each piece of work sees one state of the graph, and the newest, at the cost of as few round trips as can be."""

import pytest

from kbgraph import connect
from kbgraph.cypher.catalogue import knowledge_bases
from kbgraph.cypher.graph import Graph
from kbgraph.cypher.snapshot import Snapshot, StaleSnapshotError
from kbgraph.loader.loading import load_records, unload
from kbgraph.loader.records import Concept, Name

KB = "changing"


def load(graph, version):
    """Every version has the same names, for concepts of its own."""
    records = []
    for name in "asthma", "cough", "fever", "gout":
        records += [Concept(f"{version}:{name}", "disorder"), Name(f"{version}:{name}", name, "preferred")]
    load_records(graph, KB, records, version=version, licence="CC0")


@pytest.fixture(scope="module", autouse=True)
def loaded(graph):
    load(graph, "first")
    yield
    unload(graph, KB)


@pytest.fixture
def kb():
    with connect() as connection:
        yield connection


def linked(kb, text):
    return [concept.id for entity in kb.link(text, kbs=[KB]).entities for concept in entity.concepts]


@pytest.fixture
def sent(monkeypatch):
    """The names of the queries that go to Neo4j."""
    names, rows = [], Graph._rows
    monkeypatch.setattr(
        Graph, "_rows", lambda self, name, *rest, **more: names.append(name) or rows(self, name, *rest, **more)
    )
    return names


def test_the_check_rides_on_the_links_own_queries(kb, sent):
    linked(kb, "asthma")
    sent.clear()
    assert [id_.partition(":")[2] for id_ in linked(kb, "gout")] == ["gout"]
    assert sent and all(name.startswith("link/") for name in sent)


def test_a_link_that_needs_no_query_costs_one_round_trip(kb, sent):
    linked(kb, "asthma")
    sent.clear()
    linked(kb, "asthma")
    assert sent == ["loads_in_use"]


def test_a_finished_load_is_seen_at_once_whether_or_not_the_text_is_cached(graph, kb):
    linked(kb, "asthma")
    load(graph, "second")
    assert linked(kb, "asthma") == ["second:asthma"]
    load(graph, "third")
    assert linked(kb, "fever") == ["third:fever"]


def test_work_that_a_load_interrupts_is_done_again(graph, kb):
    linkers = []

    def work(linker):
        linkers.append(linker)
        if len(linkers) == 1:
            load(graph, "fourth")
            raise LookupError("what half-deleted data could cause")
        return len(linkers)

    assert kb._snapshots.read([KB], work) == 2
    assert linkers[0] is not linkers[1]


def test_a_query_gives_the_same_rows_with_the_check_and_fails_once_its_load_is_gone(graph):
    snapshot = Snapshot(graph, knowledge_bases(graph))
    [old] = (kb.load for kb in snapshot.catalogue if kb.name == KB)
    plain, checked = (snapshot.run("names_backwards", old) for _ in range(2))
    assert checked == plain
    assert checked[0].items() == [("word", "gout"), ("letters", 4)]
    unused = Snapshot(graph, snapshot.catalogue)
    load(graph, "fifth")
    with pytest.raises(StaleSnapshotError):
        snapshot.run("names_backwards", old)
    with pytest.raises(StaleSnapshotError), unused.reading():
        assert unused.run("names_backwards", old) == []
