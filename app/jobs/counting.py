"""Term counting as a job: workers count their batches, and the counts are added up at the end."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from kbgraph.api import Connection
from kbgraph.connecting import connect
from kbgraph.results import DocumentId
from kbgraph.terms.ranking import Count, Tally, count_batch


@cache
def _second_connection(model: str | None, analyzer: str, process: int) -> Connection:
    """The second tagger's connection. It is cached by `process`, so a forked worker never uses its parent's."""
    return connect(model=model, analyzer=analyzer)


@dataclass(frozen=True, slots=True)
class SecondTagger:
    count: Count
    model: str | None
    analyzer: str


def _counted(connection: Connection, texts: list[str], count: Count, kbs: Sequence[str] | None) -> Counter[str]:
    results = connection.tag_many(texts, kbs=kbs) if count == Count.FORM else connection.link_many(texts, kbs=kbs)
    return count_batch(results, count)


def count_sides(
    connection: Connection,
    batch: Sequence[tuple[DocumentId, str]],
    count: Count,
    second: SecondTagger | None,
    kbs: Sequence[str] | None,
) -> list[Counter[str]]:
    """The counts for both sides of a comparison: of two taggers, or of two corpora. A text's id is its side, 0 or 1."""
    ours, theirs = ([text for id_, text in batch if id_ == side] for side in (0, 1))
    if second is None:
        return [_counted(connection, ours, count, kbs), _counted(connection, theirs, count, kbs)]
    other = _second_connection(second.model, second.analyzer, os.getpid())
    return [_counted(connection, ours, count, kbs), _counted(other, ours, second.count, kbs)]


def add_up(chunks: Iterable[bytes]) -> tuple[Tally, Tally]:
    """Adds up the results of `count_sides`, which come as JSON, into a tally for each side."""
    tallies = Tally(), Tally()
    for chunk in chunks:
        for tally, counts in zip(tallies, json.loads(chunk), strict=True):
            tally.add(counts)
    return tallies
