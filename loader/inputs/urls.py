"""Fetches a URL that the user named. Nothing that a file names is ever fetched."""

import hashlib
import tempfile
from contextlib import closing
from email.message import Message
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from kbgraph.common.errors import InputError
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
    from kbgraph.common.download import Downloader

    path, shown = Path(tempfile.mkdtemp(dir=work), "download"), shown_url(url)
    accept = {"Accept": ", ".join([*_SUFFIXES, "*/*;q=0.1"])}
    with closing(Downloader(shown, "Check the address and the network.", reporter, accept)) as downloader:
        response = downloader.save(url, path, partial(reporter.task, f"Downloading {shown}", unit="bytes"))
    headers = Message()
    for header in ("Content-Disposition", "Content-Type"):
        headers[header] = response.headers.get(header, "")
    asked = PurePosixPath(unquote(urlsplit(url).path)).name or "download"
    typed = asked + _SUFFIXES.get(headers.get_content_type(), "")
    return path, [asked, headers.get_filename(""), PurePosixPath(response.url.path).name, typed]
