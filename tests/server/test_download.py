import hashlib
import os
import socket
import threading
import time
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kbgraph.common.download import Download, Downloader, fetch
from kbgraph.common.errors import DownloadError
from kbgraph.common.progress import Reporter
from kbgraph.loader.inputs.urls import download

FILES = {"org/a.jar": b"a" * 200_000, "org/b.jar": b"b" * 10}
DOWNLOADS = [Download(path, len(body), hashlib.sha256(body).hexdigest()) for path, body in FILES.items()]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.removeprefix("/repository/")
        self.server.asked.append(path)
        body = self.server.files.get(path)
        trouble = self.server.troubles.pop(0) if self.server.troubles and path == "org/a.jar" else None
        if isinstance(trouble, tuple):
            self.send_response(trouble[0])
            if trouble[1]:
                self.send_header("Retry-After", trouble[1])
            return self.end_headers()
        if trouble == "no answer":
            return None
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        self.wfile.write((body or b"")[: 100_000 if trouble == "cut off" else None])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.troubles = dict(FILES), [], []
        server.url = f"http://127.0.0.1:{server.server_port}/repository"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between attempts are noted, and take no time."""
    seconds = []
    monkeypatch.setattr(Downloader, "_pause", lambda self, wait: seconds.append(wait) or True)
    return seconds


def jars(folder):
    return {f"org/{file.name}": file.read_bytes() for file in folder.iterdir() if file.suffix != ".lock"}


def test_files_are_kept_and_each_byte_counts_once_in_the_progress(mirror, tmp_path):
    amounts, totals = [], []

    class Recorder(Reporter):
        @contextmanager
        def task(self, title, total=None, unit=""):
            totals.append(total)
            yield amounts.append

    mirror.troubles = ["cut off"]
    for _ in range(2):
        fetch(DOWNLOADS, mirror.url, tmp_path, "jars", Recorder())
    assert jars(tmp_path) == FILES
    assert sorted(mirror.asked) == ["org/a.jar", *FILES]
    assert totals == [sum(amounts)] == [200_010]


def test_an_interrupted_download_recovers(mirror, tmp_path):
    mirror.troubles = ["cut off"] * 5
    with pytest.raises(DownloadError, match="try again"):
        fetch(DOWNLOADS, mirror.url, tmp_path, "jars")
    assert "org/a.jar" not in jars(tmp_path)
    (tmp_path / "a.jar.part").write_bytes(b"left by a killed process")
    fetch(DOWNLOADS, mirror.url, tmp_path, "jars")
    assert jars(tmp_path) == FILES


def test_dropped_connections_and_a_busy_server_are_waited_out(mirror, tmp_path, waits):
    mirror.troubles = ["no answer", (429, "7"), "cut off", (503, None)]
    fetch(DOWNLOADS, mirror.url, tmp_path, "jars")
    assert jars(tmp_path) == FILES
    assert waits == [0.2, 7, 0.8, 16]


@pytest.mark.parametrize(
    ("asked", "wait"), [(formatdate(1_060, usegmt=True), 60), (formatdate(9, usegmt=True), 0), ("soon", 2)]
)
def test_retry_after_may_be_a_date_and_holds_for_a_users_url_too(mirror, tmp_path, waits, monkeypatch, asked, wait):
    monkeypatch.setattr(time, "time", lambda: 1_000)
    mirror.troubles = [(429, asked)]
    path, _ = download(f"{mirror.url}/org/a.jar", tmp_path, Reporter())
    assert (path.read_bytes(), waits) == (FILES["org/a.jar"], [wait])


def test_a_server_that_asks_for_a_long_wait_is_not_asked_again(mirror, tmp_path):
    mirror.troubles = [(429, "3600")]
    with pytest.raises(DownloadError, match=r"429 Too Many Requests.*in 60 minutes"):
        fetch(DOWNLOADS, mirror.url, tmp_path, "jars")
    assert mirror.asked.count("org/a.jar") == 1


def test_only_a_damaged_file_is_fetched_again(mirror, tmp_path):
    fetch(DOWNLOADS, mirror.url, tmp_path, "jars")
    (tmp_path / "b.jar").write_bytes(b"c" * 10)
    fetch(DOWNLOADS, mirror.url, tmp_path, "jars")
    assert jars(tmp_path) == FILES
    assert mirror.asked[2:] == ["org/b.jar"]


@pytest.mark.parametrize(("body", "message"), [(b"c" * 10, "wrong SHA-256"), (None, "answered 404")])
def test_a_wrong_or_missing_file_is_refused(mirror, tmp_path, body, message):
    mirror.files["org/b.jar"] = body
    with pytest.raises(DownloadError, match=message):
        fetch(DOWNLOADS, mirror.url, tmp_path, "jars")
    assert "org/b.jar" not in jars(tmp_path)
    assert mirror.asked.count("org/b.jar") == 1


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_is_named(mirror, tmp_path):
    (tmp_path / "a.jar.part").symlink_to("/dev/full")
    with pytest.raises(DownloadError, match="No space left"):
        fetch(DOWNLOADS, mirror.url, tmp_path, "jars")


def test_a_first_run_without_network_is_one_error_line(kbgraph, tmp_path):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        env = {"KBGRAPH_MAVEN_URL": f"http://127.0.0.1:{held.getsockname()[1]}", "no_proxy": "127.0.0.1"}
        run = kbgraph("browse", env=env | {"KBGRAPH_HOME": tmp_path / "home", "KBGRAPH_CACHE": tmp_path / "cache"})
    assert run.returncode == 1
    _progress, error = run.stderr.splitlines()
    assert "first run needs the network" in error
