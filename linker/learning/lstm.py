"""A bidirectional LSTM and dense layers, predicted with NumPy in fixed point.

Weights and activations lie on grids that are coarse enough for every matrix product to be exact in float32. The order
in which the BLAS library adds then makes no difference, so a text gets the same numbers alone and in any batch.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kbgraph.linker.learning.arrays import Column, Hashes, Ints, find
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.learning.segments import Segments

Matrix = NDArray[np.float32]

ACTIVATION_STEPS = 128
WEIGHT_STEPS = 1024
"""The grids' steps in a unit. A sum of products is then exact while it stays under 128."""

_BLOCK = 4_096  # tokens whose states fit the processor's cache as floats


def on_grid(values: Column) -> Matrix:
    """Activations, rounded to their grid."""
    return np.divide(np.rint(values * ACTIVATION_STEPS), ACTIVATION_STEPS, dtype=np.float32)


def stored_weights(arrays: Arrays, name: str) -> Matrix:
    """A model file holds weights as whole numbers of steps."""
    return np.divide(arrays[name], WEIGHT_STEPS, dtype=np.float32)


def sigmoid(log_odds: Column) -> Column:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


@dataclass(frozen=True, slots=True)
class Dense:
    weights: Matrix  # inputs by outputs
    bias: Matrix

    def __call__(self, inputs: Matrix) -> Matrix:
        outputs = inputs @ self.weights
        outputs += self.bias
        return outputs

    def relu(self, inputs: Matrix) -> Matrix:
        return on_grid(np.maximum(self(inputs), 0))

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str) -> "Dense":
        return cls(stored_weights(arrays, f"{name}_weights"), stored_weights(arrays, f"{name}_bias"))


class BiLstm:
    """In the stored weights the first axis is the direction, and the gates' order is input, forget, output, cell."""

    def __init__(self, arrays: Arrays) -> None:
        def by_gate(name: str) -> Matrix:
            """With the gate as the first axis, each gate's values lie together, which NumPy works through fastest."""
            gates = np.array(np.split(stored_weights(arrays, f"lstm_{name}"), 4, axis=2))
            gates[:3] /= 2  # sigmoid(x) is (1 + tanh(x / 2)) / 2, so one tanh serves all four gates
            return gates

        self._inputs = Dense(by_gate("weights"), by_gate("bias"))
        self._recurrent = by_gate("recurrent") / ACTIVATION_STEPS

    def states(self, inputs: Matrix, rows: Ints, sequences: Segments) -> NDArray[np.int8]:
        """Each position's forward and backward state, in steps of the grid. `rows` picks its row of `inputs`."""
        width, steps = self._recurrent.shape[-1], sequences.lockstep
        backwards = (sequences.first + sequences.stop - 1 - np.arange(len(rows)))[steps.order]
        projected = self._inputs(inputs).reshape(4, -1, width)
        picks = np.stack([rows[steps.order], rows[backwards] + len(inputs)])
        found = np.empty((2, len(rows), width), np.int8)
        opening = slice(0, int(np.count_nonzero(sequences.opens)))
        hidden, cell = np.zeros((2, 2, opening.stop, width), np.float32)
        for here in [opening, *(here for _, here in steps.moves)]:
            alive = here.stop - here.start
            gates = hidden[:, :alive] @ self._recurrent
            gates += projected.take(picks[:, here], axis=1)
            np.tanh(gates, out=gates)
            gates[:3] += 1  # These three now run from 0 to 2.
            entry, forget, output, new = gates
            forget *= cell[:, :alive]
            new *= entry
            cell = np.add(forget, new, out=forget)
            cell *= 0.5
            hidden = np.tanh(cell, out=new)
            hidden *= output
            hidden *= (ACTIVATION_STEPS - 1) / 2
            found[:, here] = np.rint(hidden, out=hidden)
        states = np.empty((len(rows), 2 * width), np.int8)
        states[steps.order, :width], states[backwards, width:] = found
        return states


class SequenceNetwork:
    """The LSTM, and then one hidden layer for each position. Frequent words have a small input vector of their own."""

    def __init__(self, arrays: Arrays) -> None:
        self._tuned_keys, self._tuned = arrays["tuned_keys"], on_grid(stored_weights(arrays, "tuned_vectors"))
        self._lstm = BiLstm(arrays)
        self._hidden, self._output = Dense.from_arrays(arrays, "hidden"), Dense.from_arrays(arrays, "output")

    def outputs(self, features: Matrix, keys: Hashes, rows: Ints, sequences: Segments) -> Matrix:
        """A row for each position. `rows` picks its row of `features` and of the words' `keys`."""
        # Row 0 of the tuned vectors stands for all the words that have none.
        tuned, known = find(self._tuned_keys, keys)
        states = self._lstm.states(np.hstack([features, self._tuned[tuned * known]]), rows, sequences)
        outputs = np.empty((len(rows), len(self._output.bias)), np.float32)
        for low in range(0, len(rows), _BLOCK):
            block = states[low : low + _BLOCK] * np.float32(1 / ACTIVATION_STEPS)
            outputs[low : low + _BLOCK] = self._output(self._hidden.relu(block))
        return outputs
