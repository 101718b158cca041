"""Fine-tunes all-MiniLM-L6-v2 on question types. It is too slow to link with, so it labels texts for its student."""

from collections.abc import Sequence

import numpy as np
import torch
from context_model.distillation import TEACHER
from context_model.sequence_training import length_batches
from torch import nn
from torch.nn.functional import cross_entropy
from transformers import AutoModel, AutoTokenizer

from asks_model.examples import Question
from kbgraph.common.vocabulary import QUESTION_TYPES

_EPOCHS, _BATCH_PIECES, _LONGEST = 3, 600, 160
_ENCODER_RATE, _HEAD_RATE = 1.2e-4, 2e-3
_TEXTS_IN_A_BATCH = 30  # roughly


def label_shares(questions: Sequence[Question]) -> torch.Tensor:
    """A row for each question, which sums to 1: that it asks nothing, and then each of `QUESTION_TYPES`."""
    marked = torch.tensor([[not one.asks, *(type_ in one.asks for type_ in QUESTION_TYPES)] for one in questions])
    return marked / marked.sum(dim=1, keepdim=True)


class AsksTeacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        torch.manual_seed(0)
        self._tokenizer, self.encoder = AutoTokenizer.from_pretrained(TEACHER), AutoModel.from_pretrained(TEACHER)
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        self.head = nn.Linear(self.encoder.config.hidden_size, 1 + len(QUESTION_TYPES))

    def _pieces(self, texts: Sequence[str]) -> tuple[list[list[int]], np.ndarray]:
        pieces = self._tokenizer(list(texts), truncation=True, max_length=_LONGEST)["input_ids"]
        return pieces, np.array(list(map(len, pieces)))

    def forward(self, pieces: list[list[int]]) -> torch.Tensor:
        padded = self._tokenizer.pad({"input_ids": pieces}, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(**padded).last_hidden_state
        real = padded["attention_mask"][..., None]
        return self.head((states.float() * real).sum(dim=1) / real.sum(dim=1))

    def fit(self, questions: Sequence[Question]) -> None:
        chance, (pieces, lengths) = np.random.default_rng(0), self._pieces([one.text for one in questions])
        shares, weights = label_shares(questions), torch.tensor([one.weight for one in questions])
        batches = [batch for _ in range(_EPOCHS) for batch in length_batches(lengths, _BATCH_PIECES, chance)]
        optimiser = torch.optim.AdamW([{"params": part.parameters()} for part in (self.encoder, self.head)], fused=True)
        rates = [_ENCODER_RATE, _HEAD_RATE]
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, len(batches), pct_start=0.08)
        self.train()
        for batch in batches:
            losses = cross_entropy(self([pieces[row] for row in batch]), shares[batch], reduction="none")
            optimiser.zero_grad()
            (losses @ weights[batch] / _TEXTS_IN_A_BATCH).backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimiser.step()
            schedule.step()
        self.eval()

    @torch.inference_mode()
    def log_odds(self, texts: Sequence[str]) -> torch.Tensor:
        """In the columns of `label_shares`."""
        (pieces, lengths), found = self._pieces(texts), torch.empty(len(texts), self.head.out_features)
        for batch in length_batches(lengths, 2 * _BATCH_PIECES, np.random.default_rng(0)):
            found[batch] = self([pieces[row] for row in batch])
        return found
