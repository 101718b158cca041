"""A batch of texts as flat arrays of tokens and sentences, so that each later step is a few array operations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbgraph.common.normalise import WORD
from kbgraph.linker.learning.arrays import Bools, Column, Ints, appended
from kbgraph.linker.learning.segments import Segments
from kbgraph.linker.text.words import Is, Words, describe

LONGEST_SENTENCE = 64
"""Longer runs are cut, which bounds the sequence models' steps. Names are matched across the cuts."""

_WRAPPED_LINE = 60
_LINE_BREAK = re.compile(r"\n|\r\n?")
# The first choice is WORD's commonest case, spelled so that the regex engine takes it quickly.
_TOKEN = re.compile(rf"([a-zA-Z]++(?=[ ,.?])|{WORD.pattern}|\.+|[?!]+|-+|\S)")


@dataclass(frozen=True)
class Tokens:
    """Unless noted, an array has a row for each token of the batch, in order."""

    texts: Sequence[str]
    words: Words
    word: Ints  # the token's row in `words`
    flags: Ints  # its `Is` bits
    start: Ints  # code points into its own text
    end: Ints
    touches: Bools  # no space stands before it
    line_breaks: Ints  # how many stand right before it
    by_text: Segments
    by_sentence: Segments

    def __len__(self) -> int:
        return len(self.word)

    def trait(self, name: str) -> NDArray[Any]:
        """A column of `Words.traits`, for each token. It is shared, and so read-only."""
        if name not in self._traits:
            self._traits[name] = column = self.words.traits[name].take(self.word)
            column.flags.writeable = False
        return self._traits[name]

    @cached_property
    def _traits(self) -> dict[str, NDArray[Any]]:
        return {}

    @cached_property
    def english(self) -> NDArray[Any]:
        """`Words.english`, for each token."""
        return self.words.english.take(self.word)

    @property
    def text(self) -> Ints:
        """Which text each token is in."""
        return self.by_text.ids

    @property
    def text_bounds(self) -> Ints:
        """Each text's first token, and then the number of tokens."""
        return self.by_text.bounds

    @property
    def sentence_bounds(self) -> Ints:
        return self.by_sentence.bounds

    @property
    def sentence_of(self) -> Ints:
        """Each token's sentence, counted through the batch."""
        return self.by_sentence.ids

    @property
    def word_count(self) -> int:
        return len(self.words.keys)

    @cached_property
    def neighbours(self) -> dict[int, Ints]:
        """By offset, the word that stands there from each token, or -1 beyond its sentence."""
        return {at: self.by_sentence.shifted(self.word + 1, at) - 1 for at in (-2, -1, 1, 2)} | {0: self.word}

    def shifted(self, values: Column, offset: int) -> Column:
        """The value of the token at `offset` from each one, or zero where that is outside its text."""
        return self.by_text.shifted(values, offset)

    def covered(self, first: int, stop: int) -> str:
        """The text of the tokens from `first` up to `stop`."""
        return self.texts[self.text[first]][self.start[first] : self.end[stop - 1]]

    def strings(self, first: Ints, stop: Ints) -> list[str]:
        """`covered`, for many spans."""
        spans = zip(self.text[first].tolist(), self.start[first].tolist(), self.end[stop - 1].tolist(), strict=True)
        return [self.texts[text][start:end] for text, start, end in spans]

    def span(self, text: int, start: int, end: int) -> tuple[int, int]:
        """The first and stop token of those that overlap a text's characters."""
        low, high = self.text_bounds[text : text + 2]
        first = low + np.searchsorted(self.end[low:high], start, side="right")
        return int(first), int(low + np.searchsorted(self.start[low:high], end))


def cut_sentences(begins: Bools) -> Segments:
    """Sentences from the tokens that begin one, with none longer than `LONGEST_SENTENCE`."""
    position = np.arange(len(begins))
    depth = position - np.maximum.accumulate(position * begins)
    return Segments(appended(np.flatnonzero(depth % LONGEST_SENTENCE == 0), len(begins)))


def _after_end_mark(by_text: Segments, flags: Ints, touches: Bools, is_full_stop: Bools) -> Bools:
    ends = (flags & Is.END_MARK) > 0
    ends &= ~(is_full_stop & touches & ((by_text.shifted(flags, -1) & Is.ABBREVIATION) > 0))
    # "2.5" and "nih.gov" go on, but "cancer.By" is a forgotten space.
    goes_on = touches & (((flags & (Is.NUMBER | Is.LOWER)) > 0) | ((flags & Is.WORD) == 0))
    begins: Bools = by_text.shifted(ends, -1) & ~goes_on
    return begins


def tokenize(texts: Sequence[str]) -> Tokens:
    """Split texts into tokens and sentences. Every character but white space is in one token."""
    joined = "\n".join(texts)
    parts = _TOKEN.split(joined)
    edges = np.cumsum(np.fromiter(map(len, parts), np.intp, len(parts)))
    start, end, tokens = edges[0:-1:2], edges[1::2], parts[1::2]
    rows = dict(zip(dict.fromkeys(tokens), count()))
    word = np.fromiter(map(rows.__getitem__, tokens), np.intp, len(tokens))
    words = describe(list(rows))
    flags = words.traits["flags"].astype(np.intp)[word]

    text_starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
    by_text = Segments(np.searchsorted(start, text_starts))
    opens_text = by_text.opens
    touches = (start == by_text.shifted(end, -1)) & ~opens_text
    break_places = np.array([match.start() for match in _LINE_BREAK.finditer(joined)], np.intp)
    line_breaks = np.bincount(np.searchsorted(start, break_places), minlength=len(word) + 1)[:-1] * ~opens_text

    # A line break ends a sentence, unless a full line runs on in lower case as wrapped text does.
    line_start = np.maximum.accumulate(start * ((line_breaks > 0) | opens_text))
    wrapped = (line_breaks == 1) & ((flags & Is.LOWER) > 0) & (by_text.shifted(end - line_start, -1) >= _WRAPPED_LINE)
    begins = (
        _after_end_mark(by_text, flags, touches, word == rows.get(".", -1))
        | ((line_breaks > 0) & ~wrapped)
        | opens_text
    )
    origin = text_starts[by_text.ids]
    return Tokens(
        texts, words, word, flags, start - origin, end - origin, touches, line_breaks, by_text,
        cut_sentences(begins),
    )  # fmt: skip
