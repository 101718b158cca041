"""What all tests share: a home of their own, one real Neo4j in it, and the real command."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import quick_java
from hypothesis import settings

from kbgraph.cypher.connection import open_graph
from kbgraph.cypher.server.local import LocalServer

settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")

TESTS = Path(__file__).parent
# In a parallel run, the tests of one lane go to one worker, so that they share its servers. Each lane is about a third
# of the work. A folder that is not named here is in the last lane.
LANES = {"loader": "loading", "linking": "starter", "starter": "starter", "server": "starter", "text": "starter"}


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, metavar="PATH", help="also run tests/reference, on the data in this folder")
    help = "a stopped home that holds only the starter, which tests copy to save building it"
    parser.addoption("--starter-home", type=Path, metavar="PATH", help=help)


def pytest_xdist_auto_num_workers(config):
    """The whole suite runs in parallel. Tests that are named or picked run in this process."""
    is_whole = config.args_source != pytest.Config.ArgsSource.ARGS and not config.option.keyword
    return len({*LANES.values()}) + 1 if is_whole else 0


def pytest_sessionstart(session):
    """Only a parallel run starts enough servers to pay for their class archive, which is built meanwhile."""
    if session.config.pluginmanager.has_plugin("dsession"):
        session.config.add_cleanup(subprocess.Popen([sys.executable, quick_java.__file__]).wait)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(LANES.get(item.path.parent.name, "others")))


def pytest_ignore_collect(collection_path, config):
    if collection_path == TESTS / "reference" and config.getoption("--data") is None:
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
        patch.setenv("KBGRAPH_JAVA_OPTIONS", quick_java.OPTIONS)
        # Each of a hundred commands would otherwise compile all that it imports.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield folder
    LocalServer(folder).stop()


@pytest.fixture(scope="session")
def new_starter_home(request, tmp_path_factory):
    """Makes a home for the starter: a copy of --starter-home, or else an empty one, whose first command builds it."""

    def make(name):
        folder = tmp_path_factory.mktemp(name)
        if built := request.config.getoption("--starter-home"):
            shutil.copytree(built, folder, dirs_exist_ok=True)
        return folder

    return make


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
