"""Everything that depends on a word alone is worked out once for each distinct word of a batch."""

import re
import struct
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from kbgraph.common.normalise import WORD, fold, word_key
from kbgraph.linker.text import english
from kbgraph.linker.text.english import word_hash

_LISTS = tomllib.loads(Path(__file__).with_name("word_lists.toml").read_text(encoding="utf-8"))


def word_list(name: str) -> frozenset[str]:
    """One of the lists in `word_lists.toml`."""
    return frozenset(_LISTS[name].split())


FUNCTION_WORDS, _ABBREVIATIONS = word_list("function_words"), word_list("titles")
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-") | dict.fromkeys("’‘`´′ʼ", "'") | dict.fromkeys("“”„«»", '"') | {"…": ".", "⁄": "/"}
)


class Is:
    """Bits that say what kind of token a word is."""

    LETTERS: Final = 1
    NUMBER: Final = 2
    LOWER: Final = 4  # begins in lower case
    CAPITALS: Final = 8  # two or more letters, all capitals but for a final s
    END_MARK: Final = 16
    ABBREVIATION: Final = 32  # a full stop after it does not end the sentence
    JOINER: Final = 64  # may stand inside any name: a hyphen or apostrophe
    SEPARATOR: Final = 128  # may stand inside a name that is written with it: a comma, bracket or slash
    FUNCTION: Final = 256
    INFLECTED: Final = 512  # a plural or possessive
    OPENING: Final = 1024
    CLOSING: Final = 2048
    WORD: Final = LETTERS | NUMBER


_MARKS = {
    **dict.fromkeys(".?!", Is.END_MARK),
    **dict.fromkeys("-'", Is.JOINER),
    **dict.fromkeys(",:;+/", Is.SEPARATOR),
    **dict.fromkeys("([", Is.SEPARATOR | Is.OPENING),
    **dict.fromkeys(")]", Is.SEPARATOR | Is.CLOSING),
}
_TRAITS = ("form", "key", "suffix2", "suffix3", "suffix4", "prefix3", "prefix5", "shape", "flags", "length")
_TRAIT_TYPE = np.dtype([(name, "<u8") for name in _TRAITS])
# Affixes fit in eight bytes, so they stand for themselves and need no hash.
_pack = struct.Struct("<QQ8s8s8s8s8s8sQQ").pack
_INNER_CAPITAL = re.compile(r".[A-Z]")


@dataclass(frozen=True, slots=True)
class Words:
    """The distinct tokens of a batch. `forms` are folded, `keys` are normalised, and the arrays have a row each."""

    typed: Sequence[str]
    forms: Sequence[str]
    keys: Sequence[str]
    traits: NDArray[Any]
    english: NDArray[Any]

    def columns(self, *names: str) -> dict[str, NDArray[Any]]:
        """Columns of `traits` and `english`, by name."""
        return {name: (self.traits if name in _TRAITS else self.english)[name] for name in names}


def _case(token: str) -> tuple[bytes, int]:
    if token.islower():
        return b"x", Is.LOWER
    if len(token) == 1:
        return b"X", 0
    if token.isupper() or (token[-1] == "s" and token[:2].isupper()):
        return b"XX", Is.CAPITALS
    return b"xX" if _INNER_CAPITAL.search(token) else b"Xx", 0


def _describe(token: str) -> tuple[str, str, bytes]:
    if not (token.isalpha() and token.isascii()) and not WORD.match(token):
        form = key = token[0].translate(_PLAIN_MARKS).encode(errors="replace").decode()
        shape, flags = form.encode(), _MARKS.get(form, 0)
    elif token.isdecimal():
        form = key = word_key(token)
        shape, flags = b"9" * min(len(token), 4), Is.NUMBER
    else:
        form, key = fold(token), word_key(token)
        shape, flags = _case(token)
        flags |= Is.LETTERS
        if form != key and form.endswith("s"):
            flags |= Is.INFLECTED
        if form in FUNCTION_WORDS:
            flags |= Is.FUNCTION
        elif len(form) == 1 or form in _ABBREVIATIONS:
            flags |= Is.ABBREVIATION
    letters = form.encode()
    affixes = letters[-2:], letters[-3:], letters[-4:], letters[:3], letters[:5]
    return form, key, _pack(word_hash(form), word_hash(key), *affixes, shape, flags, min(len(form), 12))


_describe_short = lru_cache(maxsize=1 << 15)(_describe)


def describe(tokens: Sequence[str]) -> Words:
    # Only words of a natural length are remembered, so that the cache is bounded in bytes too.
    described = [_describe_short(token) if len(token) < 40 else _describe(token) for token in tokens]
    forms, keys, packed = zip(*described, strict=True) if described else ((), (), ())
    traits = np.frombuffer(b"".join(packed), _TRAIT_TYPE)
    return Words(tokens, forms, keys, traits, english.entries(traits["key"]))


def affix(letters: str) -> int:
    """The value that these letters have as a suffix, prefix or shape among the traits."""
    return int.from_bytes(letters.encode(), "little")


def key_set(words: str | Iterable[str]) -> Callable[[NDArray[np.uint64]], NDArray[np.bool_]]:
    """A test of which key hashes are those of these words, which a string gives with spaces between them."""
    listed = words.split() if isinstance(words, str) else words
    hashes = {word_hash(word_key(word) or word) for word in listed}
    # The smallest table in which the hashes' low bits do not collide. No hash equals an empty slot's value.
    mask = 1
    while len({one & mask for one in hashes}) < len(hashes):
        mask = 2 * mask + 1
    table = ~np.arange(mask + 1, dtype=np.uint64)
    table[[one & mask for one in hashes]] = np.array(list(hashes), np.uint64)
    return lambda keys: table.take(keys.view(np.intp) & mask) == keys


def listed_in(name: str) -> Callable[[NDArray[np.uint64]], NDArray[np.bool_]]:
    """A test of which key hashes are in one of the lists in `word_lists.toml`."""
    return key_set(word_list(name))
