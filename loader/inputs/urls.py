"""Fetches a URL that the user named. Nothing that a file names is ever fetched."""

import hashlib
import tempfile
from email.message import Message
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from kbgraph.common.errors import DownloadError, InputError
from kbgraph.common.progress import Reporter

_SUFFIXES = {
    **{"text/turtle": ".ttl", "application/n-triples": ".nt", "application/n-quads": ".nq"},
    **{"application/trig": ".trig", "application/rdf+xml": ".rdf", "application/ld+json": ".jsonld"},
    **{"text/csv": ".csv", "text/tab-separated-values": ".tsv", "application/zip": ".zip"},
}


def shown_url(url: str) -> str:
    """A URL fit to store and print. Its password is gone, and its query, which may hold a key, is a digest."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InputError(f"That is not a valid URL: {error}.") from error
    query = "?" + hashlib.sha256(parts.query.encode()).hexdigest()[:8] if parts.query else ""
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}{query}"


def download(url: str, work: Path, reporter: Reporter) -> tuple[Path, list[str]]:
    """The downloaded file, and the names that the URL and the server give it, most telling first."""
    import httpx

    path = Path(tempfile.mkdtemp(dir=work), "download")
    accept = {"Accept": ", ".join([*_SUFFIXES, "*/*;q=0.1"])}
    try:
        with httpx.stream("GET", url, headers=accept, follow_redirects=True, timeout=60) as response:
            if not response.is_success:
                status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
                raise DownloadError(f"{shown_url(url)} answered {status}. Check the address.")
            total, done = int(response.headers.get("Content-Length", 0)) or None, 0
            with path.open("wb") as file, reporter.task(f"Downloading {shown_url(url)}", total, "bytes") as advance:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    advance(response.num_bytes_downloaded - done)
                    done = response.num_bytes_downloaded
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise DownloadError(f"Cannot download {shown_url(url)}: {error}. Check the address and the network.") from error
    headers = Message()
    for header in ("Content-Disposition", "Content-Type"):
        headers[header] = response.headers.get(header, "")
    asked = PurePosixPath(httpx.URL(url).path).name or "download"
    typed = asked + _SUFFIXES.get(headers.get_content_type(), "")
    return path, [asked, headers.get_filename(""), PurePosixPath(response.url.path).name, typed]
