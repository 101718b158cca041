"""Where a job's chunks go: a stream, or a file that a killed job can go on with."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import IO, Any

import xxhash

from kbgraph.common.errors import InputError
from kbgraph.outputs import OutputFormat, refuse_to_replace

_LENGTH_BYTES = 8
_AFRESH = "Add --overwrite to start afresh, or choose another --output"


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """How far a job has come. It holds counts and digests, and no text."""

    settings: dict[str, str]
    texts: int = 0
    input_digest: str = ""
    size: int = 0
    output_digest: str = xxhash.xxh3_128_hexdigest(b"")


def write_stream(chunks: Iterable[bytes], form: OutputFormat, path: Path | None) -> None:
    if form.pack:
        form.pack(chunks, path)
        return
    with path.open("ab") if path else open(sys.stdout.fileno(), "wb", closefd=False) as file:
        file.write(form.head)
        for chunk in chunks:
            file.write(chunk)
            file.flush()
        file.write(form.tail)


class OutputFile:
    """While a job is unfinished, OUTPUT.resume stands beside its output.

    A format that cannot be appended to is collected in OUTPUT.partial, and packed at the end.
    """

    def __init__(self, path: Path, form: OutputFormat, overwrite: bool) -> None:
        """Refuses at once an output that may not be written. Nothing is changed before `opened`."""
        self.path, self._form, self._overwrite = path, form, overwrite
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}. Make it, or choose another --output.")
        if path.is_dir() and not _is_ours(path, form):
            raise InputError(f"{path} is a folder with other things in it. Choose another --output.")
        self._record = path.with_name(path.name + ".resume")
        self._data = path.with_name(path.name + ".partial") if form.pack else path
        self._digest = xxhash.xxh3_128()
        self._refuse_to_replace()

    def _refuse_to_replace(self) -> None:
        if not self._overwrite and not self._record.exists():
            refuse_to_replace(self.path)
            refuse_to_replace(self._data)

    @contextmanager
    def opened(self, settings: Mapping[str, object]) -> Iterator[Checkpoint]:
        """Holds the output against other jobs, and gives the point to go on from."""
        from filelock import FileLock, Timeout

        if self._form.pack:
            # Whatever has been put in the output's place since the job began was never given up for replacing.
            settings = {**settings, "file in its place": self.path.exists() and self.path.stat().st_mtime_ns}
        digests = {name: xxhash.xxh3_64_hexdigest(json.dumps(value).encode()) for name, value in settings.items()}
        lock = self.path.with_name(f".{self.path.name}.lock")
        with ExitStack() as stack:
            try:
                # The workers of a job that was just killed hold its lock for a moment longer.
                stack.enter_context(FileLock(lock, timeout=3))
            except Timeout:
                raise InputError(
                    f"Another job is writing {self.path}. Wait for it, or choose another --output."
                ) from None
            stack.callback(lock.unlink, missing_ok=True)
            self._refuse_to_replace()
            self._checkpoint = self._earlier(digests) or Checkpoint(digests)
            yield self._checkpoint

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self.path} is an unfinished job, and {cause}. {_AFRESH}.")

    def _earlier(self, settings: dict[str, str]) -> Checkpoint | None:
        if self._overwrite or not self._record.exists() or not (self._data.exists() or self.path.exists()):
            return None
        try:
            earlier = Checkpoint(**json.loads(self._record.read_bytes()))
            changed = [name for name in settings | earlier.settings if settings.get(name) != earlier.settings.get(name)]
            left = int(earlier.size)
        except (ValueError, TypeError):
            raise self.refusal(f"its record {self._record.name} is damaged") from None
        if changed:
            raise self.refusal(f"it was begun with another {' and another '.join(changed)}")
        if self._data.exists():
            with self._data.open("rb") as file:
                while block := file.read(min(left, 1 << 20)):
                    self._digest.update(block)
                    left -= len(block)
        if self._digest.hexdigest() != earlier.output_digest:
            raise self.refusal(f"{self._data.name} has been changed since")
        return earlier

    def write(self, chunks: Iterable[tuple[int, str, bytes]]) -> None:
        """Each chunk comes with the count and the digest of all texts up to its last."""
        self._save()
        with self._data.open("r+b" if self._checkpoint.size else "w+b") as file:
            file.truncate(self._checkpoint.size)
            file.seek(self._checkpoint.size)
            if not self._checkpoint.size:
                self._append(file, self._form.head)
            for texts, input_digest, chunk in chunks:
                self._append(file, len(chunk).to_bytes(_LENGTH_BYTES) + chunk if self._form.pack else chunk)
                self._save(
                    texts=texts, input_digest=input_digest, size=file.tell(), output_digest=self._digest.hexdigest()
                )
            self._append(file, self._form.tail)
            if self._form.pack:
                file.seek(0)
                self._pack(_framed(file))
        self._record.unlink()
        if self._form.pack:
            self._data.unlink()

    def _append(self, file: IO[bytes], data: bytes) -> None:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave the record ahead of the output
        self._digest.update(data)

    def _save(self, **progress: Any) -> None:
        self._checkpoint = replace(self._checkpoint, **progress)
        fresh = self._record.with_name(f".{self._record.name}")
        fresh.write_text(json.dumps(asdict(self._checkpoint)), encoding="utf-8")
        fresh.replace(self._record)

    def _pack(self, chunks: Iterator[bytes]) -> None:
        """Packs out of sight, so that the output is either whole or as it was."""
        assert self._form.pack
        folder = self.path.with_name(f".{self.path.name}.packing")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            self._form.pack(chunks, folder / "new")
            if self.path.is_dir() or ((folder / "new").is_dir() and self.path.exists()):
                self.path.replace(folder / "old")
            (folder / "new").replace(self.path)
        finally:
            shutil.rmtree(folder)


def _is_ours(folder: Path, form: OutputFormat) -> bool:
    """Not even --overwrite deletes a folder, unless it holds only what the format writes."""
    return bool(folder.name and form.may_replace and form.may_replace(folder))


def _framed(file: IO[bytes]) -> Iterator[bytes]:
    while length := file.read(_LENGTH_BYTES):
        yield file.read(int.from_bytes(length))
