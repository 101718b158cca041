"""Candidates whose spans overlap form a region of the text, and an option is one way to link that region."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kbgraph.linker.learning.arrays import Ints
from kbgraph.linker.mentions.table import CandidateTable

POINTS = 100
"""The integer program counts log odds in whole hundredths."""

MARGIN = 250
"""In points. Relations are not asked to overturn a larger lead, so most regions need no query and no solver."""

_MOST_OPTIONS = 8
_TAKEOVER = 60  # points; a description needs a probability of about 0.55 to replace the disorder that is named in it

Option = tuple[int, tuple[int, ...]]
"""Rows of the table that do not overlap, after the points that they gain over linking nothing."""


@dataclass(frozen=True, slots=True)
class Region:
    """`options` are best first, and within `MARGIN` of the best. Each has other concepts than the rest.

    A region with no ambiguous name has only its best option.
    """

    first: int
    text: int
    options: Sequence[Option]


def _best(options: list[Option]) -> list[Option]:
    options.sort(key=lambda option: (-option[0], option[1]))
    return [option for option in options[:_MOST_OPTIONS] if option[0] > options[0][0] - MARGIN]


class _Row(NamedTuple):
    stop: int
    first: int
    number: int
    gain: int
    is_name: bool


def _schedule(rows: Sequence[_Row]) -> list[Option]:
    """Weighted interval scheduling, which keeps the runners-up too."""
    up_to: list[tuple[int, list[Option]]] = [(0, [(0, ())])]
    for stop, first, row, gain, _ in sorted(rows):
        before = next(options for end, options in reversed(up_to) if end <= first)
        up_to.append((stop, _best([*up_to[-1][1], *((points + gain, (*own, row)) for points, own in before)])))
    return up_to[-1][1]


def _with_parts(row: _Row, names: Sequence[_Row], table: CandidateTable) -> _Row:
    """A likely span also gains what the names inside it would, or "vomiting" and "blood" would beat "vomiting blood".

    A description does not take over a drug, and has to be surer for each disorder that it takes over.
    """
    parts = [one for one in names if row.first <= one.first and one.stop <= row.stop and one[:2] != row[:2]]
    if row.gain <= 0 or not parts:
        return row
    gain, best = _schedule(parts)[0]
    types = [] if row.is_name else [table.senses[part].concept.type for part in best]
    return row if "drug" in types else row._replace(gain=row.gain + gain - _TAKEOVER * types.count("disorder") ** 2)


def _options(rows: Sequence[_Row], table: CandidateTable) -> list[Option]:
    names: dict[int, list[_Row]] = defaultdict(list)
    weighed = []
    for row in sorted(rows, key=lambda row: row.stop - row.first):
        weighed.append(_with_parts(row, [one for word in range(row.first, row.stop) for one in names[word]], table))
        names[row.first] += weighed[-1:] if row.is_name else []
    distinct: dict[frozenset[str], Option] = {}
    for option in _schedule(weighed):
        distinct.setdefault(frozenset(table.senses[row].concept.id for row in option[1]), option)
    return list(distinct.values())


def find_regions(table: CandidateTable, rows: Ints, gains: Ints, texts: Ints) -> Iterator[Region]:
    """The regions of some rows of one knowledge base. `gains` and `texts` have an entry for every row of the table."""
    first, stop = table.first[rows], table.stop[rows]
    opens = np.flatnonzero(first >= np.append(0, np.maximum.accumulate(stop)[:-1])).tolist()
    spans = list(map(_Row, *(column.tolist() for column in (stop, first, rows, gains[rows], table.is_name[rows]))))
    ambiguous = table.is_ambiguous[rows].tolist()
    for low, high, text in zip(opens, [*opens[1:], len(rows)], texts[rows[opens]].tolist(), strict=False):
        row, is_open = spans[low], any(ambiguous[low:high])
        if high - low == 1 and (row.gain >= MARGIN or not is_open):
            yield Region(row.first, text, [(row.gain, (row.number,))])
        else:
            yield Region(row.first, text, _options(spans[low:high], table)[: None if is_open else 1])
