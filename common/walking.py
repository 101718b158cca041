"""Finds the files of a folder."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

FileIdentity = tuple[int, int]

_CLUTTER = ".", "~$", "_SUCCESS", "__MACOSX"
"""How the names of hidden files, Office's lock files, and Spark's and macOS's markers begin."""


def _natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts q2 before q10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", name.lower()))], name


def _shown(names: list[str]) -> list[str]:
    return sorted((name for name in names if not name.startswith(_CLUTTER)), key=_natural_order)


def _raise(error: OSError) -> None:
    raise error


def identity(status: os.stat_result) -> FileIdentity:
    """The same for every name of one file."""
    return status.st_dev, status.st_ino


def folder_files(folder: Path, leave_out: Callable[[Path], bool] = lambda subfolder: False) -> Iterator[str]:
    """The files at any depth, in natural order and without clutter. Links are followed, but to each folder once."""
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        place = Path(parent)
        if (here := identity(place.stat())) in seen:
            folders.clear()
            continue
        seen.add(here)
        folders[:] = [name for name in _shown(folders) if not leave_out(place / name)]
        yield from (str(place / name) for name in _shown(names))
