"""Downloads wheels with pip itself, which checks their hashes and honours a user's mirror and proxy."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from kbgraph.common.errors import DownloadError
from kbgraph.common.folders import cache_folder
from kbgraph.common.progress import Reporter

_PIP_DOWNLOAD = (
    *("-m", "pip", "download", "--no-deps", "--require-hashes", "--only-binary=:all:", "--ignore-requires-python"),
    *("--no-cache-dir", "--no-input", "--disable-pip-version-check", "--progress-bar=raw", "--retries=2"),
)
_PROGRESS = re.compile(r"Progress (\d+) of")


@dataclass(frozen=True, slots=True)
class Wheel:
    """A pure Python wheel. `name` is spelled as in its file name."""

    name: str
    version: str
    sha256: str

    @property
    def file_name(self) -> str:
        return f"{self.name}-{self.version}-py3-none-any.whl"


def fetch_wheels(wheels: Sequence[Wheel], reporter: Reporter) -> list[Path]:
    """Where each wheel lies in the cache, after downloading those that are missing or damaged."""
    folder = cache_folder() / "starter"
    try:
        missing = [wheel for wheel in wheels if not _is_intact(wheel, folder)]
        if missing:
            folder.mkdir(parents=True, exist_ok=True)
            with reporter.task("Downloading the starter's sources", unit="bytes") as advance, FileLock(folder / "lock"):
                for wheel in missing:
                    if not _is_intact(wheel, folder):  # Another process may have fetched it while we waited.
                        _download(wheel, folder, advance)
    except OSError as error:
        raise _cannot_store(folder, error.strerror or str(error)) from error
    return [folder / wheel.file_name for wheel in wheels]


def _is_intact(wheel: Wheel, folder: Path) -> bool:
    path = folder / wheel.file_name
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == wheel.sha256


def _download(wheel: Wheel, folder: Path, advance: Callable[[int], None]) -> None:
    # All of pip's files go in one folder, so the next run clears whatever a killed one left.
    partial = folder / "partial"
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(exist_ok=True)
    try:
        requirements = partial / "requirements.txt"
        requirements.write_text(f"{wheel.name}=={wheel.version} --hash=sha256:{wheel.sha256}\n", encoding="utf-8")
        output = _run_pip(requirements, partial, advance)
        if not _is_intact(wheel, partial):
            raise _failure(wheel, folder, output)
        (partial / wheel.file_name).replace(folder / wheel.file_name)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _run_pip(requirements: Path, partial: Path, advance: Callable[[int], None]) -> str:
    # -P keeps a pip.py in the user's working folder from being run.
    command = [sys.executable, "-P", *_PIP_DOWNLOAD, "--dest", str(partial), "--requirement", str(requirements)]
    output, done = [], 0
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(partial)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as pip:
        try:
            for line in pip.stdout or ():
                if progress := _PROGRESS.match(line):
                    advance(max(int(progress[1]) - done, 0))
                    done = max(int(progress[1]), done)
                else:
                    output.append(line)
        except BaseException:
            pip.kill()
            raise
    return "".join(output)


def _failure(wheel: Wheel, folder: Path, output: str) -> DownloadError:
    if cause := re.search("No space left on device|Disk quota exceeded|File too large", output):
        return _cannot_store(folder, cause[0])
    if "DO NOT MATCH THE HASHES" in output:
        return DownloadError(f"{wheel.file_name} arrived with the wrong checksum. Try again, or check pip's mirror.")
    if not re.search("Collecting|No matching distribution", output):
        said = output.strip().rpartition("\n")[2]
        return DownloadError(
            f"pip stopped before it asked for {wheel.name} ({said}). Check pip's version and settings."
        )
    return DownloadError(
        f"Cannot download {wheel.name} {wheel.version}, which the starter knowledge base needs once. "
        "Check the network, or name a mirror in PIP_INDEX_URL, and try again."
    )


def _cannot_store(folder: Path, cause: str) -> DownloadError:
    return DownloadError(
        f"Cannot store the starter's sources in {folder}: {cause}. Make room, or set KBGRAPH_CACHE to another folder."
    )
