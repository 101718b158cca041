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
from kbgraph.linker.text.words import Is, Words, describe

Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

LONGEST_SENTENCE = 64
"""Longer runs are cut, which bounds the sequence models' steps. Names are matched across the cuts."""

REACH = 2
"""How many words to either side a sequence model can see."""

_WRAPPED_LINE = 60
_LINE_BREAK = re.compile(r"\n|\r\n?")
# The first choice is WORD's commonest case, spelled so that the regex engine takes it quickly.
_TOKEN = re.compile(rf"([a-zA-Z]++(?=[ ,.?])|{WORD.pattern}|\.+|[?!]+|-+|\S)")


@dataclass(frozen=True, slots=True)
class Lockstep:
    """The tokens in another order: every sentence's first, longest sentence first, then every second, and so on.

    A step through all the sentences at once is then a move from one slice to another.
    """

    order: Ints
    place: Ints  # the inverse of `order`
    moves: Sequence[tuple[slice, slice]]


@dataclass(frozen=True)
class Tokens:
    """Unless noted, an array has a row for each token of the batch, in order."""

    texts: Sequence[str]
    words: Words
    word: Ints  # the token's row in `words`
    flags: Ints  # its `Is` bits
    start: Ints  # code points into its own text
    end: Ints
    text: Ints  # which text it is in
    touches: Bools  # no space stands before it
    line_breaks: Ints  # how many stand right before it
    text_bounds: Ints  # each text's first token, then the number of tokens
    sentence_bounds: Ints  # likewise for sentences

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

    @cached_property
    def sentence_of(self) -> Ints:
        """Each token's sentence, counted through the batch."""
        return owners(self.sentence_bounds)

    @cached_property
    def neighbours(self) -> Ints:
        """Row `REACH + offset` holds the word at that offset from each token, or -1 beyond its sentence."""
        padded = np.full(len(self) + REACH * (len(self.sentence_bounds) + 1), -1)
        places = np.arange(len(self)) + REACH * (self.sentence_of + 1)
        padded[places] = self.word
        return padded.take(places + np.arange(-REACH, REACH + 1)[:, None])

    @cached_property
    def lockstep(self) -> Lockstep:
        lengths = self.sentence_bounds[1:] - self.sentence_bounds[:-1]
        by_length = np.argsort(-lengths, kind="stable")
        step, sentence = np.nonzero(np.arange(lengths.max(initial=0))[:, None] < lengths[by_length])
        order = self.sentence_bounds[by_length][sentence] + step
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        bounds = running(np.bincount(step)).tolist()
        moves = [
            (slice(before, before + high - low), slice(low, high))
            for before, low, high in zip(bounds, bounds[1:], bounds[2:], strict=False)
        ]
        return Lockstep(order, place, moves)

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


def owners(bounds: Ints) -> Ints:
    """For consecutive ranges with these bounds, the range that each position is in."""
    return np.arange(len(bounds) - 1).repeat(bounds[1:] - bounds[:-1])


def running(values: NDArray[Any]) -> Ints:
    """A running sum from zero, so that `sums[stop] - sums[first]` is the sum over a run."""
    sums = np.zeros(len(values) + 1, np.intp)
    np.add.accumulate(values, dtype=np.intp, out=sums[1:])
    return sums


def appended(values: NDArray[Any], last: float) -> NDArray[Any]:
    """`np.append` for one value of the same type, at a third of its fixed cost."""
    result = np.empty(len(values) + 1, values.dtype)
    result[:-1], result[-1] = values, last
    return result


def shifted(values: NDArray[Any], offset: int) -> NDArray[Any]:
    """Each position's neighbour at `offset`, and zero past the ends."""
    result = np.zeros(values.shape, values.dtype)
    if offset > 0:
        result[:-offset] = values[offset:]
    else:
        result[-offset:] = values[: max(len(values) + offset, 0)]
    return result


def latest(marked: Bools) -> Ints:
    """For each token, the place of the last marked one before it, or -1."""
    return shifted(np.maximum.accumulate((np.arange(len(marked)) + 1) * marked), -1) - 1


def cut_sentences(begins: Bools) -> Ints:
    """Sentence bounds from the tokens that begin one, with none longer than `LONGEST_SENTENCE`."""
    position = np.arange(len(begins))
    depth = position - np.maximum.accumulate(position * begins)
    return appended(np.flatnonzero(depth % LONGEST_SENTENCE == 0), len(begins))


def _after_end_mark(flags: Ints, touches: Bools, is_full_stop: Bools) -> Bools:
    ends = (flags & Is.END_MARK) > 0
    ends &= ~(is_full_stop & touches & ((shifted(flags, -1) & Is.ABBREVIATION) > 0))
    # "2.5" and "nih.gov" go on, but "cancer.By" is a forgotten space.
    goes_on = touches & (((flags & (Is.NUMBER | Is.LOWER)) > 0) | ((flags & Is.WORD) == 0))
    begins: Bools = shifted(ends, -1) & ~goes_on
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
    text_bounds = np.searchsorted(start, text_starts)
    text = owners(text_bounds)
    opens_text = text + 1 > shifted(text + 1, -1)
    touches = (start == shifted(end, -1)) & ~opens_text
    break_places = np.array([match.start() for match in _LINE_BREAK.finditer(joined)], np.intp)
    line_breaks = np.bincount(np.searchsorted(start, break_places), minlength=len(word) + 1)[:-1] * ~opens_text

    # A line break ends a sentence, unless a full line runs on in lower case as wrapped text does.
    line_start = np.maximum.accumulate(start * ((line_breaks > 0) | opens_text))
    wrapped = (line_breaks == 1) & ((flags & Is.LOWER) > 0) & (shifted(end - line_start, -1) >= _WRAPPED_LINE)
    begins = _after_end_mark(flags, touches, word == rows.get(".", -1)) | ((line_breaks > 0) & ~wrapped) | opens_text
    origin = text_starts[text]
    return Tokens(
        texts, words, word, flags, start - origin, end - origin, text, touches, line_breaks, text_bounds,
        cut_sentences(begins),
    )  # fmt: skip
