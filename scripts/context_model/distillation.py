"""Distils all-MiniLM-L6-v2 into one vector for each word piece, so that a sum of them is close to its own vector."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from kbgraph.common.normalise import WORD, name_key
from kbgraph.linker.learning.arrays import Ints, expand_ranges, prefix_sums
from kbgraph.linker.text.english import common_words, entries, word_hashes
from kbgraph.linker.text.vectors import WordPieces

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 128

_WHOLE_WORDS = 14_000  # the commonest medical and English words that the teacher splits get a piece of their own
_NAMES, _PHRASES = 55_000, 35_000  # how many of each are sampled for the teacher
_EPOCHS, _BATCH = 6, 1024


@dataclass(frozen=True, slots=True)
class Distilled:
    """`bags` are the texts that the teacher saw, and `targets` its vectors for them, reduced to `WIDTH` by PCA."""

    pieces: list[str]
    vectors: torch.Tensor
    bags: "Bags"
    targets: torch.Tensor


class Bags:
    """Texts as bags of rows of an embedding table."""

    def __init__(self, rows: Ints, bounds: Ints) -> None:
        self._rows, self._bounds = rows, bounds

    @classmethod
    def of_lists(cls, lists: Sequence[Sequence[int]]) -> "Bags":
        rows = np.array([row for one in lists for row in one], np.intp)
        return cls(rows, prefix_sums(np.array(list(map(len, lists)))))

    def sums(self, table: torch.Tensor, chosen: Ints, dropout: float = 0.0) -> torch.Tensor:
        first, stop = self._bounds[chosen], self._bounds[chosen + 1]
        rows = torch.from_numpy(self._rows[expand_ranges(first, stop)[0]])
        offsets = torch.from_numpy(prefix_sums(stop - first)[:-1])
        # A dropped row keeps a little weight, so that a bag of one is never empty.
        kept = torch.where(torch.rand(len(rows)) < dropout, 0.05, 1.0)
        return torch.nn.functional.embedding_bag(rows, table, offsets, mode="sum", sparse=True, per_sample_weights=kept)


def as_bytes(vectors: torch.Tensor) -> NDArray[np.int8]:
    """Scaled so that one element in ten thousand is clipped."""
    values = vectors.numpy()
    return np.rint(values * 127 / np.quantile(np.abs(values), 0.9999)).clip(-127, 127).astype(np.int8)


def joined(strings: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(strings).encode(), np.uint8)


def piece_rows(pieces: WordPieces, keys: Sequence[str]) -> list[list[int]]:
    return [pieces.split(key.split())[0].tolist() for key in keys]


def teacher_vectors(texts: Sequence[str]) -> torch.Tensor:
    """The teacher's normalised vector for each text."""
    tokenizer, model = AutoTokenizer.from_pretrained(TEACHER), AutoModel.from_pretrained(TEACHER).bfloat16().eval()
    ids = tokenizer(list(texts), truncation=True, max_length=64)["input_ids"]
    lengths, vectors = np.array(list(map(len, ids))), torch.zeros(len(ids), model.config.hidden_size)
    with torch.inference_mode():
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, 1 + len(rows) * length // 1024):
                states = model(torch.tensor([ids[row] for row in batch])).last_hidden_state
                vectors[batch] = states.float().mean(dim=1)
    return torch.nn.functional.normalize(vectors)


def _choose_pieces(names: Sequence[str], sentences: Sequence[str]) -> list[str]:
    """The teacher's pieces that a key can hold, and whole words."""
    own = sorted(piece for piece in AutoTokenizer.from_pretrained(TEACHER).vocab if piece.isascii() and piece[0] != "[")
    own = [piece for piece in own if not piece[0].isalnum() or (name_key(piece) == piece and not piece[3:].isdigit())]
    in_names = Counter(word for name in names for word in name_key(name).split())
    in_texts = Counter(word for sentence in sentences for word in name_key(sentence).split())
    words = sorted(word for word in {*in_names, *in_texts, *common_words(33)} - set(own) if word.isalpha())
    frequency = entries(word_hashes(words))["frequency"]
    worth = frequency / 10 + [
        0.8 * (word in in_names) + np.log10(1 + in_names[word] + 3 * in_texts[word]) for word in words
    ]
    return own + [words[row] for row in np.argsort(-worth, kind="stable")[:_WHOLE_WORDS]]


def _phrases(sentences: Sequence[str], chance: random.Random) -> list[str]:
    phrases = []
    for words in map(WORD.findall, chance.choices(sentences, k=_PHRASES)):
        first = chance.randrange(max(len(words) - 1, 1))
        phrases.append(" ".join(words[first : first + chance.randint(2, 6)]))
    return phrases


def distil(names: Sequence[str], sentences: Sequence[str]) -> Distilled:
    """From medical names and sentences about health. No label is used."""
    chance = random.Random(0)
    torch.manual_seed(0)
    pieces = _choose_pieces(names, sentences)
    words = [piece.removeprefix("##") or piece for piece in pieces]
    short = [name for name in names if len(name.split()) <= 5]
    texts = [*chance.sample(short, min(len(short), _NAMES)), *sentences, *_phrases(sentences, chance)]
    texts = [text for text in dict.fromkeys(map(str.lower, texts)) if name_key(text)]
    taught = teacher_vectors([*words, *texts])
    taught -= taught[len(words) :].mean(dim=0)
    axes = torch.linalg.svd(taught[len(words) :].T @ taught[len(words) :])[0][:, :WIDTH]
    alone, targets = torch.nn.functional.normalize(taught @ axes).split([len(words), len(texts)])

    # Frequent words and the ends of words start short, as they say little about a text.
    frequency = torch.from_numpy(entries(word_hashes(words))["frequency"].astype(np.float32))
    lengths = ((75 - frequency) / 35).clamp(0.1, 1) * torch.tensor(
        [1 if piece[0].isalnum() else 0.3 for piece in pieces]
    )
    table = torch.nn.Parameter(alone * lengths[:, None])
    keys = list(map(name_key, texts))
    whole = [row for row, piece in enumerate(pieces) if piece[0].isalnum()]
    keys, targets = keys + [pieces[row] for row in whole], torch.cat([targets, alone[whole]])
    bags, optimiser = Bags.of_lists(piece_rows(WordPieces(pieces), keys)), torch.optim.SparseAdam([table])
    for epoch in range(_EPOCHS):
        optimiser.param_groups[0]["lr"] = 0.006 * (1 - epoch / _EPOCHS)
        for batch in torch.randperm(len(keys)).split(_BATCH):
            optimiser.zero_grad()
            (1 - torch.cosine_similarity(bags.sums(table, batch.numpy()), targets[batch])).mean().backward()
            optimiser.step()
    return Distilled(pieces, table.detach(), bags, targets)
