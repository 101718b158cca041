"""Arrays derived from the graph, kept on disk and mapped into memory. They hold nothing of users' text."""

import shutil
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np

from kbgraph.linker.learning.model_file import Arrays


def _open(folder: Path) -> Arrays:
    names = (folder / "complete").read_text(encoding="utf-8").split()
    if not names:
        raise ValueError("no arrays")
    return {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names}


def stored_arrays(folder: Path, build: Callable[[], Arrays]) -> Arrays:
    """The arrays in `folder`, built first if they are missing or damaged. Processes take turns to build."""
    try:
        return _open(folder)
    except (OSError, ValueError, EOFError):
        from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / "lock"):
        try:
            return _open(folder)
        except (OSError, ValueError, EOFError):
            arrays = build()
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        for name, array in arrays.items():
            np.save(folder / f"{name}.npy", array)
        (folder / "writing").write_text(" ".join(arrays), encoding="utf-8")
        (folder / "writing").replace(folder / "complete")
        return _open(folder)


def prune(parent: Path, kept: Collection[str]) -> None:
    """Delete the finished folders of loads that are gone."""
    for marker in parent.glob("*/complete"):
        if marker.parent.name not in kept:
            shutil.rmtree(marker.parent, ignore_errors=True)
