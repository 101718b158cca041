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
from kbgraph.linker.learning.arrays import Bools, Column, Hashes, Ints, appended, prefix_sums
from kbgraph.linker.learning.segments import Segments
from kbgraph.linker.text.markup import strip_markup
from kbgraph.linker.text.words import Is, Words, describe, key_set, listed_in

LONGEST_SENTENCE = 64
"""Longer runs are cut, which bounds the sequence models' steps. Names are matched across the cuts."""

_LIST_ITEM = 4  # the most tokens in a line that passes for an item of a list
_UNFINISHED, _I, _A, _COMMA = listed_in("unfinished"), key_set(["i"]), key_set(["a"]), key_set([","])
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
    start: Ints  # code points into its own text, as that was given
    end: Ints
    widths: Ints  # its length without markup
    touches: Bools  # no space stands before it
    new_line: Bools  # a line break before it is all that ends the sentence before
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

    @cached_property
    def neighbours(self) -> dict[int, Ints]:
        """By offset, the word that stands there from each token, or -1 beyond its sentence."""
        return {at: self.by_sentence.shifted(self.word + 1, at) - 1 for at in (-2, -1, 1, 2)} | {0: self.word}

    @cached_property
    def plain_end(self) -> Ints:
        """Where each token would end in its text, without markup and with single spaces. Features count in these."""
        sums = prefix_sums(self.widths + ~(self.touches | self.by_text.opens))
        return sums[1:] - sums[self.by_text.first]

    @cached_property
    def plain_start(self) -> Ints:
        return self.plain_end - self.widths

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

    def plain_strings(self, first: Ints, stop: Ints) -> list[str]:
        """The text of each span, without markup and with single spaces."""
        typed = self.words.typed
        strings = list(map(typed.__getitem__, self.word[first].tolist()))
        for row in np.flatnonzero(stop - first > 1).tolist():
            rest = slice(first[row] + 1, stop[row])
            following = zip(self.word[rest].tolist(), self.touches[rest].tolist(), strict=True)
            strings[row] += "".join([typed[word] if touches else " " + typed[word] for word, touches in following])
        return strings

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


def _ends_line(by_text: Segments, breaks: Ints, flags: Ints, key: Hashes) -> Bools:
    """Whether a line break that ends a sentence stands before each token.

    People and mail programs also break lines in mid-sentence, and such a break is only a space. It is known by what
    stands on either side, unless the lines are so short that they are a list.
    """
    if not breaks.any():
        return breaks > 0
    capital = ((flags & Is.CAPITALS) > 0) | (_A(key) & ((flags & Is.LOWER) == 0))
    runs_on = (((flags & Is.LOWER) > 0) & ~_I(key)) | ((flags & (Is.NUMBER | Is.END_MARK | Is.CLOSING)) > 0)
    # "Vitamin A" and "the OR" can end a line.
    unfinished = by_text.shifted((_UNFINISHED(key) & ~capital) | _COMMA(key), -1)
    line = np.cumsum((breaks > 0) | by_text.opens)
    short = np.bincount(line)[line] <= _LIST_ITEM
    listed = short & by_text.shifted(short, -1) & (np.bincount(by_text.ids, breaks > 0)[by_text.ids] > 1)
    bullet = (flags & Is.JOINER) > 0
    return (breaks > 1) | ((breaks == 1) & (bullet | (~unfinished & (listed | ~runs_on))))


def tokenize(texts: Sequence[str]) -> Tokens:
    """Split texts into tokens and sentences. Every character but white space and markup is in one token."""
    stripped = {number: plain for number, text in enumerate(texts) if (plain := strip_markup(text))}
    plain_texts = [stripped[number].text if number in stripped else text for number, text in enumerate(texts)]
    joined = "\n".join(plain_texts)
    parts = _TOKEN.split(joined)
    edges = np.cumsum(np.fromiter(map(len, parts), np.intp, len(parts)))
    start, end, tokens = edges[0:-1:2], edges[1::2], parts[1::2]
    rows = dict(zip(dict.fromkeys(tokens), count()))
    word = np.fromiter(map(rows.__getitem__, tokens), np.intp, len(tokens))
    words = describe(list(rows))
    flags, key = words.traits["flags"].astype(np.intp)[word], words.traits["key"][word]

    text_starts = np.cumsum([0, *(len(text) + 1 for text in plain_texts)])
    by_text = Segments(np.searchsorted(start, text_starts))
    touches = (start == by_text.shifted(end, -1)) & ~by_text.opens
    break_places = np.array([match.start() for match in _LINE_BREAK.finditer(joined)], np.intp)
    breaks = np.bincount(np.searchsorted(start, break_places), minlength=len(word) + 1)[:-1] * ~by_text.opens
    after_end_mark = _after_end_mark(by_text, flags, touches, word == rows.get(".", -1))
    new_line = _ends_line(by_text, breaks, flags, key) & ~after_end_mark
    begins = after_end_mark | new_line | by_text.opens

    widths, origin = end - start, text_starts[by_text.ids]
    start, end = start - origin, end - origin
    for number, plain in stripped.items():
        own = slice(*by_text.bounds[number : number + 2])
        start[own], end[own] = plain.starts[start[own]], plain.ends[end[own] - 1]
    return Tokens(texts, words, word, flags, start, end, widths, touches, new_line, by_text, cut_sentences(begins))
