"""Says which rows of a table of candidates are right, going by a corpus's labelled links."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from kbgraph.classifier.corpora.examples import NO_MENTION, UNKNOWN, Example, Mark
from kbgraph.linker.index.concepts import ConceptNode
from kbgraph.linker.index.name_filter import run_hashes
from kbgraph.linker.learning.arrays import Bools, Ints
from kbgraph.linker.mentions.batch import TextBatch
from kbgraph.linker.mentions.link_counts import LONGEST_RUN, Counts
from kbgraph.linker.mentions.table import CandidateTable

_FIT_THRESHOLD = 0.5  # the share of their words that a right span and its mention have in common
_LABELLED_SHARE = 0.01  # of the right links; a corpus with fewer of some type does not set out to label that type


@dataclass(frozen=True, slots=True)
class Judged:
    """A table with, for each row, whether the labels say anything of it, and whether it is right."""

    batch: TextBatch
    table: CandidateTable
    text: Ints
    is_known: Bools
    is_right: Bools
    is_unmarked: Bools  # it overlaps no labelled mention


def ids_of(concept: ConceptNode) -> set[str]:
    """The ids by which a label may name a concept. Those of its nearest broader concepts count."""
    return {id_.upper() for id_ in (concept.id, *concept.xrefs, *concept.broader)}


def _word_span(batch: TextBatch, text: int, mark: Mark) -> tuple[int, int]:
    first, stop = batch.words.first.searchsorted(batch.tokens.span(text, mark.start, mark.end))
    return int(first), int(stop)


def judge(batch: TextBatch, table: CandidateTable, examples: Sequence[Example], corpus_of: Ints) -> Judged:
    """A row is right if it has a mention's concept and nearly its span. `corpus_of` is by text."""
    text, exact = batch.words.by_text.ids[table.first], table.feature("exact") > 0
    is_right, is_marked, is_mention, is_open = np.zeros((4, len(table)), np.bool_)
    bounds = text.searchsorted(np.arange(len(examples) + 1))
    for number, example in enumerate(examples):
        own = np.arange(*bounds[number : number + 2])
        spans = [_word_span(batch, number, mark) for mark in example.marks]
        overlapped = sum(((table.first[own] < stop) & (table.stop[own] > first) for first, stop in spans), own * 0)
        for mark, (first, stop) in zip(example.marks, spans, strict=True):
            rows = own[(table.first[own] < stop) & (table.stop[own] > first)]
            if not len(rows):
                continue
            low, high = table.first[rows], table.stop[rows]
            fit = (np.minimum(high, stop) - np.maximum(low, first)) / (np.maximum(high, stop) - np.minimum(low, first))
            ids = set(map(str.upper, mark.ids))
            concepts = [table.senses[row].concept for row in rows]
            same = [not ids.isdisjoint(map(str.upper, (one.id, *one.xrefs))) for one in concepts]
            # A name may be of a narrower concept than the corpus's vocabulary has. A guess by meaning may not.
            fit *= same if any(same) else exact[rows] & [not ids.isdisjoint(ids_of(one)) for one in concepts]
            inside = (low >= first) & (high <= stop)
            if mark.label == NO_MENTION:
                # The word may still be a part of a longer mention that nobody marked.
                is_marked[rows if example.is_complete else rows[inside]] = True
                continue
            is_marked[rows] = is_mention[rows] = True
            alone = overlapped[rows - bounds[number]] == 1
            is_right[rows[(fit > 0) & ((fit == fit.max()) | ((fit >= _FIT_THRESHOLD) & alone))]] = True
            whole = inside & (high - low == stop - first)
            if UNKNOWN in ids:
                is_open[rows] = True
            elif not (whole & exact[rows]).any():
                # "Knee" is a true link in "my knee is killing me", though the whole is preferred.
                is_open[rows[inside & ~whole & exact[rows]]] = True
            if stop - first == 1 and not example.is_complete:
                is_open[rows[~inside & ~exact[rows]]] = True

    kinds = list(zip(corpus_of[text].tolist(), (sense.concept.type for sense in table.senses), strict=True))
    found, totals = (
        Counter(kind for kind, right in zip(kinds, is_right, strict=True) if right),
        Counter(corpus_of[text[is_right]].tolist()),
    )
    labelled = np.array([found[kind] > _LABELLED_SHARE * totals[kind[0]] for kind in kinds], np.bool_)
    # A text with no mark at all is one that tells no problem, so nothing found by meaning is right there.
    told_nothing = np.array([not one.marks for one in examples])[text] & ~exact & (table.feature("meaning") > 0)
    complete = np.array([one.is_complete for one in examples])[text] & labelled
    medical = np.array([type_ is not None for _, type_ in kinds], np.bool_)
    is_known = is_right | (medical & ~is_open & (is_marked | complete | told_nothing))
    return Judged(batch, table, text, is_known, is_right, ~is_mention)


def count_links(
    batch: TextBatch, examples: Sequence[Example], texts: Collection[int], key_of: Callable[[Mark], str]
) -> Counts:
    """How often each run of words is linked to each concept in these texts. `key_of` gives a mark's concept's key."""
    marks = [(text, mark) for text in texts for mark in examples[text].marks if key_of(mark)]
    first, stop = np.array([_word_span(batch, *one) for one in marks], np.intp).reshape(-1, 2).T
    runs = run_hashes(batch.words.hashes, first, stop).tolist()
    links = zip(runs, marks, (stop - first).tolist(), strict=True)
    return Counter((run, key_of(mark)) for run, (_, mark), length in links if 0 < length <= LONGEST_RUN)


def count_misses(judged: Judged, texts: Bools) -> Counts:
    """How often each run of words that has a candidate is no mention at all in these texts."""
    table = judged.table
    rows = np.flatnonzero(judged.is_known & judged.is_unmarked & texts[judged.text])
    rows = rows[np.unique(table.span[rows], return_index=True)[1]]
    return Counter(
        (run, "") for run in run_hashes(judged.batch.words.hashes, table.first[rows], table.stop[rows]).tolist()
    )
