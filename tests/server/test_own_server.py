"""NEO4J_URI. The tests' shared server stands for the user's, and the command gets a home that must stay empty."""

import json
import socket
from contextlib import closing

import neo4j
import pytest

from kbgraph.common.errors import ServerError
from kbgraph.cypher import graph as graph_module
from kbgraph.cypher.connection import browser_url_of, open_graph
from kbgraph.cypher.failures import check_version, query_failure
from kbgraph.cypher.graph import only_reads


@pytest.fixture
def env(graph, tmp_path):
    yield {"NEO4J_URI": graph.uri, "NEO4J_PASSWORD": graph.password_file.read_text(), "KBGRAPH_HOME": tmp_path / "home"}
    assert not (tmp_path / "home").exists()


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def error_line(run):
    assert (run.returncode, run.stdout) == (1, "")
    [line] = run.stderr.splitlines()
    return line


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_the_users_server_is_used_and_nothing_is_started(kbgraph, env, scheme):
    uri = env["NEO4J_URI"].replace("bolt", scheme)
    status = json.loads(kbgraph("status", "--format", "json", env=env | {"NEO4J_URI": uri}).stdout)
    assert (status["running"], status["local"], status["uri"], status["password_file"]) == (True, False, uri, None)


def test_stop_leaves_the_users_server_running(kbgraph, env):
    assert "does not stop" in kbgraph("stop", env=env).stderr
    assert kbgraph("status", env=env).returncode == 0


def test_arguments_win_over_variables(graph, monkeypatch, closed_port):
    monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{closed_port}")
    monkeypatch.setenv("NEO4J_PASSWORD", "wrong")
    own = open_graph(uri=graph.uri, password=graph.password_file.read_text())
    assert own.run("one")[0]["one"] == 1
    own.close()
    with pytest.raises(ServerError, match="closed"):
        own.run("one")


def test_a_callers_driver_is_used_and_left_open(graph):
    with neo4j.GraphDatabase.driver(graph.uri, auth=("neo4j", graph.password_file.read_text())) as driver:
        own = open_graph(driver=driver)
        assert (own.uri, own.password_file, own.run("one")[0]["one"]) == (graph.uri, None, 1)
        own.close()
        driver.verify_connectivity()


def test_a_read_declares_read_access(graph, monkeypatch):
    """Neo4j itself refuses a write in such a transaction."""
    monkeypatch.setattr(graph_module, "only_reads", lambda query: query == "disguised_write" or only_reads(query))
    with pytest.raises(ServerError, match="does not allow"):
        graph.run("disguised_write")


def test_a_connection_outlives_a_database_that_was_replaced(graph):
    with closing(open_graph(uri=graph.uri, password=graph.password_file.read_text())) as own:
        own.run("one")
        bookmarks = own._handle.connection.bookmarks
        assert bookmarks.get_bookmarks()
        bookmarks.update_bookmarks([], ["FB:of another database"])
        with pytest.raises(ServerError, match="Run the command again"):
            own.run("one")
        assert own.run("one")[0]["one"] == 1


def test_a_servers_size_limit_is_named():
    error = neo4j.exceptions.Neo4jError._hydrate_neo4j(
        code="Neo.ClientError.Transaction.TransactionHookFailed",
        message="You have exceeded the logical size limit of 200000 nodes in your database (attempt to add 9 nodes).",
    )
    assert "size limit of 200,000 nodes" in str(query_failure(error, "neo4j+s://graphs.example", None, None))


def test_a_wrong_password_is_one_line(kbgraph, env):
    line = error_line(kbgraph("status", env=env | {"NEO4J_PASSWORD": "not-the-one"}))
    assert "NEO4J_PASSWORD" in line
    assert "not-the-one" not in line
    assert kbgraph("status", env=env).returncode == 0


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_missing_database_is_one_line(kbgraph, env, scheme):
    env |= {"NEO4J_URI": env["NEO4J_URI"].replace("bolt", scheme), "NEO4J_DATABASE": "absent"}
    assert "no database 'absent'" in error_line(kbgraph("status", env=env))


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_an_unreachable_server_is_one_line(kbgraph, env, closed_port, scheme):
    uri = f"{scheme}://127.0.0.1:{closed_port}"
    assert f"Cannot reach Neo4j at {uri}" in error_line(kbgraph("status", env=env | {"NEO4J_URI": uri}))


def test_the_http_port_or_tls_by_mistake_is_explained(graph):
    for uri in graph.browser_url.replace("http", "bolt").removesuffix("/browser/"), graph.uri.replace(":", "+s:", 1):
        with pytest.raises(ServerError, match="Bolt port and the right scheme"):
            open_graph(uri=uri)


@pytest.mark.parametrize("uri", ["127.0.0.1:{}", "http://127.0.0.1:{}", "bolt://127.0.0.1:{}x", "bolt://[:{}"])
def test_a_malformed_address_gets_an_example(uri, closed_port):
    with pytest.raises(ServerError, match="such as bolt://"):
        open_graph(uri=uri.format(closed_port))


def test_a_password_in_the_address_is_not_echoed(closed_port):
    with pytest.raises(ServerError, match="NEO4J_PASSWORD") as caught:
        open_graph(uri=f"bolt://neo4j:hunter22@127.0.0.1:{closed_port}")
    assert "hunter22" not in str(caught.value)


def test_versions_before_5_26_are_refused():
    for agent in "Neo4j/5.26.0", "Neo4j/5.27-aura", "Neo4j/2025.01.0":
        check_version(agent, "bolt://graphs")
    for agent in "Neo4j/5.25.1", "Neo4j/5.9.0", "Neo4j/4.4.44", "Other/9.9":
        with pytest.raises(ServerError, match=f"5.26 or later.*{agent}"):
            check_version(agent, "bolt://graphs")


@pytest.mark.parametrize(
    ("uri", "url"),
    [
        ("bolt://127.0.0.1:7687", "http://127.0.0.1:7474/browser/"),
        ("neo4j://[::1]", "http://[::1]:7474/browser/"),
        ("neo4j+s://graphs.example", "https://graphs.example:7473/browser/"),
        ("bolt://graphs.example:17687", None),
    ],
)
def test_browser_is_guessed_only_on_the_default_ports(uri, url):
    assert browser_url_of(uri) == url
