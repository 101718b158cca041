"""A bidirectional LSTM with one hidden layer on top, run by ONNX Runtime in 8 bits."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from kbgraph.linker.learning.arrays import Column, Hashes, Ints, Matrix, find
from kbgraph.linker.learning.model_file import Arrays

_GROUP_POSITIONS = 400  # their gates fit the processor's cache
_SHORTEST = 0.7  # share of its group's longest; with more padding, a sequence is read sooner in another group


def onnx_session(network: bytes) -> Any:
    """A session with no usage reporting, and with one thread, since a job has a worker process for each core."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reads this as it is imported.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


def _groups(lengths: Column) -> Iterator[Ints]:
    """The sequences that are read side by side, the longest of each group first."""
    order = (-lengths).argsort()
    first, ordered = 0, lengths[order].tolist()
    for place, length in enumerate(ordered):
        if (place - first) * ordered[first] >= _GROUP_POSITIONS or length < _SHORTEST * ordered[first]:
            yield order[first:place]
            first = place
    if ordered:
        yield order[first:]


class SequenceNetwork:
    """Frequent words have a small input vector of their own, beside the features that every word has."""

    def __init__(self, arrays: Arrays) -> None:
        self._tuned_keys, self._tuned = arrays["tuned_keys"], arrays["tuned_vectors"].astype(np.float32)
        self._session = onnx_session(arrays["network"].tobytes())
        self._outputs = self._session.get_outputs()[0].shape[-1]

    def outputs(self, features: Matrix, keys: Hashes, rows: Ints, bounds: Ints) -> Matrix:
        """A row for each position of the sequences with these bounds. `rows` picks its `features` and its word's key.

        The network is exported so that a sequence's outputs are the same in any company.
        """
        # Row 0 of the tuned vectors stands for all the words that have none.
        tuned, known = find(self._tuned_keys, keys)
        inputs = np.concatenate([features, self._tuned.take(tuned * known, axis=0)], axis=1)
        # Each sequence's padding goes to one more row.
        outputs = np.empty((len(rows) + 1, self._outputs), np.float32)
        lengths = (bounds[1:] - bounds[:-1]).astype(np.int32)
        for own in _groups(lengths):
            steps = np.arange(lengths[own[0]])[:, None]
            places = np.where(steps < lengths[own], bounds[own] + steps, -1)
            given = {"inputs": inputs.take(rows[places], axis=0), "lengths": lengths[own]}
            outputs[places.ravel()] = self._session.run(["outputs"], given)[0]
        return outputs[:-1]
