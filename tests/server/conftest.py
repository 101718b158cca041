import pytest

from kbgraph.cypher import graph as graph_module
from kbgraph.cypher.server.local import LocalServer

QUERIES = {
    "one": "RETURN 1 AS one",
    "add_probe": "CREATE (:Probe {text: $text})",
    "add_filler": "CREATE (:Filler {text: $text})",
    "probes": "MATCH (probe:Probe) RETURN probe.text AS text ORDER BY text",
    "held_read": "LOAD CSV FROM 'file:///held.csv' AS line RETURN line[0] AS text",
    "held_write": "LOAD CSV FROM 'file:///held.csv' AS line CREATE (:Probe {text: line[0]})",
    "names_backwards": "MATCH (name:Name_LOAD) RETURN name.key AS word, size(name.key) AS letters ORDER BY word DESC",
    "disguised_write": "CREATE (:Probe {text: 'disguised'})",
    "hold_much": "UNWIND range(1, 6000000) AS n WITH collect('a text numbered ' + n) AS texts RETURN size(texts)",
    "as_date": "RETURN date($text)",
    "index_probes": "CREATE INDEX probes IF NOT EXISTS FOR (probe:Probe) ON probe.text",
    "await_indices": "CALL db.awaitIndexes()",
}


@pytest.fixture(autouse=True)
def queries(monkeypatch):
    """Names for queries that only these tests need."""
    shipped = graph_module._source
    monkeypatch.setattr(graph_module, "_source", lambda name: QUERIES.get(name) or shipped(name))


@pytest.fixture(scope="package")
def second(tmp_path_factory):
    """A second local server, which tests may kill. Each starts it if it needs it."""
    server = LocalServer(tmp_path_factory.mktemp("second") / "Zoë's 数据 home")
    yield server
    server.stop()
