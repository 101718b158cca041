import sys

import pytest

import kbgraph
from collection.forum import KB, RECORDS
from kbgraph.cli import main
from kbgraph.collection import forgetting
from kbgraph.loader.loading import load_records, unload


@pytest.fixture(scope="package")
def connection(graph):
    load_records(graph, KB, RECORDS, version="1", licence="CC0")
    with kbgraph.connect() as connection:
        yield connection
    unload(graph, KB)


@pytest.fixture
def kb(connection, home, monkeypatch):
    """A connection with nothing saved. Erasing restarts the server, so it is left to test_erasing.py."""
    monkeypatch.setattr(forgetting, "erase", lambda graph, reporter: None)
    connection.forget_all()
    yield connection
    connection.forget_all()
    (home / "neo4j" / "erasure-owed").unlink(missing_ok=True)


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
