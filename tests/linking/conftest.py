"""These tests have a home of their own, whose first command is a new user's first command."""

from pathlib import Path

import pytest

from kbgraph import connect
from kbgraph.cypher.server.local import LocalServer


@pytest.fixture(scope="session")
def starter_home(new_starter_home):
    folder = new_starter_home("starter home")
    yield folder
    LocalServer(folder).stop()


@pytest.fixture(scope="session")
def command(kbgraph, starter_home):
    return lambda *arguments, **options: kbgraph(*arguments, env={"KBGRAPH_HOME": starter_home}, **options)


@pytest.fixture(scope="session")
def first_run(command):
    return command("link", "examples/question.txt", cwd=Path(__file__).parents[2])


@pytest.fixture(scope="session")
def kb(first_run, starter_home):
    assert first_run.returncode == 0, first_run.stderr
    with connect(home=starter_home) as connection:
        yield connection


@pytest.fixture(scope="session")
def concepts(kb):
    """The text that each best concept matched, and that concept's id."""

    def linked(text, kbs=("starter",)):
        found = [concept for entity in kb.link(text, kbs=kbs).entities for concept in entity.concepts[:1]]
        return {text[concept.start : concept.end]: concept.id for concept in found}

    return linked


@pytest.fixture
def load(kb):
    """Loads records under a name, until the test ends."""
    from kbgraph.loader.loading import load_records

    names = set()

    def load(name, records):
        names.add(name)
        load_records(kb.graph, name, records, version="1", licence="CC0")

    yield load
    for name in names & {known.name for known in kb.knowledge_bases()}:
        kb.unload(name)
