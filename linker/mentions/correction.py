"""A batch's words as they were meant: normalised, respelled, and marked where a name may run on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from kbgraph.linker.index.name_filter import Entry, extend
from kbgraph.linker.learning.arrays import Bools, Hashes, Ints, appended, prefix_sums
from kbgraph.linker.learning.segments import Segments
from kbgraph.linker.mentions.spelling import Speller
from kbgraph.linker.text.english import word_hash, word_hashes
from kbgraph.linker.text.tokens import Tokens
from kbgraph.linker.text.words import Is

# In tenths of a Zipf unit. Commoner words pair up by chance, and stand beside everything.
_PAIRING_FREQUENCY, _TELLING_FREQUENCY = 57, 58


@dataclass(frozen=True, slots=True)
class CorrectedWords:
    """A row for each word. That is one token, or half of one that lacks a space, or two with a space too many."""

    first: Ints
    stop: Ints
    by_text: Segments
    keys: Sequence[str]
    hashes: Hashes
    respelled: Bools
    follows: Bools  # a name may run on from the word before
    separated: Bools  # but only a name that is written with the punctuation between them

    def __len__(self) -> int:
        return len(self.first)

    def run_keys(self, first: Ints, stop: Ints) -> list[str]:
        """The key of each run of words."""
        return [" ".join(self.keys[low:high]) for low, high in zip(first.tolist(), stop.tolist(), strict=True)]

    def corrections(self) -> dict[int, str]:
        """The key that each misspelled token is read as."""
        found: dict[int, list[str]] = {}
        for row in np.flatnonzero(self.respelled).tolist():
            found.setdefault(int(self.first[row]), []).append(self.keys[row])
        return {token: " ".join(keys) for token, keys in found.items()}


def _count_between(marked: Bools, gap_first: Ints, gap_stop: Ints) -> Ints:
    """How many marked tokens lie in each gap between two words."""
    before = prefix_sums(marked)
    between: Ints = before[gap_stop] - before[np.minimum(gap_first, gap_stop)]
    return between


def _links(tokens: Tokens, by_text: Segments, first: Ints, stop: Ints) -> tuple[Bools, Bools]:
    """`CorrectedWords.follows` and `CorrectedWords.separated`."""
    flags, gap = tokens.flags, np.where(by_text.opens, first, by_text.shifted(stop, -1))
    # The full stops of "St. John's wort" and "22q11.2" are part of the name.
    inner_stop = ((flags & Is.END_MARK) > 0) & tokens.touches
    decimal_point = tokens.shifted(tokens.touches & ((flags & Is.NUMBER) > 0), 1)
    inner_stop &= ((tokens.shifted(flags, -1) & Is.ABBREVIATION) > 0) | decimal_point
    barrier = (((flags & (Is.JOINER | Is.SEPARATOR)) == 0) & ~inner_stop) | tokens.new_line
    follows = ~tokens.new_line[first] & (_count_between(barrier, gap, first) == 0) & (first - gap <= 2) & ~by_text.opens
    return follows, _count_between((flags & Is.SEPARATOR) > 0, gap, first) > 0


def _split_names(tokens: Tokens, by_text: Segments, places: Ints, suspects: Bools, speller: Speller) -> dict[int, str]:
    """The words that spell a one-word name together with the next: "hydro codone", "head ache"."""
    words, word = tokens.words, tokens.word[places]
    frequency, length = words.english["frequency"][word], words.traits["length"][word]
    letters = ((tokens.flags[places] & Is.LETTERS) > 0) & (length >= 2)
    # Very common words pair up by chance, so each half must be rarer or one unknown.
    uncommon = (frequency < _PAIRING_FREQUENCY) & (length >= 3)
    unknown = suspects[word]
    gap = by_text.shifted(places, 1) - places
    hyphened = (gap == 2) & ((tokens.flags.take(places + 1, mode="clip") & Is.JOINER) > 0)
    adjacent = ((gap == 1) | hyphened) & ~by_text.shifted(tokens.new_line[places], 1)
    plausible = (uncommon & by_text.shifted(uncommon, 1)) | unknown | by_text.shifted(unknown, 1) | hyphened
    rows = np.flatnonzero(adjacent & letters & by_text.shifted(letters, 1) & plausible)
    halves = zip(word[rows].tolist(), word[rows + 1].tolist(), strict=True)
    joined = [words.forms[left] + words.keys[right] for left, right in halves]
    hashes = word_hashes(joined)
    named = speller.holds(hashes, Entry.MEDICAL_NAME)
    if not named.any():
        return {}
    named[named] = speller.knows(hashes[named])
    # Two words that make a name as they stand are left so.
    keys = words.traits["key"][word]
    rows_named = rows[named]
    named[named] = ~speller.holds(extend(keys[rows_named], keys[rows_named + 1]), Entry.MEDICAL_NAME)
    names: dict[int, str] = {}
    for at in np.flatnonzero(named).tolist():
        if rows[at] - 1 not in names:
            names[int(rows[at])] = joined[at]
    return names


def _respellings(
    tokens: Tokens, by_text: Segments, places: Ints, suspects: Bools, speller: Speller
) -> dict[int, tuple[str, ...]]:
    """Each misspelling's keys. A word that makes part of a name with its neighbour wins, even from further off."""
    if not suspects.any():
        return {}
    words, word = tokens.words, tokens.word[places]
    corrections = speller.corrections(words, suspects)
    rows = np.flatnonzero(suspects[word])
    found = {
        row: corrections[at] for row, at in zip(rows.tolist(), word[rows].tolist(), strict=True) if at in corrections
    }
    changes = {row: correction.keys for row, correction in found.items() if correction.keys}
    tried = [(row, key) for row, correction in found.items() for key in correction.options]
    if not tried:
        return changes
    hashes = words.traits["key"][word]
    hashes[list(changes)] = word_hashes(keys[-1] for keys in changes.values())
    # The commonest words stand beside everything, and confirm nothing.
    telling = (words.english["frequency"][word] < _TELLING_FREQUENCY) | ((tokens.flags[places] & Is.NUMBER) > 0)
    follows, separated = _links(tokens, by_text, places, places + 1)
    follows = appended(follows & ~separated, False)
    at, options = np.array([row for row, _ in tried]), word_hashes(key for _, key in tried)
    after = np.minimum(at + 1, len(places) - 1)
    fits = speller.holds(extend(hashes[at - 1], options), Entry.PAIR) & follows[at] & telling[at - 1]
    fits |= speller.holds(extend(options, hashes[after]), Entry.PAIR) & follows[at + 1] & telling[after]
    for row, key in reversed(list(compress(tried, fits.tolist()))):
        changes[row] = (key,)
    return changes


def correct_words(tokens: Tokens, speller: Speller | None) -> CorrectedWords:
    """Without a speller, every word is read as typed."""
    places = np.flatnonzero((tokens.flags & Is.WORD) > 0)
    word, by_text = tokens.word[places], tokens.by_text.subset(places)
    changes: dict[int, tuple[str, ...]] = {}
    stop = places + 1
    if speller is not None:
        suspects = speller.suspects(tokens.words)
        changes = _respellings(tokens, by_text, places, suspects, speller)
        for row, key in _split_names(tokens, by_text, places, suspects, speller).items():
            changes[row], changes[row + 1], stop[row] = (key,), (), stop[row + 1]

    copies = np.ones(len(places), np.intp)
    copies[list(changes)] = [len(keys) for keys in changes.values()]
    first, stop, word = np.repeat(places, copies), np.repeat(stop, copies), np.repeat(word, copies)
    keys = list(map(tokens.words.keys.__getitem__, word.tolist()))
    hashes, respelled = tokens.words.traits["key"][word], np.zeros(len(first), np.bool_)
    begins = np.cumsum(copies) - copies
    for row, new_keys in changes.items():
        for place, key in enumerate(new_keys, begins[row]):
            keys[place], hashes[place], respelled[place] = key, word_hash(key), True
    by_text = tokens.by_text.subset(first)
    return CorrectedWords(first, stop, by_text, keys, hashes, respelled, *_links(tokens, by_text, first, stop))
