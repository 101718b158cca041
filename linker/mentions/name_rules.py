"""Which senses of a key a piece of text can really have, and how likely each is before any context."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Final

from kbgraph.common.normalise import WORD, fold, name_key
from kbgraph.linker.index.names import Concept, Sense
from kbgraph.linker.text import english
from kbgraph.linker.text.english import word_hashes
from kbgraph.linker.text.words import key_set, word_list

GENERIC_WORDS = word_list("generic")
is_generic = key_set(GENERIC_WORDS)

MOST_CANDIDATES = 8

_KIND_PRIORS = {"preferred": 0, "synonym": -10, "related": -40}
_NOT_MEDICAL_PRIOR = -45
_SEPARATORS = frozenset(",:;+/([")
_INNER_CAPITAL = re.compile(r"\w[A-Z]|[A-Z]-?\d|[A-Z]\.[A-Z]")


class Written:
    """Bits that say what the words of a mention are like, where they stand."""

    PLAIN: Final = 1  # not to be read as an acronym
    EVERYDAY: Final = 2  # one everyday word
    COMMON: Final = 4  # and a frequent one
    SPECIAL: Final = 8  # one of its nouns is no everyday word


@dataclass(frozen=True, slots=True)
class Candidate:
    """`score` is the TF-IDF cosine with `name`. `prior` is in the disambiguator's points, and at most zero."""

    concept: Concept
    name: str
    kind: str
    score: float
    prior: int
    is_acronym: bool
    needs_support: bool  # it is linked only if a triple joins it to something else in the text


@lru_cache(maxsize=1 << 14)
def is_acronym(name: str) -> bool:
    """Short, unspaced and capitalised inside: "COPD", "CoQ10", "T3", and symbols such as "Mg"."""
    return len(name) <= 2 or (len(name) <= 8 and " " not in name and _INNER_CAPITAL.search(name) is not None)


def _letters(text: str) -> str:
    return "".join(fold(word) for word in WORD.findall(text)).replace("'", "")


def objection(sense: Sense, surface: str, written: int) -> str | None:
    """Why `surface` is not this name, although their keys match; None if it may be."""
    if is_acronym(sense.name):
        if written & Written.PLAIN:
            return "an everyday word, not an acronym"
        if sense.kind == "related" and len(surface) <= 3 and surface[1:].islower():
            return "a rare acronym, not in capitals"
        if surface != sense.name and _letters(surface).removeprefix(_letters(sense.name)) not in ("", "s"):
            return "another acronym"
    if not surface.isalpha():
        marks = _SEPARATORS.intersection(surface.lower().replace(", type", ""))
        if not marks.issubset(sense.name):
            return "punctuation parts the words"
    return None


@lru_cache(maxsize=1 << 14)
def _unfamiliarity(name: str) -> int:
    """People abbreviate what they talk about, and that is what has common words in its name."""
    words = word_hashes(name_key(name).split())
    return max(40 - int(english.entries(words)["frequency"].min(initial=40)), 0)


def _is_own_label(sense: Sense | Candidate) -> bool:
    """As "Cold" is of "Cold (disease)"."""
    return sense.kind == "preferred" or sense.concept.name.partition(" (")[0] == sense.name


def needs_support(sense: Sense, written: int) -> bool:
    """Whether the words mostly mean something else, so that only context can make them this concept."""
    if _is_own_label(sense):
        return False
    if is_acronym(sense.name):
        return sense.kind == "related" and len(sense.name) <= 3
    # Wikipedia redirects from all sorts of common words, and DBpedia cannot say which are loose.
    loose = sense.kind == "related" or (written & Written.COMMON and sense.concept.id.startswith("dbr:"))
    return bool(written & Written.EVERYDAY and loose)


def prior(sense: Sense, surface: str, written: int) -> int:
    """A sense's standing before any context, in the disambiguator's points."""
    concept = sense.concept
    # A concept that many vocabularies share is the established one.
    obscurity = 3 - min(len(concept.xrefs), 3) + (0 if concept.id.startswith("MESH:D") else 8)
    if is_acronym(sense.name):
        # "CRPS" is CRPS before it is the plural of CRP.
        obscurity += _unfamiliarity(concept.name) + 40 * (_letters(surface) != _letters(sense.name))
    kind = "related" if needs_support(sense, written) else sense.kind
    return (
        _KIND_PRIORS["synonym" if kind == "related" and _is_own_label(sense) else kind]
        - obscurity
        + (0 if concept.type else _NOT_MEDICAL_PRIOR)
    )


def candidates(senses: Iterable[Sense], surface: str, written: int, score: float) -> tuple[Candidate, ...]:
    """The concepts that `surface` may name, likeliest first, each once."""
    allowed = []
    for sense in senses:
        if not objection(sense, surface, written):
            doubts = is_acronym(sense.name), needs_support(sense, written)
            allowed.append(
                Candidate(sense.concept, sense.name, sense.kind, score, prior(sense, surface, written), *doubts)
            )
    if len(allowed) == 1:
        return (allowed[0],)
    # "Skin" is the skin, although a vocabulary lists it among the loose names of skin cancer.
    if any(one.kind == "preferred" and one.concept.type and not one.is_acronym for one in allowed):
        allowed = [one for one in allowed if one.kind != "related" or _is_own_label(one)]
    best: dict[str, Candidate] = {}
    for candidate in sorted(allowed, key=lambda one: (-one.prior, one.concept.id, one.name)):
        best.setdefault(candidate.concept.id, candidate)
    return tuple(best.values())[:MOST_CANDIDATES]
