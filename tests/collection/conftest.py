import sys

import pytest

import kbgraph
from collection.forum import KB, RECORDS, cypher
from kbgraph.cli import main
from kbgraph.collection import forgetting
from kbgraph.loader.loading import load_records, unload


@pytest.fixture(scope="package")
def connection(graph):
    load_records(graph, KB, RECORDS, version="1", licence="CC0")
    with kbgraph.connect() as connection:
        yield connection
    unload(graph, KB)


@pytest.fixture(scope="module")
def shared_kb(connection, home):
    """A connection with nothing saved at first. Erasing restarts the server, so it is left to test_erasing.py."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(forgetting, "erase", lambda graph, reporter: None)
        connection.forget_all()
        yield connection
        connection.forget_all()
    (home / "neo4j" / "erasure-owed").unlink(missing_ok=True)


@pytest.fixture
def kb(shared_kb):
    """What a test saves is deleted after it, unless it is in the collection `forum`, which a module's tests share.

    The text index stays, as dropping it would make the server plan every query again.
    """
    yield shared_kb
    cypher(shared_kb.graph, "MATCH (text:KbgraphDocument WHERE text.collection <> 'forum') DETACH DELETE text")
    shared_kb.graph.run("documents/forget_collections")


@pytest.fixture
def command(kb, capfd, monkeypatch):
    """Runs a command in this process, and gives its exit code, its output and its messages."""
    monkeypatch.setattr("kbgraph.cli.tune_process", lambda: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kbgraph", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code or 0, *capfd.readouterr()

    return run
