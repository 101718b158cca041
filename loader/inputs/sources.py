"""Paths, folders, zip archives and URLs become a list of files to read."""

import os
import re
import shutil
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from string import ascii_lowercase
from typing import IO, Any

from kbgraph.common.errors import InputError
from kbgraph.common.progress import Reporter
from kbgraph.loader.inputs.urls import download, shown_url

UMLS_TABLES = ("MRCONSO", "MRSTY", "MRREL", "MRDEF", "SRDEF", "SRSTR")

_FORMATS = {
    **{".nt": "n-triples", ".ntriples": "n-triples", ".nq": "n-quads", ".nquads": "n-quads", ".tql": "n-quads"},
    **{".ttl": "turtle", ".turtle": "turtle", ".n3": "turtle", ".trig": "trig", ".jsonld": "json-ld"},
    **{".rdf": "owl", ".owl": "owl", ".rdfs": "owl", ".skos": "owl", ".obo": "obo"},
    **{".csv": "csv", ".tsv": "csv", ".xlsx": "xlsx", ".zip": "zip", ".nlm": "zip"},
}
# Folders are full of such files that are no vocabulary, so these count only when the user names them.
_NAMED_FORMATS = {".xml": "owl", ".json": "json-ld", ".txt": "csv", ".tab": "csv"}
# These are opened only so that the reader can name their syntax, and say what to save them as.
_NAMED_FORMATS |= dict.fromkeys((".ofn", ".omn", ".owx", ".trix", ".hdt"), "owl") | {".xls": "xlsx"}
_COMPRESSION = re.compile(r"\.(gz|gzip|bz2|bzip2|xz)$", re.IGNORECASE)
_UMLS_FILE = re.compile(r"(?:(MRCONSO|MRSTY|MRREL|MRDEF)\.RRF(?:\.([a-z]{2}))?|(SRDEF|SRSTR)(?:\.txt)?)", re.IGNORECASE)
_KNOWN = "Turtle, N-Triples, N-Quads, TriG, RDF/XML, JSON-LD, OBO, OBO Graphs, CSV, TSV, XLSX and UMLS's tables"


@dataclass(frozen=True, slots=True)
class Source:
    """One file to read. A split UMLS table is one source of several pieces.

    `origin` is the path or URL that the user gave, and `stem` the name of its knowledge base unless it has a better.
    """

    location: str
    origin: str
    stem: str
    format: str
    pieces: tuple[Callable[[], IO[bytes]], ...]
    size: int

    @property
    def named(self) -> bool:
        """Whether the user named this very file, and not a folder or archive that holds it."""
        return self.location == self.origin

    @property
    def split(self) -> bool:
        """Whether it is a UMLS table that comes in pieces, even if only the first was found."""
        return bool(_piece(self))


def find_sources(given: Iterable[Any], work: Path, archives: ExitStack, reporter: Reporter) -> list[Source]:
    """Every readable file in what was given, once. `archives` keeps the zip files open."""
    sources: dict[str, Source] = {}
    for item in given:
        start = _starting_point(item, work, reporter)
        found = list(_inside(start, work, archives))
        if not found:
            raise InputError(f"{start.location} holds nothing that kbgraph can load. It reads {_KNOWN}.")
        sources |= {source.location: source for source in found}
    return _join_split_tables(list(sources.values()))


def _plain_name(location: str) -> str:
    return _COMPRESSION.sub("", PurePath(location).name)


def _format(name: str, named: bool) -> str:
    name = _plain_name(name)
    if table := _UMLS_FILE.fullmatch(name):
        return (table[1] or table[3]).upper()
    suffix = PurePath(name).suffix.lower()
    return _FORMATS.get(suffix) or (_NAMED_FORMATS.get(suffix, "") if named else "")


def _file(path: Path, location: str, origin: str, stem: str, format: str) -> Source:
    return Source(location, origin, stem, format, (lambda: path.open("rb"),), path.stat().st_size)


def _starting_point(item: Any, work: Path, reporter: Reporter) -> Source:
    if not isinstance(item, str | os.PathLike):
        return _from_rdflib(item, work)
    if isinstance(item, str) and re.match(r"https?://", item, re.IGNORECASE):
        location = shown_url(item)
        path, names = download(item, work, reporter)
        name = next((name for name in names if _format(name, named=True)), names[0])
    else:
        path = Path(os.path.abspath(Path(item).expanduser()))  # noqa: PTH100 (a link keeps its own name)
        location, name = os.fsencode(path).decode(errors="backslashreplace"), path.name
        if not os.fspath(item) or not path.exists():
            raise InputError(f"There is no file or folder {os.fspath(item)!r}. Check the path.")
        if path.is_dir():
            return Source(str(path), location, name, "folder", (), 0)
    format = _format(name, named=True) or ("zip" if zipfile.is_zipfile(path) and "." not in name else "")
    if not format:
        raise InputError(f"Cannot tell the format of {location} from its name. kbgraph reads {_KNOWN}.")
    return _file(path, location, location, PurePath(_plain_name(name)).stem, format)


def _from_rdflib(graph: Any, work: Path) -> Source:
    rdflib = sys.modules.get("rdflib")  # kbgraph does not install it.
    if not (rdflib and isinstance(graph, rdflib.Graph)):
        raise InputError(f"Cannot load a {type(graph).__name__}: give a path, a URL or an rdflib.Graph.")
    path = Path(tempfile.mkdtemp(dir=work), "graph")
    try:
        graph.serialize(path, format="nquads" if graph.context_aware else "nt", encoding="utf-8")
    except OSError:
        raise
    except Exception as error:  # rdflib raises a bare Exception for a term that it cannot write.
        raise InputError(f"The rdflib.Graph is not valid RDF: {error}") from error
    location = f"rdflib.Graph {graph.identifier}"
    return _file(path, location, location, "rdf", "n-quads")


def _wanted(relative: PurePath) -> bool:
    # Hidden files, macOS's and Excel's shadow copies, and the program that ships with a UMLS release.
    shadows = any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts)
    return not shadows and relative.name != "mmsys.zip"


def _inside(source: Source, work: Path, archives: ExitStack) -> Iterator[Source]:
    if source.format == "folder":
        folder = Path(source.location)
        for path in sorted(folder.rglob("*")):
            if _wanted(path.relative_to(folder)) and (format := _format(path.name, named=False)) and path.is_file():
                location = os.fsencode(path).decode(errors="backslashreplace")
                yield from _inside(_file(path, location, source.origin, source.stem, format), work, archives)
    elif source.format == "zip":
        yield from _members(source, work, archives)
    else:
        yield source


def _members(source: Source, work: Path, archives: ExitStack) -> Iterator[Source]:
    try:
        archive = archives.enter_context(zipfile.ZipFile(archives.enter_context(source.pieces[0]())))
        for member in archive.infolist():
            format = _format(member.filename, named=False)
            location = f"{source.location}/{member.filename}"
            if member.is_dir() or not format or not _wanted(PurePath(member.filename)):
                continue
            if member.flag_bits & 1:
                raise InputError(f"{location} is encrypted. Unpack it, and load the files.")
            if format != "zip":
                opener = partial(archive.open, member)
                yield Source(location, source.origin, source.stem, format, (opener,), member.file_size)
            elif member.filename.lower().endswith(".nlm") and not source.location.lower().endswith(".nlm"):
                # A full UMLS release is a zip of zips, and reading a zip needs a file that can seek.
                path = Path(tempfile.mkdtemp(dir=work), "inner")
                with archive.open(member) as packed, path.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
                yield from _members(_file(path, location, source.origin, source.stem, format), work, archives)
    except zipfile.BadZipFile as error:
        with source.pieces[0]() as file:
            cause = "a web page, not a zip archive" if is_web_page(file.read(1024)) else "cut off or not a zip archive"
        raise InputError(f"{source.location} is {cause}. Download it again.") from error


def is_web_page(head: bytes) -> bool:
    """Whether a file begins as HTML does, which is how a failed download usually looks."""
    return bool(
        re.match(rb"(?is)\W*?(<\?xml[^>]*>\s*)?(?><!--.*?-->\s*)*<(!doctype\s+html|html[\s>]|head>|body>)", head)
    )


def _piece(source: Source) -> str:
    table = _UMLS_FILE.fullmatch(_plain_name(source.location))
    return (table[2] or "").lower() if table else ""


def _join_split_tables(sources: list[Source]) -> list[Source]:
    tables = defaultdict(list)
    for source in sources:
        if source.format in UMLS_TABLES:
            tables[source.format].append(source)
    others = [source for source in sources if source.format not in UMLS_TABLES]
    return others + [_whole_table(table, pieces) for table, pieces in tables.items()]


def _whole_table(table: str, found: list[Source]) -> Source:
    first = min(found, key=lambda source: (_piece(source), source.location))
    if first.named and _piece(first) and Path(first.location).is_file():
        # A piece may end in the middle of a line, so it is never read without the others.
        beside = Path(first.location).parent.glob(re.sub(r"(?i)(?<=RRF\.)..", "??", Path(first.location).name))
        siblings = [_file(path, str(path), str(path), first.stem, table) for path in beside]
        found = [source for source in siblings if _piece(source)] + found
    # An installed release may hold a table both whole and in the pieces that it came in.
    found = [source for source in found if not _piece(source)] or found
    found = sorted({source.location: source for source in found}.values(), key=_piece)
    pieces = [_piece(source) for source in found]
    if len(set(pieces)) < len(pieces):
        twins = [source.location for source in found if pieces.count(_piece(source)) > 1]
        raise InputError(f"Found {table} twice, as {twins[0]} and {twins[1]}. Load one release at a time.")
    expected = [first + second for first in ascii_lowercase for second in ascii_lowercase]
    if pieces != [""] and (missing := [piece for piece in expected[: len(pieces)] if piece not in pieces]):
        raise InputError(f"{table}.RRF is split into pieces, and .{missing[0]} is missing. Load them together.")
    openers = tuple(source.pieces[0] for source in found)
    return replace(found[0], pieces=openers, size=sum(source.size for source in found))
