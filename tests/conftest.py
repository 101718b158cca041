"""What all tests share: a home of their own, one real Neo4j in it, and the real command."""

import os
import subprocess
import sysconfig
from pathlib import Path

import pytest
from hypothesis import settings

from kbgraph.cypher.connection import open_graph
from kbgraph.cypher.server.local import LocalServer

settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, metavar="PATH", help="also run tests/reference, on the data in this folder")
    help = "a stopped home that holds only the starter, which the docs' examples copy to save building it"
    parser.addoption("--starter-home", type=Path, metavar="PATH", help=help)


def pytest_ignore_collect(collection_path, config):
    if collection_path == Path(__file__).parent / "reference" and config.getoption("--data") is None:
        return True
    return None


@pytest.fixture(scope="session")
def data(request):
    """The folder that holds `corpora/` and `kb/`."""
    folder = request.config.getoption("--data")
    if folder is None or not folder.is_dir():
        pytest.fail("These tests need --data PATH, the folder that holds corpora/ and kb/.", pytrace=False)
    return folder.resolve()


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """A temporary KBGRAPH_HOME. Every test gets it, so none can reach a developer's own graph or server."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("KBGRAPH_HOME", str(folder))
        # These servers live for seconds, in which the optimising compiler costs more than it gains.
        # Not verifying the bytecode of jars whose hashes were checked saves a tenth or more of each start.
        quick = "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
        patch.setenv("KBGRAPH_JAVA_OPTIONS", quick)
        yield folder
    LocalServer(folder).stop()


@pytest.fixture(scope="session")
def graph(home):
    """The graph on the local server of `home`, which all tests share."""
    graph = open_graph(home=home)
    yield graph
    graph.close()


@pytest.fixture(scope="session")
def kbgraph(home):
    """Runs the installed command: `kbgraph("link", "-", stdin="text", env={...})` gives a CompletedProcess.

    `stdin` is text or bytes. Output is decoded as UTF-8, with its line ends as written.
    """

    def run(*arguments, env=None, stdin="", cwd=None):
        done = subprocess.run(
            [Path(sysconfig.get_path("scripts"), "kbgraph"), *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            cwd=cwd,
            capture_output=True,
            timeout=600,
        )
        return subprocess.CompletedProcess(done.args, done.returncode, done.stdout.decode(), done.stderr.decode())

    return run
