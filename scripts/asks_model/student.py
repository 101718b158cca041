"""Trains the network of `AsksModel` on a teacher's probabilities."""

from collections.abc import Sequence

import numpy as np
import torch
from context_model.sequence_training import length_batches
from torch import nn
from torch.nn.functional import cross_entropy, dropout

from kbgraph.classifier.asks import BACKGROUND_WEIGHT, OFFSETS, REQUEST_THRESHOLD, VALUE_STEPS, WEIGHT_STEPS
from kbgraph.common.vocabulary import ENTITY_TYPES, QUESTION_TYPES
from kbgraph.linker.learning.arrays import Ints, expand_ranges, find, run_starts
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.text.context import mention_types, shipped_context_model
from kbgraph.linker.text.tokens import tokenize

_WORD_WIDTH, _FILTERS, _HIDDEN = 64, 96, 128
_EPOCHS, _BATCH_TOKENS, _LEARNING_RATE = 10, 2_500, 0.006
_TUNED_USES = 25  # a word that training has this often gets a vector of its own
_DROPOUT = 0.1


class _Network(nn.Module):
    def __init__(self, features: int, tuned_words: int) -> None:
        super().__init__()
        self.tuned = nn.Parameter(torch.zeros(tuned_words, _WORD_WIDTH))
        self.edge = nn.Parameter(torch.zeros(1, _WORD_WIDTH))
        self.types = nn.Parameter(torch.zeros(1 + len(ENTITY_TYPES), _FILTERS))
        windows = {f"window{offset}": nn.Linear(_WORD_WIDTH, _FILTERS) for offset in OFFSETS}
        head = {"hidden": nn.Linear(_FILTERS, _HIDDEN), "output": nn.Linear(_HIDDEN, 1 + len(QUESTION_TYPES))}
        self.layers = nn.ModuleDict({"word": nn.Linear(features, _WORD_WIDTH), **windows, **head})

    def _log_odds(self, pooled: torch.Tensor) -> torch.Tensor:
        return self.layers["output"](self.layers["hidden"](pooled).relu())

    def forward(self, features: torch.Tensor, tuned: Ints, types: Ints, sentence: Ints, text: Ints) -> torch.Tensor:
        """A row for each text. The arguments have one for each token."""
        words = self.layers["word"](features) + self.tuned[tuned] * (torch.rand(len(tuned), 1) > _DROPOUT)
        words, filters = torch.cat([self.edge, words]), self.types[types + 1]
        for offset in OFFSETS:
            rows = np.arange(len(sentence)) + offset
            inside = (sentence.take(rows, mode="clip") == sentence) & (rows < len(sentence))
            filters = filters + self.layers[f"window{offset}"](words[(rows + 1) * inside])
        sentences = _maxima(filters, sentence).relu()
        asking = self._log_odds(sentences).softmax(dim=1)[:, :1] <= 1 - REQUEST_THRESHOLD
        text = text[run_starts(sentence)]
        # In a text of one sentence, which is what teaches whether a sentence asks, nothing is background.
        asking |= torch.from_numpy(np.bincount(text)[text] == 1)[:, None]
        return self._log_odds(dropout(_maxima(sentences * torch.where(asking, 1, BACKGROUND_WEIGHT), text), _DROPOUT))

    def arrays(self) -> Arrays:
        steps = {
            name.removeprefix("layers.").replace(".", "_"): (
                values.T * WEIGHT_STEPS if name.endswith("weight") else values * VALUE_STEPS
            )
            for name, values in self.state_dict().items()
        }
        return {name: values.round().to(torch.int16).contiguous().numpy() for name, values in steps.items()}


def _maxima(values: torch.Tensor, groups: Ints) -> torch.Tensor:
    """Of each run of rows with the same group."""
    lengths = torch.from_numpy(np.diff(run_starts(groups).nonzero()[0], append=len(groups)))
    return torch.segment_reduce(values, "max", lengths=lengths)


def train_student(texts: Sequence[str], targets: torch.Tensor, weights: torch.Tensor) -> Arrays:
    """`targets` has each text's probabilities."""
    torch.manual_seed(0)
    chance, tokens = np.random.default_rng(0), tokenize(texts)
    context = shipped_context_model().read(tokens, {})
    inputs, types, bounds = context.inputs, mention_types(context), tokens.text_bounds
    distinct, uses = np.unique(inputs.keys[inputs.rows], return_counts=True)
    tuned_keys = np.append(np.uint64(0), distinct[uses >= _TUNED_USES])
    features, tuned = torch.from_numpy(inputs.features), np.multiply(*find(tuned_keys, inputs.keys))
    network = _Network(features.shape[1], len(tuned_keys))
    lengths = np.diff(bounds)
    batches = [
        batch[lengths[batch] > 0] for _ in range(_EPOCHS) for batch in length_batches(lengths, _BATCH_TOKENS, chance)
    ]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, len(batches), pct_start=0.1)
    for batch in batches:
        places, text = expand_ranges(bounds[batch], bounds[batch + 1])
        rows = inputs.rows[places]
        log_odds = network(features[rows], tuned[rows], types[places], tokens.sentence_of[places], text)
        optimiser.zero_grad()
        (cross_entropy(log_odds, targets[batch], reduction="none") @ weights[batch] / _BATCH_TOKENS).backward()
        optimiser.step()
        schedule.step()
    return {"tuned_keys": tuned_keys, **network.arrays()}
