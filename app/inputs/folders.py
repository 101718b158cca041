"""Finds the files of a folder."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from kbgraph.inputs.own_outputs import identity, is_output_folder

_CLUTTER = ".", "~$", "_SUCCESS", "__MACOSX"
"""How the names of hidden files, Office's lock files, and Spark's and macOS's markers begin."""


def _natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts q2 before q10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", name.lower()))], name


def _raise(error: OSError) -> None:
    raise error


def folder_files(folder: Path, output: Path | None, on_earlier_output: Callable[[str], None]) -> list[str]:
    """The files at any depth, without clutter and without `output`. Links are followed, to each folder once."""
    own = output.resolve() if output else None
    found: list[str] = []
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        place = Path(parent)
        is_output = place != folder and is_output_folder(place)
        if is_output and place.resolve() != own:
            on_earlier_output(parent)
        if is_output or (here := identity(place.stat())) in seen:
            folders.clear()
            continue
        seen.add(here)
        skipped = (
            {own.name + end for end in ("", ".resume", ".partial")} if own and place.resolve() == own.parent else ()
        )
        folders[:], names = (
            sorted(
                (name for name in listed if not name.startswith(_CLUTTER) and name not in skipped), key=_natural_order
            )
            for listed in (folders, names)
        )
        found += (str(place / name) for name in names)
    return found
