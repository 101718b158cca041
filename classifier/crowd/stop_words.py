"""The words that ADEPT leaves out of its statistics."""

import re

from kbgraph.classifier.crowd import WORD_LISTS
from kbgraph.common.normalise import fold

_STOP_WORDS = frozenset(WORD_LISTS["stop_words"].split())
_CLITIC = re.compile(r"'.*")


def is_stop_word(word: str, before: str) -> bool:
    """Capitals after a word in lower case name something: "vitamin A", "with ME". `before` is empty at the start."""
    named = word.isupper() and word.isalpha() and word != "I" and before[-1:].islower()
    return not named and _CLITIC.sub("", fold(word)) in _STOP_WORDS
