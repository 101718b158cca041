"""All that is known of a batch of texts before any concept is sought."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbgraph.linker.index.name_filter import extend
from kbgraph.linker.learning.arrays import Bools, Floats, Hashes, Ints, appended, find
from kbgraph.linker.mentions.correction import CorrectedWords
from kbgraph.linker.text import english
from kbgraph.linker.text.analysis import Analysis, Tag
from kbgraph.linker.text.context import Context
from kbgraph.linker.text.tokens import Tokens
from kbgraph.linker.text.words import Is, listed_in

is_generic = listed_in("generic")

RARE_FREQUENCY = 45
"""In tenths of a Zipf unit. A rarer word is looked up whatever the context model makes of it."""

# The probabilities of being in a mention under which a common word is not looked up.
_FAINT_THRESHOLD, _WORD_THRESHOLD, _VERB_THRESHOLD = 0.015, 0.15, 0.5
_LONG_RUN = 3  # words
_WHOLE_WORD = 5  # letters; a shorter word that touches a number is one word with it: "CD4", but "lisinopril20mg"


@dataclass(frozen=True)
class TextBatch:
    """Spans of candidates count `words`, and so do the arrays here."""

    analysis: Analysis
    words: CorrectedWords
    context: Context

    @property
    def tokens(self) -> Tokens:
        return self.analysis.tokens

    @cached_property
    def flags(self) -> Ints:
        return self.tokens.flags[self.words.first]

    @cached_property
    def english(self) -> NDArray[Any]:
        """The dictionary's entry for each word as it was meant."""
        entries, respelled = self.tokens.english.take(self.words.first), self.words.respelled
        entries[respelled] = english.entries(self.words.hashes[respelled])
        return entries

    @cached_property
    def inside(self) -> Floats:
        """The probability that each word is in a mention."""
        return self.context.inside[self.words.first]

    @cached_property
    def notable(self) -> Bools:
        """The words that may be in a mention. A run of words needs one."""
        # Capitals suggest an abbreviation, and a common verb such as "sat" is seldom one.
        is_verb = self.analysis.tagged(Tag.VERB, Tag.AUX)[self.words.first]
        threshold = np.where(
            self.flags & Is.CAPITALS, _FAINT_THRESHOLD, np.where(is_verb, _VERB_THRESHOLD, _WORD_THRESHOLD)
        )
        unusual = (self.english["frequency"] < RARE_FREQUENCY) | (self.inside >= threshold)
        notable: Bools = unusual & ((self.flags & Is.LETTERS) > 0)
        return notable

    @cached_property
    def _whole(self) -> tuple[Bools, Bools]:
        words, tokens = self.words, self.tokens
        glued = tokens.touches[words.first] & (words.first == words.by_text.shifted(words.stop, -1)) & words.follows
        long = ((self.flags & Is.LETTERS) > 0) & (tokens.trait("length")[words.first] >= _WHOLE_WORD)
        return ~glued | long, ~words.by_text.shifted(glued, 1) | long

    @property
    def opens(self) -> Bools:
        """Whether a mention may begin at each word."""
        return self._whole[0]

    @property
    def closes(self) -> Bools:
        """Whether a mention may end at each word."""
        return self._whole[1]

    def token_spans(self, first: Ints, stop: Ints) -> tuple[Ints, Ints]:
        """The first and stop token of each run of words."""
        return self.words.first[first], self.words.stop[stop - 1]

    def find_runs(self, hashes: Hashes, longest: int) -> tuple[Ints, Ints, Ints]:
        """The runs that have one of these sorted hashes: first word, stop word, and which hash.

        A short run begins at a notable word. A long one is telling by itself, though all its words be common.
        """
        first = np.flatnonzero((self.notable | (self.inside >= _FAINT_THRESHOLD)) & self.opens)
        runs, follows, found = self.words.hashes[first], appended(self.words.follows, False), []
        for length in range(1, longest + 1):
            rows, known = find(hashes, runs)
            known &= self.closes[first + length - 1] & (self.notable[first] | (length >= _LONG_RUN))
            found.append((first[known], first[known] + length, rows[known]))
            goes_on = follows[first + length]
            first = first[goes_on]
            runs = extend(runs[goes_on], self.words.hashes[first + length])
        first, stop, rows = map(np.concatenate, zip(*found, strict=True))
        return first, stop, rows
