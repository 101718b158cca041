"""Names that share their last words: "breast and ovarian cancer" names breast cancer too."""

from collections.abc import Iterator

import numpy as np

from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.index.name_filter import Entry, key_hashes
from kbgraph.linker.mentions.batch import TextBatch
from kbgraph.linker.ranking.links import Link
from kbgraph.linker.text.words import Is, listed_in

_CONJUNCTIONS = listed_in("conjunctions")
_LONGEST_LIST = 4  # words
_DOUBT = 0.85  # what is left of the whole name's score, as the listed word may also stand by itself


def _conjuncts(batch: TextBatch, conjunction: int) -> Iterator[int]:
    """The single words listed before a conjunction, last first."""
    words = batch.words
    for word in range(conjunction - 1, max(conjunction - 1 - _LONGEST_LIST, -1), -1):
        # A plural is a whole item: "my legs and stomach pain".
        if not (words.follows[word + 1] and batch.notable[word]) or batch.flags[word] & Is.INFLECTED:
            return
        yield word
        if not words.separated[word]:
            return


def add_coordinated(links: list[Link], batch: TextBatch, lexicon: Lexicon) -> list[Link]:
    """The new link runs from its own word to the shared ending, and replaces a body part that the word was."""
    words = batch.words
    conjunction = _CONJUNCTIONS(words.hashes)
    if not conjunction.any():
        return links
    firsts = np.searchsorted(words.first, [link.first for link in links])
    stops = np.searchsorted(words.first, [link.stop for link in links])
    tried = []
    for row in np.flatnonzero((stops - firsts > 1) & words.follows[firsts] & conjunction[firsts - 1]).tolist():
        for word in _conjuncts(batch, firsts[row] - 1):
            holder = int(np.searchsorted(firsts, word, side="right")) - 1
            if holder < 0 or stops[holder] <= word:
                holder = -1
            elif stops[holder] - firsts[holder] > 1 or links[holder].concept.type != "anatomy":
                break  # "asthma and heart attack" is two whole names
            for tail in range(firsts[row] + 1, stops[row]):
                tried.append((row, word, holder, " ".join([words.keys[word], *words.keys[tail : stops[row]]])))
    if not tried:
        return links
    held = lexicon.holds(key_hashes([key for *_, key in tried]), Entry.MEDICAL_NAME)
    tried = [one for one, is_name in zip(tried, held.tolist(), strict=True) if is_name]
    senses = lexicon.senses(key for *_, key in tried)
    added: dict[int, Link] = {}
    replaced = set()
    for row, word, holder, key in tried:
        whole = links[row]
        kind = whole.concept.kb, whole.concept.type
        alike = [sense for sense in senses[key].usual if (sense.concept.kb, sense.concept.type) == kind]
        if alike and word not in added:
            score, first = round(whole.score * _DOUBT, 3), int(words.first[word])
            added[word] = whole._replace(first=first, sense=alike[0], how="coordination", score=score, support=())
            replaced.add(holder)
    kept = [link for row, link in enumerate(links) if row not in replaced]
    return sorted([*kept, *added.values()], key=lambda link: link.first)
