"""Candidates whose spans overlap form a region of the text, and an option is one way to link that region."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from kbgraph.linker.learning.arrays import Ints
from kbgraph.linker.mentions.table import CandidateTable

POINTS = 100
"""The integer program counts log odds in whole hundredths."""

MARGIN = 500
"""In points. Relations are not asked to overturn a larger lead, so most regions need no query and no solver."""

_MOST_OPTIONS = 8
_TAKEOVER = 60  # points; a description needs a probability of about 0.55 to replace the disorder that is named in it

Option = tuple[int, tuple[int, ...]]
"""Rows of the table that do not overlap, after the points that they gain over linking nothing."""


class Region(NamedTuple):
    """`options` are best first, and within `MARGIN` of the best. Each has other concepts than the rest.

    A region with no ambiguous name has only its best option. Relations only ever add points, so linking nothing is an
    option only where it is the best.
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


_SPAN = attrgetter("stop", "first")


def _schedule(rows: Sequence[_Row]) -> list[Option]:
    """Weighted interval scheduling, which keeps the runners-up too."""
    up_to: list[tuple[int, list[Option]]] = [(0, [(0, ())])]
    for (stop, first), rivals in groupby(sorted(rows), _SPAN):
        before = next(options for end, options in reversed(up_to) if end <= first)
        longer = [(points + row.gain, (*own, row.number)) for row in rivals for points, own in before]
        up_to.append((stop, _best(up_to[-1][1] + longer)))
    return up_to[-1][1]


def _with_parts(row: _Row, parts: Option, table: CandidateTable) -> _Row:
    """A likely span also gains what the names inside it would, or "vomiting" and "blood" would beat "vomiting blood".

    A description does not take over a drug, and has to be surer for each disorder or procedure that it takes over.
    """
    gain, names = parts
    types = [] if row.is_name else [table.senses[name].concept.type for name in names]
    taken = sum(type_ in ("disorder", "procedure") for type_ in types)
    return row if row.gain <= 0 or "drug" in types else row._replace(gain=row.gain + gain - _TAKEOVER * taken**2)


def _options(rows: Sequence[_Row], table: CandidateTable) -> list[Option]:
    names: dict[int, list[_Row]] = defaultdict(list)
    weighed: list[_Row] = []
    for (stop, first), group in groupby(sorted(rows, key=lambda row: (row.stop - row.first, row.first)), _SPAN):
        rivals = list(group)
        if inside := [one for word in range(first, stop) for one in names[word] if one.stop <= stop]:
            parts = _schedule(inside)[0]
            rivals = [_with_parts(row, parts, table) for row in rivals]
        weighed += rivals
        names[first] += [row for row in rivals if row.is_name]
    distinct: dict[frozenset[str], Option] = {}
    for option in _schedule(weighed):
        distinct.setdefault(frozenset(table.senses[row].concept.id for row in option[1]), option)
    best, *others = distinct.values()
    return [best, *(option for option in others if option[1])]


def find_regions(table: CandidateTable, rows: Ints, gains: Ints, texts: Ints) -> Iterator[Region]:
    """The regions of some rows of one knowledge base. `gains` and `texts` have an entry for every row of the table."""
    first, stop = table.first[rows], table.stop[rows]
    opens = np.flatnonzero(first >= np.append(0, np.maximum.accumulate(stop)[:-1])).tolist()
    columns = stop, first, rows, gains[rows], table.is_name[rows]
    spans = list(map(_Row._make, zip(*(column.tolist() for column in columns), strict=True)))
    ambiguous = table.is_ambiguous[rows].tolist()
    for low, high, text in zip(opens, [*opens[1:], len(rows)], texts[rows[opens]].tolist(), strict=False):
        row = spans[low]
        if high - low == 1:
            linked = row.gain, (row.number,)
            yield Region(row.first, text, [linked] if row.gain > 0 else [(0, ()), linked])
        else:
            yield Region(row.first, text, _options(spans[low:high], table)[: None if any(ambiguous[low:high]) else 1])
