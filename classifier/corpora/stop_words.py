"""The words that ADEPT leaves out of its statistics."""

import re
from pathlib import Path

from kbgraph.common.normalise import fold

# A word's clitic is cut off before it is looked up, so the list has "don" for "don't".
_STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text(encoding="utf-8").split())
_CLITIC = re.compile(r"'.*")


def is_stop_word(word: str, before: str) -> bool:
    """Capitals after a word in lower case name something: "vitamin A", "with ME". `before` is empty at the start."""
    named = word.isupper() and word.isalpha() and word != "I" and before[-1:].islower()
    return not named and _CLITIC.sub("", fold(word)) in _STOP_WORDS
