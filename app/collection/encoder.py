"""A text's meaning as a vector, from all-MiniLM-L6-v2 (Apache-2.0). Only `similar` imports this."""

import hashlib
import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kbgraph.common.characters import encodable
from kbgraph.common.download import Download, fetch
from kbgraph.common.errors import DownloadError, ModelError
from kbgraph.common.folders import cache_folder
from kbgraph.common.progress import Reporter
from kbgraph.linker.learning.network import onnx_session

FOLDER_VARIABLE = "KBGRAPH_ENCODER"

_MODEL = "Xenova/all-MiniLM-L6-v2"
_NETWORK = Download(
    "onnx/model_quantized.onnx", 22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
)
_TOKENIZER = Download("tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0")
_MOST_PIECES = 256
"""The model was made for texts up to this many word pieces. The rest of a longer one is not read."""
_MOST_CHARACTERS = 20 * _MOST_PIECES

Vector = NDArray[np.float16]


def _own_file(folder: Path, download: Download) -> bytes:
    """Saved texts keep their vectors, so the model must be the very same wherever it comes from."""
    for path in folder / download.path, folder / download.name:
        if path.is_file() and hashlib.sha256(content := path.read_bytes()).hexdigest() == download.sha256:
            return content
    raise ModelError(f"{folder}, which {FOLDER_VARIABLE} names, lacks the file {download.path} of {_MODEL}.")


def _files(reporter: Reporter) -> list[bytes]:
    if own := os.environ.get(FOLDER_VARIABLE):
        return [_own_file(Path(own).expanduser(), download) for download in (_NETWORK, _TOKENIZER)]
    folder, hub = cache_folder() / "all-MiniLM-L6-v2", os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    try:
        fetch([_NETWORK, _TOKENIZER], f"{hub.rstrip('/')}/{_MODEL}/resolve/main", folder, "all-MiniLM-L6-v2", reporter)
    except DownloadError as error:
        raise DownloadError(f"{error} Or set {FOLDER_VARIABLE} to a folder with a copy of {_MODEL}.") from error
    return [(folder / download.name).read_bytes() for download in (_NETWORK, _TOKENIZER)]


class Encoder:
    """Owns the ONNX session. Threads may share one."""

    def __init__(self, reporter: Reporter) -> None:
        network, tokenizer = _files(reporter)
        from tokenizers import Tokenizer

        self._session = onnx_session(network)
        self._tokenizer = Tokenizer.from_str(tokenizer.decode())
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_PIECES)

    def encode(self, text: str) -> Vector:
        """A unit vector. Texts go one at a time, as the model's quantisation would make one depend on its batch."""
        pieces = np.array([self._tokenizer.encode(encodable(text[:_MOST_CHARACTERS])).ids], np.int64)
        inputs = {"input_ids": pieces, "attention_mask": np.ones_like(pieces), "token_type_ids": np.zeros_like(pieces)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return (mean / np.linalg.norm(mean)).astype(np.float16)
