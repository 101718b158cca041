"""The loader's tests have a server of their own, as they take names such as `umls` and empty the graph."""

import pytest
from loaded_graph import Library

from kbgraph.cypher.connection import open_graph
from kbgraph.cypher.server.local import LocalServer


@pytest.fixture(scope="session")
def loader_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loader-home")
    yield folder
    LocalServer(folder).stop()


def emptied(library):
    """In a few queries, where unloading each knowledge base would have the server plan a dozen."""
    library.query("MATCH (node) DETACH DELETE node")
    for (name,) in library.query("SHOW INDEXES YIELD name WHERE name =~ '(ids|keys|names)_.*'"):
        library.query(f"DROP INDEX {name}")
    return library


@pytest.fixture
def library(loader_home, tmp_path):
    """An empty graph, and a folder to write its files in."""
    library = emptied(Library(open_graph(home=loader_home), tmp_path))
    yield library
    library.graph.close()


@pytest.fixture(scope="module")
def shared_library(loader_home, tmp_path_factory):
    """The same, for a module whose tests only read what one load wrote."""
    library = emptied(Library(open_graph(home=loader_home), tmp_path_factory.mktemp("files")))
    yield library
    library.graph.close()
