"""Starting, losing and stopping a local server. A start takes seconds, so the tests hand one server on."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from kbgraph.common.errors import InputError, ServerError
from kbgraph.cypher.connection import open_graph
from kbgraph.cypher.server import launch, settings
from kbgraph.cypher.server.local import LocalServer
from kbgraph.cypher.watcher import Heap, Use

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs file modes, pipes, or moving a folder that is in use")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def probes(graph):
    return [row["text"] for row in graph.run("probes")]


def kill_during(server, graph, query):
    """The outcome of a query whose server is killed under it. It waits on a pipe, where a second run finds a file."""
    pid, held = launch.start_server(server).pid, server.folder / "import/held.csv"
    held.unlink(missing_ok=True)
    os.mkfifo(held)
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(graph.run, query)
        with held.open("w"):  # This returns once the query has opened the other end.
            held.with_suffix(".new").write_text("again\n")
            process = psutil.Process(pid)
            process.suspend()
            held.with_suffix(".new").replace(held)
            process.kill()
            return outcome


@pytest.fixture
def on_second(second):
    with closing(open_graph(home=second.home)) as graph:
        yield graph


def test_two_commands_at_once_share_one_server_and_one_says_so(second, kbgraph):
    second.stop()
    second.folder.mkdir(parents=True, exist_ok=True)
    (second.folder / "start.lock").write_text("left by a command that died")
    env = {"KBGRAPH_HOME": second.home, "LC_ALL": "C", "PYTHONUTF8": 1, "BROWSER": "true %s"}
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: kbgraph("browse", "--url", "http://127.0.0.1/", env=env), range(2)))
    assert [run.returncode for run in runs] == [0, 0], runs
    assert runs[0].stdout == runs[1].stdout
    assert sum("stays running" in run.stderr for run in runs) == 1


def test_it_listens_on_loopback_only(second):
    running = launch.start_server(second)
    sockets = psutil.Process(running.pid).net_connections("inet")
    assert {(s.laddr.ip.removeprefix("::ffff:"), s.laddr.port) for s in sockets if not s.raddr} == {
        ("127.0.0.1", running.bolt_port),
        ("127.0.0.1", running.http_port),
    }


@posix_only
def test_only_the_user_can_read_the_graph_and_the_password(second):
    process = psutil.Process(launch.start_server(second).pid)
    assert [path.stat().st_mode & 0o077 for path in (second.folder, second.password_file)] == [0, 0]
    assert second.password() not in repr((process.cmdline(), process.environ()))


def test_the_text_of_a_failed_query_is_in_no_error_and_no_file(second, on_second):
    secret = "my-private-diagnosis"
    on_second.run("index_probes")
    on_second.run("await_indices")
    # Neo4j counts the first as the client's fault, and the second, too long for an index, as its own.
    for query, text in ("as_date", secret), ("add_probe", secret * 1000):
        with pytest.raises(ServerError, match=query) as caught:
            on_second.run(query, text=text)
        assert secret not in "".join(traceback.format_exception(caught.value, limit=0))
    files = [file for file in second.home.rglob("*") if file.is_file() and "lock" not in file.name]
    assert second.log_file in files
    assert [file for file in files if secret.encode() in file.read_bytes()] == []


def test_a_copied_home_neither_uses_nor_stops_the_original_server(second, tmp_path):
    running = launch.start_server(second)
    copy = LocalServer(shutil.copytree(second.home, tmp_path / "copy", ignore=shutil.ignore_patterns("data")))
    assert copy.running() is None
    assert not copy.stop()
    assert second.running() == running


def test_stop_spares_a_process_that_took_over_the_recorded_id(tmp_path):
    server = LocalServer(tmp_path)
    server.folder.mkdir()
    with subprocess.Popen([sys.executable, "-c", "input()"], cwd=server.folder, stdin=subprocess.PIPE) as other:
        server.record_file.write_text(json.dumps({"pid": other.pid, "bolt_port": 1, "http_port": 2}))
        assert server.running() is None
        assert not server.stop()
        other.communicate(b"\n")
    assert other.returncode == 0


@posix_only
def test_a_write_whose_server_dies_is_reported_and_not_repeated(second, on_second):
    on_second.run("add_probe", text="before")
    uri = on_second.uri
    with pytest.raises(ServerError, match="stopped answering"):
        kill_during(second, on_second, "held_write").result()
    on_second.run("add_probe", text="after")
    assert {"before", "after", "again"} & set(probes(on_second)) == {"before", "after"}
    assert on_second.uri == uri


@posix_only
def test_a_read_whose_server_dies_is_answered_by_a_new_one(second, on_second):
    pid = launch.start_server(second).pid
    assert kill_during(second, on_second, "held_read").result()[0]["text"] == "again"
    assert second.running().pid != pid


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_store_that_cannot_grow_gives_one_line_and_keeps_the_graph(second, on_second):
    before = probes(on_second)
    psutil.Process(launch.start_server(second).pid).rlimit(psutil.RLIMIT_FSIZE, (100_000, 100_000))
    with pytest.raises(ServerError, match="Free some space"):
        on_second.run("add_filler", text="x" * 1_000_000)
    on_second.run("add_probe", text="zz")
    assert probes(on_second) == [*before, "zz"]


def test_a_finished_query_counts_as_use_and_the_watchers_own_look_does_not(on_second):
    use = Use(on_second)
    wait_until(lambda: not use.seen())
    on_second.run("one")
    assert use.seen()


def test_the_server_gives_back_what_a_large_query_took(second, on_second):
    server = psutil.Process(launch.start_server(second).pid)
    heap = Heap(server)
    assert on_second.run("hold_much")[0][0] == 6_000_000
    grown = server.memory_info().rss
    heap.trim()
    assert server.memory_info().rss < grown - (100 << 20)


@posix_only
def test_a_moved_home_keeps_its_graph_despite_a_lost_password_and_a_taken_port(second, tmp_path):
    with closing(open_graph(home=second.home)) as graph:
        graph.run("add_probe", text="moved")
    old, old_password = second.running(), second.password()
    moved = LocalServer(second.home.rename(tmp_path / "moved"))
    try:
        assert moved.running() is None
        moved.stop()
        assert not moved.holds(old)
        moved.password_file.unlink()
        with socket.create_server((settings.HOST, old.bolt_port)), closing(open_graph(home=moved.home)) as graph:
            assert "moved" in probes(graph)
            assert graph.uri != old.uri
        assert moved.password() != old_password
        assert not second.home.exists()
    finally:
        moved.stop()
        moved.home.rename(second.home)


def test_an_unused_server_stops_by_itself_but_not_under_an_open_transaction(second, monkeypatch, kbgraph):
    second.stop()
    second.catalogue_file.unlink(missing_ok=True)
    monkeypatch.setenv("KBGRAPH_IDLE_MINUTES", "0.005")
    # The watcher starts only once the transaction is open, so no pause before that can look like idleness.
    start_watcher, watchers = launch.start_watcher, []
    monkeypatch.setattr(launch, "start_watcher", lambda *arguments: watchers.append(arguments))
    with closing(open_graph(home=second.home)) as graph:
        running = second.running()
        with graph.session() as session, session.begin_transaction() as transaction:
            transaction.run("RETURN 1").consume()
            start_watcher(*watchers[0])
            # The watcher writes this file whenever it sees use. Twelve looks are three times the idle time.
            for _ in range(12):
                wait_until(second.catalogue_file.exists)
                second.catalogue_file.unlink()
            assert second.running() == running
        wait_until(lambda: not second.holds(running))
    status = json.loads(kbgraph("status", "--format", "json", env={"KBGRAPH_HOME": second.home}).stdout)
    assert (status["running"], status["uri"]) == (False, None)
    assert status["knowledge_bases"] is not None


@pytest.mark.parametrize("minutes", ["soon", "-1", "nan"])
def test_a_wrong_idle_time_is_refused(tmp_path, monkeypatch, minutes):
    monkeypatch.setenv("KBGRAPH_IDLE_MINUTES", minutes)
    with pytest.raises(InputError, match="KBGRAPH_IDLE_MINUTES"):
        open_graph(home=tmp_path)


def test_a_home_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ServerError, match="KBGRAPH_HOME"):
        open_graph(home=tmp_path / "file" / "home")


def test_a_damaged_store_fails_the_start_and_leaves_no_process(second):
    if not (second.folder / "data").exists():
        launch.start_server(second)
    second.stop()
    (second.folder / "data/databases/neo4j/neostore").write_bytes(b"damaged" * 2000)
    with pytest.raises(ServerError, match=r"did not start.*console\.log"):
        launch.start_server(second)
    assert not second.stop()
    shutil.rmtree(second.folder)
