"""Candidates from names that stand in the text: exactly, or by full text with their words in another order."""

from collections.abc import Iterator

import numpy as np

from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.index.name_filter import LONGEST_BAG, LONGEST_NAME, Entry, NameFilter, extend
from kbgraph.linker.index.names import bag_of
from kbgraph.linker.learning.arrays import Ints, appended, prefix_sums
from kbgraph.linker.mentions.batch import TextBatch, is_generic
from kbgraph.linker.mentions.table import Proposals
from kbgraph.linker.text.analysis import Tag
from kbgraph.linker.text.english import Listed
from kbgraph.linker.text.words import Is

_EPONYM_FREQUENCY = 40  # tenths of a Zipf unit; only a rarer word stands for a name that adds "disease": "Crohn's"


def _joined(found: list[tuple[Ints, int]]) -> tuple[Ints, Ints]:
    first = np.concatenate([starts for starts, _ in found])
    return first, np.concatenate([starts + length for starts, length in found])


def exact_runs(batch: TextBatch, names: Lexicon | NameFilter, entry: Entry, first: Ints) -> tuple[Ints, Ints]:
    """The first and stop word of the runs that begin at one of `first` and may be a name."""
    words = batch.words
    follows = appended(words.follows, False)
    runs, found = words.hashes[first], []
    for length in range(1, LONGEST_NAME + 1):
        found.append((first[names.holds(runs, entry)], length))
        goes_on = follows[first + length] & names.holds(runs, Entry.PREFIX)
        first = first[goes_on]
        if not len(first):
            break
        runs = extend(runs[goes_on], words.hashes[first + length])
    first, stop = _joined(found)
    kept = batch.closes[stop - 1]
    return first[kept], stop[kept]


def exact_names(batch: TextBatch, lexicon: Lexicon) -> Iterator[Proposals]:
    """The runs of words whose key is a name's. A generic word or a letter alone names nothing."""
    words = batch.words
    first, stop = exact_runs(batch, lexicon, Entry.MEDICAL_NAME, np.flatnonzero(batch.opens))
    notable, separated = prefix_sums(batch.notable), prefix_sums(words.separated)
    empty = is_generic(words.hashes[first]) | (batch.tokens.widths[words.first[first]] == 1)
    kept = (notable[stop] > notable[first]) & ((stop - first > 1) | ~empty)
    # Vocabularies invert names ("Headache, Chronic"), and a list must not pass for one: "headache, chronic cough".
    nominal = batch.analysis.tagged(Tag.NOUN, Tag.ADJ, Tag.ADV)[words.first]
    goes_on = words.by_text.shifted(nominal & words.follows & ~words.separated, 1)
    kept &= (separated[stop] == separated[first + 1]) | ~goes_on[stop - 1]
    first, stop = first[kept], stop[kept]
    yield Proposals("exact", first, stop, words.run_keys(first, stop), {"TF-IDF": np.ones(len(first))}, True)


def _loose_runs(batch: TextBatch, names: NameFilter) -> tuple[Ints, Ints]:
    """The runs whose words may be a name's, in another order or less a dispensable one."""
    words, english = batch.words, batch.english
    function = (batch.flags & Is.FUNCTION) > 0
    content = ~function & (batch.notable | ((batch.flags & Is.NUMBER) > 0)) & names.knows(words.hashes)
    usable = appended((content | function) & words.follows & ~words.separated, False)
    first = np.flatnonzero(content & batch.opens)
    bags = words.hashes[first]
    eponym = ((english["listed"] & Listed.EVERYDAY) == 0) & (english["frequency"] < _EPONYM_FREQUENCY)
    eponym &= batch.tokens.widths[words.first] > 3
    found = [(first[eponym[first] & names.holds(bags, Entry.BAG)], 1)]
    for length in range(2, LONGEST_BAG + 3):
        goes_on = usable[first + length - 1]
        first = first[goes_on]
        if not len(first):
            break
        last = first + length - 1
        bags = bags[goes_on] + words.hashes[last] * content[last]
        found.append((first[content[last] & names.holds(bags, Entry.BAG)], length))
    first, stop = _joined(found)
    notable = prefix_sums(batch.notable)
    kept = batch.closes[stop - 1] & (notable[stop] > notable[first])
    return first[kept], stop[kept]


def full_text_names(batch: TextBatch, lexicon: Lexicon) -> Iterator[Proposals]:
    """The names that Neo4j's full-text index finds for a run of words that is not part of an exact match."""
    words = batch.words
    for index in lexicon.indexes:
        first, stop = _loose_runs(batch, index.filter)
        if len(first):
            reach = np.zeros(len(words), np.intp)
            np.maximum.at(reach, *exact_runs(batch, index.filter, Entry.MEDICAL_NAME, np.flatnonzero(batch.opens)))
            free = np.maximum.accumulate(reach)[first] < stop
            first, stop = first[free], stop[free]
            bags = [bag_of(key.split()) for key in words.run_keys(first, stop)]
            best = index.best_names(bags)
            counts = np.array([len(best[bag][0]) for bag in bags], np.intp)
            keys = [key for bag in bags for key in best[bag][0]]
            similarity = np.array([best[bag][1] for bag in bags]).repeat(counts)
            yield Proposals("full-text", first.repeat(counts), stop.repeat(counts), keys, {"TF-IDF": similarity})
