"""Works on the two halves of a large batch at once, so that one's round trips to Neo4j overlap the other's work."""

from bisect import bisect
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from typing import TypeVar

from kbgraph.linker.pipeline import Linker
from kbgraph.linker.text.analysis import Analysis, Analyzer
from kbgraph.results import DocumentId
from kbgraph.runtime.batches import OVERLAP_CHARACTERS, Batch

T = TypeVar("T")

SCALE = 2
"""`link_many` makes batches this many times the usual size, so that each half is a batch of the usual size."""


def in_halves(
    batch: Batch,
    linker: Linker,
    analyzer: Analyzer,
    work: Callable[[Sequence[DocumentId], Analysis, Linker], list[T]],
) -> list[T]:
    """A result for each text. The analyzer, which may be the user's, runs in the calling thread alone."""
    ids, texts = batch
    ends = list(accumulate(map(len, texts)))
    cut = bisect(ends, ends[-1] // 2)
    if ends[-1] < OVERLAP_CHARACTERS or not cut:
        return work(ids, analyzer.analyze(texts), linker)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(work, ids[:cut], analyzer.analyze(texts[:cut]), linker)
        second = work(ids[cut:], analyzer.analyze(texts[cut:]), linker)
        return first.result() + second
