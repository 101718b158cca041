"""A bidirectional LSTM with one hidden layer on top, run by ONNX Runtime in 8 bits."""

import os
from itertools import pairwise
from typing import Any

import numpy as np

from kbgraph.linker.learning.arrays import Hashes, Ints, Matrix, find
from kbgraph.linker.learning.model_file import Arrays


def onnx_session(network: bytes) -> Any:
    """A session with one thread, since one text is too little work to share out, and with no usage reporting."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reads this as it is imported.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


class SequenceNetwork:
    """Frequent words have a small input vector of their own, beside the features that every word has."""

    def __init__(self, arrays: Arrays) -> None:
        self._tuned_keys, self._tuned = arrays["tuned_keys"], arrays["tuned_vectors"].astype(np.float32)
        self._session = onnx_session(arrays["network"].tobytes())
        self._outputs = self._session.get_outputs()[0].shape[-1]

    def outputs(self, features: Matrix, keys: Hashes, rows: Ints, bounds: Ints) -> Matrix:
        """A row for each position of the sequences with these bounds. `rows` picks its `features` and its word's key.

        The sequences go one at a time, as the quantisation would otherwise make each depend on the rest of its batch.
        """
        # Row 0 of the tuned vectors stands for all the words that have none.
        tuned, known = find(self._tuned_keys, keys)
        inputs = np.concatenate([features, self._tuned.take(tuned * known, axis=0)], axis=1)[:, None]
        outputs = np.empty((len(rows), self._outputs), np.float32)
        for low, high in pairwise(bounds.tolist()):
            outputs[low:high] = self._session.run(["outputs"], {"inputs": inputs.take(rows[low:high], axis=0)})[0]
        return outputs
