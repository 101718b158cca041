"""Writes a trained network as the ONNX graph that `SequenceNetwork` runs."""

from collections.abc import Sequence

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

_LARGEST_WEIGHT = 63  # seven bits, as sums of larger products overflow on processors without VNNI


def _by_gate(lstms: Sequence[nn.LSTM], name: str) -> np.ndarray:
    """Directions by inputs by gates. PyTorch's gates are input, forget, cell, output, and ONNX has output second."""
    parts = [getattr(lstm, f"{name}_l0").detach().reshape(4, lstm.hidden_size, -1)[[0, 3, 1, 2]] for lstm in lstms]
    return torch.stack(parts).flatten(1, 2).transpose(1, 2).numpy()


def _quantised(name: str, weights: np.ndarray) -> dict[str, np.ndarray]:
    scales = np.abs(weights).max(axis=1) / _LARGEST_WEIGHT
    steps = np.rint(weights / scales[:, None]).astype(np.int8)
    return {name: steps, f"{name}_scales": scales, f"{name}_zeros": np.zeros(scales.shape, np.int8)}


def to_onnx(lstms: Sequence[nn.LSTM], hidden: nn.Linear, output: nn.Linear) -> bytes:
    """`lstms` are the forward and the backward one. The graph takes one sequence, as positions by 1 by features."""
    constants = {
        **_quantised("entry", _by_gate(lstms, "weight_ih")),
        **_quantised("recurrent", _by_gate(lstms, "weight_hh")),
        "bias": np.concatenate([_by_gate(lstms, "bias_ih"), _by_gate(lstms, "bias_hh")], axis=2)[:, 0],
        "flat": np.array([-1, hidden.in_features]),
        **{f"hidden_{name}": values.numpy() for name, values in hidden.state_dict().items()},
        **{f"output_{name}": values.numpy() for name, values in output.state_dict().items()},
    }
    unused = [""] * 4  # lengths, two initial states and peepholes
    scales = ["entry_scales", "entry_zeros", "recurrent_scales", "recurrent_zeros"]
    nodes = [
        helper.make_node(
            "DynamicQuantizeLSTM",
            ["inputs", "entry", "recurrent", "bias", *unused, *scales],
            ["by_direction"],
            domain="com.microsoft",
            direction="bidirectional",
            hidden_size=lstms[0].hidden_size,
        ),
        helper.make_node("Reshape", ["by_direction", "flat"], ["states"]),
        helper.make_node("Gemm", ["states", "hidden_weight", "hidden_bias"], ["sums"], transB=1),
        helper.make_node("Relu", ["sums"], ["hidden"]),
        helper.make_node("Gemm", ["hidden", "output_weight", "output_bias"], ["outputs"], transB=1),
    ]
    graph = helper.make_graph(
        nodes,
        "sequence network",
        [helper.make_tensor_value_info("inputs", TensorProto.FLOAT, ["positions", 1, lstms[0].input_size])],
        [helper.make_tensor_value_info("outputs", TensorProto.FLOAT, ["positions", output.out_features])],
        [numpy_helper.from_array(np.ascontiguousarray(values), name) for name, values in constants.items()],
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString()
