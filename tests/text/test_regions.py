from itertools import combinations, pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.linker.index.concepts import ConceptNode, Sense
from kbgraph.linker.index.traits import TRAITS
from kbgraph.linker.mentions.table import CandidateTable
from kbgraph.linker.ranking.regions import find_regions


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(1, 3), st.integers(1, 400)), min_size=1, max_size=7))
def test_the_best_options_are_the_best_spans_that_do_not_overlap(spans):
    first, length, gains = np.array(sorted(spans)).T
    stop, rows = first + length, np.arange(len(first))
    senses = [Sense(ConceptNode(f"x:{row}", "kb", "name", "disorder"), "name", "preferred") for row in rows]
    table = CandidateTable(first, stop, rows, rows, senses, np.zeros(len(rows), TRAITS), ["exact"] * len(rows), {})

    def are_apart(chosen):
        return all(stop[one] <= first[other] for one, other in pairwise(chosen))

    best = max(gains[list(some)].sum() for size in range(8) for some in combinations(rows, size) if are_apart(some))
    regions = list(find_regions(table, rows, gains, rows * 0))
    chosen = [row for region in regions for row in region.options[0][1]]
    assert are_apart(chosen)
    assert gains[chosen].sum() == best
    assert all(are_apart(own) and gains[list(own)].sum() == gain for one in regions for gain, own in one.options)
