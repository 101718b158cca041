"""Fine-tunes all-MiniLM-L6-v2 on assertions. It is too slow to link with, so it labels texts for the LSTM instead."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel, AutoTokenizer

from context_model.data import Labelled
from context_model.distillation import TEACHER
from context_model.sequence_training import length_batches
from kbgraph.classifier.corpora.examples import Example

_EPOCHS, _BATCH_PIECES, _LONGEST = 2, 700, 512
_ENCODER_RATE, _HEAD_RATE = 2e-4, 2e-3
_MARKS_IN_A_BATCH = 50  # roughly


def flags_of(examples: Sequence[Example]) -> torch.Tensor:
    """A row for each mark: whether it is negated, hypothetical, and someone else's."""
    return torch.tensor([[m.negated, m.hypothetical, m.of_another] for one in examples for m in one.marks]).float()


class AssertionTeacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self._tokenizer, self.encoder = AutoTokenizer.from_pretrained(TEACHER), AutoModel.from_pretrained(TEACHER)
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        self.head = nn.Linear(self.encoder.config.hidden_size, 3)

    def _lengths(self, examples: Sequence[Example]) -> np.ndarray:
        pieces = self._tokenizer([one.text for one in examples], truncation=True, max_length=_LONGEST)["input_ids"]
        return np.array(list(map(len, pieces)))

    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        """The log odds of `flags_of`. A mark beyond the longest text that the encoder reads has zeros."""
        options = {"truncation": True, "max_length": _LONGEST, "padding": True, "return_offsets_mapping": True}
        pieces = self._tokenizer([one.text for one in examples], return_tensors="pt", **options)
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(pieces["input_ids"], attention_mask=pieces["attention_mask"]).last_hidden_state
        places = [[number, mark.start, mark.end] for number, one in enumerate(examples) for mark in one.marks]
        text, start, end = torch.tensor(places).T
        offsets = pieces["offset_mapping"][text]
        inside = ((offsets[..., 1] > start[:, None]) & (offsets[..., 0] < end[:, None]))[..., None]
        return (self.head(states.float())[text] * inside).sum(dim=1) / inside.sum(dim=1).clamp(min=1)

    def fit(self, texts: Sequence[Labelled]) -> None:
        torch.manual_seed(0)
        chance, lengths = np.random.default_rng(0), self._lengths([one.example for one in texts])
        batches = [batch for _ in range(_EPOCHS) for batch in length_batches(lengths, _BATCH_PIECES, chance)]
        groups = [{"params": part.parameters()} for part in (self.encoder, self.head)]
        optimiser = torch.optim.AdamW(groups, fused=True)
        rates = [_ENCODER_RATE, _HEAD_RATE]
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, len(batches), pct_start=0.08)
        for batch in batches:
            examples = [texts[row].example for row in batch]
            known = torch.tensor([texts[row].origin.assertions for row in batch for _ in texts[row].example.marks])
            loss = binary_cross_entropy_with_logits(self(examples), flags_of(examples), known.float(), reduction="sum")
            optimiser.zero_grad()
            (loss / _MARKS_IN_A_BATCH).backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimiser.step()
            schedule.step()

    @torch.inference_mode()
    def probabilities(self, examples: Sequence[Example]) -> torch.Tensor:
        """Those of `flags_of`."""
        found = {}
        for batch in length_batches(self._lengths(examples), _BATCH_PIECES, np.random.default_rng(0)):
            own = [examples[row] for row in batch]
            found |= zip(batch, self(own).sigmoid().split([len(one.marks) for one in own]), strict=True)
        return torch.cat([found[row] for row in range(len(examples))])
