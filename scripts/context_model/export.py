"""Writes a trained network as the ONNX graph that `SequenceNetwork` runs.

ONNX Runtime quantises an LSTM's inputs and states by their range in the whole batch. So that no sequence sways
another, both get two anchors, which always hold the least and the greatest value and feed nothing. The layers on top
multiply whole numbers, whose sums are exact.
"""

from collections.abc import Sequence

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

_LARGEST_WEIGHT = 63  # seven bits, as sums of larger products overflow on processors without VNNI
_INPUT_RANGE = -128 / 32, 127 / 32  # a word's features are whole steps of it
_STEPS = 256  # of 1, in the values and the weights of the layers on top
# An anchor's gates are wide open, so its cell grows by 1 at each step, which no other cell can outdo.
_ANCHOR_BIAS = 30 * np.array([[1, 1], [1, 1], [1, 1], [-1, 1]], np.float32)


def with_anchors(tuned_vectors: np.ndarray) -> np.ndarray:
    """The words' own vectors, which are the end of the network's input."""
    anchors = np.broadcast_to(_INPUT_RANGE, (len(tuned_vectors), 2))
    return np.hstack([tuned_vectors.clip(*_INPUT_RANGE), anchors]).astype(np.float16)


def _by_gate(lstms: Sequence[nn.LSTM], name: str) -> np.ndarray:
    """Directions by inputs by gates by units, the anchors' included.

    PyTorch's gates are input, forget, cell, output, and ONNX has output second.
    """
    parts = [getattr(lstm, f"{name}_l0").detach().reshape(4, lstm.hidden_size, -1)[[0, 3, 1, 2]] for lstm in lstms]
    return np.pad(torch.stack(parts).permute(0, 3, 1, 2).numpy(), [(0, 0), (0, 2), (0, 0), (0, 2)])


def _quantised(name: str, by_gate: np.ndarray) -> dict[str, np.ndarray]:
    weights = by_gate.reshape(*by_gate.shape[:2], -1)
    scales = np.abs(weights).max(axis=1, initial=1e-6) / _LARGEST_WEIGHT
    steps = np.rint(weights / scales[:, None]).astype(np.int8)
    return {name: steps, f"{name}_scales": scales, f"{name}_zeros": np.zeros(scales.shape, np.int8)}


def _biases(lstms: Sequence[nn.LSTM]) -> np.ndarray:
    both = np.stack([_by_gate(lstms, name)[:, 0] for name in ("bias_ih", "bias_hh")], axis=1)
    both[:, 0, :, -2:] = _ANCHOR_BIAS
    return both.reshape(len(lstms), -1)


def _whole(name: str, weights: np.ndarray, bias: torch.Tensor) -> dict[str, np.ndarray]:
    """For inputs in `_STEPS`, the outputs come in the square of them."""
    return {f"{name}_weight": np.rint(weights * _STEPS), f"{name}_bias": np.rint(bias.detach().numpy() * _STEPS**2)}


def to_onnx(lstms: Sequence[nn.LSTM], hidden: nn.Linear, output: nn.Linear) -> bytes:
    """`lstms` are the forward and the backward one. The graph takes padded sequences and their lengths."""
    units = lstms[0].hidden_size + 2
    from_states = np.pad(hidden.weight.detach().numpy().reshape(hidden.out_features, 2, -1), [(0, 0), (0, 0), (0, 2)])
    constants = {
        **_quantised("entry", _by_gate(lstms, "weight_ih")),
        **_quantised("recurrent", _by_gate(lstms, "weight_hh")),
        "bias": _biases(lstms),
        "flat": np.array([-1, 2 * units]),
        **_whole("hidden", from_states.reshape(hidden.out_features, -1), hidden.bias),
        **_whole("output", output.weight.detach().numpy(), output.bias),
        **{name: np.array(_STEPS**power, np.float32) for name, power in {"up": 1, "down": -1, "unit": -2}.items()},
    }
    unused = [""] * 3  # two initial states and peepholes
    scales = ["entry_scales", "entry_zeros", "recurrent_scales", "recurrent_zeros"]
    nodes = [
        helper.make_node(
            "DynamicQuantizeLSTM",
            ["inputs", "entry", "recurrent", "bias", "lengths", *unused, *scales],
            ["by_direction"],
            domain="com.microsoft",
            direction="bidirectional",
            hidden_size=units,
        ),
        helper.make_node("Transpose", ["by_direction"], ["by_sequence"], perm=[0, 2, 1, 3]),
        helper.make_node("Reshape", ["by_sequence", "flat"], ["states"]),
        helper.make_node("Mul", ["states", "up"], ["scaled_states"]),
        helper.make_node("Round", ["scaled_states"], ["whole_states"]),
        helper.make_node("Gemm", ["whole_states", "hidden_weight", "hidden_bias"], ["sums"], transB=1),
        helper.make_node("Relu", ["sums"], ["hidden"]),
        helper.make_node("Mul", ["hidden", "down"], ["scaled_hidden"]),
        helper.make_node("Round", ["scaled_hidden"], ["whole_hidden"]),
        helper.make_node("Gemm", ["whole_hidden", "output_weight", "output_bias"], ["whole_outputs"], transB=1),
        helper.make_node("Mul", ["whole_outputs", "unit"], ["outputs"]),
    ]
    inputs = [
        helper.make_tensor_value_info("inputs", TensorProto.FLOAT, ["steps", "sequences", lstms[0].input_size + 2]),
        helper.make_tensor_value_info("lengths", TensorProto.INT32, ["sequences"]),
    ]
    graph = helper.make_graph(
        nodes,
        "sequence network",
        inputs,
        [helper.make_tensor_value_info("outputs", TensorProto.FLOAT, ["positions", output.out_features])],
        [numpy_helper.from_array(np.array(values, order="C"), name) for name, values in constants.items()],
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString()
