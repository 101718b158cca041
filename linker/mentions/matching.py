"""Each knowledge base's mentions: of the runs of words that match a name, the best that do not overlap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbgraph.linker.index.name_filter import Entry
from kbgraph.linker.index.names import NameIndex, bag_of
from kbgraph.linker.learning.arrays import Ints, prefix_sums
from kbgraph.linker.mentions.correction import CorrectedWords
from kbgraph.linker.mentions.name_rules import Candidate, Written, candidates
from kbgraph.linker.mentions.runs import PAIN, Roles, exact_runs, how_written, loose_runs
from kbgraph.linker.text.tokens import Tokens

LOOSE_DISCOUNT = 0.85
"""What a match keeps of its score when its words come in another order or one is missing."""
RESPELLED_DISCOUNT = 0.9


@dataclass(frozen=True, slots=True)
class Mention:
    """Tokens `first` up to `stop` of a text, and the concepts of one knowledge base that share their top score."""

    text: int
    first: int
    stop: int
    candidates: Sequence[Candidate]
    how: str = "exact"  # or "full-text", "respelled", "abbreviation" (defined in the text), "coordination"
    corrected: str | None = None


class _Matcher:
    """Finds one knowledge base's mentions in one batch."""

    def __init__(self, tokens: Tokens, words_: CorrectedWords, role: Roles, index: NameIndex) -> None:
        self._tokens, self._words_, self._role, self._index = tokens, words_, role, index
        self._taken = bytearray(len(tokens))

    def medical(self) -> list[Mention]:
        words_, names = self._words_, self._index.filter
        first, stop = exact_runs(words_, self._role, names, Entry.MEDICAL_NAME, np.flatnonzero(self._role.opens))
        exact = self._match_exactly(first, stop)
        # A run inside an exact match cannot score better than that match.
        reach = np.zeros(len(words_) + 1, np.intp)
        matched = np.array([any(candidate.concept.type for candidate in found) for found in exact], np.bool_)
        np.maximum.at(reach, first[matched], stop[matched])
        loose_first, loose_stop = loose_runs(words_, self._role, names)
        free = np.maximum.accumulate(reach)[loose_first] < loose_stop
        loose_first, loose_stop = loose_first[free], loose_stop[free]
        found = [options if is_medical else () for options, is_medical in zip(exact, matched.tolist(), strict=True)]
        found += self._match_loosely(loose_first, loose_stop)
        return self._choose(np.concatenate([first, loose_first]), np.concatenate([stop, loose_stop]), found)

    def context(self, texts: Sequence[int]) -> list[Mention]:
        """Mentions of films, towns and the like, in the words that `medical` left free in these texts."""
        words_ = self._words_
        free = np.frombuffer(self._taken, np.uint8)[words_.first] == 0
        starts = np.flatnonzero(self._role.opens & free & np.isin(self._tokens.text[words_.first], texts))
        first, stop = exact_runs(words_, self._role, self._index.filter, Entry.OTHER_NAME, starts)
        found = [
            [option for option in options if not option.concept.type] for options in self._match_exactly(first, stop)
        ]
        return self._choose(first, stop, found)

    def _describe(self, first: Ints, stop: Ints) -> list[tuple[str, int, float]]:
        """Each run as typed, its `Written` bits, and what its spelling leaves of a score."""
        words_, respelled = self._words_, prefix_sums(self._words_.respelled)
        surfaces = self._tokens.plain_strings(words_.first[first], words_.stop[stop - 1])
        scores = np.where(respelled[stop] > respelled[first], RESPELLED_DISCOUNT, 1.0)
        return list(zip(surfaces, how_written(self._role, first, stop).tolist(), scores.tolist(), strict=True))

    def _words(self, first: Ints, stop: Ints) -> list[Sequence[str]]:
        return [self._words_.keys[low:high] for low, high in zip(first.tolist(), stop.tolist(), strict=True)]

    def _match_exactly(self, first: Ints, stop: Ints) -> list[Sequence[Candidate]]:
        asked = list(zip(map(" ".join, self._words(first, stop)), self._describe(first, stop), strict=True))
        senses = self._index.senses(key for key, _ in asked)
        found = {(key, run): candidates(senses[key], *run) for key, run in set(asked)}
        return [found[question] for question in asked]

    def _match_loosely(self, first: Ints, stop: Ints) -> list[Sequence[Candidate]]:
        if not len(first):
            return []
        role, words = self._role, self._words_.keys
        bags = [
            bag_of(
                [PAIN if role.painful[word] else words[word] for word in range(low, high) if not role.function[word]]
            )
            for low, high in zip(first.tolist(), stop.tolist(), strict=True)
        ]
        best = self._index.best_names(bags)
        senses = self._index.senses(key for keys, _ in best.values() for key in keys)
        found: list[Sequence[Candidate]] = []
        for bag, (surface, written, spelling) in zip(bags, self._describe(first, stop), strict=True):
            keys, similarity = best[bag]
            # Only a special word implies the missing "disease": "Crohn's" does, and "mental health" does not.
            if similarity < 1 and not written & Written.SPECIAL:
                keys = []
            medical = (sense for key in keys for sense in senses[key] if sense.concept.type)
            found.append(candidates(medical, surface, written, round(similarity * spelling * LOOSE_DISCOUNT, 4)))
        return found

    def _choose(self, first: Ints, stop: Ints, found: Sequence[Sequence[Candidate]]) -> list[Mention]:
        """The best sub-sequences: a run is worth its words' TF-IDF weight times its score."""
        words_ = self._words_
        weights = prefix_sums((self._index.filter.weights(words_.hashes) * 100).astype(np.intp))
        scores = np.array([options[0].score if options else 0 for options in found])
        # Longer runs first, then weightier ones; of two alike, the later one holds the head of the phrase.
        order = np.lexsort((-first, (weights[first] - weights[stop]) * scores, (first - stop) * scores))
        order = order[scores[order] > 0]
        first, stop, respelled = first[order], stop[order], prefix_sums(words_.respelled)
        low, high = words_.first[first], words_.stop[stop - 1]
        columns = order, self._tokens.text[low], low, high, respelled[stop] > respelled[first]
        taken, mentions = self._taken, []
        for at, (row, text, begin, end, is_respelled) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
            if taken.find(1, begin, end) < 0:
                taken[begin:end] = b"\1" * (end - begin)
                corrected = self._corrected(first[at], stop[at]) if is_respelled else None
                how = "respelled" if is_respelled else "exact" if found[row][0].score == 1 else "full-text"
                mentions.append(Mention(text, begin, end, found[row], how, corrected))
        return mentions

    def _corrected(self, first: int, stop: int) -> str:
        words_, words = self._words_, self._tokens.words
        return " ".join(
            words_.keys[row] if words_.respelled[row] else words.forms[self._tokens.word[words_.first[row]]]
            for row in range(first, stop)
        )


def find_mentions(tokens: Tokens, words_: CorrectedWords, role: Roles, index: NameIndex) -> list[Mention]:
    """In text order. Non-medical mentions are sought only in texts where they could settle an ambiguity."""
    matcher = _Matcher(tokens, words_, role, index)
    mentions = matcher.medical()
    if index.filter.has_other_names and index.knowledge_base.relations:
        mentions += matcher.context(sorted({mention.text for mention in mentions if len(mention.candidates) > 1}))
    return sorted(mentions, key=lambda mention: mention.first)
