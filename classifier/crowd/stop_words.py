"""The words that ADEPT leaves out of votes, and so out of its labels."""

import re

from kbgraph.common.normalise import fold

_STOP_WORDS = frozenset(
    """a an the this that these those some any each every all both either neither no not nor such other another
    i me my mine myself we us our ours you your yours yourself he him his himself she her hers herself it its itself
    they them their theirs themselves who whom whose which what when where why how there here
    am is are was were be been being have has had having do does did doing will would shall should can could may might
    must and or but if so as than then because while although though whether also too very just only
    of in on at to for from by with without about into onto over under between through during before after since until
    up down out off again per via
    don doesn didn isn aren wasn weren haven hasn hadn won wouldn couldn shouldn""".split()
)
_CLITIC = re.compile(r"'.*")


def is_stop_word(word: str, before: str) -> bool:
    """Capitals after a word in lower case name something: "vitamin A", "with ME". `before` is empty at the start."""
    named = word.isupper() and word.isalpha() and word != "I" and before[-1:].islower()
    return not named and _CLITIC.sub("", fold(word)) in _STOP_WORDS
