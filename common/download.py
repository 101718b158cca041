"""Downloads over HTTP, with retries: of a URL that the user named, or of a list of files with known hashes."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from itertools import count
from pathlib import Path

import httpx
from filelock import FileLock

from kbgraph.common.errors import DownloadError
from kbgraph.common.progress import SILENT, Reporter

Progress = Callable[[int | None], AbstractContextManager[Callable[[int], None]]]
"""Takes a file's size in bytes, if the server tells it, and gives a function to call with each amount received."""

_ATTEMPTS = 5
_PARALLEL_FILES = 8
_SILENCE_SECONDS = 30
"""A connection that delivers nothing for this long counts as dropped."""

# The first wait, which doubles with each attempt. A dropped connection can be tried again almost at once, while a
# server that says it is busy needs longer.
_DROPPED_WAIT_SECONDS, _BUSY_WAIT_SECONDS = 0.2, 2
_LONGEST_WAIT_SECONDS = 300
"""If a server asks for a longer wait than this, the download ends and tells the user when to try again."""
_ANNOUNCED_WAIT_SECONDS = 5
"""A wait of this length is announced, so that the command does not seem to hang."""

_BUSY_STATUSES = {408, 429, 500, 502, 503, 504}
_DROPPED = httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError


class Downloader:
    """Owns the connections, and is safe to share between threads. Its errors say `what` was being downloaded.

    `advice` ends the error about a server that cannot be reached.
    """

    def __init__(self, what: str, advice: str, reporter: Reporter, headers: Mapping[str, str] | None = None) -> None:
        self._what, self._advice, self._reporter = what, advice, reporter
        self._client = httpx.Client(headers=headers, follow_redirects=True, timeout=_SILENCE_SECONDS)
        self._cancelled = threading.Event()

    def save(self, url: str, path: Path, progress: Progress, most_bytes: int | None = None) -> httpx.Response:
        """Write the body to `path`, and return the response for its headers. Writing stops soon after `most_bytes`."""
        advance, reported = None, 0
        with ExitStack() as task:
            for attempt in count(1):
                try:
                    with self._client.stream("GET", url) as response, path.open("wb") as file:
                        response.raise_for_status()
                        advance = advance or task.enter_context(progress(_length(response)))
                        for chunk in _chunks(response, most_bytes):
                            file.write(chunk)
                            # A retry starts from the first byte again, and those bytes count only once.
                            advance(max(response.num_bytes_downloaded - reported, 0))
                            reported = max(response.num_bytes_downloaded, reported)
                    break
                except (httpx.HTTPError, httpx.InvalidURL) as error:
                    wait = _wait_seconds(error, attempt)
                    if wait is None or wait > _LONGEST_WAIT_SECONDS or attempt == _ATTEMPTS or not self._pause(wait):
                        raise self._failure(error, wait) from error
        return response

    def cancel(self) -> None:
        """Make the threads that are waiting to retry give up."""
        self._cancelled.set()

    def close(self) -> None:
        self._client.close()

    def _pause(self, seconds: float) -> bool:
        """Wait, and tell whether the download is still wanted."""
        if seconds >= _ANNOUNCED_WAIT_SECONDS:
            self._reporter.say(f"The server is busy. Downloading {self._what} goes on in {seconds:.0f} s.")
        return not self._cancelled.wait(seconds)

    def _failure(self, error: Exception, wait: float | None) -> DownloadError:
        if not isinstance(error, httpx.HTTPStatusError):
            return DownloadError(f"Cannot download {self._what} ({error}). {self._advice}")
        status, url = error.response.status_code, error.request.url
        answer = f"{url.host} answered {status} {httpx.codes.get_reason_phrase(status)} for {url.path}"
        if wait is None:
            advice = "Check the address."
        elif wait > _LONGEST_WAIT_SECONDS:
            advice = f"Try again in {wait / 60:.0f} minutes, as it asks."
        else:
            advice = "Try again later."
        return DownloadError(f"Cannot download {self._what}: {answer}. {advice}")


def _length(response: httpx.Response) -> int | None:
    return int(response.headers.get("Content-Length", 0)) or None


def _chunks(response: httpx.Response, most_bytes: int | None) -> Iterator[bytes]:
    size = 0
    for chunk in response.iter_bytes():
        yield chunk
        size += len(chunk)
        if most_bytes is not None and size > most_bytes:
            return


def _wait_seconds(error: Exception, attempt: int) -> float | None:
    """How long to wait after a failed attempt, or None if another would fail in the same way."""
    if isinstance(error, _DROPPED):
        return _DROPPED_WAIT_SECONDS * 2 ** (attempt - 1)
    if not (isinstance(error, httpx.HTTPStatusError) and error.response.status_code in _BUSY_STATUSES):
        return None
    # Retry-After holds either a number of seconds or a date.
    asked = error.response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return int(asked) if asked.isdecimal() else max(parsedate_to_datetime(asked).timestamp() - time.time(), 0)
    return _BUSY_WAIT_SECONDS * 2 ** (attempt - 1)


@dataclass(frozen=True, slots=True)
class Download:
    """A file's path under the address that it comes from, and its expected size and hash."""

    path: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def fetch(downloads: Sequence[Download], address: str, folder: Path, what: str, reporter: Reporter = SILENT) -> None:
    """Put each file into `folder`. If every file is already there and intact, the network is not used.

    A file gets its name only once it is whole and checked, so an interrupted run leaves nothing wrong behind.
    """
    try:
        if all(_has_hash(folder / download.name, download.sha256) for download in downloads):
            return
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"):
            missing = [download for download in downloads if not _has_hash(folder / download.name, download.sha256)]
            advice = "The first run needs the network: check the connection and try again."
            with (
                closing(Downloader(what, advice, reporter)) as downloader,
                reporter.task(f"Downloading {what}", sum(download.size for download in missing), "bytes") as advance,
                ThreadPoolExecutor(_PARALLEL_FILES) as pool,
            ):
                try:
                    # The first failure, or Ctrl-C, cancels the files that have not begun.
                    list(pool.map(lambda download: _fetch_one(downloader, address, download, folder, advance), missing))
                finally:
                    downloader.cancel()
    except OSError as error:
        raise DownloadError(
            f"Cannot store {what} in {folder}: {error.strerror}. Fix that, or set KBGRAPH_CACHE to another folder."
        ) from error


def _has_hash(path: Path, sha256: str) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == sha256
    except FileNotFoundError:
        return False


def _fetch_one(
    downloader: Downloader, address: str, download: Download, folder: Path, advance: Callable[[int], None]
) -> None:
    url, part = f"{address.rstrip('/')}/{download.path}", folder / f"{download.name}.part"
    try:
        response = downloader.save(url, part, lambda size: nullcontext(advance), download.size)
        if not _has_hash(part, download.sha256):
            raise DownloadError(
                f"{download.name} from {response.url.host} has the wrong SHA-256 and was discarded. "
                "Try again, and check any proxy or mirror in between."
            )
        part.replace(folder / download.name)
    finally:
        part.unlink(missing_ok=True)
