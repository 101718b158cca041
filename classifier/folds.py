"""Folds that split by question, and keep questions that are nearly the same together."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import radius_neighbors_graph

from kbgraph.common.errors import InputError
from kbgraph.common.workers import Workers, cores
from kbgraph.linker.learning.arrays import Ints

T = TypeVar("T")

_NEAR = 0.3  # a cosine distance between bags of words and word pairs


def near_duplicate_groups(texts: Sequence[str]) -> Ints:
    """A number for each text, shared by texts that are the same or lightly altered."""
    vectors = TfidfVectorizer(token_pattern=r"\w+|$", ngram_range=(1, 2)).fit_transform(texts)
    groups: Ints = connected_components(radius_neighbors_graph(vectors, _NEAR, metric="cosine"), directed=False)[1]
    return groups


def assign_folds(groups: Ints, count: int, seed: int = 0) -> Ints:
    """Each text's fold. Groups are shuffled first, as corpora often come sorted."""
    distinct, group = np.unique(groups, return_inverse=True)
    if len(distinct) < count:
        raise InputError(f"{count} folds need at least {count} different examples, and there are {len(distinct)}.")
    folds: Ints = np.random.default_rng(seed).permutation(len(distinct))[group] % count
    return folds


def experiment_folds(groups: Ints, tested: int, count: int) -> Ints:
    """Folds for the first `tested` texts. The others get -1 and always train, unless they nearly repeat a tested one.

    With one fold, that is a plain split into a test set and a training set.
    """
    fold_of_group = np.full(len(groups), -1)
    fold_of_group[groups[:tested]] = assign_folds(groups[:tested], count)
    folds: Ints = fold_of_group[groups]
    return folds


def share_folds(
    work: Callable[[Ints], T], count: int, advance: Callable[[int], None], in_workers: bool = True
) -> Iterator[T]:
    """What `work` makes of each core's share of the folds. Preparing a corpus for crfsuite costs as much as a fit."""
    shares = np.array_split(np.arange(count), min(cores(), count) if in_workers else 1)
    with ExitStack() as stack:
        each = stack.enter_context(Workers(len(shares), work)).map(shares) if len(shares) > 1 else map(work, shares)
        for share, found in zip(shares, each, strict=True):
            advance(len(share))
            yield found
