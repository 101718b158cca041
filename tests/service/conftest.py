import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from kbgraph.connecting import connect
from kbgraph.service.application import create_application
from kbgraph.service.listening import address_of, http_server, reserve
from service import ward


@pytest.fixture(scope="package", autouse=True)
def kb(graph):
    with ward.loaded(graph), connect() as connection:
        yield connection


@pytest.fixture(scope="package")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("service") / "log"


@pytest.fixture(scope="package")
def client(kb, log):
    """A client of the real command."""
    with ward.served(log) as address, httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


@contextmanager
def _in_a_thread(application):
    server = http_server(application)
    with reserve("127.0.0.1", 0) as listener:
        listener.listen()
        thread = threading.Thread(target=server.run, args=([listener],))
        with httpx.Client(base_url=address_of(listener), trust_env=False, timeout=60) as client:
            thread.start()
            try:
                yield client
            finally:
                server.should_exit = True
                thread.join()


@pytest.fixture
def start():
    """Gives a client of a service with other settings, or on another connection."""
    with ExitStack() as stack:
        yield lambda connection, **settings: stack.enter_context(
            _in_a_thread(create_application(connection, kbs=["ward"], **settings))
        )
