"""Models are versioned data: a NumPy archive of plain arrays with a JSON header. Nothing in one can run."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbgraph.common.errors import ModelError

MODEL_FORMAT = 2
"""Raise this when a stored array would mean something else. A feature that changes its meaning gets a new name."""

Arrays = Mapping[str, NDArray[Any]]


def write_model(path: Path, kind: str, settings: Mapping[str, Any], arrays: Arrays) -> None:
    """Write beside `path` and rename, so that a failure leaves an earlier model whole."""
    header = json.dumps({"kind": kind, "format": MODEL_FORMAT, "settings": settings}).encode()
    contents: dict[str, Any] = {"header": np.frombuffer(header, np.uint8), **arrays}
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            np.savez(file, **contents)  # Unpacking would be a quarter of a short command's time.
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _format_1_features(kind: str) -> Arrays:
    """Format 1 did not store its features' names, as they were the same in every model of a kind."""
    listed = json.loads((Path(__file__).parents[1] / "models" / "format_1_features.json").read_bytes())
    return {f"{part}_features": np.array(names) for part, names in listed.get(kind, {}).items()}


def read_model(path: Path, *kinds: str, skip: tuple[str, ...] = ()) -> tuple[dict[str, Any], Arrays]:
    """The settings (with `kind`) and arrays of a model that is of one of `kinds`."""
    try:
        with np.lib.npyio.NpzFile(path.open("rb"), own_fid=True) as archive:
            arrays = {name: archive[name] for name in archive.files if name not in skip}
        header = json.loads(arrays.pop("header").tobytes())
        kind, version, settings = header["kind"], header["format"], header["settings"]
    except FileNotFoundError:
        raise ModelError(f"There is no model at {path}. Check the path, or make one with `kbgraph train`.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, NotImplementedError):
        raise ModelError(f"{path} is damaged or is not a kbgraph model. Copy or train it again.") from None
    if version not in (1, MODEL_FORMAT):
        raise ModelError(f"{path} has model format {version}, and this kbgraph reads {MODEL_FORMAT}. Upgrade kbgraph.")
    if kind not in kinds:
        raise ModelError(f"{path} holds a {kind} model, where a {' or '.join(kinds)} model is needed.")
    if version == 1:
        arrays |= _format_1_features(kind)
    return {**settings, "kind": kind}, arrays
