"""Trains the meaning space, in which the names of a concept and the ways that people tell it lie together."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import torch
from torch.nn.functional import cross_entropy, normalize

from context_model.data import ABSTRACTS, SENSES, TrainingData
from context_model.distillation import WIDTH, Bags, Distilled, as_bytes, joined, piece_rows
from kbgraph.common.normalise import name_key
from kbgraph.linker.index.meanings import DESCRIBABLE_TYPES, is_describable
from kbgraph.linker.learning.arrays import Matrix, prefix_sums
from kbgraph.linker.learning.model_file import Arrays
from kbgraph.linker.text.english import word_hashes
from kbgraph.linker.text.vectors import WordPieces, WordVectors, normalised, word_pairs

_STEPS, _BATCH = 400, 512
_SHARPNESS = 14  # the inverse temperature of the contrastive losses
_LEARNING_RATE, _DROPOUT = 0.006, 0.06
_TEACHER_WEIGHT = 6.0  # keeps the words that no example has where the teacher put them
_NAMES_IN_A_PROTOTYPE = 6
_EXAMPLES = 48  # the most wordings that are stored for a concept


def _told(data: TrainingData) -> tuple[dict[str, set[str]], set[str]]:
    """The keys of what people wrote for each concept, and the concepts that patients wrote about."""
    told, lay = defaultdict(set), {phrase.concept for phrase in data.phrases}
    for phrase in data.phrases:
        told[phrase.concept].add(name_key(phrase.text))
    for one in data.texts:
        for mark in one.example.marks if one.origin != SENSES else ():
            key = name_key(one.example.text[mark.start : mark.end])
            if mark.label in DESCRIBABLE_TYPES and mark.ids[0] in data.vocabulary.types and len(key) > 3:
                told[mark.ids[0]].add(key)
                lay |= {mark.ids[0]} if one.origin != ABSTRACTS else set()
    # Most wordings are in the first person, and whom a thing is done to can decide what it is.
    for keys in told.values():
        keys |= {key.replace("myself", other) for key in keys if "myself" in key for other in ("himself", "herself")}
    return told, lay


def _members(data: TrainingData) -> tuple[dict[str, list[str]], set[str]]:
    """The keys of each concept's names and wordings, and the concepts that patients wrote about."""
    vocabulary = data.vocabulary
    told, lay = _told(data)
    members: dict[str, list[str]] = {}
    for id_, type_ in vocabulary.types.items():
        keys = [name_key(name.text) for name in vocabulary.names[id_] if name.kind != "related"]
        keys = list(dict.fromkeys(key for key in keys if is_describable(key, [type_])))
        found = sorted({*told.get(id_, ()), *(keys[:_NAMES_IN_A_PROTOTYPE] if id_ in lay else keys)} - {""})
        if len(found) > 1:
            members[id_] = found
    return members, lay


def _pairs_of(keys: list[str]) -> list[list[int]]:
    words = [key.split() for key in keys]
    bounds = prefix_sums(np.array(list(map(len, words))))
    pairs = word_pairs(word_hashes(word for one in words for word in one), bounds).tolist()
    return [list(filter(None, pairs[low:high])) for low, high in pairwise(bounds)]


def train_meanings(data: TrainingData, distilled: Distilled) -> Arrays:
    """Two losses pull a phrase to its concept: against the prototypes, and against the other phrases of its batch."""
    torch.manual_seed(0)
    chance = np.random.default_rng(0)
    members, lay = _members(data)
    concepts = sorted(members, key=lambda id_: (id_ not in lay, id_))
    described = sum(id_ in lay for id_ in concepts)
    keys = [key for id_ in concepts for key in members[id_]]
    bounds = prefix_sums(np.array([len(members[id_]) for id_ in concepts]))
    sizes, owner = np.diff(bounds), torch.from_numpy(np.arange(len(concepts)).repeat(np.diff(bounds)))

    pieces, pairs = WordPieces(distilled.pieces), _pairs_of(keys)
    uses = Counter(pair for own in pairs[: bounds[described]] for pair in own)
    pair_hashes = sorted(pair for pair, count in uses.items() if count > 2)
    pair_rows = {pair: row for row, pair in enumerate(pair_hashes, len(distilled.pieces))}
    rows = zip(piece_rows(pieces, keys), pairs, strict=True)
    bags = Bags.of_lists([own + [pair_rows[pair] for pair in some if pair in pair_rows] for own, some in rows])
    table = torch.nn.Parameter(torch.cat([distilled.vectors, torch.zeros(len(pair_hashes), WIDTH)]))

    def centroids() -> torch.Tensor:
        vectors = normalize(bags.sums(table.detach(), np.arange(bounds[described])))
        return normalize(torch.zeros(described, WIDTH).index_add_(0, owner[: len(vectors)], vectors))

    optimiser = torch.optim.SparseAdam([table])
    weights = np.where(np.arange(len(concepts)) < described, sizes**0.5 * 6, 1)
    for step in range(_STEPS):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - step / _STEPS)
        if step % 20 == 0:
            prototypes = centroids()
        chosen = chance.choice(len(concepts), _BATCH, replace=False, p=weights / weights.sum())
        one = chance.integers(sizes[chosen])
        other = (one + chance.integers(1, sizes[chosen])) % sizes[chosen]
        lay_rows, taught = (
            chance.integers(bounds[described], size=_BATCH),
            chance.integers(len(distilled.targets), size=_BATCH),
        )
        sampled = np.concatenate([bounds[chosen] + one, bounds[chosen] + other, lay_rows])
        first, second, phrases = normalize(bags.sums(table, sampled, _DROPOUT)).split(_BATCH)
        loss = cross_entropy(_SHARPNESS * first @ second.T, torch.arange(_BATCH))
        loss += cross_entropy(_SHARPNESS * phrases @ prototypes.T, owner[lay_rows])
        kept = torch.cosine_similarity(distilled.bags.sums(table, taught), distilled.targets[taught])
        optimiser.zero_grad()
        (loss + _TEACHER_WEIGHT * (1 - kept).mean()).backward()
        optimiser.step()

    vectors = as_bytes(table.detach())
    return {
        "meaning_vectors": vectors[: len(distilled.pieces)],
        "pair_hashes": np.array(pair_hashes, np.uint64),
        "pair_vectors": vectors[len(distilled.pieces) :],
    }


def _examples(phrases: Matrix) -> Matrix:
    """The phrases themselves or, if they are too many, the centres that k-means finds among them."""
    if len(phrases) <= _EXAMPLES:
        return phrases
    centres = phrases[:1]
    while len(centres) < _EXAMPLES:
        centres = np.vstack([centres, phrases[(phrases @ centres.T).max(axis=1).argmin()]])
    for _ in range(5):
        nearest = (phrases @ centres.T).argmax(axis=1) == np.arange(_EXAMPLES)[:, None]
        centres = normalised(nearest @ phrases + centres / 100)
    return centres


def build_prototypes(data: TrainingData, vectors: WordVectors) -> Arrays:
    """Each described concept's mean, and examples too, since a common problem's mean is far from all its wordings."""
    members, lay = _members(data)
    concepts = sorted(lay & members.keys())
    phrases = [vectors.phrase_meanings(members[id_]) for id_ in concepts]
    examples = list(map(_examples, phrases))
    return {
        "prototypes": normalised(np.array([own.sum(axis=0) for own in phrases])).astype(np.int8),
        "prototype_keys": joined(map(data.vocabulary.key, concepts)),
        "wordings": np.array(list(map(len, phrases))),
        "examples": np.concatenate(examples).astype(np.int8),
        "example_bounds": prefix_sums(np.array(list(map(len, examples)))),
    }
