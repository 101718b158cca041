"""A small knowledge base, and distinct questions about it, for the tests of files, jobs and integrations."""

import time
from contextlib import suppress
from itertools import cycle, islice

import psutil
import pytest

import kbgraph
from kbgraph.loader.loading import load_records
from kbgraph.loader.records import Concept, Name

KB = "small"
CONCEPTS = {
    "MESH:D001249": ("disorder", "asthma"),
    "MESH:D006261": ("disorder", "headache"),
    "dbr:Ménière's_disease": ("disorder", "Ménière's disease"),
    "MESH:D000420": ("drug", "albuterol"),
    "MESH:D007717": ("anatomy", "knee"),
}
_QUESTIONS = [
    "Is asthma inherited? I am patient {}.",
    "I have had no headache for {} days.",
    "Does albuterol help Ménière's disease at {} mg? 😀",
    "Thanks, and goodbye from room {}.",
]


def questions(count):
    return [(f"q{number}", text.format(number)) for number, text in enumerate(islice(cycle(_QUESTIONS), count))]


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


@pytest.fixture(scope="module")
def kb(graph):
    """A connection, with the small knowledge base loaded. Name it with `kbs=[KB]`, or the starter is built."""
    records = [Concept(id_, type_) for id_, (type_, _) in CONCEPTS.items()]
    records += [Name(id_, name, "preferred") for id_, (_, name) in CONCEPTS.items()]
    load_records(graph, KB, records, version="1", licence="CC0")
    with kbgraph.connect() as connection:
        yield connection
        connection.unload(KB)
