"""A load is all or nothing, whatever stops it."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from loaded_graph import Library, label

from kbgraph.common.errors import ServerError
from kbgraph.common.progress import Reporter
from kbgraph.cypher.connection import open_graph
from kbgraph.cypher.server.local import LocalServer
from kbgraph.loader import loading
from kbgraph.loader.records import Concept, Name, Relation

# A load that halts once it is into the step named, until it is killed or given a line.
LOADER = """
import contextlib, sys
from kbgraph.common.progress import Reporter
from kbgraph.cypher.connection import open_graph
from kbgraph.loader.loading import load

class Halting(Reporter):
    @contextlib.contextmanager
    def task(self, title, total=None, unit=""):
        def halt(amount=0):
            if title.startswith(sys.argv[2]):
                print("halted", flush=True)
                sys.stdin.readline()
        if total is None:
            halt()
        yield halt

load(open_graph(), [sys.argv[1]], replace=True, reporter=Halting())
"""


@pytest.fixture
def new(library):
    """A file that is to replace the knowledge base that this loads."""
    library.load(library.write("old.nt", label("Old")))
    return library.write("new.nt", "".join(label(f"New{number}") for number in range(500)))


def halted_load(home, path, step):
    command = [sys.executable, "-c", LOADER, path, step]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = subprocess.Popen(command, env=os.environ | {"KBGRAPH_HOME": str(home)}, **pipes)
    assert process.stdout.readline() == "halted\n"
    return process


def test_a_killed_load_leaves_one_whole_graph_and_the_next_clears_up(library, loader_home, new):
    old = library.content("dbpedia")
    for step in ("Writing", "Indexing"):
        with halted_load(loader_home, new, step) as process:
            assert library.content("dbpedia") == old
            process.kill()
        assert library.content("dbpedia") == old and library.debris()
    assert library.load(library.folder / "old.nt").outcome == "unchanged"
    assert not library.debris() and [path for path in (loader_home / "scratch").iterdir() if path.is_dir()] == []

    with halted_load(loader_home, new, "Deleting") as process:
        process.kill()
    assert len(library.concepts("dbpedia")) == 500 and library.debris()
    assert library.load(new).outcome == "unchanged" and not library.debris()


def test_the_watcher_deletes_a_large_load_after_the_command_has_returned(library, loader_home, monkeypatch):
    monkeypatch.setattr("kbgraph.loader.store.bookkeeping._LARGE", 1)
    large = [Concept("A:1", None, ("T047",)), Name("A:1", "Gout"), Name("A:2", "Acne"), Relation("A:1", "IS_A", "A:2")]
    library.records("large", large)
    server = str(LocalServer(loader_home).running().pid)
    [watcher] = [child for child in psutil.process_iter(["cmdline"]) if [str(loader_home), server] == _watched(child)]
    watcher.suspend()
    try:
        loading.unload(library.graph, "large")
        library.records("small", [Name("A:1", "Gout")])
        assert list(library.loads()) == ["small"] and library.debris() and library.same_as() == []
    finally:
        watcher.resume()
    deadline = time.monotonic() + 120
    while library.graph.run("load/retired") and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not library.debris() and library.names("small") == {("A:1", "Gout", "synonym")}
    loading.unload(library.graph, "small")
    assert library.query("MATCH (node:!Unloaded) RETURN count(node)") == [(0,)]


def _watched(process):
    return (process.info["cmdline"] or [])[-3:-1]


def test_loads_take_turns_across_processes(library, loader_home, new):
    waiting = threading.Event()

    class Listener(Reporter):
        def say(self, message):
            waiting.set()

    with ThreadPoolExecutor() as pool, halted_load(loader_home, new, "Indexing") as process:
        second = pool.submit(library.load, library.write("more.nt", label("More")), reporter=Listener())
        assert waiting.wait(60) and not second.done()
        process.communicate("\n")
        assert second.result().concepts == 501 and process.returncode == 0


def test_first_loads_of_one_recipe_at_once_make_one_knowledge_base(library):
    library.query("DROP CONSTRAINT kbgraph_lock IF EXISTS")
    with ThreadPoolExecutor() as pool:
        reports = pool.map(lambda _: library.records("starter", [Name("A:1", "Gout")], recipe="one"), range(3))
        assert sorted(report.outcome for report in reports) == ["created", "unchanged", "unchanged"]
    assert library.query("MATCH (c:Concept) RETURN count(c)") == [(1,)]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on the size of a process's files.")
def test_a_load_with_no_room_for_its_scratch_files_changes_nothing(library, loader_home, new):
    before = library.loads()
    limited = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (1000, 1000)); from kbgraph.cli import main; main()"
    command = [sys.executable, "-B", "-c", limited, "load", new]
    done = subprocess.run(command, env=os.environ | {"KBGRAPH_HOME": str(loader_home)}, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.splitlines()[-1].startswith("Error: ")
    assert "Traceback" not in done.stderr
    assert library.loads() == before and not library.debris()


def fill_disk(server):
    server.rlimit(psutil.RLIMIT_FSIZE, (20_000, 20_000))


@pytest.mark.parametrize(
    ("step", "mishap", "advice"),
    [
        ("Indexing", psutil.Process.kill, None),
        pytest.param(
            "Writing", fill_disk, "Free some space", marks=pytest.mark.skipif(sys.platform != "linux", reason="prlimit")
        ),
    ],
    ids=["it is killed", "its disk fills"],
)
def test_a_server_that_fails_during_a_load_keeps_the_previous_graph(library, loader_home, new, step, mishap, advice):
    old = library.content("dbpedia")

    class Failing(Reporter):
        def task(self, title, total=None, unit=""):
            if title.startswith(step):
                mishap(psutil.Process(LocalServer(loader_home).running().pid))
            return super().task(title, total, unit)

    with pytest.raises(ServerError, match=advice):
        library.load(new, replace=True, reporter=Failing())
    healed = Library(open_graph(home=loader_home), library.folder)
    assert healed.content("dbpedia") == old
    assert healed.load(new).concepts == 501 and not healed.debris()
    healed.graph.close()
