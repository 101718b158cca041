"""Overload, and a Neo4j that stalls or goes away: a relay in front of the real one is held up or cut."""

import asyncio
import json
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from urllib.parse import urlsplit

import pytest
from small_graph import wait_for

from kbgraph.connecting import connect
from kbgraph.service.batching import Batcher
from kbgraph.service.gate import Limits

BODY = {"text": "Is my asthma inherited?"}


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.up, self.flowing = port, True, threading.Event()
        self.flowing.set()

    def finish_request(self, near, address):
        with socket.create_connection(("127.0.0.1", self.port)) as far:
            threading.Thread(target=self.copy, args=(far, near), daemon=True).start()
            self.copy(near, far)

    def copy(self, source, sink):
        with suppress(OSError):
            while (data := source.recv(1 << 16)) and self.flowing.wait() and self.up:
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def relay(graph):
    with Relay(urlsplit(graph.uri).port) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        yield relay
        relay.flowing.set()
        relay.shutdown()


@pytest.fixture
def relayed(graph, relay):
    password = graph.password_file.read_text(encoding="utf-8").strip()
    with connect(f"bolt://127.0.0.1:{relay.server_address[1]}", password=password) as connection:
        connection.link(BODY["text"], kbs=["ward"])
        yield connection


def test_it_answers_503_while_neo4j_is_down_and_recovers(relayed, relay, start, caplog):
    client = start(relayed)

    def statuses():
        answers = [
            *(client.post(path, json=BODY) for path in ("/link", "/tag")),
            client.post("/lookup", json={"term": "asthma"}),
            client.post("/graph", json={"ids": ["WARD:asthma"]}),
            *map(client.get, ("/concepts/WARD:asthma", "/knowledge-bases", "/health")),
        ]
        return {(answer.status_code, "Retry-After" in answer.headers) for answer in answers}

    relay.up = False
    assert statuses() == {(503, True)}
    relay.up = True
    assert statuses() == {(200, False)}
    assert caplog.text.count("Answering 503") == 1
    assert "asthma" not in caplog.text


@pytest.mark.parametrize("limits", [Limits(requests=3), Limits(held_bytes=3 * 40)], ids=["requests", "bytes"])
def test_overload_is_refused_at_once_and_what_was_taken_is_answered(relayed, relay, start, limits):
    client = start(relayed, limits=limits)
    relay.flowing.clear()
    with ThreadPoolExecutor(10) as pool:
        requests = [pool.submit(client.post, "/link", json=BODY) for _ in range(10)]
        answers = (request.result() for request in as_completed(requests))
        refused = list(islice(answers, 7))
        relay.flowing.set()
        assert [answer.status_code for answer in answers] == [200] * 3
    assert {(answer.status_code, answer.headers["Retry-After"]) for answer in refused} == {(429, "1")}
    assert client.post("/link", json=BODY).status_code == 200


def test_a_stalled_neo4j_gives_503_and_frees_the_place(relayed, relay, start):
    client = start(relayed, limits=Limits(requests=1, answer_seconds=0.5))
    relay.flowing.clear()
    assert client.post("/link", json=BODY).status_code == 503
    # This needs the one place, but not Neo4j, which is still stalled.
    assert client.post("/link", json={}).status_code == 422
    relay.flowing.set()
    wait_for(lambda: client.post("/link", json=BODY).status_code == 200)


def test_a_body_that_never_comes_frees_its_place(kb, start):
    client = start(kb, limits=Limits(requests=1, receive_seconds=0.2))
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as slow:
        slow.sendall(b"POST /link HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert slow.recv(100).startswith(b"HTTP/1.1 408")
    assert client.get("/knowledge-bases").status_code == 200


def begin_upload(client, framing, body=b""):
    """A connection whose request the service has begun to read."""
    upload = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60)
    headers = b"Host: localhost\r\nContent-Type: application/json\r\nExpect: 100-continue\r\n" + framing
    upload.sendall(b"POST /link HTTP/1.1\r\n" + headers + b"\r\n\r\n" + body)
    assert upload.recv(100).startswith(b"HTTP/1.1 100")
    return upload


@pytest.mark.parametrize("framing", [b"Content-Length: 2000000", b"Transfer-Encoding: chunked"])
def test_stalled_uploads_hold_no_room_for_what_they_have_not_sent(kb, start, framing):
    client = start(kb)
    with ExitStack() as uploads:
        for _ in range(5):
            uploads.enter_context(begin_upload(client, framing))
        assert client.post("/link", json=BODY).status_code == 200


@pytest.mark.parametrize("limits", [Limits(requests=2), Limits(held_bytes=100)], ids=["requests", "bytes"])
def test_when_room_runs_out_the_longest_stalled_upload_gives_way(kb, start, limits):
    client, body = start(kb, limits=limits), json.dumps(BODY).encode().ljust(50)
    stall = partial(begin_upload, client, b"Content-Length: 50", body[:-1])
    with stall() as first, stall() as second:
        assert client.post("/link", json=BODY).status_code == 200
        assert first.recv(100).startswith(b"HTTP/1.1 429")
        second.sendall(body[-1:])
        assert second.recv(100).startswith(b"HTTP/1.1 200")


def test_a_fault_is_logged_by_its_place_and_not_its_message(kb, start, caplog, monkeypatch):
    monkeypatch.setattr(kb, "link_many", lambda texts, **options: {}[texts[0][1]])
    answer = start(kb).post("/link", json=BODY)
    assert answer.status_code == 500
    assert "KeyError at" in caplog.text
    assert "asthma" not in caplog.text + answer.text


def submit_together(work, jobs):
    async def run():
        batcher = Batcher(work)
        serving = asyncio.create_task(batcher.run())
        answers = await asyncio.gather(*(batcher.submit(*job) for job in jobs), return_exceptions=True)
        serving.cancel()
        return answers

    return asyncio.run(run())


def test_waiting_requests_of_one_task_share_a_batch():
    batches = []

    def work(task, texts):
        batches.append(texts)
        return map(task, texts)

    answers = submit_together(work, [(str.upper, ["a", "b"]), (str.title, ["cc"]), (str.upper, []), (str.upper, ["d"])])
    assert answers == [["A", "B"], ["Cc"], [], ["D"]]
    assert batches == [["a", "b", "d"], ["cc"]]


def test_a_text_that_trips_a_fault_fails_alone():
    first, second, third = submit_together(map, [(int, ["1"]), (int, ["x"]), (int, ["3"])])
    assert (first, type(second), third) == ([1], ValueError, [3])
