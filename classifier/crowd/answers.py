"""An annotator's answer, and how it names the words of its sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kbgraph.classifier.corpora.examples import Span
from kbgraph.classifier.corpora.stop_words import is_stop_word
from kbgraph.classifier.crowd import WORD_LISTS
from kbgraph.common.errors import InputError
from kbgraph.common.normalise import fold

WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f]|['’](?=[^\W_]))*")
"""What an annotator can mark."""

_MARKED = re.compile(rf"({WORD.pattern})(?:#(\d{{1,6}})\b)?")
_NO_ANSWER = frozenset(WORD_LISTS["no_answer"].split())


@dataclass(frozen=True, slots=True)
class Answer:
    """`marked` holds positions among the sentence's `words`."""

    sentence: str
    worker: str
    marked: frozenset[int]


def words(sentence: str) -> list[Span]:
    return [match.span() for match in WORD.finditer(sentence)]


def _key(word: str) -> str:
    return fold(word).removesuffix("'s")


def word_keys(sentence: str) -> tuple[str, ...]:
    """Equal for two copies of a sentence that differ in case, spacing or punctuation."""
    return tuple(map(_key, WORD.findall(sentence)))


def answer_names(sentence: str) -> list[str]:
    """How an answer names each word alone: `pain#2` is the second "pain"."""
    keys = word_keys(sentence)
    return [
        f"{word}#{keys[: at + 1].count(keys[at])}" if keys.count(keys[at]) > 1 else word
        for at, word in enumerate(WORD.findall(sentence))
    ]


def phrases(cell: str) -> list[str]:
    return [phrase for phrase in re.split(r"[|;,\r\n]", cell) if WORD.search(phrase)]


def _occurrences(keys: tuple[str, ...], phrase: str) -> Iterator[list[int]]:
    """The positions of a phrase wherever it stands whole. Failing that, a list of positions for each of its words."""
    named = _MARKED.findall(phrase)
    wanted = tuple(_key(word) for word, _ in named)
    starts = [at for at in range(len(keys)) if keys[at : at + len(wanted)] == wanted]
    if starts and not any(number for _, number in named):
        yield [start + step for start in starts for step in range(len(wanted))]
        return
    for (_, number), key in zip(named, wanted, strict=True):
        places = [at for at, other in enumerate(keys) if other == key]
        yield places[int(number) - 1 : int(number)] if number else places


def marked_words(place: str, sentence: str, cell: str) -> frozenset[int]:
    """The positions of the words that a cell of an answer names. `place` is the cell's, for a message."""
    keys = word_keys(sentence)
    if cell.strip().lower() in _NO_ANSWER and _key(cell.strip()) not in keys:
        return frozenset()
    marked: set[int] = set()
    repeated_stop_words = []
    for number, phrase in enumerate(phrases(cell), 1):
        for places in _occurrences(keys, phrase):
            if not places:
                raise InputError(f"{place}: entry {number} of the marked words is not in its sentence.")
            if len(places) > 1 and len({keys[at] for at in places}) == 1 and is_stop_word(keys[places[0]], ""):
                repeated_stop_words.append(places)
            else:
                marked.update(places)
    # "type|I|diabetes" does not mean the first word of "I have type I diabetes".
    for places in repeated_stop_words:
        marked.update([at for at in places if marked & {at - 1, at + 1}] or places)
    return frozenset(marked)
