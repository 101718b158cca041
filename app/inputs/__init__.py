"""Reads users' files and folders as a stream of ids and texts."""

import gzip
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import IO, cast

from kbgraph.common.decoding import open_text
from kbgraph.common.errors import InputError
from kbgraph.common.progress import SILENT, Reporter
from kbgraph.common.tables import OnBadRecord
from kbgraph.common.walking import folder_files, identity
from kbgraph.inputs import json_lines, parquet, plain_text, tables
from kbgraph.inputs.columns import Columns
from kbgraph.inputs.own_outputs import EarlierOutput, redirected_files
from kbgraph.inputs.source import BadRecordsError, Item, Source
from kbgraph.outputs import brat

__all__ = ["BadRecordsError", "Columns", "Item", "Texts"]

Reader = Callable[[Source], Iterator[Item]]

_READERS: dict[str, Reader] = {
    ".txt": plain_text.read,
    ".jsonl": json_lines.read,
    ".ndjson": json_lines.read,
    ".csv": tables.read,
    ".tsv": tables.read,
    ".xlsx": tables.read,
    ".parquet": parquet.read,
}
_KINDS = ".txt, .jsonl, .csv, .tsv, .xlsx or .parquet"
# Read as one text, these would give nonsense and no error.
_NOT_PLAIN = frozenset(".json .xml .html .htm .rtf .pdf .doc .docx .odt .xls .ods .zip .bz2 .xz .zst".split())
_ANY = Columns()
_BYTES_PEEKED = 256


def _suffix(name: str) -> str:
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]  # noqa: PTH122 (a Path for each of a million files is slow)


def _reader(name: str, file: IO[bytes], columns: Columns) -> Reader:
    """Without a telling suffix, as on standard input, a file is Parquet or JSON Lines if it begins as they do."""
    reader = _READERS.get(_suffix(name))
    if reader and reader is not plain_text.read:
        return reader
    if reader is None:
        start = cast(BufferedReader, file).peek(_BYTES_PEEKED)
        if start.startswith(parquet.MAGIC):
            return parquet.read
        if re.match(r'\s*\{\s*"', open_text(BytesIO(start)).read()):
            return json_lines.read
    return tables.read if columns.text else plain_text.read


@dataclass(frozen=True, slots=True)
class _File:
    name: str
    size: int
    named: bool


class Texts:
    """The documents of files and folders, lazily, once. "-" is standard input.

    Missing files are refused at once. A bad record or file is reported and passed over.
    `output` is where the results go. It is not read back, nor is a file that standard output goes to.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        on_bad_record: OnBadRecord,
        columns: Columns = _ANY,
        output: Path | None = None,
        reporter: Reporter = SILENT,
    ) -> None:
        self._on_bad_record, self._columns, self._reporter = on_bad_record, columns, reporter
        # A job's output, the files that stand beside it until it is done, and whatever the shell redirects to.
        own = [Path(f"{output}{end}") for end in ("", ".resume", ".partial")] if output else []
        self._outputs = {identity(path.stat()) for path in own if path.is_file() or path.is_dir()} | redirected_files()
        self._files = [file for path in paths for file in self._files_at(path)]
        self._size = 0 if Path("-") in paths else sum(file.size for file in self._files)
        self._passed = 0
        self._open: IO[bytes] | None = None

    def _files_at(self, path: Path) -> list[_File]:
        if str(path) == "-":
            return [_File("-", 0, named=True)]
        if not path.exists():
            raise InputError(f"There is no file {path}. Check the path, or give the text itself with --text.")
        if identity(path.stat()) in self._outputs:
            raise InputError(f"{path} is both an input and the output. Choose another output.")
        if path.is_dir():
            return self._files_in(path)
        if _suffix(path.name) in _NOT_PLAIN:
            raise InputError(f"kbgraph cannot read {path}. Save its texts as {_KINDS}.")
        return [_File(str(path), path.stat().st_size, named=True)]

    def _leave_out(self, subfolder: Path) -> bool:
        if identity(subfolder.stat()) in self._outputs:
            return True
        if is_output := brat.is_own_folder(subfolder):
            self._say_left_out(str(subfolder))
        return is_output

    def _files_in(self, folder: Path) -> list[_File]:
        files, others = [], 0
        for name in folder_files(folder, self._leave_out):
            try:
                status = Path(name).stat()
            except OSError:  # A broken link, which is reported when it is read.
                status = None
            if status and identity(status) in self._outputs:
                continue
            if _suffix(name) in _READERS:
                files.append(_File(name, status.st_size if status else 0, named=False))
            else:
                others += 1
        if not files:
            raise InputError(f"The folder {folder} has no {_KINDS} file.")
        if others:
            self._reporter.say(f"{folder}: left out {others:,} of its files, which are not {_KINDS}.")
        return files

    def fraction_read(self) -> float | None:
        """The share of the input's bytes that has been read, or None if its size is not known."""
        if not self._size:
            return None
        file = self._open
        return (self._passed + (file.tell() if file and not file.closed and file.seekable() else 0)) / self._size

    def __iter__(self) -> Iterator[Item]:
        for file in self._files:
            name = file.name
            try:
                yield from self._read(name, file.named)
            except EarlierOutput:
                self._say_left_out(name)
            except InputError as error:
                self._on_bad_record(error)
            except (gzip.BadGzipFile, EOFError, zlib.error):
                self._on_bad_record(InputError(f"{name} is cut off or damaged. Compress or download it again."))
            except (PermissionError, FileNotFoundError) as error:
                self._on_bad_record(InputError(f"{name} cannot be read: {error.strerror}."))
            self._passed += file.size

    def _say_left_out(self, name: str) -> None:
        self._reporter.say(f"{name} holds results of kbgraph, and was left out. To read it, name it.")

    def _read(self, name: str, named: bool) -> Iterator[Item]:
        with ExitStack() as stack:
            file = stack.enter_context(open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-"))
            self._open = file
            content = cast(IO[bytes], stack.enter_context(gzip.open(file))) if name.lower().endswith(".gz") else file
            shown = "stdin" if name == "-" else name
            source = Source(content, shown, named, self._columns, self._on_bad_record, self._reporter)
            yield from _reader(name, content, self._columns)(source)
