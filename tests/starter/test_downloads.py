"""Real pip, against a folder or a loopback socket that each test sets up."""

import hashlib
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest

from kbgraph.common.errors import DownloadError
from kbgraph.common.progress import SILENT
from kbgraph.loader.starter.wheels import Wheel, fetch_wheels


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    folder = tmp_path / "mirror"
    folder.mkdir()
    for name in [name for name in os.environ if name.startswith("PIP_") or name.upper().endswith("_PROXY")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    return folder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KBGRAPH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "starter"


@pytest.fixture
def wheel(mirror, cache):
    path = mirror / "words-1.0-py3-none-any.whl"
    with ZipFile(path, "w") as archive:
        archive.writestr("words/list.txt", "asthma\n" * 10_000)
        archive.writestr("words-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: words\nVersion: 1.0\n")
        archive.writestr("words-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    return Wheel("words", "1.0", hashlib.sha256(path.read_bytes()).hexdigest())


def leftovers(cache):
    return [path.name for path in cache.iterdir() if path.name != "lock"]


def test_a_wheel_is_fetched_once_and_then_needs_no_mirror(wheel, mirror):
    (path,) = fetch_wheels([wheel], SILENT)
    assert path.read_bytes() == (mirror / wheel.file_name).read_bytes()
    (mirror / wheel.file_name).unlink()
    assert fetch_wheels([wheel], SILENT) == [path]


def test_a_damaged_wheel_and_an_interrupted_download_heal(wheel, mirror, cache):
    (cache / "partial").mkdir(parents=True)
    (cache / "partial" / wheel.file_name).write_bytes(b"PK")
    (cache / wheel.file_name).write_bytes(b"PK")
    (path,) = fetch_wheels([wheel], SILENT)
    assert path.read_bytes() == (mirror / wheel.file_name).read_bytes()
    assert leftovers(cache) == [wheel.file_name]


def test_two_first_runs_at_once_both_get_the_wheel(wheel, mirror):
    with ThreadPoolExecutor() as pool:
        contents = list(pool.map(lambda _: fetch_wheels([wheel], SILENT)[0].read_bytes(), range(2)))
    assert contents == [(mirror / wheel.file_name).read_bytes()] * 2


def test_a_wheel_with_another_hash_is_refused(wheel, cache):
    with pytest.raises(DownloadError, match="wrong checksum"):
        fetch_wheels([Wheel(wheel.name, wheel.version, "0" * 64)], SILENT)
    assert leftovers(cache) == []


def test_no_network_is_one_line_that_says_what_to_do(wheel, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.delenv("PIP_NO_INDEX")
        monkeypatch.delenv("PIP_FIND_LINKS")
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/simple")
        with pytest.raises(DownloadError, match=r"\ACannot download words 1\.0.*Check the network.*\Z"):
            fetch_wheels([wheel], SILENT)


def test_a_fault_of_pip_itself_is_not_blamed_on_the_network(wheel, monkeypatch):
    monkeypatch.setenv("PIP_RETRIES", "soon")
    with pytest.raises(DownloadError, match=r"\Apip stopped before it asked for words \(.*'soon'.*\Z"):
        fetch_wheels([wheel], SILENT)


@pytest.mark.skipif(sys.platform == "win32", reason="a file size limit stands in for the full disk")
def test_a_full_disk_is_one_line_and_leaves_nothing(wheel, cache):
    program = f"""
import resource
from kbgraph.common.errors import DownloadError
from kbgraph.common.progress import SILENT
from kbgraph.loader.starter.wheels import Wheel, fetch_wheels
resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
try:
    fetch_wheels([{wheel!r}], SILENT)
except DownloadError as error:
    print(error)
"""
    # Bytecode written under the limit would be cut short.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)
    (line,) = done.stdout.splitlines()
    assert "Make room" in line
    assert leftovers(cache) == []


def test_a_cache_that_cannot_be_made_is_named(wheel, cache):
    cache.parent.write_text("a file in the folder's place")
    with pytest.raises(DownloadError, match="KBGRAPH_CACHE"):
        fetch_wheels([wheel], SILENT)
