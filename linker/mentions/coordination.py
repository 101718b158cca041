"""Names that share their last words: "breast and ovarian cancer" names breast cancer too."""

from collections.abc import Iterator

import numpy as np

from kbgraph.linker.index.name_filter import Entry, run_hash
from kbgraph.linker.index.names import NameIndex
from kbgraph.linker.mentions.correction import CorrectedWords
from kbgraph.linker.mentions.matching import LOOSE_DISCOUNT, Mention
from kbgraph.linker.mentions.name_rules import candidates
from kbgraph.linker.mentions.runs import Roles
from kbgraph.linker.text.tokens import Tokens
from kbgraph.linker.text.words import Is, listed_in

_CONJUNCTIONS = listed_in("conjunctions")
_LONGEST_LIST = 4


def _conjuncts(tokens: Tokens, words_: CorrectedWords, role: Roles, conjunction: int) -> Iterator[int]:
    """The single words listed before a conjunction, last first."""
    for word in range(conjunction - 1, max(conjunction - 1 - _LONGEST_LIST, -1), -1):
        # A plural is a whole item: "my legs and stomach pain".
        if not (words_.follows[word + 1] and role.nominal[word]) or tokens.flags[words_.first[word]] & Is.INFLECTED:
            return
        yield word
        if not words_.separated[word]:
            return


def add_coordinated(
    mentions: list[Mention], tokens: Tokens, words_: CorrectedWords, role: Roles, index: NameIndex
) -> list[Mention]:
    """The new mention runs from its own word to the shared ending, and replaces a body part that the word was."""
    conjunction = _CONJUNCTIONS(words_.hashes)
    if not conjunction.any():
        return mentions
    firsts = np.searchsorted(words_.first, [mention.first for mention in mentions])
    stops = np.searchsorted(words_.first, [mention.stop for mention in mentions])
    rows = np.flatnonzero((stops - firsts > 1) & words_.follows[firsts] & conjunction[firsts - 1])
    tried = []
    for row in rows.tolist():
        for word in _conjuncts(tokens, words_, role, firsts[row] - 1):
            holder = int(np.searchsorted(firsts, word, side="right")) - 1
            if holder < 0 or stops[holder] <= word:
                holder = -1
            elif stops[holder] - firsts[holder] > 1 or mentions[holder].candidates[0].concept.type != "anatomy":
                break  # "asthma and heart attack" is two whole names
            tried += [
                (row, word, holder, [word, *range(tail, stops[row])]) for tail in range(firsts[row] + 1, stops[row])
            ]
    if not tried:
        return mentions
    held = index.filter.holds(
        np.concatenate([run_hash(words_.hashes[words]) for *_, words in tried]), Entry.MEDICAL_NAME
    )
    keys = {at: " ".join(words_.keys[word] for word in tried[at][3]) for at in np.flatnonzero(held).tolist()}
    senses = index.senses(keys.values())
    added: dict[int, Mention] = {}
    replaced = set()
    for at, key in keys.items():
        row, word, holder, _ = tried[at]
        whole = mentions[row]
        alike = [sense for sense in senses[key] if sense.concept.type == whole.candidates[0].concept.type]
        if word not in added and (found := candidates(alike, key, 0, LOOSE_DISCOUNT)):
            added[word] = Mention(whole.text, int(words_.first[word]), whole.stop, found, "coordination")
            replaced.add(holder)
    kept = [mention for row, mention in enumerate(mentions) if row not in replaced]
    return sorted([*kept, *added.values()], key=lambda mention: mention.first)
