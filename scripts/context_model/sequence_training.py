"""Trains a `SequenceNetwork` with PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn.functional import dropout

from context_model.export import to_onnx, with_anchors
from kbgraph.linker.learning.arrays import Hashes, Ints, Matrix, find
from kbgraph.linker.learning.model_file import Arrays

_TUNED = 32  # the width of a frequent word's own vector
_BATCH_TOKENS, _LEARNING_RATE = 1200, 0.006
_INPUT_DROPOUT, _STATE_DROPOUT = 0.15, 0.2

Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""The summed loss of some outputs, given the tokens that they are for."""


@dataclass(frozen=True, slots=True)
class Recipe:
    outputs: int
    width: int
    epochs: int
    tuned_uses: int  # a word that training has this often gets a vector of its own
    word_dropout: float


class _Network(nn.Module):
    def __init__(self, inputs: int, tuned_words: int, recipe: Recipe) -> None:
        super().__init__()
        self.recipe, width = recipe, recipe.width
        self.tuned = nn.Embedding(tuned_words, _TUNED)
        nn.init.normal_(self.tuned.weight, std=0.1)
        self.lstms = nn.ModuleList(nn.LSTM(inputs + _TUNED, width, batch_first=True) for _ in range(2))
        self.hidden, self.output = nn.Linear(2 * width, width), nn.Linear(width, recipe.outputs)

    def forward(self, features: torch.Tensor, tuned: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        inputs = torch.cat([features, self.tuned(tuned * (torch.rand(tuned.shape) > self.recipe.word_dropout))], dim=2)
        inputs = inputs * _mask(inputs, _INPUT_DROPOUT)
        texts, mirrored = torch.arange(len(inputs))[:, None], (lengths[:, None] - 1 - torch.arange(inputs.shape[1]))
        states = torch.cat(
            [self.lstms[0](inputs)[0], self.lstms[1](inputs[texts, mirrored])[0][texts, mirrored]], dim=2
        )
        return self.output(self.hidden(states * _mask(states, _STATE_DROPOUT)).relu())


def _mask(values: torch.Tensor, share: float) -> torch.Tensor:
    """Variational dropout: one mask for all the steps of a text."""
    return dropout(torch.ones(len(values), 1, values.shape[2], dtype=values.dtype), share)


def length_batches(lengths: np.ndarray, size: int, chance: np.random.Generator) -> list[np.ndarray]:
    """Batches of about `size` positions. Texts of about the same length go together, so that little is padding."""
    order = np.argsort(lengths + chance.uniform(0, 3, len(lengths)))
    batches = np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // size)) + 1)
    return [batches[at] for at in chance.permutation(len(batches))]


def fit_network(features: Matrix, keys: Hashes, rows: Ints, bounds: Ints, loss: Loss, recipe: Recipe) -> Arrays:
    """The first four arguments are those of `SequenceNetwork.outputs`."""
    torch.manual_seed(0)
    chance = np.random.default_rng(0)
    distinct, uses = np.unique(keys[rows], return_counts=True)
    tuned_keys = np.append(np.uint64(0), distinct[uses >= recipe.tuned_uses])
    inputs, tuned, row_of = map(torch.from_numpy, (features, np.multiply(*find(tuned_keys, keys)), rows))
    network = _Network(features.shape[1], len(tuned_keys), recipe)
    batches = [batch for _ in range(recipe.epochs) for batch in length_batches(np.diff(bounds), _BATCH_TOKENS, chance)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, len(batches), pct_start=0.1)
    for batch in batches:
        first, lengths = torch.from_numpy(bounds[batch]), torch.from_numpy(bounds[batch + 1] - bounds[batch])
        steps = torch.arange(int(lengths.max()))
        real = steps < lengths[:, None]
        places = (first[:, None] + steps) * real
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(inputs[row_of[places]], tuned[row_of[places]], lengths)
        optimiser.zero_grad()
        (loss(outputs[real].float(), places[real]) / _BATCH_TOKENS).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    exported = to_onnx(network.lstms, network.hidden, network.output)
    vectors = with_anchors(network.tuned.weight.detach().numpy())
    return {"network": np.frombuffer(exported, np.uint8), "tuned_keys": tuned_keys, "tuned_vectors": vectors}
