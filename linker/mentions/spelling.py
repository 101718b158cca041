"""Corrections for words that neither everyday English nor any knowledge base knows. No other word is changed."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from rapidfuzz.distance import OSA

from kbgraph.common.normalise import word_key
from kbgraph.linker.index.lexicon import Lexicon
from kbgraph.linker.index.memo import BatchMemo
from kbgraph.linker.index.name_filter import Entry, extend
from kbgraph.linker.index.near_words import NearWords, is_indexable, sounds
from kbgraph.linker.learning.arrays import Bools
from kbgraph.linker.text import english
from kbgraph.linker.text.english import Listed, word_hashes
from kbgraph.linker.text.words import Is, Words, word_list

COMMON_FREQUENCY = 30
"""Words this frequent compete with medical ones as corrections, and are taken to be spelled as meant."""

# Costs are in edits of a consonant.
_FREQUENCY_WORTH = 0.025  # of a tenth of a Zipf unit
_NAME_WORTH = 0.3  # of being a medical name by itself, in a text that is about health
_MARGIN = 0.15  # by which the best correction must lead the next
_CONTEXT_WORTH = 1.0  # of making a name with the word before or after
_SAME_SOUND = 0.4  # the most that a change which is only of spelling costs
_MOST_OPTIONS = 12

# Frequencies are in tenths of a Zipf unit, and lengths in letters.
_RARER_BY = 4  # how much rarer than its word a misspelling is, at least
_FUNCTION_FREQUENCY, _FREQUENT = 62, 46  # from which a short word, and a longer one, may be stuck to a name
_SHORTEST_SUSPECT, _LONGEST_ACRONYM = 4, 5
_SHORTEST_PART, _SHORTEST_STEM = 3, 5
_PRODUCTIVE = 5  # how many known words begin with a prefix that medicine coins words with
_PREFIXES = word_list("prefixes")

Cut = tuple[str, str, str]
"""A form and its two parts."""


@dataclass(frozen=True, slots=True)
class Correction:
    """`keys` is the correction by itself, if one is clear: two keys where a space was left out.

    `options` are the words that a neighbour could confirm, likeliest first.
    """

    keys: tuple[str, ...]
    options: tuple[str, ...]


def _allowed_cost(length: int, attested: int, is_well_formed: bool) -> float:
    """A word that others write too is a slight misspelling or none, and a well-formed one may only sound the same."""
    if is_well_formed:
        return _SAME_SOUND
    by_length = 0.5 if length < 5 else 1.1 if length < 8 else 1.5 if length < 10 else 2.0
    return min(by_length, 1.0) if attested else by_length


def _cost(typed: bytes, word: bytes, heard: bytes, sound: bytes) -> float:
    """Edits that change no sound, or only a vowel, are the cheap ones."""
    consonants = OSA.distance(heard.translate(None, b"aeiou"), sound.translate(None, b"aeiou"))
    cost: float = 0.35 * OSA.distance(typed, word) + 0.2 * OSA.distance(heard, sound) + 0.45 * consonants
    return round(cost + 0.3 * (typed[0] != word[0] and heard[:1] != sound[:1]), 2)


class Speller:
    def __init__(self, lexicon: Lexicon, english_words: NearWords) -> None:
        self.knows, self.holds = lexicon.knows, lexicon.holds
        self._near = [english_words, *(index.near_words for index in lexicon.indexes)]
        self._corrections = BatchMemo(self._correct, 4_000).get

    def suspects(self, words: Words) -> Bools:
        flags, length = words.traits["flags"], words.traits["length"]
        unlisted = ((words.english["listed"] & Listed.EVERYDAY) == 0) & (words.english["frequency"] < COMMON_FREQUENCY)
        acronym = ((flags & Is.CAPITALS) > 0) & (length <= _LONGEST_ACRONYM)
        suspect: Bools = ((flags & Is.LETTERS) > 0) & (length >= _SHORTEST_SUSPECT) & unlisted & ~acronym
        suspect[suspect] = ~self.knows(words.traits["key"][suspect])
        return suspect

    def corrections(self, words: Words, suspects: Bools) -> dict[int, Correction]:
        """By the suspect's row in `words`. An obscure dictionary word changes only if a neighbour confirms it."""
        forms = {row: words.forms[row].replace("'", "") for row in np.flatnonzero(suspects).tolist()}
        found = self._corrections(filter(is_indexable, forms.values()))
        is_word = (words.english["listed"] & Listed.SPELLED) > 0
        return {
            row: Correction((), found[form].options) if is_word[row] else found[form]
            for row, form in forms.items()
            if form in found
        }

    def _correct(self, forms: list[str]) -> dict[str, Correction]:
        attested = english.entries(word_hashes(map(word_key, forms)))["frequency"].tolist()
        cuts = self._cuts(forms)
        coined = self._coined(cuts)
        well_formed = coined | self._run_together(cuts)
        allowed = [
            _allowed_cost(len(form), seen, form in well_formed) for form, seen in zip(forms, attested, strict=True)
        ]
        splits = self._splits([cut for cut in cuts if cut[0] not in coined])
        corrections = {}
        for form, limit, options in zip(forms, allowed, self._options(forms, attested, allowed), strict=True):
            near = [option for option in options if option[1] <= limit]
            clear = len(near) == 1 or (len(near) > 1 and near[1][0] - near[0][0] >= _MARGIN)
            # A missing space explains a word better than more than one wrong letter does.
            if form in splits and not (clear and near[0][1] <= 1):
                corrections[form] = Correction(splits[form], ())
            else:
                keys = (near[0][2],) if clear else ()
                corrections[form] = Correction(keys, tuple(key for _, _, key in options[:_MOST_OPTIONS]))
        return corrections

    def _cuts(self, forms: list[str]) -> list[Cut]:
        """The ways to cut each form in two so that the second part is a word or a verb's ending."""
        cuts = [(form, form[:at], form[at:]) for form in forms for at in range(2, len(form) - 1)]
        # A plural's key is mostly the word less its s, which is much quicker to try than to normalise every part.
        ends = word_hashes([cut[2] for cut in cuts] + [cut[2].removesuffix("s") for cut in cuts])
        is_word = (self.knows(ends) | (english.entries(ends)["frequency"] >= COMMON_FREQUENCY)).reshape(2, -1)
        return list(compress(cuts, (is_word[0] | is_word[1]).tolist()))

    def _coined(self, cuts: list[Cut]) -> set[str]:
        """Forms that are made as medical words are: "nephro" and "toxic" are not a misspelling of "neurotoxic"."""
        prefixed = [
            cut for cut in cuts if len(cut[2]) >= _SHORTEST_STEM and (cut[1] in _PREFIXES or cut[1].endswith("o"))
        ]
        prefixes = [cut[1].encode() for cut in prefixed]
        uses = sum(near.count_beginning(prefixes) for near in self._near)
        verbs = [cut for cut in cuts if cut[2] in ("ing", "ed") and len(cut[1]) >= _SHORTEST_STEM]
        known = self.knows(word_hashes(cut[1] for cut in verbs))
        productive = [
            count >= _PRODUCTIVE and len(prefix) >= _SHORTEST_PART
            for count, prefix in zip(np.ravel(uses), prefixes, strict=True)
        ]
        return {cut[0] for cut in (*compress(prefixed, productive), *compress(verbs, known.tolist()))}

    def _run_together(self, cuts: list[Cut]) -> set[str]:
        """Forms that are two frequent words with no space between them, and so no misspelling of a rare drug."""
        cuts = [cut for cut in cuts if min(len(cut[1]), len(cut[2])) >= _SHORTEST_PART]
        frequencies = english.entries(word_hashes(part for cut in cuts for part in cut[1:]))["frequency"]
        return {cut[0] for cut in compress(cuts, (frequencies.reshape(-1, 2).min(axis=1) >= _FREQUENT).tolist())}

    def _options(
        self, forms: list[str], attested: list[int], allowed: list[float]
    ) -> list[list[tuple[float, float, str]]]:
        """For each form, the words near it in letters and in sound: each one's rank, cost and key, best first."""
        # The final s of a misspelling may or may not be a plural's.
        readings = [(row, one) for row, form in enumerate(forms) for one in {form, word_key(form)} if is_indexable(one)]
        typed = [reading.encode() for _, reading in readings]
        close = list({pair for near in self._near for pair in near.near(typed)})
        keys = [word.decode() for _, word in close]
        hashes, heard = word_hashes(keys), sounds(typed)
        frequencies, named = (
            english.entries(hashes)["frequency"].tolist(),
            self.holds(hashes, Entry.MEDICAL_NAME).tolist(),
        )
        options: list[dict[str, tuple[float, float, str]]] = [{} for _ in forms]
        spoken = sounds([word for _, word in close])
        for (at, word), key, sound, frequency, is_name in zip(close, keys, spoken, frequencies, named, strict=True):
            row, cost = readings[at][0], _cost(typed[at], word, heard[at], sound)
            # A misspelling is rarer than its word. What is not, such as a brand, was meant as typed.
            if cost <= allowed[row] + _CONTEXT_WORTH and (not attested[row] or frequency >= attested[row] + _RARER_BY):
                option = cost - _FREQUENCY_WORTH * frequency - _NAME_WORTH * (is_name and frequency > 0), cost, key
                options[row][key] = min(option, options[row].get(key, option))
        return [sorted(found.values()) for found in options]

    def _splits(self, cuts: list[Cut]) -> dict[str, tuple[str, ...]]:
        """Two words typed as one, where together they are a name, or are a name and a common word."""
        cuts = [(form, word_key(left), word_key(right)) for form, left, right in cuts]
        halves = word_hashes([cut[1] for cut in cuts]), word_hashes([cut[2] for cut in cuts])
        lengths = np.array([[len(cut[1]), len(cut[2])] for cut in cuts], np.intp).reshape(-1, 2).T
        good = self.holds(extend(*halves), Entry.MEDICAL_NAME) & (lengths.min(axis=0) >= _SHORTEST_PART)
        for name, other in ((0, 1), (1, 0)):
            frequency = english.entries(halves[other])["frequency"]
            common = (frequency >= _FUNCTION_FREQUENCY) | ((frequency >= _FREQUENT) & (lengths[other] > _SHORTEST_PART))
            good |= self.holds(halves[name], Entry.MEDICAL_NAME) & (lengths[name] >= _SHORTEST_STEM) & common
        return {cuts[row][0]: cuts[row][1:] for row in np.flatnonzero(good).tolist()}
