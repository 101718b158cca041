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


@pytest.fixture
def library(loader_home, tmp_path):
    """An empty graph, and a folder to write its files in."""
    library = Library(open_graph(home=loader_home), tmp_path)
    library.empty()
    yield library
    library.graph.close()


@pytest.fixture(scope="module")
def shared_library(loader_home, tmp_path_factory):
    """The same, for a module whose tests only read what one load wrote."""
    library = Library(open_graph(home=loader_home), tmp_path_factory.mktemp("files"))
    library.empty()
    yield library
    library.graph.close()
